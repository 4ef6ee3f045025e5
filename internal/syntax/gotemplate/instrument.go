package gotemplate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Helm parses and runs a chart's templates itself, so calls of these functions are written into their text.
const (
	enterFunction   = "capiLsEnter"
	leaveFunction   = "capiLsLeave"
	stepFunction    = "capiLsStep"
	printFunction   = "capiLsPrint"
	measureFunction = "capiLsMeasure"
	encodeFunction  = "capiLsEncode"
	yamlFunction    = "capiLsYAML"
	jsonFunction    = "capiLsJSON"
	tomlFunction    = "capiLsTOML"
	limitFunction   = "capiLsLimit"
)

// argumentGuards gives the function through which the first argument of one of Helm's own goes. Those cannot be wrapped as Sprig's are.
var argumentGuards = map[string]string{
	"toYaml": encodeFunction, "mustToYaml": encodeFunction, "toYamlPretty": encodeFunction,
	"toJson": encodeFunction, "mustToJson": encodeFunction, "toToml": encodeFunction, "mustToToml": encodeFunction,
	"fromYaml": yamlFunction, "fromYamlArray": yamlFunction, "fromJson": jsonFunction, "fromJsonArray": jsonFunction,
	"fromToml": tomlFunction, "tpl": limitFunction,
}

var (
	assignment = regexp.MustCompile(`^\s*\$\w*\s*(,\s*\$\w*\s*)?:?=`)
	// Helm's .Files and .Values have methods, which no function sees. These copy files, and that one prints values.
	filesMethod  = regexp.MustCompile(`\.(Get|Lines|Glob|AsConfig|AsSecrets)\b`)
	valuesMethod = regexp.MustCompile(`^([$.][$\w.]*?|\))?\.YAML\b`)
)

// Limits returns the edits that make a chart's template count its work. They keep its lines, and what it prints.
func Limits(source string, actions []Action) (edits []text.Edit) {
	for i, action := range actions {
		body := action.Body.In(source)
		if action.Keyword == "/*" || !action.IsClosed() {
			continue
		}
		edits = append(edits, guardArguments(source, action.Body)...)
		switch {
		case strings.Contains(body, ".Capabilities"): // a version prints otherwise once it has passed through a function
		case action.Keyword == "" && strings.TrimSpace(body) != "" && !assignment.MatchString(body):
			edits = append(edits, insertion(action.Body.End, "|"+printFunction))
		case filesMethod.MatchString(body) && !action.Defines() && action.Keyword != "template":
			edits = append(edits, insertion(action.Body.End, "|"+measureFunction))
		}
		if action.Closer == 0 || action.Keyword != "range" && !action.Defines() {
			continue
		}
		inside := text.Span{Start: action.Span.End, End: actions[action.Closer].Span.Start}
		c := costOf(source, inside, actions[i+1:action.Closer])
		if action.Keyword == "range" {
			edits = append(edits, action.Then(fmt.Sprintf("%s %d %d", stepFunction, c.steps, c.text)))
		} else if strings.TrimSpace(inside.In(source)) != "" { // an empty definition gives way to any other
			edits = append(edits, action.Then(c.enter()), actions[action.Closer].precededBy(c.leave()))
		}
	}
	return edits
}

// Limited returns the text that Helm runs for a whole template, given its actions, and insertions among which are its Limits.
func Limited(source string, actions []Action, insertions []text.Edit) string {
	c := costOf(source, text.Span{End: len(source)}, actions)
	if c.levels > maxChartDepth { // even parsing it could use up the stack
		return "{{" + c.enter() + "}}"
	}
	limited := "{{" + c.enter() + "}}" + strings.TrimPrefix(applyInsertions(source, insertions), text.BOM)
	switch {
	case slices.ContainsFunc(actions, func(a Action) bool { return !a.IsClosed() }): // it does not parse, and the message must stay
		return limited
	case strings.HasSuffix(source, "{"):
		return limited + " {{- " + c.leave() + "}}"
	}
	return limited + "{{" + c.leave() + "}}"
}

// cost is what one pass through a part of a template takes, apart from the functions that it calls.
type cost struct {
	steps int
	// text is the bytes between the actions, and levels is how many calls the part counts for, since its blocks take stack too.
	text, levels int
}

func costOf(source string, part text.Span, actions []Action) cost {
	const blocksPerLevel = 1000
	c, blocks := cost{text: part.End - part.Start}, 0
	for _, action := range actions {
		c.text -= action.Span.End - action.Span.Start
		if blocks += strings.Count(action.Body.In(source), "("); action.Opens() || action.Keyword == "else" {
			blocks++
		}
	}
	// An action's text is about as long as its work is large.
	c.steps, c.levels = 1+(part.End-part.Start-c.text)/outputBytesPerStep, 1+blocks/blocksPerLevel
	return c
}

func (c cost) enter() string {
	return fmt.Sprintf("%s %d %d %d", enterFunction, c.steps, c.text, c.levels)
}

func (c cost) leave() string { return fmt.Sprintf("%s %d", leaveFunction, c.levels) }

func insertion(at int, added string) text.Edit { return text.Edit{Span: text.At(at), Text: added} }

// Then returns the insertion of a call right after an action, which trims what the action does.
func (a Action) Then(call string) text.Edit {
	if a.Body.End+len("}}") < a.Span.End {
		call += " -"
	}
	return insertion(a.Span.End, "{{"+call+"}}")
}

func (a Action) precededBy(call string) text.Edit {
	if a.Span.Start+len("{{") < a.Body.Start {
		call = "- " + call
	}
	return insertion(a.Span.Start, "{{"+call+"}}")
}

// guardArguments returns the insertions that apply argumentGuards in one action.
func guardArguments(source string, body text.Span) (edits []text.Edit) {
	for at := body.Start; at < body.End; at = skipToken(source, at) {
		startsWord := strings.IndexByte(" \t\r\n({|=", source[at-1]) >= 0
		if !startsWord && source[at] != ')' {
			continue
		}
		rest := source[at:body.End]
		if match := valuesMethod.FindStringSubmatch(rest); match != nil {
			edits = append(edits, guardReceiver(at, match[1])...)
		}
		name := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isWordRune))]
		guard := argumentGuards[name]
		if guard == "" {
			continue
		}
		if operand := operandAt(source, text.Span{Start: at + len(name), End: body.End}); operand.End > operand.Start {
			edits = append(edits, insertion(operand.Start, "("+guard+" "), insertion(operand.End, ")"))
		} else if strings.HasSuffix(strings.TrimRight(source[body.Start:at], " \t\r\n"), "|") {
			edits = append(edits, insertion(at, guard+"|"))
		}
	}
	return edits
}

func guardReceiver(at int, receiver string) []text.Edit {
	switch receiver {
	case "":
		return []text.Edit{insertion(at, "("+encodeFunction+" .)")}
	case ")":
		return []text.Edit{insertion(at, "|"+encodeFunction)}
	}
	return []text.Edit{insertion(at, "("+encodeFunction+" "), insertion(at+len(receiver), ")")}
}

// operandAt returns the first operand in the rest of an action, which is empty at the end of a command.
func operandAt(source string, rest text.Span) text.Span {
	operand := text.At(rest.End - len(strings.TrimLeft(rest.In(source), " \t\r\n")))
	for depth := 0; operand.End < rest.End; operand.End = min(skipToken(source, operand.End), rest.End) {
		c := source[operand.End]
		if depth == 0 && (isSpace(c) || c == ')' || c == '|') {
			break
		}
		depth += strings.Count(string(c), "(") - strings.Count(string(c), ")")
	}
	return operand
}

var (
	guardedOperand = regexp.MustCompile(`\(capiLs\w+ ([^()]*)\)`)
	guardCall      = regexp.MustCompile(` ?\| ?capiLs\w+|capiLs\w+ ?`)
)

// WithoutLimits takes the calls that Limits adds out of a message.
func WithoutLimits(message string) string {
	return guardCall.ReplaceAllString(guardedOperand.ReplaceAllString(message, "$1"), "")
}

// applyInsertions puts texts into a template. Those at one offset stay in the order given.
func applyInsertions(source string, edits []text.Edit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b text.Edit) int { return a.Span.Start - b.Span.Start })
	var out strings.Builder
	done := 0
	for _, edit := range edits {
		out.WriteString(source[done:edit.Span.Start])
		out.WriteString(edit.Text)
		done = edit.Span.Start
	}
	return out.String() + source[done:]
}
