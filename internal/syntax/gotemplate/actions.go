package gotemplate

import (
	"strings"
	"unicode"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Action is one {{ ... }} of a template.
type Action struct {
	// Span has the braces. Body is what lies between them, less the trim marks.
	Span, Body text.Span
	// Keyword is "if", "else", "end", "range", "with", "define", "block", "template", "break" or "continue", or "/*" for a comment.
	// It is "" for a pipeline.
	Keyword string
	// Closer is the index of the "end" of an action that opens a block, or 0.
	Closer int
}

// Opens reports whether the action starts a block that an "end" closes.
func (a Action) Opens() bool { return openers[a.Keyword] }

// IsClosed reports whether the action has its closing braces.
func (a Action) IsClosed() bool { return a.Body.End < a.Span.End }

// Defines reports whether the action starts a named template.
func (a Action) Defines() bool { return a.Keyword == "define" || a.Keyword == "block" }

var (
	openers  = set("if", "range", "with", "define", "block")
	keywords = set("if", "else", "end", "range", "with", "define", "block", "template", "break", "continue")
)

// Actions finds the actions of a template. Go's parser gives no spans and nothing at all for a half-typed text, and this gives both.
// An action that is never closed ends with its line.
func Actions(source string) (actions []Action) {
	var open []int
	for at := 0; ; {
		found := strings.Index(source[at:], "{{")
		if found < 0 {
			return actions
		}
		action := scanAction(source, at+found)
		switch {
		case action.Opens():
			open = append(open, len(actions))
		case action.Keyword == "end" && len(open) > 0:
			actions[open[len(open)-1]].Closer, open = len(actions), open[:len(open)-1]
		}
		actions, at = append(actions, action), action.Span.End
	}
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func scanAction(source string, start int) Action {
	body := text.At(start + len("{{"))
	if body.Start+1 < len(source) && source[body.Start] == '-' && isSpace(source[body.Start+1]) {
		body.Start += len("- ")
	}
	action, at := Action{}, body.Start
	if strings.HasPrefix(source[at:], "/*") {
		action.Keyword, at = "/*", at+max(strings.Index(source[at:], "*/"), 0)
	}
	for at < len(source) && !strings.HasPrefix(source[at:], "}}") && !strings.HasPrefix(source[at:], "{{") {
		at = skipToken(source, at)
	}
	end := at + len("}}")
	if !strings.HasPrefix(source[at:], "}}") {
		at = max(body.Start, min(at, text.LineEnd(source, start)))
		end = at
	} else if at-body.Start >= len(" -") && source[at-1] == '-' && isSpace(source[at-2]) {
		at -= len(" -")
	}
	body.End = at
	action.Span, action.Body = text.Span{Start: start, End: end}, body
	words := strings.TrimLeft(body.In(source), " \t\r\n")
	if first := words[:len(words)-len(strings.TrimLeftFunc(words, isWordRune))]; keywords[first] {
		action.Keyword = first
	}
	return action
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// skipToken returns the offset after the quoted string at an offset, or else the next offset.
func skipToken(source string, at int) int {
	quote := source[at]
	if quote != '"' && quote != '\'' && quote != '`' {
		return at + 1
	}
	for i := at + 1; i < len(source) && (quote == '`' || source[i] != '\n'); i++ {
		if source[i] == quote {
			return i + 1
		}
		if source[i] == '\\' && quote != '`' {
			i++
		}
	}
	return at + 1
}

// Masked returns a template with each byte of its actions replaced, so that the text between them keeps its offsets.
func Masked(source string, actions []Action, filler byte) string {
	masked := []byte(source)
	for _, action := range actions {
		for i := action.Span.Start; i < action.Span.End; i++ {
			masked[i] = filler
		}
	}
	return string(masked)
}
