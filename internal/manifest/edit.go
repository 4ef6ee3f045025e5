package manifest

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
)

// The edits in this file keep the rest of the text as it is. Each returns nil when it cannot be made with certainty.

// Replace sets the scalar at path, and keeps its quotes.
func (o *Object) Replace(path Path, value any) []text.Edit {
	at := o.Locate(path)
	if !at.Found || at.Node.Kind != Scalar || at.Node.Style == Block || at.Node.tagged {
		return nil
	}
	written := at.Node.respell(value)
	if at.Node.Span.Start == at.Node.Span.End {
		written = " " + written
	}
	return []text.Edit{{Span: at.Node.Span, Text: written}}
}

// Rename changes the key at path.
func (o *Object) Rename(path Path, name string) []text.Edit {
	at := o.Locate(path)
	if !at.Found || at.Key == nil {
		return nil
	}
	return []text.Edit{{Span: at.Key.Span, Text: at.Key.respell(name)}}
}

func (n *Node) respell(value any) string {
	if s, ok := value.(string); ok && n.Style == SingleQuoted {
		return "'" + strings.ReplaceAll(placeholder.Restore(s), "'", "''") + "'"
	}
	return Format{JSON: n.Style == DoubleQuoted}.Inline(value)
}

// Quote makes a string of what is written on one line at path.
func (o *Object) Quote(path Path) []text.Edit {
	at := o.Locate(path)
	if !at.Found || at.Node.Kind == Alias || at.Node.IsEmpty() || at.Node.firstLine() != at.Node.Span {
		return nil
	}
	return []text.Edit{QuoteSpan(o.Document.File.Text, at.Node.Span)}
}

// QuoteSpan makes a string of a span of source.
func QuoteSpan(source string, span text.Span) text.Edit {
	raw := span.In(source)
	if strings.ContainsAny(raw, `"\`) {
		return text.Edit{Span: span, Text: "'" + strings.ReplaceAll(raw, "'", "''") + "'"}
	}
	return text.Edit{Span: span, Text: `"` + raw + `"`}
}

// Insert adds fields to the mapping at path, and the mappings above it that are missing.
func (o *Object) Insert(path Path, fields Fields) []text.Edit {
	at := o.Locate(path)
	missing := path[len(at.Path):]
	if at.Shared || slices.ContainsFunc(missing, IsIndex) {
		return nil
	}
	return o.extend(at, Mapping, Nest(missing, fields))
}

// Append adds an item to the list at path, and makes the list if it is missing.
func (o *Object) Append(path Path, item any) []text.Edit {
	at := o.Locate(path)
	if !at.Found {
		return o.Insert(path.Parent(), Fields{{path.Last(), []any{item}}})
	}
	if at.Shared {
		return nil
	}
	return o.extend(at, Sequence, []any{item})
}

// extend adds the children of addition to the collection at a location, which may be empty or null.
func (o *Object) extend(at Location, kind NodeKind, addition any) []text.Edit {
	format, node := o.Document.Format(), at.Node
	value, _ := Get(o.Value, at.Path)
	vacant := value == nil || node.Kind == kind && len(node.Entries)+len(node.Items) == 0
	switch {
	case node.Kind == Alias || !vacant && node.Kind != kind:
		return nil
	case !vacant && node.Style == Plain:
		return []text.Edit{o.linesAfter(node.Span.End, node.column(), format.Lines(addition))}
	case !vacant:
		last := node.lastChild().Span.End
		inline := format.Inline(addition)
		return []text.Edit{{Span: text.At(last), Text: ", " + inline[1:len(inline)-1]}}
	case at.Key == nil || at.Parent.Style == Flow:
		inline := format.Inline(addition)
		if node.IsEmpty() {
			inline = " " + inline
		}
		return []text.Edit{{Span: node.Span, Text: inline}}
	}
	column := at.Key.column()
	if kind == Mapping {
		column += len(format.Indent)
	}
	start := len(strings.TrimRight(o.Document.File.Text[:node.Span.Start], " "))
	return []text.Edit{{Span: text.Span{Start: start, End: node.Span.End}}, o.linesAfter(node.Span.End, column, format.Lines(addition))}
}

func (n *Node) lastChild() *Node {
	if n.Kind == Mapping {
		return n.Entries[len(n.Entries)-1].Value
	}
	return n.Items[len(n.Items)-1]
}

// linesAfter inserts lines below the line that holds offset.
func (o *Object) linesAfter(offset, column int, lines []string) text.Edit {
	source := o.Document.File.Text
	newline := text.Newline(source)
	block := strings.Join(Indent(lines, strings.Repeat(" ", column)), newline) + newline
	if text.LineEnd(source, offset) == len(source) {
		block = newline + block
	}
	return text.Edit{Span: text.At(text.NextLine(source, offset)), Text: block}
}

// AddDocument writes a new object after the document that holds this one.
func (o *Object) AddDocument(object Fields) []text.Edit {
	root, format := o.Document.Root(), o.Document.Format()
	if len(o.prefix) > 0 {
		list := &Object{Document: o.Document, Value: Map(o.Document.Value, nil)}
		return list.Append(o.prefix.Parent(), object)
	}
	if format.JSON {
		return []text.Edit{{Span: text.At(root.Span.End), Text: format.Newline + format.Inline(object)}}
	}
	source := o.Document.File.Text
	end := len(strings.TrimRight(source[:o.Document.Span.End], " \t\r\n"))
	edit := o.linesAfter(end, 0, append([]string{"---"}, format.Lines(object)...))
	return []text.Edit{edit}
}
