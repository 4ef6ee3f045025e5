package origin

import (
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Parsed returns a file's YAML, even if the file holds nothing of Cluster API's and so was not parsed when it was read.
func Parsed(file *workspace.File) *manifest.File {
	if file.IsParsed() {
		return file.File
	}
	return workspace.Derive(file, func(f *workspace.File) *manifest.File { return manifest.Parse(f.Text, placeholder.Values{}) })
}

// InObject returns the finder of an object that is written in a file.
func InObject(file *workspace.File, written *manifest.Object) Finder {
	return func(path manifest.Path) Origin {
		return Origin{File: file, Written: written, Path: path, Editable: true}
	}
}

// InDocument returns the finder of a file's document, by its span. In a List, item says which object is meant.
func InDocument(file *workspace.File, span text.Span, item int) Finder {
	return lazily(func() Finder {
		if written := objectOf(Parsed(file).DocumentAt(span.Start), item); written != nil {
			return InObject(file.WithText(), written)
		}
		return AtSpan(file, span)
	})
}

// InFile returns the finder of the first document of a file that has a value.
func InFile(file *workspace.File) Finder {
	return lazily(func() Finder {
		for _, document := range Parsed(file).Documents {
			if written := objectOf(document, 0); written != nil {
				return InObject(file.WithText(), written)
			}
		}
		return AtSpan(file, text.Span{End: len(file.WithText().Text)})
	})
}

func lazily(find func() Finder) Finder {
	found := sync.OnceValue(find)
	return func(path manifest.Path) Origin { return found()(path) }
}

// objectOf also serves a document that is no Kubernetes object, such as a JSON patch. It returns nil for a broken one.
func objectOf(document *manifest.Document, item int) *manifest.Object {
	if document == nil || document.Value == nil {
		return nil
	}
	for _, object := range document.File.Objects {
		if object.Document == document {
			if item--; item < 0 {
				return object
			}
		}
	}
	return &manifest.Object{Document: document, Value: manifest.Map(document.Value, nil)}
}

// AtSpan returns a finder that leads from every path to the first line of a span, which need not be YAML.
func AtSpan(file *workspace.File, span text.Span) Finder {
	return lazily(func() Finder {
		source := file.WithText().Text
		start := span.End - len(strings.TrimLeft(span.In(source), " \t\r\n"))
		length := max(min(span.End, text.LineEnd(source, start))-start, 1)
		// One word of the same length gives a node with the same span.
		parsed := manifest.Parse(manifest.BlankBefore(source, start)+strings.Repeat("x", length), placeholder.Values{})
		written := &manifest.Object{Document: parsed.Documents[len(parsed.Documents)-1]}
		if start == len(source) {
			written.Document.Root().Span = text.At(start)
		}
		return InObject(file.WithText(), written).Whole()
	})
}

// Embedded returns the finder of the YAML that is written inside a string. index says which of its documents is meant.
func (f Finder) Embedded(index int) Finder {
	return lazily(func() Finder {
		host := f(nil)
		if host.Rendered != nil {
			return host.Rendered.finder(index, f.Whole())
		}
		at := host.Locate()
		if !at.Found || host.Part != nil {
			return f.Whole()
		}
		spans, editable := embeddedSpans(host.File.Text, at.Node.Resolved())
		if index >= len(spans) {
			return f.Whole()
		}
		parsed := manifest.ParseInPlace(host.File.Text, spans[index], host.Written.Document.File.Values)
		written := objectOf(parsed.DocumentAt(spans[index].End), 0)
		if written == nil {
			return f.Whole()
		}
		return func(path manifest.Path) Origin {
			return Origin{File: host.File, Written: written, Path: path, Editable: editable && host.Editable}
		}
	})
}

// embeddedSpans returns the documents inside a string. Only a literal block takes any text as it is, so only that is editable.
func embeddedSpans(source string, node *manifest.Node) (spans []text.Span, editable bool) {
	if node.Kind != manifest.Scalar {
		return nil, false
	}
	if node.Style != manifest.Block {
		if at := strings.Index(node.Span.In(source), node.Text); at >= 0 {
			return []text.Span{{Start: node.Span.Start + at, End: node.Span.Start + at + len(node.Text)}}, false
		}
		return nil, false
	}
	start, end := text.NextLine(source, node.Span.Start), text.NextLine(source, node.Span.End)
	first := strings.TrimLeft(source[min(start, end):end], "\r\n")
	separator := first[:len(first)-len(strings.TrimLeft(first, " "))] + "---"
	add := func(until int) {
		if start < until && strings.TrimSpace(source[start:until]) != "" {
			spans = append(spans, text.Span{Start: start, End: until})
		}
	}
	for line := start; line < end; line = text.NextLine(source, line) {
		if strings.HasPrefix(source[line:end], separator) {
			add(line)
			start = text.NextLine(source, line)
		}
	}
	add(end)
	return spans, source[node.Span.Start] == '|'
}

// AtEntry returns the origin of a key and its value on one line of a text that is not YAML, such as a template.
// The value is empty if it is not on that line. Only a value that is written out, and a key, can be edited.
func AtEntry(file *workspace.File, key, value text.Span, isWrittenOut bool) Origin {
	source := file.WithText().Text
	entry := manifest.BlankBefore(source, key.Start) + key.In(source) + ":"
	if value.Start = max(value.Start, len(entry)+1); value.Start < value.End {
		entry += strings.Repeat(" ", value.Start-len(entry))
		if isWrittenOut {
			entry += value.In(source)
		} else {
			entry += strings.Repeat("x", value.End-value.Start)
		}
	}
	parsed := manifest.Parse(entry, placeholder.Values{Verbatim: true})
	written := objectOf(parsed.DocumentAt(key.End), 0)
	if written == nil || len(written.Value) != 1 {
		return AtSpan(file, key)(nil)
	}
	return Origin{File: file.WithText(), Written: written, Path: manifest.Keys(written.Value), Editable: true, OnlyRespells: true}
}

func (r *Rendered) finder(index int, otherwise Finder) Finder {
	documents := manifest.Parse(r.Text, placeholder.Values{Verbatim: true}).Documents
	documents = slices.DeleteFunc(slices.Clone(documents), func(d *manifest.Document) bool { return d.Value == nil })
	if index >= len(documents) {
		return otherwise
	}
	return func(path manifest.Path) Origin {
		at := documents[index].Locate(path)
		if !at.Found || at.Node.Kind != manifest.Scalar {
			return r.At(at.KeySpan(), at.Path)
		}
		return r.At(at.Node.SpanOf(0, len(at.Node.Text)), at.Path)
	}
}
