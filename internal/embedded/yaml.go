package embedded

import (
	"encoding/json"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// ParseYAML returns the documents of a text that parse, with an opaque word in each hole. A syntax error is a refusal, unless a hole
// may be its cause. what names the text.
func ParseYAML(source string, topic Topic, what string) (documents []*manifest.Document, r Reading) {
	holes := HolesIn(source)
	file := manifest.ParseToLocate(holes.AsWords(), placeholder.Values{Verbatim: true})
	r = ReadBy("the YAML parser")
	for _, problem := range file.Problems {
		switch {
		case problem.Kind == manifest.DuplicateKey:
		case problem.Kind == manifest.Limit:
			r.Skip(what+" is past a limit: "+problem.Message, "split it up")
		case holes.MayExplain(problem.Span.Start):
			r.Skip(what+" cannot be read as YAML before its variables are filled in", TryOnNode)
		default:
			r.Add(topic, problem.Span, "%s is not valid YAML: %s", what, problem.Message).IsRefusal = true
		}
	}
	for _, document := range file.Documents {
		if document.Value != nil {
			documents = append(documents, document)
		}
	}
	return documents, r
}

// InDocument leads the faults at paths of a document to their spans in its text.
func (r Reading) InDocument(document *manifest.Document) Reading {
	return r.Map(func(f *Fault) {
		at := document.Locate(f.Path)
		span := at.ValueSpan()
		if f.OnKey {
			span = at.KeySpan()
		} else if f.Span != nil && at.Found {
			span = at.Node.Resolved().SpanOf(f.Span.Start, f.Span.End)
		}
		f.Path, f.OnKey, f.Span = nil, false, &span
	})
}

// HoldsOpaque reports whether any string or key of a value is opaque.
func HoldsOpaque(value any) (found bool) {
	manifest.Walk(value, nil, func(path manifest.Path, value any) {
		found = found || IsOpaque(path.Last()) || IsOpaque(manifest.String(value, nil))
	})
	return found
}

// Convert decodes one value into another, through JSON. It leaves out what has the wrong type, which is for a schema to report.
func Convert(from, into any) {
	if encoded, err := json.Marshal(from); err == nil {
		_ = json.Unmarshal(encoded, into)
	}
}
