package workspace

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/yamledit"
)

// Replace calls yamledit.Replace.
func (o *Object) Replace(path manifest.Path, value any) []text.Edit {
	return yamledit.Replace(o.Object, path, value)
}

// Rename calls yamledit.Rename.
func (o *Object) Rename(path manifest.Path, name string) []text.Edit {
	return yamledit.Rename(o.Object, path, name)
}

// Quote calls yamledit.Quote.
func (o *Object) Quote(path manifest.Path) []text.Edit {
	return yamledit.Quote(o.Object, path)
}

// Insert calls yamledit.Insert.
func (o *Object) Insert(path manifest.Path, fields manifest.Fields) []text.Edit {
	return yamledit.Insert(o.Object, path, fields)
}

// Append calls yamledit.Append.
func (o *Object) Append(path manifest.Path, item any) []text.Edit {
	return yamledit.Append(o.Object, path, item)
}

// Remove calls yamledit.Remove.
func (o *Object) Remove(path manifest.Path) []text.Edit {
	return yamledit.Remove(o.Object, path)
}

// Move calls yamledit.Move.
func (o *Object) Move(from, to manifest.Path) []text.Edit {
	return yamledit.Move(o.Object, from, to)
}

// AddDocument calls yamledit.AddDocument.
func (o *Object) AddDocument(object manifest.Fields) []text.Edit {
	return yamledit.AddDocument(o.Object, object)
}

// RemoveAlone deletes the key at path, and leaves its parent for another edit to fill. yamledit.Exchange replaces it.
func (o *Object) RemoveAlone(path manifest.Path) []text.Edit {
	at, source := o.Locate(path), o.File.Text
	if !at.Found || at.Key == nil || len(at.Parent.Entries) > 1 {
		return o.Remove(path)
	}
	start := text.LineStart(source, at.Key.Span.Start)
	edit := text.Edit{Span: text.Span{Start: start, End: text.NextLine(source, at.Node.Span.End)}}
	if comment := strings.TrimLeft(source[at.Node.Span.End:edit.Span.End], " "); strings.HasPrefix(comment, "#") {
		edit.Text = source[start:at.Key.Span.Start] + comment
	}
	return []text.Edit{edit}
}
