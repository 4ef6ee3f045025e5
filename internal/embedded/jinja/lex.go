package jinja

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

type tokenKind int

const (
	endOfTag tokenKind = iota
	name
	number
	quoted
	operator
)

type token struct {
	kind tokenKind
	text string
	span text.Span
}

const space = " \t\r\n\f\v"

var patterns = sync.OnceValue(func() (p struct{ token, raw, endRaw *regexp.Regexp }) {
	const digits = `\d+(?:_\d+)*`
	p.token = regexp.MustCompile(`(?is)^(?:([\pL_][\pL\pN_]*)` +
		`|(` + digits + `(?:(?:\.` + digits + `)?e[+-]?` + digits + `|\.` + digits + `)` +
		`|0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*)` +
		`|('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")` +
		`|(//|\*\*|[=!<>]=|[-+/*%~\[\](){}<>=.:|,;]))`)
	p.raw = regexp.MustCompile(`^\{%[-+]?\s*raw\s*-?%\}`)
	p.endRaw = regexp.MustCompile(`\{%[-+]?\s*endraw\s*[-+]?%\}`)
	return p
})

// nextTag returns the offset of the first {{, {% or {# from an offset on, or the length of the source.
func nextTag(source string, offset int) int {
	for {
		at := strings.IndexByte(source[offset:], '{')
		if offset += at + 1; at < 0 || offset == len(source) {
			return len(source)
		} else if strings.IndexByte("{%#", source[offset]) >= 0 {
			return offset - 1
		}
	}
}

// lexTag reads the tokens of the tag at p.tag, up to its closer, which counts only outside brackets.
func (p *parser) lexTag(closer string) {
	p.tokens = nil
	var open []byte
	for offset := p.tag.End; ; {
		rest := strings.TrimLeft(p.source[offset:], space)
		offset = len(p.source) - len(rest)
		for _, end := range []string{closer, "-" + closer, "+%}"} {
			if len(open) == 0 && strings.HasPrefix(rest, end) && strings.HasSuffix(end, closer) {
				p.tag.End = offset + len(end)
				p.tokens = append(p.tokens, token{endOfTag, end, text.Span{Start: offset, End: p.tag.End}})
				return
			}
		}
		t := p.lexToken(offset)
		if at := strings.Index("([{", t.text); at >= 0 && t.kind == operator {
			open = append(open, ")]}"[at])
		} else if strings.Contains(")]}", t.text) && t.kind == operator {
			if len(open) == 0 || open[len(open)-1] != t.text[0] {
				p.fail("%q closes nothing", t.text)
			}
			open = open[:len(open)-1]
		}
		p.tokens, offset = append(p.tokens, t), t.span.End
	}
}

func (p *parser) lexToken(offset int) token {
	rest := p.source[offset:]
	match := patterns().token.FindStringSubmatchIndex(rest)
	if rest == "" {
		p.fail("%s is never closed", p.tag.In(p.source)[:2])
	} else if match == nil {
		character, _ := utf8.DecodeRuneInString(rest)
		p.fail("the character %c cannot stand here", character)
	}
	t := token{kind: name, text: rest[:match[1]]}
	for match[2*t.kind] < 0 {
		t.kind++
	}
	if t.kind == number && p.source[offset-1] == '.' { // list.0.1 has two indexes
		t.text, _, _ = strings.Cut(t.text, ".")
	}
	t.span = text.Span{Start: offset, End: offset + len(t.text)}
	return t
}
