package manifest

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// NodeKind is the shape of a Node.
type NodeKind int

// The kinds of Node.
const (
	Scalar NodeKind = iota
	Mapping
	Sequence
	Alias
)

// Style is how a node is written.
type Style int

// The styles. A mapping or a sequence is Plain when indented, and Flow in brackets.
const (
	Plain Style = iota
	SingleQuoted
	DoubleQuoted
	Block
	Flow
)

// Node is a value as the author wrote it.
type Node struct {
	Kind    NodeKind
	Style   Style
	Span    text.Span // in the author's text, without an anchor or a tag
	Text    string    // of a scalar, after substitution
	Anchor  string
	Entries []Entry // of a mapping, as written: a merge is one entry with the key "<<"
	Items   []*Node
	Target  *Node // of an alias

	document *Document
	inBody   text.Span
}

// Entry is one key of a mapping.
type Entry struct {
	Name       string
	Key, Value *Node
	merge      bool
}

// Root returns the document's nodes, or nil if it has no value. They are built on first use, since most documents never need them.
func (d *Document) Root() *Node { return d.root() }

func (d *Document) buildTree() *Node {
	if d.Value == nil {
		return nil
	}
	node, err := d.parse()
	if err != nil {
		return nil
	}
	builder := treeBuilder{d, cursor{text: d.body}, map[*yaml.Node]*Node{}}
	return builder.build(node)
}

type treeBuilder struct {
	document *Document
	cursor   cursor
	anchored map[*yaml.Node]*Node
}

func styleOf(node *yaml.Node) Style {
	switch {
	case node.Style&yaml.SingleQuotedStyle != 0:
		return SingleQuoted
	case node.Style&yaml.DoubleQuotedStyle != 0:
		return DoubleQuoted
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return Block
	case node.Style&yaml.FlowStyle != 0:
		return Flow
	}
	return Plain
}

func (b *treeBuilder) build(source *yaml.Node) *Node {
	node := &Node{Style: styleOf(source), Anchor: source.Anchor, document: b.document}
	if source.Anchor != "" {
		b.anchored[source] = node
	}
	switch source.Kind {
	case yaml.MappingNode, yaml.SequenceNode:
		b.collection(node, source)
	case yaml.AliasNode:
		node.Kind, node.Target, node.inBody = Alias, b.anchored[source.Alias], b.cursor.scalarSpan(source)
	default:
		node.Text, node.inBody = source.Value, b.cursor.scalarSpan(source)
	}
	node.Span = b.document.sourceSpan(node.inBody)
	return node
}

func (b *treeBuilder) collection(node *Node, source *yaml.Node) {
	start := b.cursor.contentStart(source)
	end := start
	children := make([]*Node, len(source.Content))
	for i, child := range source.Content {
		children[i] = b.build(child)
		start, end = min(start, children[i].inBody.Start), max(end, children[i].inBody.End)
	}
	body := b.cursor.text
	bracketed := start < len(body) && (body[start] == '{' || body[start] == '[') && (len(children) == 0 || children[0].inBody.Start > start)
	if node.Style == Flow && bracketed {
		end = b.cursor.skipBlank(max(end, start+1))
		for end < len(body) && body[end] != '}' && body[end] != ']' {
			end = b.cursor.skipBlank(end + 1)
		}
		end = min(end+1, len(body))
	}
	node.inBody = text.Span{Start: start, End: end}
	if source.Kind == yaml.SequenceNode {
		node.Kind, node.Items = Sequence, children
		return
	}
	node.Kind = Mapping
	for i := 0; i < len(children); i += 2 {
		name, _ := keyText(source.Content[i])
		node.Entries = append(node.Entries, Entry{name, children[i], children[i+1], isMerge(source.Content[i])})
	}
}

// Resolved returns the node that an alias stands for, or the node itself.
func (n *Node) Resolved() *Node {
	if n.Kind == Alias && n.Target != nil {
		return n.Target
	}
	return n
}

// IsEmpty reports whether nothing at all is written for the node, as after `key:`.
func (n *Node) IsEmpty() bool { return n.Kind == Scalar && n.Style == Plain && n.Text == "" }

// SpanOf returns where the bytes [start, end) of a scalar's Text were written.
func (n *Node) SpanOf(start, end int) text.Span {
	start, end = min(start, len(n.Text)), min(end, len(n.Text))
	raw := n.inBody.In(n.document.body)
	from := afterVisible(raw, n.Style, countVisible(n.Text[:start]))
	for from < len(raw) {
		r, size := nextCharacter(raw[from:], n.Style)
		if !unicode.IsSpace(r) {
			break
		}
		from += size
	}
	to := max(from, afterVisible(raw, n.Style, countVisible(n.Text[:end])))
	return n.document.sourceSpan(text.Span{Start: n.inBody.Start + from, End: n.inBody.Start + to})
}

// Location is where a path leads in the text.
type Location struct {
	Path   Path  // the part of the path that is written
	Found  bool  // whether that is all of it
	Key    *Node // nil for the root and for a list's item
	Node   *Node
	Parent *Node
	Shared bool // reached through an alias or a merge, so the text serves other paths too
}

// Locate follows path as far as it is written.
func (d *Document) Locate(path Path) Location {
	at := Location{Node: d.Root()}
	for i, segment := range path {
		next, ok := at.Node.child(segment)
		if !ok {
			return at
		}
		next.Path, next.Shared = path[:i+1], next.Shared || at.Shared || at.Node.Kind == Alias
		at = next
	}
	at.Found = true
	return at
}

// PathInDocument returns the path from the document's root to the object. It is empty unless the object is an item of a List.
func (o *Object) PathInDocument() Path { return o.prefix }

// Locate follows path, from the object's root, as far as it is written.
func (o *Object) Locate(path Path) Location {
	at := o.Document.Locate(o.prefix.Child(path...))
	at.Path = at.Path[min(len(o.prefix), len(at.Path)):]
	return at
}

func (n *Node) child(segment string) (Location, bool) {
	if n == nil {
		return Location{}, false
	}
	n = n.Resolved()
	if i, err := strconv.Atoi(segment); err == nil && i >= 0 && i < len(n.Items) {
		return Location{Node: n.Items[i], Parent: n}, true
	}
	for _, entry := range slices.Backward(n.Entries) {
		if !entry.merge {
			if entry.Name == segment {
				return Location{Key: entry.Key, Node: entry.Value, Parent: n}, true
			}
			continue
		}
		for _, source := range append([]*Node{entry.Value}, entry.Value.Items...) {
			if at, ok := source.child(segment); ok && at.Key != nil {
				at.Shared = true
				return at, true
			}
		}
	}
	return Location{}, false
}

// KeySpan returns the span that names the place: its key, or for an item its first key or line.
func (l Location) KeySpan() text.Span {
	switch {
	case l.Key != nil:
		return l.Key.Span
	case len(l.Node.Entries) > 0:
		return l.Node.Entries[0].Key.Span
	case l.Node.IsEmpty():
		body := l.Node.document.File.Text
		return text.Span{Start: max(strings.LastIndexByte(body[:l.Node.Span.Start], '-'), 0), End: l.Node.Span.Start}
	}
	return l.Node.firstLine()
}

// ValueSpan returns the span of a value written on one line, and otherwise KeySpan.
func (l Location) ValueSpan() text.Span {
	collection := l.Node.Kind == Mapping || l.Node.Kind == Sequence
	if !l.Found || l.Node.IsEmpty() || collection && l.Node.Style != Flow || l.Node.firstLine() != l.Node.Span {
		return l.KeySpan()
	}
	return l.Node.Span
}

func (n *Node) firstLine() text.Span {
	return text.Span{Start: n.Span.Start, End: text.LineEnd(n.document.File.Text[:n.Span.End], n.Span.Start)}
}

// Walk visits the node and all that is written in it, keys included, in the order of the text.
func (n *Node) Walk(path Path, visit func(path Path, node *Node, isKey bool)) {
	visit(path, n, false)
	for _, entry := range n.Entries {
		visit(append(path, entry.Name), entry.Key, true)
		entry.Value.Walk(append(path, entry.Name), visit)
	}
	for i, item := range n.Items {
		item.Walk(append(path, strconv.Itoa(i)), visit)
	}
}
