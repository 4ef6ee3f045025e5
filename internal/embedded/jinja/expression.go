package jinja

import (
	"slices"
	"strings"
)

// value is what is known of an expression: that it is a constant, or a variable's value, or nothing.
type value struct {
	constant   string
	isConstant bool
	read       *Read
	// isFiltered marks a value that is only made from the variable's.
	isFiltered bool
}

func (v value) need() {
	if v.read != nil && !v.isFiltered {
		v.read.IsNeeded = true
	}
}

const (
	filters = " abs attr batch capitalize center count d default dictsort e escape filesizeformat first float forceescape format groupby " +
		"indent int items join last length list lower map max min pprint random reject rejectattr replace reverse round safe select " +
		"selectattr slice sort string striptags sum title tojson trim truncate unique upper urlencode urlize wordcount wordwrap xmlattr "
	tests = " boolean callable defined divisibleby eq equalto escaped even false filter float ge greaterthan gt in integer iterable le " +
		"lessthan lower lt mapping ne none number odd sameas sequence string test true undefined upper "
)

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != endOfTag {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) at(words ...string) bool { return slices.Contains(words, p.tokens[0].text) }

func (p *parser) take(words ...string) bool {
	found := p.at(words...)
	if found {
		p.next()
	}
	return found
}

func (p *parser) unexpected() {
	switch t := p.tokens[0]; t.kind {
	case endOfTag:
		p.fail("something is missing before %s", t.text)
	case quoted:
		p.fail("a string cannot stand here")
	default:
		p.fail("%q cannot stand here", t.text)
	}
}

func (p *parser) expect(word string) {
	if !p.take(word) {
		p.unexpected()
	}
}

func (p *parser) expectName() string {
	if p.tokens[0].kind != name {
		p.unexpected()
	}
	return p.next().text
}

// tuple reads one item, or several with commas.
func (p *parser) tuple(item func() value) value {
	v := item()
	for p.take(",") {
		if v = (value{}); p.tokens[0].kind == endOfTag || p.at(")") {
			break
		}
		item()
	}
	return v
}

// guarded reads something that may never be evaluated.
func (p *parser) guarded(read func() value) {
	p.conditions++
	read()
	p.conditions--
}

func (p *parser) expression() value {
	defer p.nest()()
	reads, unknownFilter := len(p.reads), p.unknownFilter
	v := p.disjunction()
	for p.take("if") {
		v, p.reads, p.unknownFilter = value{}, p.reads[:reads], unknownFilter
		if p.guarded(p.disjunction); p.take("else") {
			p.guarded(p.expression)
		}
	}
	return v
}

func (p *parser) disjunction() value {
	v := p.negation()
	for p.take("or", "and") {
		v = value{}
		p.guarded(p.negation)
	}
	return v
}

func (p *parser) negation() value {
	isNegated := false
	for p.take("not") {
		isNegated = true
	}
	v := p.binary()
	if isNegated {
		return value{}
	}
	return v
}

// binary reads operands and the operators between them. Nothing is computed, so their precedence does not matter.
func (p *parser) binary() value {
	v := p.operand()
	for left := v; ; v = (value{}) {
		if p.at("not") && p.tokens[1].text == "in" {
			p.next()
		}
		sign := p.tokens[0].text
		isArithmetic := p.take("+", "-", "*", "/", "//", "%", "**")
		if !isArithmetic && !p.take("~", "==", "!=", "<", "<=", ">", ">=", "in") {
			return v
		}
		right := p.operand()
		if isArithmetic && sign != "%" { // which also formats a string
			left.need()
			right.need()
		}
		if right.read != nil && sign == "-" {
			right.read.IsSubtracted = true
		}
		left = right
	}
}

func (p *parser) operand() value {
	isSigned := false
	for p.take("-", "+") {
		isSigned = true
	}
	v := p.postfix(p.primary())
	if isSigned {
		v.need()
		v = value{}
	}
	return p.filters(v)
}

func (p *parser) primary() value {
	switch t := p.tokens[0]; {
	case t.kind == quoted:
		v := value{isConstant: true}
		for p.tokens[0].kind == quoted {
			written := p.next().text
			v.constant, v.isConstant = v.constant+written[1:len(written)-1], v.isConstant && !strings.Contains(written, `\`)
		}
		return v
	case t.kind == number, p.at("true", "false", "none", "True", "False", "None"):
		p.next()
	case t.kind == name:
		read := &Read{}
		if p.next(); p.conditions == 0 {
			read.Names, read.Spans, p.reads = []string{t.text}, append(read.Spans, t.span), append(p.reads, read)
		}
		return value{read: read}
	case p.take("("):
		if p.take(")") {
			break
		}
		v := p.tuple(p.expression)
		p.expect(")")
		return v
	case p.take("["):
		p.items("]", func() { p.expression() })
	case p.take("{"):
		p.items("}", func() {
			p.expression()
			p.expect(":")
			p.expression()
		})
	default:
		p.unexpected()
	}
	return value{}
}

func (p *parser) items(closer string, item func()) {
	for !p.take(closer) {
		if item(); !p.at(closer) {
			p.expect(",")
		}
	}
}

func (p *parser) postfix(v value) value {
	for {
		switch {
		case p.take("."):
			if p.tokens[0].kind != name && p.tokens[0].kind != number {
				p.unexpected()
			}
			if attribute := p.next(); v.read != nil && v.read.Names != nil {
				v.read.Names, v.read.Spans = append(v.read.Names, attribute.text), append(v.read.Spans, attribute.span)
				continue
			}
		case p.take("["):
			p.items("]", p.subscript)
		case p.take("("):
			p.items(")", p.argument)
		default:
			return v
		}
		v.need()
		v = value{}
	}
}

func (p *parser) subscript() {
	if !p.at(":") {
		p.expression()
	}
	for range 2 {
		if p.take(":") && !p.at(":", ",", "]") {
			p.expression()
		}
	}
}

func (p *parser) argument() {
	if !p.take("*", "**") && p.tokens[0].kind == name && p.tokens[1].text == "=" {
		p.tokens = p.tokens[2:]
	}
	p.expression()
}

func (p *parser) filters(v value) value {
	for {
		switch {
		case p.take("|"):
			filter := p.filterName(filters)
			if v = (value{read: v.read, isFiltered: true}); filter != "lower" && filter != "upper" && filter != "trim" && filter != "replace" {
				v.read = nil
			}
			if p.take("(") {
				p.items(")", p.argument)
			}
		case p.take("is"):
			p.take("not")
			p.filterName(tests)
			if v = (value{}); p.take("(") {
				p.items(")", p.argument)
			} else if p.at("is") {
				p.unexpected()
			} else if kind := p.tokens[0].kind; p.at("[", "{") || kind != operator && kind != endOfTag && !p.at("else", "or", "and") {
				p.postfix(p.primary())
			}
		case p.take("("):
			v = value{}
			p.items(")", p.argument)
		default:
			return v
		}
	}
}

func (p *parser) filterName(known string) string {
	written := p.expectName()
	for p.take(".") {
		written += "." + p.expectName()
	}
	if p.conditions == 0 && !strings.Contains(known, " "+written+" ") {
		p.unknownFilter = written
	}
	return written
}
