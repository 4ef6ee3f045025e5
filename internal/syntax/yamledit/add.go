package yamledit

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Insert adds fields at the end of the mapping at path, and adds the mappings above it that are missing.
// Like every function that returns edits, it returns nil if the change cannot be made with certainty.
func Insert(o *manifest.Object, path manifest.Path, fields manifest.Fields) []text.Edit {
	path = inDocument(o, path)
	return verifiedEdits(o.Document, path, func(d *Document) []text.Edit {
		mapping := d.mappingAt(path)
		if mapping == nil {
			return nil
		}
		for _, field := range fields {
			mapping.Append(field.Key, New(field.Value))
		}
		return d.changes()
	})
}

// Append adds items to the list at path, and makes the list if it is missing.
func Append(o *manifest.Object, path manifest.Path, items ...any) []text.Edit {
	if !o.Locate(path).Found {
		return Insert(o, path.Parent(), manifest.Fields{{Key: path.Last(), Value: items}})
	}
	return appendItem(o.Document, inDocument(o, path), items...)
}

func appendItem(source *manifest.Document, path manifest.Path, items ...any) []text.Edit {
	return verifiedEdits(source, path, func(d *Document) []text.Edit {
		list := d.collectionAt(source.Locate(path), manifest.Sequence)
		if list == nil {
			return nil
		}
		for _, item := range items {
			list.Append("", New(item))
		}
		return d.changes()
	})
}

// mappingAt returns the mapping at a path of the source, and appends the keys that lead to it. It returns nil if something
// else is in the way.
func (d *Document) mappingAt(path manifest.Path) *Node {
	at := d.source.Locate(path)
	missing := path[len(at.Path):]
	mapping := d.collectionAt(at, manifest.Mapping)
	if mapping == nil || slices.ContainsFunc(missing, manifest.IsIndex) {
		return nil
	}
	for _, key := range missing {
		mapping = mapping.Append(key, New(manifest.Fields{})).Value
	}
	return mapping
}

// collectionAt returns the collection of some kind at a location, and makes an empty one of a null. It returns nil for any
// other value, and for one that is reached through an alias, whose other users may not want the addition.
func (d *Document) collectionAt(at manifest.Location, kind manifest.NodeKind) *Node {
	node := d.Of(at.Node)
	if node == nil || at.Shared || node.linked {
		return nil
	}
	if node.Kind == manifest.Scalar && node.value == nil && !node.Substituted {
		node.Set(nil)
		node.Kind, node.fresh = kind, false
	}
	if node.Kind != kind {
		return nil
	}
	return node
}

// AddDocument writes a new object after the document that holds o. If o is an item of a List, so is the new object.
func AddDocument(o *manifest.Object, object manifest.Fields) []text.Edit {
	if item := o.PathInDocument(); len(item) > 0 {
		return appendItem(o.Document, item.Parent(), object)
	}
	return verifiedEdits(o.Document, nil, func(d *Document) []text.Edit {
		root := New(object)
		d.added = []*Node{root}
		if d.format.JSON {
			return []text.Edit{{Span: text.At(d.span.End), Text: d.format.Newline + d.format.Inline(object)}}
		}
		var lines []commentLine
		for line := range strings.SplitSeq("---\n"+d.Print(root), "\n") {
			lines = append(lines, commentLine{indent: -d.column, text: line})
		}
		end := len(d.trailing)
		for end > 0 && d.trailing[end-1].isBlank() {
			end--
		}
		d.trailing = slices.Insert(d.trailing, end, lines...)
		return d.changes()
	})
}
