// Package jinja parses a template as cloud-init's Jinja does, and says what it prints, with a hole for each value of the node's.
//
// It is written here because the Go implementations refuse valid templates, such as {{ (a if b else c) | lower }}, and accept
// {{ $x }}. The tests of package cloudinit hold it to the real Jinja. It never evaluates a condition.
package jinja

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Template is a text that parses.
type Template struct {
	Parts []embedded.Part
	// Reads are those of the variables that the template does not set itself.
	Reads []Read
}

// Read is a use of a variable that does not depend on a condition.
type Read struct {
	// Names has the variable and the attributes that follow it, and Spans where each is.
	Names []string
	Spans []text.Span
	// IsPrinted marks a value that goes to the output. IsNeeded marks one that is indexed, called or computed with.
	IsPrinted, IsNeeded bool
	// IsSubtracted marks the right side of a minus sign.
	IsSubtracted bool
}

// Error is why a text is no template.
type Error struct {
	Span    text.Span
	Message string
}

// HasTags reports whether Jinja may do anything to a text.
func HasTags(source string) bool { return nextTag(source, 0) < len(source) }

// Parse reads a template. Jinja removes the newline after a statement or a comment, and newline is what is then left in its place:
// nothing for a whole document, and the indentation for a text that is indented inside one.
func Parse(source, newline string) (t *Template, failure *Error) {
	p := &parser{source: source, newline: newline, assigned: map[string]bool{}}
	defer func() {
		if cause := recover(); cause != nil {
			var isOwn bool
			if failure, isOwn = cause.(*Error); !isOwn {
				panic(cause)
			}
		}
	}()
	t = &Template{}
	t.Parts, _ = p.body()
	for _, read := range p.reads {
		if read.Names != nil && !p.assigned[read.Names[0]] {
			t.Reads = append(t.Reads, *read)
		}
	}
	return t, nil
}

type parser struct {
	source, newline string
	// offset is where the next text begins. pending is what the last tag has left before it.
	offset  int
	pending embedded.Part
	// tag is the one that is being read, and tokens is what is left of it.
	tag    text.Span
	tokens []token
	// conditions counts those around the tokens, and depth all that nests.
	conditions, depth int
	reads             []*Read
	assigned          map[string]bool
	// unknownFilter is the last filter or test of the tag that Jinja lacks. That is only an error outside every condition.
	unknownFilter string
}

func (p *parser) fail(format string, args ...any) {
	span, lineEnd := p.tag, text.LineEnd(p.source, p.tag.Start)
	if line := p.source[span.Start:lineEnd]; span.End-span.Start <= len("{{-") && line[1] != '#' { // the tag's end is not known
		span.End = lineEnd
		if end := strings.Index(line, map[byte]string{'{': "}}", '%': "}"}[line[1]]); end > 0 {
			span.End = span.Start + end + len(line[end:]) - len(strings.TrimLeft(line[end:], "}"))
		}
	}
	panic(&Error{span, fmt.Sprintf(format, args...)})
}

// nest guards against a stack overflow. Python's own limit is lower.
func (p *parser) nest() (leave func()) {
	const deepest = 500
	if p.depth++; p.depth > deepest {
		p.fail("it is nested too deeply")
	}
	return func() { p.depth-- }
}

// copyUpTo returns the text before a tag, which a minus sign in the tag trims.
func (p *parser) copyUpTo(tag int) []embedded.Part {
	span, pending := text.Span{Start: p.offset, End: tag}, p.pending
	if tag+2 < len(p.source) && p.source[tag+2] == '-' {
		if span.End = span.Start + len(strings.TrimRight(span.In(p.source), space)); span.End == span.Start {
			pending = embedded.Part{}
		}
	}
	p.pending = embedded.Part{}
	return []embedded.Part{pending, embedded.Copy(p.source, span)}
}

// passTag moves to the text after p.tag.
func (p *parser) passTag() {
	p.offset = p.tag.End
	switch end := p.source[p.offset-3 : p.offset]; {
	case end[0] == '-':
		p.offset = len(p.source) - len(strings.TrimLeft(p.source[p.offset:], space))
	case end[0] != '+' && end[1] != '}' && strings.HasPrefix(p.source[p.offset:], "\n"):
		p.pending = embedded.Part{Span: text.At(p.offset), Prints: p.newline}
		p.offset++
	}
}

// body reads up to a statement that begins with one of some words, and returns the word. With none, it reads to the end.
func (p *parser) body(enders ...string) (parts []embedded.Part, ender string) {
	defer p.nest()()
	opener := p.tag
	for {
		start := nextTag(p.source, p.offset)
		if parts = append(parts, p.copyUpTo(start)...); start == len(p.source) {
			if p.tag = opener; enders != nil {
				p.fail("no {%% %s %%} follows", enders[len(enders)-1])
			}
			return parts, ""
		}
		p.tag = text.Span{Start: start, End: start + len("{{")}
		if rest := p.source[p.tag.End:]; strings.HasPrefix(rest, "-") || strings.HasPrefix(rest, "+") {
			p.tag.End++
		}
		switch raw := p.source[start+1] == '%' && patterns().raw.MatchString(p.source[start:]); {
		case p.source[start+1] == '#':
			p.comment()
		case p.source[start+1] == '{':
			p.lexTag("}}")
			parts = append(parts, p.print())
		case raw:
			parts = append(parts, p.raw()...)
		default:
			p.lexTag("%}")
			word := p.expectName()
			if slices.Contains(enders, word) {
				return parts, word
			}
			parts = append(parts, p.statement(word)...)
		}
	}
}

func (p *parser) comment() {
	length := strings.Index(p.source[p.tag.End:], "#}")
	if length < 0 {
		p.fail("{# opens a comment that never ends")
	}
	if p.tag.End += length + len("#}"); length > 0 || p.source[p.tag.End-3] != '-' {
		p.passTag()
	} else {
		p.offset = p.tag.End
	}
}

func (p *parser) raw() []embedded.Part {
	p.tag.End = p.tag.Start + len(patterns().raw.FindString(p.source[p.tag.Start:]))
	if p.offset = p.tag.End; p.source[p.offset-3] == '-' {
		p.passTag()
	}
	end := patterns().endRaw.FindStringIndex(p.source[p.offset:])
	if end == nil {
		p.fail("no {%% endraw %%} follows")
	}
	p.tag = text.Span{Start: p.offset + end[0], End: p.offset + end[1]}
	parts := p.copyUpTo(p.tag.Start)
	p.passTag()
	return parts
}

func (p *parser) print() embedded.Part {
	printed, part := p.tuple(p.expression), embedded.Hole(p.source, p.tag)
	if printed.isConstant {
		part.Prints = printed.constant
	} else if printed.read != nil {
		printed.read.IsPrinted = true
	}
	p.endTag()
	return part
}

func (p *parser) endTag() {
	if p.tokens[0].kind != endOfTag {
		p.unexpected()
	} else if p.unknownFilter != "" {
		p.fail("there is no filter or test %q", p.unknownFilter)
	}
	p.passTag()
}

// block reads the rest of a statement's tag, and its body up to its end.
func (p *parser) block(word string) []embedded.Part {
	p.endTag()
	parts, _ := p.body("end" + word)
	if word == "block" && p.tokens[0].kind == name {
		p.next()
	}
	p.endTag()
	return parts
}

func (p *parser) statement(word string) []embedded.Part {
	hole := []embedded.Part{embedded.Hole(p.source, p.tag)}
	switch word {
	case "if":
		return p.condition()
	case "for":
		return p.loop()
	case "set":
		if p.targets(); !p.take("=") {
			p.filters(value{})
			p.block(word)
			return nil
		}
		fallthrough
	case "do":
		p.tuple(p.expression)
		p.endTag()
		return nil
	case "print":
		p.tuple(p.expression)
		p.endTag()
		return hole
	case "with", "block", "autoescape", "macro", "call", "filter":
		for p.tokens[0].kind != endOfTag { // their headers are not checked, and may name variables
			p.assigned[p.next().text] = true
		}
		p.conditions++
		parts := p.block(word)
		p.conditions--
		return map[string][]embedded.Part{"with": parts, "block": parts, "autoescape": parts, "call": hole, "filter": hole}[word]
	case "include", "import", "from", "extends":
		p.fail("cloud-init has no other templates to %s", word)
	}
	p.fail("%q is no statement that can stand here", word)
	return nil
}

func (p *parser) condition() []embedded.Part {
	p.conditions++
	defer func() { p.conditions-- }()
	var branches [][]embedded.Part
	var body []embedded.Part
	ender := "elif"
	for ender == "elif" {
		p.tuple(p.disjunction)
		p.endHeader()
		body, ender = p.body("elif", "else", "endif")
		branches = append(branches, body)
	}
	if body = nil; ender == "else" {
		p.endHeader()
		body, _ = p.body("endif")
	}
	p.endTag()
	return []embedded.Part{{Branches: append(branches, body)}}
}

// endHeader allows the colon that Python would have.
func (p *parser) endHeader() {
	p.take(":")
	p.endTag()
}

// loop gives its body once.
func (p *parser) loop() []embedded.Part {
	p.assigned["loop"] = true
	p.targets()
	p.expect("in")
	p.tuple(p.disjunction)
	p.conditions++
	defer func() { p.conditions-- }()
	if p.take("if") {
		p.expression()
	}
	p.take("recursive")
	p.endHeader()
	body, ender := p.body("else", "endfor")
	if ender == "else" {
		p.endHeader()
		p.body("endfor")
	}
	p.endTag()
	return body
}

// targets reads the names that a statement assigns to.
func (p *parser) targets() {
	defer p.nest()()
	for {
		if p.take("(") {
			p.targets()
			p.expect(")")
		} else if p.assigned[p.expectName()] = true; p.take(".") {
			p.expectName()
		}
		if !p.take(",") || p.at(")", "in") {
			return
		}
	}
}

// Through reads what a part of cloud-init's user data prints. If the part does not parse, that is the fault of the whole, or else
// its tags pair up with those of another part.
func Through(source, newline string, read func(printed string) embedded.Reading) embedded.Reading {
	if !HasTags(source) {
		return read(source)
	}
	t, failure := Parse(source, newline)
	if failure != nil {
		return embedded.Reading{Outcome: ledger.Block("a file or a command is no whole Jinja template")}
	}
	return embedded.ReadOutputs(t.Parts, read)
}
