package yamledit

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Edit returns the change that turns the source into the tree.
func (d *Document) Edit() text.Edit {
	source := d.source.File.Text
	newline := d.format.Newline
	if end := text.LineEnd(source, d.span.Start); end < len(source) {
		newline = source[end:text.NextLine(source, end)]
	}
	return text.Edit{Span: d.span, Text: strings.ReplaceAll(d.print(), "\n", newline)}
}

// With returns the whole text of the document's file, with another node in the place of its root.
func (d *Document) With(root *Node) string {
	source := d.source.File.Text
	return source[:d.span.Start] + d.printInPlace(root) + source[d.span.End:]
}

// Print writes a node alone, from the first column, in the document's style.
func (d *Document) Print(node *Node) string { return string(d.printFrom(node, 0).out) }

type printer struct {
	*Document
	out     []byte
	aliased map[*Node]bool // the nodes that still print as an alias
	inline  bool           // the next key continues the current line
	open    *openScalar    // the block scalar that the output ends in, if any
}

func (d *Document) print() string { return d.printInPlace(d.Root) }

// printInPlace returns the text that takes the place of the document's span.
func (d *Document) printInPlace(root *Node) string {
	p := d.printFrom(root, d.column)
	p.commentLines(d.trailing, d.column)
	if d.span.End == len(d.source.File.Text) {
		p.endFile()
	}
	return string(p.out)
}

func (d *Document) printFrom(root *Node, column int) *printer {
	p := &printer{Document: d, aliased: map[*Node]bool{}, inline: true}
	p.findAliases(root, map[*Node]bool{})
	if p.isBlock(root) {
		p.block(root, column)
	} else {
		p.value(root, column, enclosing{})
	}
	p.inline = false
	return p
}

// findAliases marks the aliases that can stay: those that come after their anchor, and still have its value.
func (p *printer) findAliases(node *Node, defined map[*Node]bool) {
	if node.linked || defined[node.target] && reflect.DeepEqual(node.Value(), node.target.Value()) {
		p.aliased[node] = true
		return
	}
	for _, child := range node.Children {
		p.findAliases(child.Value, defined)
	}
	defined[node] = true
}

func (p *printer) isBlock(node *Node) bool {
	return len(node.Children) > 0 && node.style != manifest.Flow && !p.aliased[node]
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.out = append(p.out, part...)
	}
}

func (p *printer) newLine(column int) {
	p.closeScalar()
	if !p.inline {
		p.write("\n", strings.Repeat(" ", max(column, 0)))
	}
	p.inline = false
}

func (p *printer) commentLines(lines []commentLine, column int) {
	for _, line := range lines {
		switch {
		case line.isBlank() && p.inline:
			// The root starts in the middle of a line, where no blank line can go.
		case p.open != nil:
			p.lineAfterScalar(line, column)
		case line.isBlank():
			p.newLine(0)
			p.write(line.text)
		default:
			p.newLine(column + line.indent)
			p.write(line.text)
		}
	}
}

// startsBesideDash reports whether a list's item is a block whose first key shares the dash's line.
func (p *printer) startsBesideDash(child *Child) bool {
	return child.parent.Kind == manifest.Sequence && p.isBlock(child.Value) && !child.Value.layout.below &&
		strings.TrimSpace(child.gap+child.after) == ""
}

// leading returns the comments above a child's line. An item shares that line with its first key, and so takes its comments.
func (p *printer) leading(child *Child) []commentLine {
	if p.startsBesideDash(child) {
		return slices.Concat(child.above, p.leading(child.Value.Children[0]))
	}
	return child.above
}

func (p *printer) block(node *Node, column int) {
	for i, child := range node.Children {
		if i > 0 || node.owner == nil || !p.startsBesideDash(node.owner) {
			p.commentLines(p.leading(child), column)
		}
		p.newLine(column)
		p.blockChild(child, column)
		p.commentLines(child.below, column)
	}
}

func (p *printer) blockChild(child *Child, column int) {
	node, key, gap := child.Value, "-", child.gap
	if child.parent.Kind == manifest.Mapping {
		key, gap = p.key(child), cmp.Or(gap, ":")
	}
	switch {
	case p.startsBesideDash(child):
		gap = cmp.Or(gap, " ")
		p.write(key, gap)
		p.inline = true
		p.block(node, column+len(key+gap))
	case p.isBlock(node):
		p.write(key, strings.TrimRight(gap, " \n"), child.after)
		p.block(node, column+p.indentOf(child))
	default:
		p.write(key, p.spaced(shift(gap, column-node.column), node))
		if scalar := p.asBlockScalar(node); scalar != nil {
			p.blockScalar(scalar, column, child.after)
			return
		}
		p.value(node, column, enclosing{})
		p.write(child.after)
	}
}

func (p *printer) indentOf(child *Child) int {
	node := child.Value
	// Only a list under a key may stand in the key's own column.
	isListUnderKey := node.Kind == manifest.Sequence && child.parent.Kind == manifest.Mapping
	switch {
	case node.layout.known && (node.layout.indent > 0 || isListUnderKey):
		return node.layout.indent
	case isListUnderKey:
		return p.listIndent
	}
	return len(p.format.Indent)
}

func (p *printer) key(child *Child) string { return cmp.Or(child.key, p.format.Inline(child.Name)) }

// spaced ends a gap with the space that a value needs.
func (p *printer) spaced(gap string, node *Node) string {
	isEmpty := node.Kind == manifest.Scalar && !node.fresh && node.raw == "" && !p.aliased[node]
	if isEmpty || strings.HasSuffix(gap, " ") || strings.HasSuffix(gap, "\t") || strings.HasSuffix(gap, "\n") {
		return gap
	}
	return gap + " "
}

// enclosing describes the flow collection that a value is in, if any.
type enclosing struct{ flow, multiline bool }

func (p *printer) value(node *Node, column int, in enclosing) {
	switch {
	case p.aliased[node]:
		p.write(node.alias)
	case node.Kind != manifest.Scalar && !p.isAsWritten(node):
		p.flow(node, column, in)
	case node.fresh, in.flow && node.needsQuotesInFlow():
		p.write(p.format.Inline(node.Value()))
	default:
		p.write(shift(node.raw, column-node.column))
	}
}

func (n *Node) needsQuotesInFlow() bool {
	isPlain := n.Kind == manifest.Scalar && n.style == manifest.Plain && !n.Substituted
	return n.style == manifest.Block || isPlain && strings.ContainsAny(n.raw, ",[]{}")
}

// isAsWritten reports whether nothing in a node has changed, so that its own text can be printed.
func (p *printer) isAsWritten(node *Node) bool {
	if node.target != nil {
		return p.aliased[node]
	}
	return !node.fresh && (node.Kind == manifest.Scalar || node.raw != "") &&
		!slices.ContainsFunc(node.Children, func(child *Child) bool { return !p.isAsWritten(child.Value) })
}

func (p *printer) flow(node *Node, column int, in enclosing) {
	brackets, layout := "{}", node.layout
	if node.Kind == manifest.Sequence {
		brackets = "[]"
	}
	multiline := len(node.Children) > 0 && (layout.multiline || !layout.known && in.multiline) || node.holdsComments()
	inner := column + len(p.format.Indent)
	if node.style == manifest.Flow && layout.indent > 0 {
		inner = column + layout.indent
	}
	p.inline = false
	p.write(brackets[:1])
	for i, child := range node.Children {
		switch {
		case multiline:
			p.commentLines(child.above, inner)
			p.newLine(inner)
		case i == 0:
			p.write(layout.pad)
		default:
			p.write(cmp.Or(layout.separator, ", "))
		}
		p.flowChild(child, inner, enclosing{true, multiline})
		if multiline && i < len(node.Children)-1 {
			p.write(",")
		}
		if multiline {
			p.write(child.after)
			p.commentLines(child.below, inner)
		}
	}
	if multiline {
		p.commentLines(layout.closing, inner)
		p.newLine(column)
	} else if len(node.Children) > 0 {
		p.write(layout.pad)
	}
	p.write(brackets[1:])
}

func (p *printer) flowChild(child *Child, column int, in enclosing) {
	switch {
	case child.parent.Kind == manifest.Sequence:
		p.write(strings.TrimLeft(child.gap, " "))
	case child.gap == ":" && strings.HasSuffix(child.key, `"`): // compact JSON
		p.write(child.key, child.gap)
	default:
		p.write(p.key(child), p.spaced(cmp.Or(child.gap, ": "), child.Value))
	}
	p.value(child.Value, column, in)
}

func (n *Node) holdsComments() bool {
	return len(n.layout.closing) > 0 || slices.ContainsFunc(n.Children, func(c *Child) bool {
		return len(c.above)+len(c.below) > 0 || strings.Contains(c.after, "#") || c.Value.holdsComments()
	})
}

// shift moves every line but the first to the right, or to the left as far as its spaces allow.
func shift(raw string, by int) string {
	if by == 0 || !strings.Contains(raw, "\n") {
		return raw
	}
	lines := strings.Split(raw, "\n")
	for i, line := range lines[1:] {
		if content := strings.TrimLeft(line, " "); line != "" {
			lines[i+1] = strings.Repeat(" ", max(len(line)-len(content)+by, 0)) + content
		}
	}
	return strings.Join(lines, "\n")
}
