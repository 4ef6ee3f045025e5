package manifest

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	yamlv4 "go.yaml.in/yaml/v4"

	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var jsonOnlyEscape = regexp.MustCompile(`\\u[dD][89a-fA-F]..|\\/`)

// maskUnparsable overwrites, at the same length, what is sound although the YAML library refuses it.
// It reports whether there was any.
func (d *Document) maskUnparsable() bool {
	masked := []byte(d.body)
	if json.Valid(masked) {
		masked = jsonOnlyEscape.ReplaceAllFunc(masked, func(escape []byte) []byte {
			if len(escape) == 2 {
				return []byte("//")
			}
			return []byte(`\ufffd`)
		})
	}
	for _, use := range d.File.Expansion.UsesIn(d.Span) {
		start, end := use.Expanded.Start-d.offset, use.Expanded.End-d.offset
		if use.State == placeholder.Unknown && start >= 0 && end <= len(d.body) && aloneOnLine(d.body, start, end) {
			copy(masked[start:end], strings.Repeat(" ", end-start))
			d.Incomplete = true
		}
	}
	changed := string(masked) != d.body
	d.body = string(masked)
	return changed
}

func aloneOnLine(body string, start, end int) bool {
	before, after := strings.TrimRight(body[:start], " \t"), strings.TrimLeft(body[end:], " \t")
	return (before == "" || isSpace(before[len(before)-1])) && (after == "" || isSpace(after[0]) || after[0] == '#')
}

// syntaxHints says what to do about the library's messages. startsEarlier marks the faults
// that are noticed only some way after the construct that causes them.
var syntaxHints = []struct {
	fragment, hint string
	startsEarlier  bool
}{
	{"expected ':'", "this line needs a colon after its key, or more indentation to continue the value above", true},
	{"expected ','", "the bracket that opens here is not closed, or a comma is missing", true},
	{"end of stream", "the quote that opens here is never closed", true},
	{"mapping values are not allowed", "check this line's indentation, or quote a value that holds \": \"", false},
	{"unknown escape", "inside double quotes a backslash starts an escape; use single quotes", false},
	{"alphabetic or numeric", "a value that starts with * or & must be quoted", false},
	{"cannot start any token", "indent with spaces, not tabs, and quote a value that starts with @, % or `", false},
	{"tab character", "indent with spaces, not tabs", false},
	{"expected key", "check this line's indentation, and that a value which starts with a quote, { or [ is quoted whole", false},
	{"expected '-'", "check this line's indentation", false},
}

var lineInMessage = regexp.MustCompile(`^yaml: (line \d+: )?`)

// syntaxProblem parses again with version 4 of the library, which gives a column and a better line.
func (d *Document) syntaxProblem(cause error) {
	message := lineInMessage.ReplaceAllString(cause.Error(), "")
	if strings.Contains(message, "exceeded max depth") {
		d.problem(Limit, text.At(0), tooDeep)
		return
	}
	detail := &yamlv4.LoadError{}
	if err := yamlv4.Unmarshal([]byte(d.body), &yamlv4.Node{}); errors.As(err, &detail) {
		message = detail.Message
	}
	mark := detail.Mark
	for _, known := range syntaxHints {
		if strings.Contains(message, known.fragment) {
			if message += ": " + known.hint; known.startsEarlier && detail.ContextMark.Line > 0 {
				mark = detail.ContextMark
			}
			break
		}
	}
	start := (&cursor{text: d.body}).seek(max(mark.Line, 1), max(mark.Column, 1))
	if content := strings.TrimRight(d.body, " \t\r\n"); start >= len(content) {
		start = text.LineStart(d.body, len(content))
	}
	d.problem(Syntax, text.Span{Start: start, End: text.LineEnd(d.body, start)}, message)
}
