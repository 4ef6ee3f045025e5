// Package crd reads CustomResourceDefinitions from YAML and from packs. It decodes a version's schema only when asked.
//
// It validates nothing, and knows nothing of Cluster API.
package crd

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/manifest"
)

// Bundle is what one source, such as a provider's release, says about its kinds.
type Bundle struct {
	Definitions []*Definition `json:"definitions"`
	// Mutated lists the resources, as plural.group, that have a mutating webhook.
	Mutated []string `json:"mutated,omitempty"`
}

// Definition is one CRD.
type Definition struct {
	Group      string            `json:"group"`
	Kind       string            `json:"kind"`
	Plural     string            `json:"plural"`
	Namespaced bool              `json:"namespaced"`
	Labels     map[string]string `json:"labels,omitempty"`
	Versions   []Version         `json:"versions"`
	Origin     string            `json:"-"` // the file or release, for messages
}

// Version is one API version of a CRD.
type Version struct {
	Name         string `json:"name"`
	Served       bool   `json:"served"`
	Deprecated   bool   `json:"deprecated,omitempty"`
	ReplicasPath string `json:"replicasPath,omitempty"` // of the scale subresource
	// Schema returns the OpenAPI schema as JSON. Descriptions and status are most of its size, and only editors need them.
	Schema func(descriptions bool) ([]byte, error) `json:"-"`
}

// Add appends another bundle.
func (b *Bundle) Add(other Bundle) {
	b.Definitions = append(b.Definitions, other.Definitions...)
	b.Mutated = append(b.Mutated, other.Mutated...)
}

// Read finds the CRDs and the mutating webhooks in a YAML or JSON stream, and ignores everything else.
func Read(origin, stream string) (Bundle, error) {
	var bundle Bundle
	for _, span := range manifest.Split(stream) {
		document := span.In(stream)
		if !strings.Contains(document, "CustomResourceDefinition") && !strings.Contains(document, "MutatingWebhookConfiguration") {
			continue
		}
		if err := bundle.readDocument(origin, document); err != nil {
			return bundle, fmt.Errorf("%s: the document at line %d: %w", origin, 1+strings.Count(stream[:span.Start], "\n"), err)
		}
	}
	return bundle, nil
}

// envelope is the union of the documents that Read understands.
type envelope struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Labels map[string]string `json:"labels"`
	} `json:"metadata"`
	Spec     apiextensionsv1.JSON   `json:"spec"`
	Items    []apiextensionsv1.JSON `json:"items"`
	Webhooks []struct {
		Rules []admissionregistrationv1.RuleWithOperations `json:"rules"`
	} `json:"webhooks"`
}

func (b *Bundle) readDocument(origin, document string) error {
	outline, blocks := document, []string(nil)
	if manifest.IsCRD(document) {
		outline, blocks = cutSchemas(document)
	}
	var parsed envelope
	if err := yaml.Unmarshal([]byte(outline), &parsed); err != nil {
		if blocks == nil || yaml.Unmarshal([]byte(document), &parsed) != nil {
			return err
		}
		blocks = nil
	}
	for _, item := range parsed.Items {
		if err := b.readDocument(origin, string(item.Raw)); err != nil {
			return err
		}
	}
	switch parsed.Kind {
	case "CustomResourceDefinition":
		return b.addDefinition(origin, parsed, blocks)
	case "MutatingWebhookConfiguration":
		for _, webhook := range parsed.Webhooks {
			for _, rule := range webhook.Rules {
				b.addMutated(rule.APIGroups, rule.Resources)
			}
		}
	}
	return nil
}

func (b *Bundle) addMutated(groups, resources []string) {
	for _, group := range groups {
		for _, resource := range resources {
			b.Mutated = append(b.Mutated, resource+"."+group)
		}
	}
}

type definitionSpec struct {
	Group    string                                        `json:"group"`
	Scope    apiextensionsv1.ResourceScope                 `json:"scope"`
	Names    apiextensionsv1.CustomResourceDefinitionNames `json:"names"`
	Versions []struct {
		Name       string `json:"name"`
		Served     bool   `json:"served"`
		Deprecated bool   `json:"deprecated"`
		Schema     struct {
			OpenAPIV3Schema apiextensionsv1.JSON `json:"openAPIV3Schema"`
		} `json:"schema"`
		Subresources apiextensionsv1.CustomResourceSubresources `json:"subresources"`
	} `json:"versions"`
}

func (b *Bundle) addDefinition(origin string, parsed envelope, blocks []string) error {
	var spec definitionSpec
	if parsed.Spec.Raw == nil {
		return nil
	}
	if err := json.Unmarshal(parsed.Spec.Raw, &spec); err != nil {
		return err
	}
	if spec.Group == "" && spec.Names.Kind == "" && len(spec.Versions) == 0 {
		return nil // a kustomize patch for a CRD
	}
	if spec.Group == "" || spec.Names.Kind == "" || len(spec.Versions) == 0 {
		return errors.New("a CRD needs spec.group, spec.names.kind and spec.versions")
	}
	definition := &Definition{
		Group: spec.Group, Kind: spec.Names.Kind, Plural: spec.Names.Plural, Origin: origin,
		Namespaced: spec.Scope != apiextensionsv1.ClusterScoped, Labels: parsed.Metadata.Labels,
	}
	for _, source := range spec.Versions {
		if source.Schema.OpenAPIV3Schema.Raw == nil {
			return fmt.Errorf("version %s of %s has no schema.openAPIV3Schema", source.Name, spec.Names.Kind)
		}
		version := Version{Name: source.Name, Served: source.Served, Deprecated: source.Deprecated, Schema: schemaLoader(source.Schema.OpenAPIV3Schema.Raw, blocks)}
		if scale := source.Subresources.Scale; scale != nil {
			version.ReplicasPath = scale.SpecReplicasPath
		}
		definition.Versions = append(definition.Versions, version)
	}
	b.Definitions = append(b.Definitions, definition)
	return nil
}
