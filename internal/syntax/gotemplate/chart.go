package gotemplate

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// The limits on rendering one release of a chart. Charts merge and print whole trees of values, so these are above a patch's.
const (
	maxChartSteps = 20_000_000
	maxChartValue = 4 << 20
	// stepsPerChartCall stands for the operands and the conditions around a call too, which are not counted one by one.
	stepsPerChartCall = 40
)

// Helm parses and runs a chart's templates itself, so calls of these functions are written into their text.
const (
	stepFunction  = "capiLsStep"
	printFunction = "capiLsPrint"
	limitFunction = "capiLsLimit"
)

var (
	assignment = regexp.MustCompile(`^\s*\$\w*\s*(,\s*\$\w*\s*)?:?=`)
	// structural functions pass on parts of their arguments, which in a chart are often its whole context.
	structural = set("list", "dict", "set", "unset", "append", "mustAppend", "push", "prepend", "mustPrepend", "concat", "rest", "initial",
		"keys", "values", "pluck", "pick", "omit", "slice", "reverse", "compact", "merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite")
)

// Limits returns the edits that make a chart's template count its work. They keep its lines, and what it prints.
func Limits(source string, actions []Action) (edits []text.Edit) {
	insert := func(at int, added string) { edits = append(edits, text.Edit{Span: text.At(at), Text: added}) }
	for _, action := range actions {
		body := action.Body.In(source)
		if action.Keyword == "/*" || action.Body.End == action.Span.End {
			continue
		}
		for _, operand := range templateOperands(source, action.Body) {
			insert(operand.Start, "("+limitFunction+" ")
			insert(operand.End, ")")
		}
		switch {
		case action.Closer > 0 && (action.Keyword == "range" || action.Defines()):
			closing := "}}"
			if action.Body.End+len(closing) < action.Span.End {
				closing = " -}}"
			}
			// An action's text is about as long as its work is large.
			steps := 1 + (actions[action.Closer].Span.Start-action.Span.End)/outputBytesPerStep
			insert(action.Span.End, fmt.Sprintf("{{%s %d%s", stepFunction, steps, closing))
		case strings.Contains(body, ".Capabilities"): // a version prints otherwise once it has passed through a function
		case action.Keyword == "" && strings.TrimSpace(body) != "" && !assignment.MatchString(body):
			insert(action.Body.End, "|"+printFunction)
		}
	}
	return edits
}

// templateOperands returns the first argument of each call of tpl, which is a template too.
func templateOperands(source string, body text.Span) (operands []text.Span) {
	if !strings.Contains(body.In(source), "tpl") {
		return nil
	}
	for at := body.Start; at < body.End; at = skipToken(source, at) {
		after := at + len("tpl")
		if after >= body.End || source[at:after] != "tpl" || !isSpace(source[after]) || !strings.ContainsRune(" \t\n({|=", rune(source[at-1])) {
			continue
		}
		operand := text.At(body.End - len(strings.TrimLeft(source[after:body.End], " \t\r\n")))
		for depth := 0; operand.End < body.End; operand.End = skipToken(source, operand.End) {
			c := source[operand.End]
			if depth == 0 && (isSpace(c) || c == ')' || c == '|') {
				break
			}
			depth += strings.Count(string(c), "(") - strings.Count(string(c), ")")
		}
		if operand.End > operand.Start && operand.End <= body.End {
			operands = append(operands, operand)
		}
	}
	return operands
}

// WithoutLimits takes the calls that Limits adds out of a message.
func WithoutLimits(message string) string {
	return strings.NewReplacer(" | "+printFunction, "", "|"+printFunction, "", limitFunction+" ", "").Replace(message)
}

// ApplyInsertions puts texts into a template. Those at one offset stay in the order given.
func ApplyInsertions(source string, edits []text.Edit) string {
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

// chartFunctions are those of Helm's that can do much work, or that differ from run to run.
var chartFunctions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	maps.Copy(all, functions())
	// Helm takes these away, or has its own.
	for _, name := range []string{"env", "expandenv", "getHostByName", "fromJson", "mustToJson", "fail"} {
		delete(all, name)
	}
	maps.DeleteFunc(all, func(name string, _ any) bool { return lookups[name] })
	// Helm's own cannot be wrapped, and would print a list that holds itself twice at each of many levels.
	all["toYaml"] = func(value any) string {
		printed, _ := yaml.Marshal(value) // Helm prints nothing for an error too
		return strings.TrimSuffix(string(printed), "\n")
	}
	return all
})

var (
	random = []string{"randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes", "uuidv4",
		"date", "dateInZone", "date_in_zone", "htmlDate", "htmlDateInZone", "unixEpoch"}
	// fixedNow is what a chart takes for the time. What the date functions make of it is unknown.
	fixedNow = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// ChartFunctions returns the functions for one run of templates that have their Limits. They take the place of Helm's.
func ChartFunctions() template.FuncMap {
	m := newMeter(maxChartSteps)
	g := guard{meter: &m, largest: maxChartValue, callSteps: stepsPerChartCall, shallow: structural}
	bound := make(template.FuncMap, len(chartFunctions()))
	for name, function := range chartFunctions() {
		bound[name] = g.wrap(name, function)
	}
	for _, name := range slices.Concat(random, manifest.Keys(unrepeatable)) {
		standIn := placeholder.StandIn("<" + name + ">")
		bound[name] = func(...any) string { return standIn }
		if strings.HasPrefix(name, "gen") && name != "genPrivateKey" {
			bound[name] = func(...any) map[string]any { return map[string]any{"Cert": standIn, "Key": standIn} }
		}
	}
	bound["now"] = func() time.Time { return fixedNow }
	bound[stepFunction] = func(steps int) (string, error) { return "", m.spend(stepsPerChartCall + steps) }
	bound[printFunction] = func(value any) (any, error) {
		return value, m.spend(stepsPerChartCall + measureUpTo(reflect.ValueOf(value), maxChartSteps).total()/outputBytesPerStep)
	}
	bound[limitFunction] = func(source string) (string, error) {
		return ApplyInsertions(source, Limits(source, Actions(source))), m.spend(len(source) + stepsPerTemplate)
	}
	return bound
}

// stepsPerTemplate is the work of a call of tpl, which copies every named template.
const stepsPerTemplate = 1000
