package yamledit

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// A block scalar, written with | or >, has no closing mark. It takes in every following line that is indented as far as its
// content, even one that starts with #, and with a + in its header it takes in blank lines too. So a change to the lines
// around it can change its value. This file keeps that from happening, whatever change brought those lines together.

// blockScalar is what decides which lines belong to a block scalar.
type blockScalar struct {
	indent          int  // how far the content is indented from the owner's column
	keepsBlankLines bool // the header has a +
	endsFile        bool // the file ends on its last line, so its value has no final line break
}

// finishBlockScalar consumes the white space that belongs to a block scalar, whose span ends at its last visible character.
func (r *reader) finishBlockScalar(node *Node) {
	node.raw += r.restOfLine()
	header, content, _ := strings.Cut(node.raw, "\n")
	header, _ = cutComment(header)
	node.block = blockScalar{indent: 1, keepsBlankLines: strings.Contains(header, "+")}
	if digit := strings.IndexAny(header, "123456789"); digit >= 0 {
		node.block.indent = int(header[digit] - '0')
	} else if first := strings.IndexFunc(content, func(c rune) bool { return c != ' ' && c != '\n' }); first >= 0 {
		node.block.indent = first - text.LineStart(content, first) - node.column
	}
	end := r.at
	for line, more := r.nextLine(end); more && strings.TrimSpace(line.In(r.text)) == ""; line, more = r.nextLine(line.End) {
		holdsSpaces := line.End-line.Start > node.column+node.block.indent
		if holdsSpaces || node.block.keepsBlankLines && line.End < len(r.text) {
			end = line.End
		}
	}
	node.raw += r.upTo(end)
	node.block.endsFile = r.at == len(r.text)
}

// newBlockScalar returns a literal block scalar for a text that neither starts with white space nor ends in a blank line.
func (d *Document) newBlockScalar(written string, value string) *Node {
	header := "|-"
	body, hasLineBreak := strings.CutSuffix(written, "\n")
	if hasLineBreak {
		header = "|"
	}
	raw := header + "\n" + strings.Join(manifest.Indent(strings.Split(body, "\n"), d.format.Indent), "\n")
	return &Node{value: value, raw: raw, style: manifest.Block, block: blockScalar{indent: len(d.format.Indent)}}
}

// asBlockScalar returns the node if it is a block scalar, a block scalar for a new string of several lines, and otherwise nil.
func (p *printer) asBlockScalar(node *Node) *Node {
	if p.aliased[node] {
		return nil
	}
	if node.style == manifest.Block {
		return node
	}
	s, _ := node.value.(string)
	if !node.fresh || !strings.Contains(s, "\n") || strings.ContainsAny(s[:1], " \t\n") || strings.HasSuffix(s, "\n\n") {
		return nil
	}
	return p.newBlockScalar(placeholder.Restore(s), s)
}

// openScalar is a block scalar that has been printed, and that no line has ended yet.
type openScalar struct {
	blockScalar
	contentColumn int
	header        text.Span // in the printer's output, without its comment
	end           int       // the length of the output just after the scalar
}

// blockScalar prints a block scalar. A comment that followed the owner's earlier value goes on the header's line.
func (p *printer) blockScalar(node *Node, column int, comment string) {
	raw := shift(node.raw, column-node.column)
	headerEnd := text.LineEnd(raw, 0)
	header, _ := cutComment(raw[:headerEnd])
	p.open = &openScalar{blockScalar: node.block, contentColumn: column + node.block.indent}
	p.open.header = text.Span{Start: len(p.out), End: len(p.out) + len(header)}
	p.write(raw[:headerEnd], comment, raw[headerEnd:])
	p.open.end = len(p.out)
}

// lineAfterScalar prints a comment or a blank line so that it does not become part of the open block scalar.
func (p *printer) lineAfterScalar(line commentLine, column int) {
	if !line.isBlank() {
		if column+line.indent < p.open.contentColumn {
			column += line.indent
		}
		p.newLine(column)
		p.write(line.text)
		return
	}
	if p.open.keepsBlankLines {
		return
	}
	p.stripFinalLineBreak()
	p.write("\n")
	if len(line.text) <= p.open.contentColumn && !strings.Contains(line.text, "\t") {
		p.write(line.text)
	}
}

// closeScalar is called before a line that is indented too little to belong to the open block scalar.
func (p *printer) closeScalar() {
	if p.open != nil {
		p.stripFinalLineBreak()
		p.open = nil
	}
}

// stripFinalLineBreak puts a - in the header of a scalar that used to end the file, since a line break now follows it.
func (p *printer) stripFinalLineBreak() {
	if !p.open.endsFile {
		return
	}
	header := p.open.header
	stripping := strings.NewReplacer("+", "", "-", "").Replace(string(p.out[header.Start:header.End])) + "-"
	p.out = slices.Replace(p.out, header.Start, header.End, []byte(stripping)...)
	p.open.endsFile = false
}

// endFile is called if no line break follows the output. A block scalar that has come to be last still needs its own.
func (p *printer) endFile() {
	if p.open != nil && !p.open.endsFile && len(p.out) == p.open.end {
		p.write("\n")
	}
}

// endsInKeptBlankLines reports whether the last value in a node is a block scalar that takes in the blank lines after it.
func (n *Node) endsInKeptBlankLines() bool {
	for len(n.Children) > 0 {
		n = n.Children[len(n.Children)-1].Value
	}
	return n.block.keepsBlankLines
}
