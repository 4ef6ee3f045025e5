package gotemplate

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// text/template gives places and causes only as English text. This file is the one place that reads it.

// Failure is an error that a template ran into, other than a limit.
type Failure struct {
	// Span is the failing expression in the template's source, or nil if it is not known.
	Span *text.Span
	// Reason continues the words "the template fails", as in "at .a.b: nil pointer evaluating interface {}.b".
	Reason string
	// AnyValue marks a failure that is due to a value's type or absence, so that no other value of that type would avoid it.
	AnyValue bool
	// IntegerCompared marks a comparison of an integer literal with a number from the data, where every number is a float.
	IntegerCompared bool

	cause error
}

// Error returns text/template's own message.
func (f *Failure) Error() string { return f.cause.Error() }

func (f *Failure) Unwrap() error { return f.cause }

var (
	executionError = regexp.MustCompile(`(?s)^template: tpl:(\d+):(\d+): executing "[^"]*" at <(.*?)>: (.*)$`)
	typeOrAbsence  = regexp.MustCompile(`nil|invalid value|incompatible types|invalid type|wrong type|wrong number of args|` +
		`can't (iterate|evaluate|give|index)|no such template|not defined`)
)

func newFailure(source string, cause error) *Failure {
	f := &Failure{Reason: cause.Error(), cause: cause}
	if match := executionError.FindStringSubmatch(f.Reason); match != nil {
		expression := match[3]
		column, _ := strconv.Atoi(match[2])
		start := startOf(expression, source, min(lineSpan(source, match[1]).Start+column, len(source)))
		f.Span = &text.Span{Start: start, End: min(start+len(expression), text.LineEnd(source, start))}
		f.Reason = "at " + expression + ": " + match[4]
	}
	f.AnyValue, f.IntegerCompared = typeOrAbsence.MatchString(f.Reason), strings.Contains(f.Reason, "float64 and int")
	return f
}

// startOf returns where an expression starts, given an offset in it. For .a.b, text/template gives the offset of .b.
func startOf(expression, source string, offset int) int {
	for start := offset; start >= 0 && start > offset-len(expression); start-- {
		if strings.HasPrefix(source[start:], expression) {
			return start
		}
	}
	return offset
}

// lineSpan returns the line with a number that text/template has printed. It counts from 1, and only LF ends a line.
func lineSpan(source, number string) text.Span {
	start := 0
	for line, _ := strconv.Atoi(number); line > 1; line-- {
		start += strings.IndexByte(source[start:], '\n') + 1
	}
	return text.Span{Start: start, End: text.LineEnd(source, start)}
}

var (
	parseError   = regexp.MustCompile(`(?s)^template: tpl:(\d+): (.*)$`)
	startedAt    = regexp.MustCompile(`started at tpl:(\d+)`)
	quotedInText = regexp.MustCompile(`"(?:[^"\\]|\\.)+"`)
)

// ParseErrorSpan returns where a template goes wrong: the word that the parser names if that is plain, and otherwise the
// line. It returns false for a template that parses.
func ParseErrorSpan(source string) (text.Span, bool) {
	_, err := parseTrees(source)
	if err == nil {
		return text.Span{}, false
	}
	match := parseError.FindStringSubmatch(err.Error())
	if match == nil {
		return text.Span{}, false
	}
	number, message := match[1], match[2]
	if opened := startedAt.FindStringSubmatch(message); opened != nil && strings.HasPrefix(message, "unclosed") {
		number = opened[1]
	}
	// A missing {{ end }} is noticed at the end of the text, which may be a blank line.
	end := len(strings.TrimRight(source[:lineSpan(source, number).End], " \t\r\n"))
	line := strings.TrimLeft(source[text.LineStart(source, end):end], " \t")
	start := end - len(line)
	if word, err := strconv.Unquote(quotedInText.FindString(message)); err == nil && strings.Count(line, word) == 1 {
		start += strings.Index(line, word)
		end = start + len(word)
	}
	return text.Span{Start: start, End: end}, true
}
