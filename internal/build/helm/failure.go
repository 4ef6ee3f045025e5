package helm

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/build/origin"
	"github.com/capi-ls/capi-ls/internal/gotemplate"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/outcome"
	"github.com/capi-ls/capi-ls/internal/text"
)

// Helm's engine gives its errors only as text: each call on the way to a failure has a place, and the last one has the cause.
var (
	parseFailure = regexp.MustCompile(`(?s)^parse error at \((.*?):(\d+)\): (.*)`)
	callPlace    = regexp.MustCompile(`(?m)(?:^|template: |\()([^\s():"]+(?: [^\s():"]+)*):(\d+):\d+`)
	expression   = regexp.MustCompile(`(?s)executing "[^"]*" at <(.*?)>:\s+`)
	// noise is what an error says about the calls on its way, and the whole template that tpl quotes.
	noise = regexp.MustCompile(`error calling \w+:\s*|error during tpl function execution for "(?:[^"\\]|\\.)*":\s*|` +
		`"(?:[^"\\]|\\.)*": template: gotpl:\d+|template: |gotpl:\d+(:\d+)?:?|validation: `)
	quotedWord = regexp.MustCompile(`"([^"\s]+)"`)
	word       = regexp.MustCompile(`\w+`)
)

// plainly returns one of Helm's messages as one line for a user.
func plainly(message string) string {
	const longest = 300
	message = strings.Join(strings.Fields(gotemplate.WithoutLimits(noise.ReplaceAllString(message, ""))), " ")
	if len(message) > longest {
		message = strings.ToValidUTF8(message[:longest], "") + "…"
	}
	return message
}

// GiveValues is the remedy for a template that cannot run on its chart's defaults.
const GiveValues = "name the chart's values under charts in .capi-ls.yaml"

// call is a line of a template.
type call struct {
	name string
	line int
}

// explain returns the problem of a run that failed, and the template without which the others may run.
func (r *Rendering) explain(err error, failed *run) (problem origin.Problem, culprit string) {
	message := err.Error()
	if match := parseFailure.FindStringSubmatch(message); match != nil && r.templates[match[1]] != nil {
		line, _ := strconv.Atoi(match[2])
		return r.failureAt(r.templates[match[1]].unparsed(call{match[1], line}, match[3]), quotedIn(match[3]),
			"Helm cannot parse this template: "+plainly(match[3])), ""
	}
	var calls []call
	for _, match := range callPlace.FindAllStringSubmatch(message, -1) {
		if line, _ := strconv.Atoi(match[2]); r.templates[match[1]] != nil {
			calls = append(calls, call{match[1], line})
		}
	}
	if calls == nil {
		return origin.Failure(r.At(nil), "Helm cannot render the chart: %s", plainly(message)), ""
	}
	cause, operand, last := message, "", calls[len(calls)-1]
	if all := expression.FindAllStringSubmatchIndex(message, -1); all != nil {
		at := all[len(all)-1]
		cause, operand = message[at[1]:], gotemplate.WithoutLimits(message[at[2]:at[3]])
	}
	problem = r.failureAt(last, operand, "Helm fails on this template: "+plainly(cause))
	for _, earlier := range slices.Backward(calls[max(0, len(calls)-4) : len(calls)-1]) {
		if r.templates[earlier.name].file != nil && earlier != last {
			problem.At.Others = append(problem.At.Others, r.failureAt(earlier, "", "").At.As("it is called from here"))
		}
	}
	switch {
	case strings.Contains(cause, gotemplate.ErrLimit.Error()):
		return origin.Omission(problem.At, outcome.NotBuilt, "the chart was stopped: "+plainly(gotemplate.Reason(err)), "simplify it"), ""
	case r.Chart.Absences() != nil && strings.Contains(cause, "no template "):
		problem = origin.Omission(problem.At, outcome.NotBuilt, "it uses a named template of a chart that is not at hand", FetchRemedy)
	case r.LacksValues && (failed.excused || r.mayLackValue(last, operand, cause)):
		problem = origin.Omission(problem.At, outcome.NotBuilt, "it needs a value that the chart leaves to its user", GiveValues)
	}
	return problem, calls[0].name
}

func quotedIn(message string) string {
	if match := quotedWord.FindStringSubmatch(message); match != nil {
		return match[1]
	}
	return ""
}

// unparsed returns the action that lacks its end, for a failure that Go reports at the end of the file.
func (t *template) unparsed(reported call, cause string) call {
	for _, action := range slices.Backward(t.actions) {
		lacksEnd := strings.Contains(cause, "unexpected EOF") && action.Opens() && action.Closer == 0
		lacksBraces := action.Body.End == action.Span.End
		if lacksEnd || lacksBraces {
			return call{reported.name, 1 + strings.Count(t.source[:action.Span.Start], "\n")}
		}
	}
	return reported
}

func (t *template) lineSpan(number int) text.Span {
	start := 0
	for range number - 1 {
		start = text.NextLine(t.source, start)
	}
	return text.Span{Start: start, End: text.LineEnd(t.source, start)}
}

// failureAt places a message on some words of a line, or on all of it. In an archive it names the line instead.
func (r *Rendering) failureAt(at call, words, message string) origin.Problem {
	t := r.templates[at.name]
	if t.file == nil {
		return origin.Failure(r.At(nil), "%s (%s:%d)", message, at.name, at.line)
	}
	span := t.lineSpan(at.line)
	if found := strings.Index(span.In(t.source), words); words != "" && found >= 0 {
		span = text.Span{Start: span.Start + found, End: span.Start + found + len(words)}
	}
	return origin.Failure(origin.AtSpan(t.file, span)(nil), "%s", message)
}

// ownMistake matches the failures that no value can mend.
var ownMistake = regexp.MustCompile(`no template "|template "[^"]*" not defined|wrong number of args|is not a method but has arguments|` +
	`can't give argument to non-function|undefined variable`)

// mayLackValue reports whether a failure may be due to a value that the chart's user would give.
func (r *Rendering) mayLackValue(at call, operand, cause string) bool {
	if ownMistake.MatchString(cause) {
		return false
	}
	if !strings.Contains(cause, "nil pointer evaluating") || !strings.Contains(operand, ".Values.") {
		return true
	}
	// A read below a mapping that is absent. It is a mistake unless the chart says somewhere that its user may give that mapping.
	_, dotted, _ := strings.Cut(operand, ".Values.")
	scope := r.scopeOf(at.name)
	path := scope.scope.Dot(dotted)
	absent := path[min(len(manifest.Present(r.topValues(), path)), len(path)-1)]
	if absent == "global" || r.Values != nil || scope.chart.TestValues() != nil {
		return true
	}
	return slices.ContainsFunc([]string{valuesFile, schemaFile}, func(name string) bool {
		p := scope.chart.part(name)
		return p != nil && slices.Contains(word.FindAllString(p.text(), -1), absent)
	})
}

// scopeOf returns the chart of a template.
func (r *Rendering) scopeOf(name string) (found scopedValues) {
	for _, defaults := range r.defaults {
		prefix := strings.Join(append([]string{r.chart.Name()}, defaults.scope...), "/"+subchartsFolder+"/")
		if strings.HasPrefix(name, prefix+"/templates/") {
			found = defaults
		}
	}
	return found
}

// explainOutput places a fault in a template's output on the nearest key that the template has written out, at or above its line.
func (r *Rendering) explainOutput(name string, parsed *manifest.File, fault manifest.Problem) origin.Problem {
	line := parsed.Lines().Position(fault.Span.Start).Line
	message := fmt.Sprintf("this does not render to valid YAML: %s", fault.Message)
	if fault.Document != nil && fault.Document.HoldsSecret() {
		message = "this Secret does not render to valid YAML"
	}
	if fault.Kind == manifest.Limit {
		return origin.Omission(r.failureAt(call{name, 1}, "", "").At, outcome.Unreadable, fault.Message, "split it up")
	}
	tagged := r.tagged(name, "")
	if lines := strings.SplitAfter(tagged.Text, "\n"); line <= len(lines) {
		if tags := tag.FindAllString(strings.Join(lines[:line], ""), -1); tags != nil {
			l := r.literalOf(tags[len(tags)-1])
			return r.failureAt(call{r.nameOf(l.in), 1 + strings.Count(l.in.source[:l.key.Start], "\n")}, "", message)
		}
	}
	return r.failureAt(call{name, 1}, "", message)
}

func (r *Rendering) nameOf(t *template) string {
	return r.names[slices.IndexFunc(r.names, func(name string) bool { return r.templates[name] == t })]
}
