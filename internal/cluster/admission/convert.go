package admission

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	conversionutil "sigs.k8s.io/cluster-api/util/conversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// kindOf returns upstream's code for a version, or nil for a provider's kind and for a version that upstream has dropped.
func kindOf(version *schema.Version) *kind {
	k := kinds[version.Kind.Name]
	if k == nil || !model.IsUpstream(version.Kind.Group, version.Kind.Name) {
		return nil
	}
	if _, ok := k.spokes[version.Name]; !ok && version.Name != model.V1Beta2 {
		return nil
	}
	return k
}

// decode converts a value of some version to the hub.
func (k *kind) decode(version string, value map[string]any) (client.Object, error) {
	hub := k.newHub()
	s, isSpoke := k.spokes[version]
	if !isSpoke {
		return hub, recode(value, hub)
	}
	old := s.new()
	if err := recode(value, old); err != nil {
		return nil, err
	}
	if !holdsEmpty(value) {
		return hub, s.toHub(context.Background(), old, hub)
	}
	converted := k.newHub()
	if err := s.toHub(context.Background(), old, converted); err != nil {
		return nil, err
	}
	return hub, recode(converted, hub) // on its way to the next webhook, an empty list becomes an absent one
}

// holdsEmpty reports whether a value has an empty list in it, or an empty mapping where conversion makes a list.
func holdsEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0 || slices.ContainsFunc(value, holdsEmpty)
	case map[string]any:
		for _, child := range value {
			if holdsEmpty(child) {
				return true
			}
		}
		return len(value) == 0
	}
	return false
}

// recode goes through JSON, as a webhook does. apimachinery's reflective converter takes longer to warm up than a whole check may.
func recode[From, To any](from From, to To) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return utiljson.Unmarshal(encoded, to)
}

// encode converts the hub to a value of some version, as the API server would serve it.
func (k *kind) encode(version *schema.Version, hub client.Object) (map[string]any, error) {
	value, err := k.convert(version.Name, hub)
	if err != nil {
		return nil, err
	}
	value["apiVersion"], value["kind"] = version.APIVersion(), version.Kind.Name
	value, _ = version.Decode(value)
	return value, nil
}

// convert returns the hub as the Go type of some version encodes it.
func (k *kind) convert(version string, hub client.Object) (map[string]any, error) {
	object := hub
	if s, isSpoke := k.spokes[version]; isSpoke {
		object = s.new()
		if err := s.fromHub(context.Background(), hub.DeepCopyObject().(client.Object), object); err != nil {
			return nil, err
		}
	}
	value := Value(object)
	annotations := manifest.P("metadata.annotations")
	if manifest.Delete(value, annotations.Child(ConversionAnnotation)); len(manifest.Map(value, annotations)) == 0 {
		manifest.Delete(value, annotations)
	}
	return value, nil
}

// ConversionAnnotation is where a cluster keeps, on an object served as v1beta1, the fields that only v1beta2 has.
const ConversionAnnotation = conversionutil.DataAnnotation

// Value returns a typed object as JSON values.
func Value(object runtime.Object) map[string]any {
	var value map[string]any
	if err := recode(object, &value); err != nil {
		panic(err) // upstream's types always encode
	}
	return value
}

// Served returns an admitted object as a cluster stores it and serves it in a version, with its placeholders back in place.
// Only Cluster API's own kinds can be served in another version than their own.
func (r *Result) Served(version *schema.Version) (map[string]any, error) {
	served := runtime.DeepCopyJSON(r.Stored.Value)
	if k := kindOf(version); k != nil && r.Hub != nil && (!r.isUnconverted || version.Name != r.version.Name) {
		var err error
		if served, err = k.encode(version, r.Hub); err != nil {
			return nil, err
		}
	} else if version.Name != r.version.Name {
		return nil, fmt.Errorf("it is written as %s, and only its provider can convert it to %s", r.version.Name, version.Name)
	}
	for _, standIn := range r.StandIns {
		path := standIn.Hub.InHub()
		switch version.Name {
		case r.version.Name:
			path = standIn.Path
		case v1beta1:
			path, _ = model.ToV1Beta1(version.Kind.Name, path)
		}
		if len(path) > 0 && (manifest.Has(served, path) || manifest.Has(served, path.Parent())) {
			manifest.Set(served, path, standIn.Text)
		}
	}
	return served, nil
}

// AsSent is Served without the namespace that admission has assumed for an object that names none.
func (r *Result) AsSent(version *schema.Version) (map[string]any, error) {
	served, err := r.Served(version)
	if namespace := manifest.P("metadata.namespace"); err == nil && !manifest.Has(r.Value, namespace) {
		manifest.Delete(served, namespace)
	}
	return served, err
}

// undecodable returns the innermost values that keep an object from decoding, each with its error.
// Decoders do not say where they failed, so each value is tried alone.
func (k *kind) undecodable(version string, root map[string]any, path manifest.Path) []Fault {
	_, err := k.decode(version, manifest.Map(only(root, path), nil))
	if err == nil {
		return nil
	}
	value, _ := manifest.Get(root, path)
	var faults []Fault
	if _, emptyErr := k.decode(version, manifest.Map(only(root, path.Child("")), nil)); emptyErr == nil {
		for _, segment := range manifest.Segments(value) {
			faults = append(faults, k.undecodable(version, root, path.Child(segment))...)
		}
	}
	if faults == nil {
		fault := Fault{Stage: Conversion, Path: path, Value: value}
		fault.recognise(path, err.Error())
		return []Fault{fault}
	}
	return faults
}

// only returns value without anything that is off the path.
func only(value any, path manifest.Path) any {
	if len(path) == 0 {
		return value
	}
	child, found := manifest.Get(value, path[:1])
	switch value.(type) {
	case map[string]any:
		if found {
			return map[string]any{path[0]: only(child, path[1:])}
		}
		return map[string]any{}
	case []any:
		if found {
			return []any{only(child, path[1:])}
		}
		return []any{}
	}
	return value
}

// mutated returns the object as schema validation sees it after a mutating webhook has changed it.
func (k *kind) mutated(version *schema.Version, written map[string]any, after client.Object) map[string]any {
	value, err := k.encode(version, after)
	if err != nil {
		return written
	}
	if version.Name == model.V1Beta2 {
		keepOmitted(value, written)
	}
	return value
}

// keepOmitted puts back the empty values that Go's types omit, since controller-runtime's patch removes none of them.
func keepOmitted(encoded, written any) {
	for _, segment := range manifest.Segments(written) {
		path := manifest.Path{segment}
		original, _ := manifest.Get(written, path)
		if current, ok := manifest.Get(encoded, path); ok {
			keepOmitted(current, original)
		} else {
			manifest.Set(encoded, path, original)
		}
	}
}
