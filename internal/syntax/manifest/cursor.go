package manifest

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// cursor finds the bytes of the library's nodes, which have a line and a column but no offset and no end.
// It remembers its place, so a pass in document order is linear.
type cursor struct {
	text                 string
	line, column, offset int
}

// seek counts as the library does: columns in characters, and NEL, LS and PS as line ends.
func (c *cursor) seek(line, column int) int {
	if c.line == 0 || line < c.line || line == c.line && column < c.column {
		c.line, c.column, c.offset = 1, 1, len(c.text)-len(strings.TrimPrefix(c.text, text.BOM))
	}
	for c.offset < len(c.text) && (c.line < line || c.column < column) {
		r, size := utf8.DecodeRuneInString(c.text[c.offset:])
		if !isLineBreak(r) {
			c.column, c.offset = c.column+1, c.offset+size
			continue
		}
		if c.line == line {
			break
		}
		if strings.HasPrefix(c.text[c.offset:], "\r\n") {
			size = 2
		}
		c.line, c.column, c.offset = c.line+1, 1, c.offset+size
	}
	return c.offset
}

func isLineBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

// skipBlank passes white space and comments.
func (c *cursor) skipBlank(at int) int {
	for at < len(c.text) && (isSpace(c.text[at]) || c.text[at] == '#') {
		if c.text[at] == '#' {
			at = text.LineEnd(c.text, at)
		} else {
			at++
		}
	}
	return at
}

// contentStart passes a node's anchor and tag.
func (c *cursor) contentStart(node *yaml.Node) int {
	at := c.seek(node.Line, node.Column)
	empty := node.Kind == yaml.ScalarNode && node.Value == "" && node.Style&^yaml.TaggedStyle == 0
	for next := at; next < len(c.text) && (c.text[next] == '&' && node.Anchor != "" || c.text[next] == '!'); next = c.skipBlank(at) {
		for at = next + 1; at < len(c.text) && !isSpace(c.text[at]) && (c.text[next] == '!' || isAnchorByte(c.text[at])); {
			at++
		}
		if !empty {
			at = c.skipBlank(at)
		}
	}
	return at
}

func isAnchorByte(b byte) bool {
	return b == '_' || b == '-' || b < utf8.RuneSelf && (unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)))
}

func (c *cursor) scalarSpan(node *yaml.Node) text.Span {
	if node.Kind == yaml.AliasNode {
		start := c.seek(node.Line, node.Column)
		return text.Span{Start: start, End: min(start+1+len(node.Value), len(c.text))}
	}
	start := c.contentStart(node)
	end := start
	switch style := styleOf(node); style {
	case SingleQuoted, DoubleQuoted:
		end = closingQuote(c.text, start)
	case Plain, Block:
		if visible := countVisible(node.Value); visible > 0 {
			end += afterVisible(c.text[start:], style, visible)
		} else if style == Block {
			end = min(start+1, len(c.text))
		}
	}
	return text.Span{Start: start, End: end}
}

func closingQuote(source string, start int) int {
	for at := start + 1; at < len(source); at++ {
		switch quote := source[start]; {
		case quote == '"' && source[at] == '\\', quote == '\'' && strings.HasPrefix(source[at:], "''"):
			at++
		case source[at] == quote:
			return at + 1
		}
	}
	return len(source)
}

// A scalar's text and its value differ in white space and in escapes alone,
// so counting the visible characters lines them up, however the scalar is folded or indented.

func countVisible(value string) int {
	count := 0
	for _, r := range value {
		if !unicode.IsSpace(r) {
			count++
		}
	}
	return count
}

// afterVisible returns the offset in raw just after the scalar's first count visible characters.
func afterVisible(raw string, style Style, count int) int {
	at := 0
	switch style {
	case Block:
		at = text.NextLine(raw, 0)
	case SingleQuoted, DoubleQuoted:
		at = min(1, len(raw))
	}
	for count > 0 && at < len(raw) {
		r, size := nextCharacter(raw[at:], style)
		if at += size; !unicode.IsSpace(r) {
			count--
		}
	}
	return at
}

func nextCharacter(raw string, style Style) (r rune, size int) {
	switch {
	case style == SingleQuoted && strings.HasPrefix(raw, "''"):
		return '\'', 2
	case style == DoubleQuoted && raw[0] == '\\' && len(raw) > 1:
		if r, _, rest, err := strconv.UnquoteChar(raw, '"'); err == nil {
			return r, len(raw) - len(rest)
		}
		return rune(raw[1]), 2
	}
	return utf8.DecodeRuneInString(raw)
}
