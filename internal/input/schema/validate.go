package schema

import (
	"context"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Decode returns object as the API server has it on receiving it: unknown fields, nulls and status are gone, and defaults are there.
// That is object itself if nothing changes. unknown names the unknown fields, which strict field validation refuses.
func (v *Version) Decode(object map[string]any) (decoded map[string]any, unknown []string) {
	root := v.Schema()
	_, hasStatus := root.Properties["status"]
	if _, written := object["status"]; !written && v.validator().IsSettled(object) {
		return object, nil
	}
	if decoded = runtime.DeepCopyJSON(object); hasStatus {
		delete(decoded, "status")
	}
	for _, name := range []string{"labels", "annotations"} { // metadata goes through Go's types, in which null is an empty string
		entries := manifest.Map(decoded, manifest.Path{"metadata", name})
		for key, value := range entries {
			if value == nil {
				entries[key] = ""
			}
		}
	}
	if unknown = shape.Decode(root, decoded); hasStatus {
		delete(decoded, "status")
	}
	return decoded, unknown
}

// Validate checks a decoded object against OpenAPI, list keys and the rules for metadata.
func (v *Version) Validate(object map[string]any) field.ErrorList {
	errs := v.validator().Validate(object)
	errs = append(errs, v.validateMetadata(object)...)
	if v.replicasPath != "" {
		path := manifest.P(v.replicasPath[1:])
		value, _ := manifest.Get(object, path)
		if replicas, ok := value.(int64); ok && replicas < 0 {
			errs = append(errs, field.Invalid(field.NewPath(path.String()), replicas, "must not be negative"))
		}
	}
	return errs
}

// HasRules reports whether the version has CEL rules.
func (v *Version) HasRules() bool { return v.validator().HasRules() }

// ValidateRules evaluates the CEL rules on an object that Validate accepts. With an old object, transition rules apply too.
func (v *Version) ValidateRules(ctx context.Context, object, old map[string]any) field.ErrorList {
	return v.validator().ValidateRules(ctx, object, old)
}

func (v *Version) validateMetadata(object map[string]any) field.ErrorList {
	if isPlainMetadata(manifest.Map(object, manifest.Path{"metadata"})) {
		return nil
	}
	meta, found, err := objectmeta.GetObjectMeta(object, true)
	if err != nil {
		return nil // Validate reports the type
	}
	if !found {
		meta = &metav1.ObjectMeta{}
	}
	if meta.Name == "" && meta.GenerateName != "" {
		meta.Name = meta.GenerateName[:min(len(meta.GenerateName), 58)] + "xxxxx"
	}
	// kubectl supplies a namespace, and drops one that the kind cannot have.
	namespaced := v.Kind.definition.Namespaced
	if !namespaced {
		meta.Namespace = ""
	} else if meta.Namespace == "" {
		meta.Namespace = metav1.NamespaceDefault
	}
	meta.ManagedFields = nil
	return validation.ValidateObjectMeta(meta, namespaced, validation.NameIsDNSSubdomain, field.NewPath("metadata"))
}
