package yamledit

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// The functions in this file rewrite one key or one value where it stands. Each returns a single edit that covers just that
// key or value, or nil if the change cannot be made with certainty. A path that leads through an alias changes the anchored
// text, and so every place that shares it.

// Replace sets the scalar at path, and keeps its quotes.
func Replace(o *manifest.Object, path manifest.Path, value any) []text.Edit {
	at := o.Locate(path)
	if !isInlineScalar(at) {
		return nil
	}
	return rewrite(o, path, inQuotesOf(o, at.Node, value), value)
}

// SetInline writes a JSON value or manifest.Fields on one line in place of the scalar at path, whose quotes it drops.
func SetInline(o *manifest.Object, path manifest.Path, value any) []text.Edit {
	if !isInlineScalar(o.Locate(path)) {
		return nil
	}
	return rewrite(o, path, o.Document.Format().Inline(value), value)
}

// Rename changes the key at path, and keeps its quotes.
func Rename(o *manifest.Object, path manifest.Path, name string) []text.Edit {
	at := o.Locate(path)
	if !at.Found || at.Key == nil {
		return nil
	}
	return changeChild(o, path, func(_ *Document, child *Child) []text.Edit {
		child.Rename(name)
		return []text.Edit{{Span: at.Key.Span, Text: inQuotesOf(o, at.Key, name)}}
	})
}

// Quote makes a string of what is written on one line at path.
func Quote(o *manifest.Object, path manifest.Path) []text.Edit {
	at, file := o.Locate(path), o.Document.File
	if !isOnOneLine(o, at) || at.Node.Kind == manifest.Alias {
		return nil
	}
	value := placeholder.Expand(at.Node.Span.In(file.Text), file.Values).Text
	return rewrite(o, path, QuoteSpan(file.Text, at.Node.Span).Text, value)
}

// QuoteSpan makes a string of a span of source. It serves text that does not parse, so nothing verifies its result.
func QuoteSpan(source string, span text.Span) text.Edit {
	raw := span.In(source)
	if strings.ContainsAny(raw, `"\`) {
		return text.Edit{Span: span, Text: singleQuoted(raw)}
	}
	return text.Edit{Span: span, Text: `"` + raw + `"`}
}

// WrapInList makes what is written on one line at path the only item of a list.
func WrapInList(o *manifest.Object, path manifest.Path) []text.Edit {
	at, source := o.Locate(path), o.Document.File.Text
	if !isOnOneLine(o, at) {
		return nil
	}
	item, _ := manifest.Get(o.Document.Value, inDocument(o, path))
	written := at.Node.Span.In(source)
	// These characters are harmless in an indented value, but have a meaning between brackets.
	if _, isString := item.(string); isString && at.Node.Style == manifest.Plain && strings.ContainsAny(written, ",[]{}:?") {
		written = QuoteSpan(source, at.Node.Span).Text
	}
	return rewrite(o, path, "["+written+"]", []any{item})
}

// rewrite puts some text, which must read as value, in the place of the value at path.
func rewrite(o *manifest.Object, path manifest.Path, written string, value any) []text.Edit {
	span := o.Locate(path).Node.Span
	if span.Start == span.End {
		written = " " + written
	}
	return changeChild(o, path, func(_ *Document, child *Child) []text.Edit {
		child.Value.Set(value)
		return []text.Edit{{Span: span, Text: written}}
	})
}

// changeChild is verifiedEdits for a change to the key or the item at path, which must be written in the object.
func changeChild(o *manifest.Object, path manifest.Path, change func(*Document, *Child) []text.Edit) []text.Edit {
	source := o.Locate(path).Node
	return verifiedEdits(o.Document, inDocument(o, path).Parent(), func(d *Document) []text.Edit {
		child := d.childOf(source)
		if child == nil {
			return nil
		}
		return change(d, child)
	})
}

// childOf returns the key or the item whose value is a node of the source, or nil if the tree has none.
func (d *Document) childOf(source *manifest.Node) *Child {
	if node := d.Of(source); node != nil {
		return node.owner
	}
	return nil
}

func inDocument(o *manifest.Object, path manifest.Path) manifest.Path {
	return o.PathInDocument().Child(path...)
}

func isInlineScalar(at manifest.Location) bool {
	return at.Found && at.Node.Kind == manifest.Scalar && at.Node.Style != manifest.Block
}

func isOnOneLine(o *manifest.Object, at manifest.Location) bool {
	if !at.Found || at.Node.IsEmpty() || at.Node.Style == manifest.Block {
		return false
	}
	return !strings.ContainsAny(at.Node.Span.In(o.Document.File.Text), "\r\n")
}

// inQuotesOf writes a value on one line, and a string in the same quotes as an existing scalar.
func inQuotesOf(o *manifest.Object, existing *manifest.Node, value any) string {
	if s, ok := value.(string); ok && existing.Style == manifest.SingleQuoted && !strings.ContainsAny(s, "\r\n") {
		return singleQuoted(placeholder.Restore(s))
	}
	return manifest.Format{JSON: existing.Style == manifest.DoubleQuoted || o.Document.Format().JSON}.Inline(value)
}

func singleQuoted(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
