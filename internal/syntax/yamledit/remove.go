package yamledit

import (
	"slices"
	"unicode/utf8"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Remove deletes the key or the item at each path, with the parents that are left empty. Comments stay.
//
// The edits of separate calls can be applied together unless they overlap, as they do for two neighbours that share a comma
// or a dash. One call with both paths has no such limit.
func Remove(o *manifest.Object, paths ...manifest.Path) []text.Edit {
	if len(paths) == 0 {
		return nil
	}
	var removed []manifest.Location
	within, first := inDocument(o, paths[0]), o.Document.Span.End
	for _, path := range paths {
		at := o.Document.Locate(inDocument(o, path))
		if !at.Found || at.Shared || len(path) == 0 {
			return nil
		}
		at = withEmptiedParents(o.Document, at)
		removed, within, first = append(removed, at), within[:within.Common(at.Path.Parent())], min(first, startOf(at))
	}
	return verifiedEdits(o.Document, within, func(d *Document) []text.Edit {
		var guards []text.Edit
		for _, at := range removed {
			child := d.childOf(at.Node)
			if child == nil {
				return nil
			}
			index := child.index()
			if index < 0 { // the path was given twice
				continue
			}
			if len(paths) == 1 && index > 0 && child.parent.Children[index-1].Value.endsInKeptBlankLines() {
				guards = d.claim(entries(at.Parent)[index+1:])
			}
			child.removeInPlace()
		}
		return append(d.changedWords(first), guards...)
	})
}

// claim returns an edit that changes nothing, but overlaps any removal of the first of some entries.
//
// Two neighbours may each be safe to remove from under a |+ scalar, while without both it would take in the blank line that
// follows them. The overlap makes whoever applies the edits leave one of them for a later round.
func (d *Document) claim(following []manifest.Entry) []text.Edit {
	if len(following) == 0 {
		return nil
	}
	source := d.source.File.Text
	start := startOf(manifest.Location{Key: following[0].Key, Node: following[0].Value})
	_, size := utf8.DecodeRuneInString(source[start:])
	span := text.Span{Start: start, End: start + size}
	return []text.Edit{{Span: span, Text: span.In(source)}}
}

// withEmptiedParents returns the outermost key or item that holds nothing but the one at a location.
func withEmptiedParents(source *manifest.Document, at manifest.Location) manifest.Location {
	for len(at.Path) > 1 && len(at.Parent.Entries)+len(at.Parent.Items) == 1 {
		at = source.Locate(at.Path.Parent())
	}
	return at
}

// startOf returns the offset of a location's key, or of its value if it is an item.
func startOf(at manifest.Location) int {
	if at.Key != nil {
		return at.Key.Span.Start
	}
	return at.Node.Span.Start
}

// removeInPlace deletes a key or an item, and the parents that are left empty. The lines above it stay as they are, and the
// comments in it take its place.
func (c *Child) removeInPlace() {
	above := c.above
	c.above = nil
	c.removeWithParents(slices.Concat(above, c.comments()))
}

func (c *Child) removeWithParents(leaving []commentLine) {
	parent := c.parent
	c.removeLeaving(leaving)
	if len(parent.Children) == 0 && parent.owner != nil {
		parent.owner.removeInPlace()
	}
}
