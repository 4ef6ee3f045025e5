package manifest

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/text"
)

// Remove deletes the key or the item at path, with the parents that it alone fills. Comments stay.
func (o *Object) Remove(path Path) []text.Edit { return o.remove(path, nil, text.Span{}) }

// RemoveAlone deletes the key at path, and leaves its parent for another edit to fill.
func (o *Object) RemoveAlone(path Path) []text.Edit {
	return o.remove(path, path.Parent(), text.Span{})
}

// remove spares the parents on the way to keep, and drops the comments inside moved, which travel elsewhere.
func (o *Object) remove(path, keep Path, moved text.Span) []text.Edit {
	at := o.Locate(path)
	if !at.Found || at.Shared || at.Parent == nil || moved == (text.Span{}) && at.Node.holdsAnchor() {
		return nil
	}
	if len(at.Parent.Entries)+len(at.Parent.Items) == 1 && !keep.Under(path.Parent()) {
		return o.remove(path.Parent(), keep, moved)
	}
	source := o.Document.File.Text
	span := text.Span{Start: at.Node.Span.Start, End: at.Node.Span.End}
	if at.Key != nil {
		span.Start = at.Key.Span.Start
	}
	if at.Parent.Style == Flow {
		return removeFromFlow(source, span)
	}
	if at.Key == nil {
		span.Start = at.dash(source)
	}
	lineStart := text.LineStart(source, span.Start)
	indent, newline := strings.Repeat(" ", span.Start-lineStart), text.Newline(source)
	span.End = text.NextLine(source, span.End)
	var kept strings.Builder
	for _, comment := range o.Document.Comments() {
		if span.Covers(comment) && !moved.Covers(comment) {
			kept.WriteString(indent + comment.In(source) + newline)
		}
	}
	if source[lineStart:span.Start] == indent {
		return []text.Edit{{Span: text.Span{Start: lineStart, End: span.End}, Text: kept.String()}}
	}
	// The key shares its line with a dash, so what follows moves up beside the dash.
	rest := source[span.End:]
	span.End += len(rest) - len(strings.TrimLeft(rest, " "))
	return []text.Edit{{Span: span, Text: strings.TrimPrefix(kept.String()+indent, indent)}}
}

// dash returns the offset of the dash that opens a block list's item.
func (l Location) dash(source string) int {
	if i := slices.Index(l.Parent.Items, l.Node); i > 0 {
		return (&cursor{text: source}).skipBlank(l.Parent.Items[i-1].Span.End)
	}
	return l.Parent.Span.Start
}

func removeFromFlow(source string, span text.Span) []text.Edit {
	if after := strings.TrimLeft(source[span.End:], " \t\r\n"); strings.HasPrefix(after, ",") {
		span.End = len(source) - len(strings.TrimLeft(after[1:], " \t\r\n"))
	} else if before := strings.TrimRight(source[:span.Start], " \t\r\n"); strings.HasSuffix(before, ",") {
		span.Start = len(before) - 1
	}
	return []text.Edit{{Span: span}}
}

func (n *Node) holdsAnchor() (found bool) {
	n.Walk(nil, func(_ Path, node *Node, _ bool) { found = found || node.Anchor != "" })
	return found
}

// Move puts the entry at from under another path, with its text and comments as they are.
func (o *Object) Move(from, to Path) []text.Edit {
	if from.Parent().Equal(to.Parent()) {
		return o.Rename(from, to.Last())
	}
	at, destination := o.Locate(from), o.Locate(to)
	if !at.Found || at.Key == nil || destination.Found {
		return nil
	}
	source := o.Document.File.Text
	moved := text.Span{Start: at.Key.Span.End, End: text.LineEnd(source, at.Node.Span.End)}
	value, _ := Get(o.Value, from)
	if at.Parent.Style == Plain && destination.Node.Style == Plain && destination.Node.Kind == Mapping {
		lines := strings.Split(strings.ReplaceAll(moved.In(source), "\r\n", "\n"), "\n")
		_, lines[0], _ = strings.Cut(lines[0], ":")
		for i, line := range lines[1:] {
			lines[i+1] = line[min(at.Key.column(), len(line)-len(strings.TrimLeft(line, " "))):]
		}
		value = verbatim(lines)
	} else if len(o.Document.File.Expansion.UsesIn(at.Node.Span)) > 0 {
		return nil
	} else {
		moved = text.Span{}
	}
	removal := o.remove(from, to.Parent(), moved)
	insertion := o.Insert(to.Parent(), Fields{{to.Last(), value}})
	if removal == nil || insertion == nil {
		return nil
	}
	edits := slices.Concat(removal, insertion)
	if _, err := text.InOrder(edits); err != nil {
		return nil
	}
	return edits
}

// Comments returns the span of each comment in the document, from its # to the end of its line.
func (d *Document) Comments() []text.Span {
	var comments []text.Span
	source, done := d.File.Text, d.Span.Start
	scanTo := func(end int) {
		for done < end {
			hash := strings.IndexByte(source[done:end], '#')
			if hash < 0 {
				break
			}
			comment := text.Span{Start: done + hash, End: text.LineEnd(source, done+hash)}
			comments, done = append(comments, comment), comment.End
		}
	}
	if root := d.Root(); root != nil {
		root.Walk(nil, func(_ Path, node *Node, _ bool) {
			if node.Kind != Scalar {
				return
			}
			if scanTo(node.Span.Start); node.Style == Block {
				scanTo(text.LineEnd(source, node.Span.Start))
			}
			done = max(done, node.Span.End)
		})
	}
	scanTo(d.Span.End)
	return comments
}
