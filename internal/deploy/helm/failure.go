package helm

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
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

// stopped returns the problem of a chart that is past a limit.
func stopped(at origin.Origin, reason string) origin.Problem {
	return origin.Omission(at, ledger.NotBuilt, "the chart was stopped: "+reason, "simplify it")
}

// call is a line of a template.
type call struct {
	name string
	line int
}

// failure is why a run has stopped.
type failure struct {
	// calls lead from the template that was being printed to the line that failed.
	calls []call
	// operand is the part of that line which failed.
	operand, cause string
}

func (r *Rendering) readFailure(message string) (f failure) {
	for _, match := range callPlace.FindAllStringSubmatch(message, -1) {
		if line, _ := strconv.Atoi(match[2]); r.templates[match[1]] != nil {
			f.calls = append(f.calls, call{match[1], line})
		}
	}
	if f.cause = message; expression.MatchString(message) {
		all := expression.FindAllStringSubmatchIndex(message, -1)
		last := all[len(all)-1]
		f.cause, f.operand = message[last[1]:], gotemplate.WithoutLimits(message[last[2]:last[3]])
	}
	return f
}

// recoverFrom records why a run has failed, and reports whether another may get further.
func (r *Rendering) recoverFrom(err error, failed *run) bool {
	if match := parseFailure.FindStringSubmatch(err.Error()); match != nil && r.templates[match[1]] != nil {
		line, _ := strconv.Atoi(match[2])
		at := r.templates[match[1]].unparsed(call{match[1], line}, match[3])
		r.fail(r.failureAt(at, quotedIn(match[3]), "Helm cannot parse this template: "+plainly(match[3])))
		return false
	}
	f := r.readFailure(err.Error())
	if f.calls == nil && strings.Contains(f.cause, gotemplate.ErrLimit.Error()) {
		r.fail(stopped(r.At(nil), plainly(gotemplate.Reason(err))))
		return false
	} else if f.calls == nil {
		r.fail(origin.Failure(r.At(nil), "Helm cannot render the chart: %s", plainly(f.cause)))
		return false
	}
	problem, absent := r.problemOf(f), r.absentMapping(f)
	switch {
	case strings.Contains(f.cause, gotemplate.ErrLimit.Error()):
		r.fail(stopped(problem.At, plainly(gotemplate.Reason(err))))
		return false
	case undefinedTemplate.MatchString(f.cause) && slices.ContainsFunc(r.Problems, r.isAbsence): // that chart may define it
	case ownMistake.MatchString(f.cause):
		r.fail(problem)
	case failed.lookedUp:
		r.fail(origin.Omission(problem.At, ledger.NotBuilt, "it needs what `lookup` finds in the cluster", pipeFromCluster))
	case givenType.MatchString(f.cause):
		r.fail(r.blamingType(problem, f))
	case !r.LacksValues:
		r.fail(problem)
	case absent != nil && r.isLeftToUser(f.calls[0].name, absent):
		manifest.Set(r.topValues(), absent, map[string]any{})
		return true
	case absent != nil && !failed.excused:
		r.fail(problem)
	default:
		r.fail(origin.Omission(problem.At, ledger.NotBuilt, "it needs a value that the chart leaves to its user", GiveValues))
	}
	isNew := !r.failed[f.calls[0].name]
	r.failed[f.calls[0].name] = true
	return isNew
}

const pipeFromCluster = "pipe `helm template --dry-run=server` to `capi-ls check -`"

func (r *Rendering) isAbsence(problem origin.Problem) bool {
	return slices.ContainsFunc(r.Chart.Absences(), func(absence origin.Problem) bool { return absence.Message == problem.Message })
}

// givenType matches a failure on a number or a boolean. That was given, since what is lacking is nothing, or stands in as a string.
var givenType = regexp.MustCompile(`wrong type for value; expected string; got (float64|bool|int64)`)

// blamingType moves a problem to the one value of the wrong type that the failing action names.
func (r *Rendering) blamingType(problem origin.Problem, f failure) origin.Problem {
	last := f.calls[len(f.calls)-1]
	t, goType := r.templates[last.name], givenType.FindStringSubmatch(f.cause)[1]
	var words []string
	for _, action := range t.actions {
		if action.Span.Overlaps(t.lineSpan(last.line)) {
			words = append(words, word.FindAllString(action.Body.In(t.source), -1)...)
		}
	}
	guesses := r.bestGuesses(func(path manifest.Path, value any) int {
		if fmt.Sprintf("%T", value) == goType && slices.Contains(words, path.Last()) {
			return 1
		}
		return 0
	})
	if len(guesses) != 1 {
		return problem
	}
	if at, found := r.valueOrigin(guesses[0].path); found {
		at.Others = []origin.Contribution{problem.At.As("the template reads it here")}
		problem = origin.Failure(at, "Helm fails on %s, which the template takes for a string; put it in quotes", guesses[0].path)
		problem.Sensitive = secret.IsName(guesses[0].path.Field())
	}
	return problem
}

func (r *Rendering) problemOf(f failure) origin.Problem {
	const mostCallers = 3
	last, callers := f.calls[len(f.calls)-1], f.calls[:len(f.calls)-1]
	problem := r.failureAt(last, f.operand, "Helm fails on this template: "+plainly(f.cause))
	for _, caller := range slices.Backward(callers[max(0, len(callers)-mostCallers):]) {
		if r.templates[caller.name].file != nil && caller != last {
			problem.At.Others = append(problem.At.Others, r.failureAt(caller, "", "").At.As("it is called from here"))
		}
	}
	if r.absentMapping(f) != nil {
		return r.blamingValue(problem, f.operand)
	}
	return problem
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

var (
	undefinedTemplate = regexp.MustCompile(`no template "|template "[^"]*" not defined`)
	// ownMistake matches the failures that no value can mend.
	ownMistake = regexp.MustCompile(undefinedTemplate.String() +
		`|wrong number of args|is not a method but has arguments|can't give argument to non-function|undefined variable`)
)

// absentMapping returns the path of the value below which a failed template has read, if that value is absent.
func (r *Rendering) absentMapping(f failure) manifest.Path {
	_, dotted, isValue := strings.Cut(f.operand, ".Values.")
	if !isValue || !strings.Contains(f.cause, "nil pointer evaluating") {
		return nil
	}
	path := r.scopeOf(f.calls[0].name).scope.Dot(dotted)
	for length := 1; length < len(path); length++ {
		if valueAt(r.topValues(), path[:length]) == nil {
			return path[:length]
		}
	}
	return nil
}

// isLeftToUser tells a value that the chart's user gives from a misspelled one. Such a value is declared somewhere, or is read in several
// places. A release that has values of its own may have it among those that are lacking.
func (r *Rendering) isLeftToUser(template string, path manifest.Path) bool {
	key, chart := path.Last(), r.scopeOf(template).chart
	declares := func(name string) bool {
		p := chart.part(name)
		return p != nil && slices.Contains(word.FindAllString(p.text(), -1), key)
	}
	if key == "global" || declares(valuesFile) || declares(schemaFile) {
		return true
	}
	reads := 0
	for _, t := range r.templates {
		reads += strings.Count(t.source, "."+key+".")
	}
	isMisspelled := text.Nearest(key, manifest.Keys(manifest.Map(r.topValues(), path.Parent()))) != ""
	return !isMisspelled && (reads > 1 || key[0] == '_' || r.Values != nil || chart.TestValues() != nil)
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

// explainOutput returns the problem of a template whose output is no YAML.
func (r *Rendering) explainOutput(name string, parsed *manifest.File, fault manifest.Problem) origin.Problem {
	message := fmt.Sprintf("this does not render to valid YAML: %s", fault.Message)
	if fault.Document != nil && fault.Document.HoldsSecret() {
		message = "this does not render to valid YAML" // the parser's words may quote the data
	}
	if fault.Kind == manifest.Limit {
		return origin.Omission(r.failureAt(call{name, 1}, "", "").At, ledger.Unreadable, fault.Message, "split it up")
	}
	problem, key := r.atOutput(name, parsed, fault.Span.Start, message)
	if key == nil {
		return problem
	}
	return r.blamingValue(problem, key.below().In(key.in.source))
}

// atOutput places a message on the nearest key that a template has written out, at or above an offset of its output. That may be nil.
func (r *Rendering) atOutput(name string, parsed *manifest.File, offset int, message string) (origin.Problem, *literal) {
	line := parsed.Lines().Position(offset).Line
	if lines := strings.SplitAfter(r.tagged(name, "").Text, "\n"); line <= len(lines) {
		if tags := tag.FindAllString(strings.Join(lines[:line], ""), -1); tags != nil {
			if l := r.literalOf(tags[len(tags)-1]); l != nil {
				return r.failureAt(call{r.nameOf(l.in), 1 + strings.Count(l.in.source[:l.key.Start], "\n")}, "", message), l
			}
		}
	}
	return r.failureAt(call{name, 1}, "", message), nil
}

func (r *Rendering) nameOf(t *template) string {
	return r.names[slices.IndexFunc(r.names, func(name string) bool { return r.templates[name] == t })]
}
