package yamledit

import (
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Move puts the key at one path under another, with its value and the comments in it as they are written.
// It adds the mappings that the new path needs, and removes those that are left empty.
func Move(o *manifest.Object, from, to manifest.Path) []text.Edit {
	if from.Parent().Equal(to.Parent()) {
		return Rename(o, from, to.Last())
	}
	return relocate(o, from, to, func(child *Child, destination *Node) {
		moved := *child
		moved.above = nil
		moved.hold(child.Value)
		destination.insert(len(destination.Children), &moved)
		moved.Rename(to.Last())
		child.removeWithParents(child.above)
	})
}

// Exchange removes the key at one path, and writes a new value at another.
func Exchange(o *manifest.Object, from, to manifest.Path, value any) []text.Edit {
	at := o.Locate(from)
	becomesSibling := to.Under(from.Parent()) && len(o.Locate(to).Path) < len(from)
	if at.Found && at.Key != nil && !at.Shared && at.Parent.Style == manifest.Flow && becomesSibling && len(to) >= len(from) {
		// Between brackets the new key takes the place of the old one, which leaves the commas as they are.
		return changeChild(o, from, func(d *Document, child *Child) []text.Edit {
			child.Rename(to[len(from)-1])
			child.Value.Set(manifest.Nest(to[len(from):], value))
			return d.changes()
		})
	}
	return relocate(o, from, to, func(child *Child, destination *Node) {
		destination.Append(to.Last(), New(value))
		child.removeInPlace()
	})
}

// relocate finds the key at one path and the mapping for a new key at another, and lets change do the rest.
func relocate(o *manifest.Object, from, to manifest.Path, change func(child *Child, destination *Node)) []text.Edit {
	from, to = inDocument(o, from), inDocument(o, to)
	at, target := o.Document.Locate(from), o.Document.Locate(to)
	if !at.Found || at.Key == nil || at.Shared || target.Found || to.Common(from) == len(from) {
		return nil
	}
	return verifiedEdits(o.Document, from[:from.Common(to)], func(d *Document) []text.Edit {
		child, destination := d.childOf(at.Node), d.mappingAt(to.Parent())
		if child == nil || destination == nil {
			return nil
		}
		change(child, destination)
		first := startOf(withEmptiedParents(o.Document, at))
		if target.Node.Style == manifest.Flow {
			return d.changedWords(first)
		}
		return insertingLast(d.changedLines(first))
	})
}

// insertingLast splits each edit into a deletion and an insertion after it. Two changes that each add the same missing
// parent then insert at the same offset, by which whoever applies them can tell that they must not be combined.
func insertingLast(edits []text.Edit) (split []text.Edit) {
	for _, edit := range edits {
		if edit.Text == "" || edit.Span.Start == edit.Span.End {
			split = append(split, edit)
		} else {
			split = append(split, text.Edit{Span: edit.Span}, text.Edit{Span: text.At(edit.Span.End), Text: edit.Text})
		}
	}
	return split
}
