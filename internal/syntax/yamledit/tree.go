// Package yamledit changes YAML and JSON text, and keeps the author's layout, comments and ${VAR} placeholders.
//
// Read turns a document into a tree, which can be restructured in many steps and printed again. What is not changed prints as
// it was written, and comments travel with their keys. Functions such as Replace, Insert and Remove make one change to such a
// tree. They parse their own result, and return nil unless it has the value that the tree says it should have.
//
// The package does no I/O, and knows nothing of schemas or of Cluster API.
package yamledit

import (
	"maps"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Node is a value. An alias is a copy of its target, and prints as an alias for as long as the two stay equal.
type Node struct {
	Kind     manifest.NodeKind // never Alias
	Children []*Child
	// Substituted marks a scalar whose text holds a placeholder.
	Substituted bool

	owner  *Child // the key or item whose value this is; nil for a root
	value  any    // the JSON value of a scalar
	raw    string // a scalar or a flow collection as it was written; "" once it has to be printed anew
	fresh  bool   // a scalar that has no text yet
	style  manifest.Style
	column int // the column of the owner when raw was written, by which raw is indented again after a move
	layout layout
	block  blockScalar // set if style is manifest.Block

	alias  string // the alias as it was written, such as *base
	target *Node  // the node that the alias names
	linked bool   // the alias is no copy: it has whatever value its target has now
}

// layout is how a collection is written. The zero value follows the document's style.
type layout struct {
	known  bool
	indent int  // how far the children are indented from the owner's column
	below  bool // an indented collection that starts on the line after its dash
	// The rest is for a flow collection, which is one in brackets.
	multiline      bool
	pad, separator string        // what follows the opening bracket, and what stands between two children
	closing        []commentLine // the comments before the closing bracket
}

// Child is a key of a mapping with its value, or an item of a list.
type Child struct {
	Name  string
	Value *Node

	parent       *Node
	key          string // as it was written; "" for a new key and for an item
	gap          string // the text between the key and the value: the colon, an anchor, a tag
	after        string // the rest of the line, which may hold a comment
	above, below []commentLine
	merge        bool   // the key is <<
	movedOutOf   *Child // the sibling that held this child before a move
}

// commentLine is a line that holds no value: a comment, a blank line, or a placeholder alone.
type commentLine struct {
	indent int // counted from the column of the key that the line belongs to
	text   string
}

func (l commentLine) isBlank() bool { return strings.TrimSpace(l.text) == "" }

// New returns a node for a JSON value or for manifest.Fields. A *Node among them is taken as it is.
func New(value any) *Node {
	switch value := value.(type) {
	case *Node:
		return value
	case manifest.Fields:
		node := &Node{Kind: manifest.Mapping}
		for _, field := range value {
			node.Append(field.Key, New(field.Value))
		}
		return node
	case map[string]any:
		node := &Node{Kind: manifest.Mapping}
		for _, key := range manifest.Keys(value) {
			node.Append(key, New(value[key]))
		}
		return node
	case []any:
		node := &Node{Kind: manifest.Sequence}
		for _, item := range value {
			node.Append("", New(item))
		}
		return node
	}
	return &Node{value: value, fresh: true}
}

// Value returns the node as a JSON value.
func (n *Node) Value() any {
	if n.linked {
		return n.target.Value()
	}
	switch n.Kind {
	case manifest.Sequence:
		items := make([]any, len(n.Children))
		for i, child := range n.Children {
			items[i] = child.Value.Value()
		}
		return items
	case manifest.Mapping:
		fields := map[string]any{}
		for _, child := range n.Children {
			if !child.merge {
				fields[child.Name] = child.Value.Value()
				continue
			}
			for _, source := range slices.Backward(child.mergeSources()) {
				maps.Copy(fields, manifest.Map(source.Value(), nil))
			}
		}
		return fields
	}
	return n.value
}

func (c *Child) mergeSources() (sources []*Node) {
	if c.Value.Kind != manifest.Sequence {
		return []*Node{c.Value}
	}
	for _, item := range c.Value.Children {
		sources = append(sources, item.Value)
	}
	return sources
}

// Text returns a string scalar with its placeholders as they are written.
func (n *Node) Text() string {
	if n.Substituted && !n.fresh {
		if value, err := manifest.ParseValue(strings.Repeat(" ", n.column) + "k: " + n.raw + "\n"); err == nil {
			return manifest.String(value, manifest.Path{"k"})
		}
		return n.raw
	}
	return manifest.String(n.value, nil)
}

// KeyText returns a key with its placeholders as they are written.
func (c *Child) KeyText() string {
	if strings.Contains(c.key, "$") {
		return strings.Trim(c.key, `"'`)
	}
	return c.Name
}

// Copy returns a node of the same text, without comments or anchors.
func (n *Node) Copy() *Node {
	copied := *n
	copied.owner, copied.Children, copied.layout.closing = nil, nil, nil
	if n.Kind != manifest.Scalar {
		copied.raw = ""
	} else if comment := n.headerComment(); comment != "" {
		copied.raw = strings.Replace(n.raw, comment, "", 1)
	}
	for _, child := range n.Children {
		twin := &Child{Name: child.Name, key: child.key, merge: child.merge, gap: tagOnly(child.gap)}
		twin.hold(child.Value.Copy())
		copied.insert(len(copied.Children), twin)
	}
	return &copied
}

// tagOnly returns a gap without its anchor and comments. It returns "", which prints as the usual gap, if there is no tag.
func tagOnly(gap string) string {
	code, _ := cutComment(gap)
	for word := range strings.FieldsSeq(code) {
		if strings.HasPrefix(word, "!") {
			return gap[:strings.IndexByte(gap, ':')+1] + " " + word + " "
		}
	}
	return ""
}

// headerComment returns the comment after a block scalar's | or >.
func (n *Node) headerComment() string {
	if n.style != manifest.Block {
		return ""
	}
	_, comment := cutComment(n.raw[:text.LineEnd(n.raw, 0)])
	return comment
}

// cutComment splits a line at its comment, which keeps the spaces before it. The line must hold no scalar, since a scalar
// may contain a #.
func cutComment(line string) (code, comment string) {
	code, _, _ = strings.Cut(line, "#")
	code = strings.TrimRight(code, " \t")
	return code, line[len(code):]
}
