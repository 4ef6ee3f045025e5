// Package addon reads what is installed into a workload cluster: a ClusterResourceSet's manifests, and a chart's values.
package addon

import (
	"encoding/json"
	"strings"

	utilyaml "sigs.k8s.io/cluster-api/util/yaml"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Manifests is one value of a ConfigMap or a Secret that a ClusterResourceSet names.
type Manifests struct {
	Source string
	// IsSecret keeps the text out of every message.
	IsSecret bool
}

const nothingApplied = "so none of the resource's manifests is applied"

// Read implements embedded.Text.
func (m Manifests) Read() embedded.Reading {
	const peeked = 32 // the controller reads this much to tell JSON from YAML
	r, holes := embedded.ReadBy("Cluster API's reader of manifests"), embedded.HolesIn(m.Source)
	switch trimmed := strings.TrimSpace(m.Source); {
	case placeholder.IsWhollyUnknown(trimmed) || holes.HasLines() && strings.TrimSpace(holes.AsWords()) == "":
		r.Skip("the manifests of one of its resources are not known", embedded.GiveValues)
	case len(m.Source) < peeked && holes.IsEmpty():
		r.AddAt(embedded.AddOn, nil, "the controller fails on a value of less than %d bytes, %s", peeked, nothingApplied).IsRefusal = true
	case strings.HasPrefix(trimmed, "["):
		if json.Unmarshal([]byte(holes.AsNumbers()), new([]map[string]any)) != nil && holes.IsEmpty() {
			r.AddAt(embedded.AddOn, nil, "this begins like a JSON list of objects and is none, so the controller drops it without a word")
		}
	default:
		filled := holes.AsWords()
		for _, span := range manifest.Split(filled) {
			m.readDocument(&r, span, filled, holes)
		}
	}
	return r
}

func (m Manifests) readDocument(r *embedded.Reading, span text.Span, filled string, holes embedded.Holes) {
	document := span.In(filled)
	shifted := func(offset int) text.Span { return embedded.LineAt(m.Source, span.Start+offset) }
	first := 0
	for first < len(document) && strings.IndexAny(embedded.LineAt(document, first).In(document)+"#", "#-") == 0 {
		first = text.NextLine(document, first)
	}
	objects, err := utilyaml.ToUnstructured([]byte(document))
	if err != nil {
		offset, reason := first, "it is no mapping"
		for _, problem := range manifest.Parse(document, placeholder.Values{Verbatim: true}).Problems {
			if problem.Kind == manifest.Syntax {
				offset, reason = problem.Span.Start, problem.Message
			}
		}
		if reason = " (" + reason + ")"; m.IsSecret {
			reason = ""
		}
		if holes.MayExplain(span.Start + offset) {
			r.Skip("a manifest of one of its resources cannot be read before its variables are filled in", embedded.GiveValues)
		} else {
			r.Add(embedded.AddOn, shifted(offset), "the controller cannot parse this manifest%s, %s", reason, nothingApplied).IsRefusal = true
		}
	}
	for _, object := range objects {
		for _, field := range []string{"apiVersion", "kind", "metadata.name"} {
			isList := field == "metadata.name" && object.IsList()
			if !manifest.Has(object.Object, manifest.P(field)) && !isList && !embedded.HolesIn(span.In(m.Source)).HasLines() &&
				manifest.String(object.Object, manifest.P("metadata")) == "" {
				r.Add(embedded.AddOn, shifted(first), "this manifest has no %s, so the controller cannot apply it", field).IsRefusal = true
				break
			}
		}
	}
}

// Values is a values file for Helm, or a Go template that prints one.
type Values struct {
	Source     string
	IsTemplate bool
}

// Read implements embedded.Text. A template is not run, since its data is the cluster's: each branch is read with a word for each value.
func (v Values) Read() embedded.Reading {
	if !v.IsTemplate {
		return readValues(v.Source)
	} else if _, err := gotemplate.ReadsWithSprig(v.Source); err != nil {
		return embedded.Reading{Outcome: ledger.Block("its valuesTemplate does not parse")}
	}
	return embedded.ReadOutputs(embedded.GoTemplate(v.Source, "value"), readValues)
}

func readValues(source string) embedded.Reading {
	documents, r := embedded.ParseYAML(source, embedded.AddOn, "what Helm gets as values")
	for _, document := range documents {
		if _, isMapping := document.Value.(map[string]any); !isMapping && !embedded.HoldsOpaque(document.Value) && document.Value != "value" {
			r.Add(embedded.AddOn, embedded.LineAt(source, document.Root().Span.Start), "Helm's values must be a mapping").IsRefusal = true
		}
	}
	return r.Map(func(f *embedded.Fault) { f.Message += ", so the chart is never installed" })
}
