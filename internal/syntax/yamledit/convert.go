package yamledit

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// ToPairs turns the mapping at path into a list, with one item for each key that holds its name and its value.
// Values and comments stay as they are written.
func ToPairs(o *manifest.Object, path manifest.Path, nameKey, valueKey string) []text.Edit {
	at := o.Locate(path)
	// Whatever shares the mapping through an anchor may still need a mapping.
	if !at.Found || at.Shared || at.Node.Kind != manifest.Mapping || at.Node.Anchor != "" {
		return nil
	}
	return changeChild(o, path, func(d *Document, child *Child) []text.Edit {
		node, written := child.Value, child.Value.layout
		if len(node.Children) == 0 || slices.ContainsFunc(node.Children, (*Child).IsMerge) {
			return nil
		}
		node.ToPairs(nameKey, valueKey)
		node.layout = written // each dash goes where its key was
		return d.changes()
	})
}

// ToBlockText replaces the key at path by the keys of to, which start in the same mapping. The last of them holds the text
// of the old value as a literal block scalar. Comments that were inside the value go above the key.
func ToBlockText(o *manifest.Object, path, to manifest.Path) []text.Edit {
	at := o.Locate(path)
	if !at.Found || at.Key == nil || at.Shared || len(to) == 0 {
		return nil
	}
	if at.Parent.Style == manifest.Flow || at.Node.Style == manifest.Block {
		return nil
	}
	return changeChild(o, path, func(d *Document, child *Child) []text.Edit {
		content := child.Value
		child.Inherit(content)
		content.dropComments()
		written := strings.TrimRight(d.Print(content), "\n") + "\n"
		alone := d.parse(written)
		if len(alone.Documents) != 1 || alone.Problems != nil || !sameValue(alone.Documents[0].Value, content.Value()) {
			return nil
		}
		child.Rename(to[0])
		child.Value.Set(manifest.Nest(to[1:], d.newBlockScalar(written, alone.Expansion.Text)))
		return d.changedLines(startOf(at))
	})
}

// dropComments removes the comments inside a node, and leaves the rest as it is written.
func (n *Node) dropComments() {
	if len(n.comments()) == 0 {
		return
	}
	if n.Kind == manifest.Scalar {
		n.raw = strings.Replace(n.raw, n.headerComment(), "", 1)
		return
	}
	n.raw, n.layout.closing = "", nil
	for _, child := range n.Children {
		child.above, child.below, child.after = nil, nil, ""
		if strings.Contains(child.gap, "#") {
			child.gap = tagOnly(child.gap)
		}
		child.Value.dropComments()
	}
}
