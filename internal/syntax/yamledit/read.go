package yamledit

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Document is a YAML document, or one collection of it, as a tree that can be changed.
type Document struct {
	Root *Node

	source     *manifest.Document
	span       text.Span     // the text that the tree stands for
	column     int           // the column of the root
	trailing   []commentLine // the lines after the root, which a block scalar at its end could take in
	added      []*Node       // the roots of the new documents that follow this one
	format     manifest.Format
	listIndent int // how far the document indents a list from its key
	nodes      map[*manifest.Node]*Node
}

// ErrLayout is returned for a document that would not print as it was written.
var ErrLayout = errors.New("its layout cannot be kept")

// Read returns the tree of a document that has a value.
func Read(source *manifest.Document) (*Document, error) {
	if source.Root() == nil {
		return nil, ErrLayout
	}
	return readPart(source, nil, false)
}

// readPart returns the tree of the value at a path. With linkAliases, a change to an anchored node shows in its aliases too.
func readPart(source *manifest.Document, path manifest.Path, linkAliases bool) (*Document, error) {
	root, written := source.Locate(path).Node, source.File.Text
	d := &Document{source: source, span: root.Span, format: source.Format(), nodes: map[*manifest.Node]*Node{}}
	r := reader{Document: d, text: written, at: root.Span.Start, linkAliases: linkAliases}
	before := written[text.LineStart(written, r.at):r.at]
	d.column = len(before)
	if r.isBlock(root) {
		d.Root = r.block(root, path, d.column)
		d.trailing = r.trailingLines(len(path) == 0)
	} else {
		d.column = indentation(before)
		d.Root = r.inline(root, path, d.column)
	}
	d.span.End = r.at
	d.listIndent, _ = r.firstListIndent(source.Root())
	if r.lost || d.print() != unix(d.span.In(written)) {
		return nil, ErrLayout
	}
	return d, nil
}

// Of returns the tree's node for a node of the source. It is nil for a node that a placeholder supplies.
func (d *Document) Of(source *manifest.Node) *Node { return d.nodes[source] }

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// unix turns every line end into LF, which is all that a tree holds.
var unix = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace

// reader builds a tree, and hands every byte of the text to one of its nodes.
type reader struct {
	*Document
	text        string
	at          int  // the offset of the first byte that is not consumed yet
	lost        bool // the nodes are not in the order of the text, so the tree is of no use
	linkAliases bool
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

// isBlock reports whether a node is an indented collection whose children each have their own text.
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
		keyOverlaps := entry.Key != nil && (entry.Key.Span.Start < end || entry.Value.Span.Start < entry.Key.Span.End)
		if keyOverlaps || entry.Value.Span.Start < end {
			return true
		}
		end = entry.Value.Span.End
	}
	return source.Kind == manifest.Sequence && source.Style == manifest.Plain && r.text[source.Span.Start] != '-'
}

// entries returns the keys of a mapping, or the items of a list as entries without a key.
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
			child.above = r.commentLines(cmp.Or(entry.Key, entry.Value).Span.Start)
		}
		column := r.at - text.LineStart(r.text, r.at)
		node.layout.indent = column - ownerColumn
		for j := range child.above {
			child.above[j].indent -= column
		}
		if i > 0 {
			child.above = node.Children[i-1].claimIndented(child.above)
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

// claimIndented takes, from the lines that follow a child, the comments that are indented under it. It returns the others.
func (c *Child) claimIndented(lines []commentLine) []commentLine {
	for len(lines) > 0 && lines[0].indent > 0 && !lines[0].isBlank() {
		c.below, lines = append(c.below, lines[0]), lines[1:]
	}
	return lines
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
}

// firstListIndent returns how far the first list under a node is indented from its key.
func (r *reader) firstListIndent(source *manifest.Node) (indent int, found bool) {
	for _, item := range source.Items {
		if indent, found = r.firstListIndent(item); found {
			return indent, true
		}
	}
	column := func(node *manifest.Node) int { return node.Span.Start - text.LineStart(r.text, node.Span.Start) }
	for _, entry := range source.Entries {
		list := entry.Value
		if list.Kind == manifest.Sequence && list.Style == manifest.Plain && r.text[list.Span.Start] == '-' {
			return max(column(list)-column(entry.Key), 0), true
		}
		if indent, found = r.firstListIndent(entry.Value); found {
			return indent, true
		}
	}
	return 0, false
}

// nextLine returns the line after the one that holds an offset, if the document has one.
func (r *reader) nextLine(offset int) (line text.Span, found bool) {
	start := text.NextLine(r.text, offset)
	return text.Span{Start: start, End: text.LineEnd(r.text, start)}, start < r.source.Span.End
}

// trailingLines consumes the comments and blank lines after the root. After the last value of a document, a line that
// starts with $ is a placeholder alone; anywhere else it may be the next key.
func (r *reader) trailingLines(endsDocument bool) (found []commentLine) {
	for span, more := r.nextLine(r.at); more; span, more = r.nextLine(r.at) {
		line := span.In(r.text)
		switch code := strings.TrimSpace(line); {
		case code == "":
			found = append(found, commentLine{text: line})
		case code[0] == '#', code[0] == '$' && endsDocument:
			found = append(found, commentLine{indentation(line) - r.column, strings.TrimLeft(line, " ")})
		default:
			return found
		}
		r.at = span.End
	}
	return found
}

// commentLines consumes the end of a line, the comments and blank lines after it, and the indentation of the next node,
// which starts at the offset next. A placeholder alone on a line counts as a comment.
func (r *reader) commentLines(next int) (found []commentLine) {
	for r.at < len(r.text) {
		r.at = text.NextLine(r.text, r.at)
		line := r.text[r.at:text.LineEnd(r.text, r.at)]
		content := strings.TrimLeft(line, " ")
		switch code := strings.TrimSpace(content); {
		case code == "":
			found = append(found, commentLine{text: line})
		case code[0] == '#', code[0] == '$' && r.at+len(line) < next:
			found = append(found, commentLine{len(line) - len(content), content})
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
		if node.linked = r.linkAliases; !node.linked {
			node = r.nodes[source.Target].Copy()
		}
		node.alias, node.target = r.upTo(source.Span.End), r.nodes[source.Target]
	case source.Style == manifest.Flow && !r.isOpaque(source):
		node.Kind, node.raw = source.Kind, unix(source.Span.In(r.text))
		r.flow(node, source, path)
	default:
		node.raw, node.value = r.upTo(source.Span.End), r.valueOf(source, path)
		overlaps := func(use placeholder.Use) bool { return use.Source.Overlaps(source.Span) }
		node.Substituted = slices.ContainsFunc(r.source.File.Expansion.UsesIn(source.Span), overlaps)
		if source.Style == manifest.Block {
			r.finishBlockScalar(node)
		}
	}
	r.nodes[source] = node
	return node
}

// valueOf returns the value of a scalar. No path leads to a merged or a repeated key, so those are read from their own text.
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

// flow reads the children of a collection in brackets.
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
		child.above, child.gap = node.flowComments(between)
		if entry.Key != nil {
			child.key = child.gap + r.upTo(entry.Key.Span.End)
			child.gap, child.merge = r.upTo(entry.Value.Span.Start), child.key == "<<"
		}
		column := node.column
		if line := r.text[text.LineStart(r.text, r.at):r.at]; node.layout.multiline {
			column = indentation(line)
		}
		if i == 0 && strings.Contains(between, "\n") {
			node.layout.indent = column - node.column
		}
		child.hold(r.inline(entry.Value, childPath(path, entry, i), column))
		node.Children, child.parent = append(node.Children, child), node
	}
	node.layout.closing, _ = node.flowComments(r.upTo(source.Span.End - len("}")))
	r.upTo(source.Span.End)
}

// flowComments reads the text before a flow collection's next child: its comments, and its anchor or tag.
func (n *Node) flowComments(between string) (above []commentLine, properties string) {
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
			above = append(above, commentLine{text: strings.TrimSpace(comment)})
		}
	}
	return above, properties
}
