package draft

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
)

// Document is a document being changed.
type Document struct {
	Root *Node

	source     *manifest.Document
	span       text.Span
	column     int
	format     manifest.Format
	listIndent int
	nodes      map[*manifest.Node]*Node
}

// ErrLayout is returned for a document that would not print as it was written.
var ErrLayout = errors.New("its layout cannot be kept")

// Read returns the draft of a document that has a value.
func Read(source *manifest.Document) (*Document, error) {
	root, written := source.Root(), source.File.Text
	if root == nil {
		return nil, ErrLayout
	}
	d := &Document{source: source, span: root.Span, format: source.Format(), listIndent: -1, nodes: map[*manifest.Node]*Node{}}
	d.column = root.Span.Start - text.LineStart(written, root.Span.Start)
	r := reader{Document: d, text: written, at: root.Span.Start}
	if r.isBlock(root) {
		d.Root = r.block(root, nil, d.column)
	} else {
		d.Root = r.inline(root, nil, d.column)
	}
	d.span.End, d.listIndent = r.at, max(d.listIndent, 0)
	if r.lost || d.print() != unix(d.span.In(written)) {
		return nil, ErrLayout
	}
	return d, nil
}

// Of returns the draft of a node of the source.
func (d *Document) Of(source *manifest.Node) *Node { return d.nodes[source] }

var unix = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace

type reader struct {
	*Document
	text string
	at   int
	lost bool
}

// upTo consumes the text before an offset.
func (r *reader) upTo(end int) string {
	if end < r.at {
		r.lost = true
		return ""
	}
	taken := r.text[r.at:end]
	r.at = end
	return unix(taken)
}

func (r *reader) restOfLine() string { return r.upTo(text.LineEnd(r.text, r.at)) }

func (r *reader) isBlock(source *manifest.Node) bool {
	return source.Style == manifest.Plain && len(source.Entries)+len(source.Items) > 0 && !r.isOpaque(source)
}

// isOpaque reports whether a placeholder supplies a collection's structure, so that its children have no text of their own.
func (r *reader) isOpaque(source *manifest.Node) bool {
	if source.Style == manifest.Flow && !strings.ContainsAny(r.text[source.Span.Start:source.Span.Start+1], "[{") {
		return true
	}
	end := source.Span.Start
	for _, entry := range entries(source) {
		if entry.Key != nil && (entry.Key.Span.Start < end || entry.Value.Span.Start < entry.Key.Span.End) || entry.Value.Span.Start < end {
			return true
		}
		end = entry.Value.Span.End
	}
	return source.Kind == manifest.Sequence && source.Style == manifest.Plain && r.text[source.Span.Start] != '-'
}

func entries(source *manifest.Node) []manifest.Entry {
	all := slices.Clone(source.Entries)
	for _, item := range source.Items {
		all = append(all, manifest.Entry{Value: item})
	}
	return all
}

func childPath(path manifest.Path, entry manifest.Entry, index int) manifest.Path {
	if entry.Key == nil {
		return path.Child(strconv.Itoa(index))
	}
	return path.Child(entry.Name)
}

// block reads an indented collection, up to the end of its last line.
func (r *reader) block(source *manifest.Node, path manifest.Path, ownerColumn int) *Node {
	node := &Node{Kind: source.Kind, layout: layout{known: true}}
	r.nodes[source] = node
	node.layout.below = r.at < source.Span.Start
	for i, entry := range entries(source) {
		child := &Child{Name: entry.Name}
		if i > 0 || node.layout.below {
			child.above = r.remarks(cmp.Or(entry.Key, entry.Value).Span.Start)
		}
		column := r.at - text.LineStart(r.text, r.at)
		node.layout.indent = column - ownerColumn
		for j := range child.above {
			child.above[j].indent -= column
		}
		for i > 0 && len(child.above) > 0 && child.above[0].indent > 0 && !child.above[0].isBlank() {
			previous := node.Children[i-1]
			previous.below, child.above = append(previous.below, child.above[0]), child.above[1:]
		}
		if entry.Key == nil {
			r.upTo(min(r.at+len("-"), len(r.text)))
		} else {
			child.key = r.upTo(entry.Key.Span.End)
			child.merge = child.key == "<<"
		}
		r.blockValue(child, entry, childPath(path, entry, i), column)
		node.insert(i, child)
	}
	return node
}

func (r *reader) blockValue(child *Child, entry manifest.Entry, path manifest.Path, column int) {
	source := entry.Value
	switch {
	case !r.isBlock(source):
		child.gap = r.upTo(source.Span.Start)
		child.hold(r.inline(source, path, column))
		child.after = r.restOfLine()
		return
	case source.Span.Start < text.LineEnd(r.text, r.at):
		child.gap = r.upTo(source.Span.Start)
	default:
		child.gap, child.after = cutComment(r.restOfLine())
	}
	child.hold(r.block(source, path, column))
	if r.listIndent < 0 && entry.Key != nil && source.Kind == manifest.Sequence {
		r.listIndent = child.Value.layout.indent
	}
}

// remarks consumes the end of a line, the comments and blank lines after it, and the indentation of the line of the next node.
// A placeholder alone on a line counts as a comment.
func (r *reader) remarks(next int) (found []remark) {
	for r.at < len(r.text) {
		r.at = text.NextLine(r.text, r.at)
		line := r.text[r.at:text.LineEnd(r.text, r.at)]
		content := strings.TrimLeft(line, " ")
		switch code := strings.TrimSpace(content); {
		case code == "":
			found = append(found, remark{text: line})
		case code[0] == '#', code[0] == '$' && r.at+len(line) < next:
			found = append(found, remark{len(line) - len(content), content})
		default:
			r.at += len(line) - len(content)
			return found
		}
	}
	return found
}

// inline reads a scalar, an alias or a collection in brackets.
func (r *reader) inline(source *manifest.Node, path manifest.Path, column int) *Node {
	node := &Node{style: source.Style, column: column}
	switch {
	case source.Kind == manifest.Alias && r.nodes[source.Target] != nil:
		node = r.nodes[source.Target].Copy()
		node.alias, node.target = r.upTo(source.Span.End), r.nodes[source.Target]
	case source.Style == manifest.Flow && !r.isOpaque(source):
		node.Kind, node.raw = source.Kind, unix(source.Span.In(r.text))
		r.flow(node, source, path)
	default:
		node.raw, node.value = r.upTo(source.Span.End), r.valueOf(source, path)
		node.Substituted = slices.ContainsFunc(r.source.File.Expansion.UsesIn(source.Span), func(use placeholder.Use) bool { return use.Source.Overlaps(source.Span) })
	}
	r.nodes[source] = node
	return node
}

// valueOf reads a scalar from its own text, since a merged or a repeated key has no path.
func (r *reader) valueOf(source *manifest.Node, path manifest.Path) any {
	if at := r.source.Locate(path); at.Found && at.Node == source {
		value, _ := manifest.Get(r.source.Value, path)
		return value
	}
	if value, err := manifest.ParseValue(source.Text); err == nil && source.Style == manifest.Plain {
		return value
	}
	return source.Text
}

func (r *reader) flow(node *Node, source *manifest.Node, path manifest.Path) {
	node.layout = layout{known: true, multiline: strings.Contains(node.raw, "\n"), separator: ", "}
	r.upTo(source.Span.Start + len("{"))
	for i, entry := range entries(source) {
		child, first := &Child{Name: entry.Name}, entry.Value
		if entry.Key != nil {
			first = entry.Key
		}
		between := r.upTo(first.Span.Start)
		if i == 0 && between == " " {
			node.layout.pad = between
		} else if between == "," {
			node.layout.separator = between
		}
		child.above, child.gap = node.flowRemarks(between)
		if entry.Key != nil {
			child.key = child.gap + r.upTo(entry.Key.Span.End)
			child.gap, child.merge = r.upTo(entry.Value.Span.Start), child.key == "<<"
		}
		column := node.column
		if line := r.text[text.LineStart(r.text, r.at):r.at]; node.layout.multiline {
			column = len(line) - len(strings.TrimLeft(line, " "))
		}
		child.hold(r.inline(entry.Value, childPath(path, entry, i), column))
		node.Children, child.parent = append(node.Children, child), node
	}
	node.layout.closing, _ = node.flowRemarks(r.upTo(source.Span.End - len("}")))
	r.upTo(source.Span.End)
}

// flowRemarks reads the text before a flow collection's next child: its comments, and its anchor or tag.
func (n *Node) flowRemarks(between string) (above []remark, properties string) {
	for i, line := range strings.Split(between, "\n") {
		code, comment := cutComment(line)
		if code = strings.Trim(code, ", \t"); code != "" {
			properties += code + " "
		}
		switch {
		case strings.TrimSpace(comment) == "":
		case i == 0 && len(n.Children) > 0:
			n.Children[len(n.Children)-1].after = comment
		default:
			above = append(above, remark{text: strings.TrimSpace(comment)})
		}
	}
	return above, properties
}
