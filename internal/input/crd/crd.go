// Package crd reads CustomResourceDefinitions from YAML and from packs. It decodes a version's schema only when asked.
//
// It validates nothing, and knows nothing of Cluster API.
package crd

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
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
	// Provider and Release are set in the pack of the built-in providers.
	Provider string `json:"provider,omitempty"`
	Release  string `json:"release,omitempty"`
	Origin   string `json:"-"` // the file or release, for messages
	File     string `json:"-"` // empty for a definition from a pack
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

// DocumentError says why one document is no usable CRD.
type DocumentError struct {
	Origin string
	Line   int
	// Group and Kind are what the document seems to define, or "" if that cannot be told.
	Group, Kind string
	// Stub marks a document that parses, and lacks a part such as its schema.
	Stub bool
	Err  error
}

func (e *DocumentError) Error() string {
	return fmt.Sprintf("%s: the document at line %d: %v", e.Origin, e.Line, e.Err)
}

func (e *DocumentError) Unwrap() error { return e.Err }

// These find what a CRD defines in text that may not parse. A schema's own keys lie deeper.
var (
	writtenGroup = regexp.MustCompile(`(?m)^ {1,4}group: *["']?([\w.-]+)`)
	writtenKind  = regexp.MustCompile(`(?m)^ {2,8}kind: *["']?(\w+)`)
)

// Read finds the CRDs and the mutating webhooks in a YAML or JSON stream, and ignores everything else.
// It goes on past a document that it cannot use. Its error joins a DocumentError for each.
func Read(origin, stream string) (Bundle, error) {
	spans := slices.DeleteFunc(manifest.Split(stream), func(span text.Span) bool {
		document := span.In(stream)
		return !strings.Contains(document, "CustomResourceDefinition") && !strings.Contains(document, "MutatingWebhookConfiguration")
	})
	parts, err := mapAll(spans, func(span text.Span) (Bundle, error) {
		part, failures := readKept(span.In(stream))
		var errs []error
		for _, failure := range failures {
			failure.Origin, failure.Line = origin, 1+strings.Count(stream[:span.Start], "\n")
			errs = append(errs, failure)
		}
		return part, errors.Join(errs...)
	})
	var bundle Bundle
	for _, part := range parts {
		bundle.Add(part)
	}
	for _, definition := range bundle.Definitions {
		definition.Origin, definition.File = origin, origin
	}
	return bundle, err
}

func unparsable(document string, err error) *DocumentError {
	failure := &DocumentError{Err: err}
	if match := writtenGroup.FindStringSubmatch(document); match != nil {
		failure.Group = match[1]
	}
	if match := writtenKind.FindStringSubmatch(document); match != nil {
		failure.Kind = match[1]
	}
	return failure
}

// envelope is the union of the documents that Read understands.
type envelope struct {
	Metadata struct {
		Labels map[string]any `json:"labels"`
	} `json:"metadata"`
	Spec     apiextensionsv1.JSON `json:"spec"`
	Webhooks []struct {
		Rules []admissionregistrationv1.RuleWithOperations `json:"rules"`
	} `json:"webhooks"`
}

func readDocument(document string) (bundle Bundle, failures []*DocumentError) {
	value, err := manifest.ToValue(document)
	if err != nil {
		return bundle, []*DocumentError{unparsable(document, err)}
	}
	failures = bundle.addValue(value)
	return bundle, failures
}

// addValue takes in an object, or the items of a list.
func (b *Bundle) addValue(value any) (failures []*DocumentError) {
	for _, item := range manifest.List(value, manifest.Path{"items"}) {
		failures = append(failures, b.addValue(item)...)
	}
	kind := manifest.String(value, manifest.Path{"kind"})
	if kind != "CustomResourceDefinition" && kind != "MutatingWebhookConfiguration" {
		return failures
	}
	schemas := takeSchemas(value)
	var parsed envelope
	if err := json.Unmarshal([]byte(manifest.JSON(value)), &parsed); err != nil {
		group, defined := manifest.String(value, manifest.P("spec.group")), manifest.String(value, manifest.P("spec.names.kind"))
		return append(failures, &DocumentError{Group: group, Kind: defined, Err: err})
	}
	switch kind {
	case "CustomResourceDefinition":
		if failure := b.addDefinition(parsed, schemas); failure != nil {
			failures = append(failures, failure)
		}
	case "MutatingWebhookConfiguration":
		for _, webhook := range parsed.Webhooks {
			for _, rule := range webhook.Rules {
				b.addMutated(rule.APIGroups, rule.Resources)
			}
		}
	}
	return failures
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
		Name         string                                     `json:"name"`
		Served       bool                                       `json:"served"`
		Deprecated   bool                                       `json:"deprecated"`
		Subresources apiextensionsv1.CustomResourceSubresources `json:"subresources"`
	} `json:"versions"`
}

func (b *Bundle) addDefinition(parsed envelope, schemas []map[string]any) *DocumentError {
	var spec definitionSpec
	if parsed.Spec.Raw == nil {
		return nil
	}
	if err := json.Unmarshal(parsed.Spec.Raw, &spec); err != nil {
		return &DocumentError{Group: spec.Group, Kind: spec.Names.Kind, Err: err}
	}
	stub := func(err error) *DocumentError {
		return &DocumentError{Group: spec.Group, Kind: spec.Names.Kind, Stub: true, Err: err}
	}
	if spec.Group == "" && spec.Names.Kind == "" && len(spec.Versions) == 0 {
		return nil // a kustomize patch for a CRD
	}
	if spec.Group == "" || spec.Names.Kind == "" || len(spec.Versions) == 0 {
		return stub(errors.New("a CRD needs spec.group, spec.names.kind and spec.versions"))
	}
	definition := &Definition{
		Group: spec.Group, Kind: spec.Names.Kind, Plural: spec.Names.Plural,
		Namespaced: spec.Scope != apiextensionsv1.ClusterScoped, Labels: map[string]string{},
	}
	for name, value := range parsed.Metadata.Labels {
		definition.Labels[name] = fmt.Sprint(value)
	}
	for i, source := range spec.Versions {
		if i >= len(schemas) || schemas[i] == nil {
			return stub(fmt.Errorf("version %s of %s has no schema.openAPIV3Schema", source.Name, spec.Names.Kind))
		}
		version := Version{
			Name: source.Name, Served: source.Served, Deprecated: source.Deprecated,
			Schema: encodeSchema(schemas[i]),
		}
		if scale := source.Subresources.Scale; scale != nil {
			version.ReplicasPath = scale.SpecReplicasPath
		}
		definition.Versions = append(definition.Versions, version)
	}
	b.Definitions = append(b.Definitions, definition)
	return nil
}
