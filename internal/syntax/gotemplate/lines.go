package gotemplate

import (
	"regexp"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var actionInLine = regexp.MustCompile(`\{\{.*?\}\}`)

// Printer returns the part of a template that printed a span of a text of several lines: the same words, or else the action in their
// line. The text may be indented otherwise than in the template. Of lines that look alike, the lines above them decide.
func Printer(source, printed string, span text.Span) (found text.Span, ok bool) {
	found, lines := LikelyPrinter(source, printed, span)
	return found, lines > 0
}

// LikelyPrinter is Printer for a choice among several sources. It also returns how many lines agree.
func LikelyPrinter(source, printed string, span text.Span) (found text.Span, best int) {
	above := strings.Split(printed[:text.LineEnd(printed, span.Start)], "\n")
	lines := strings.Split(source, "\n")
	start := 0
	for n, line := range lines {
		alike := 0
		for alike <= n && alike < len(above) && mayPrint(lines[n-alike], above[len(above)-1-alike]) {
			alike++
		}
		if alike > best {
			best, found = alike, text.Span{Start: start, End: start + len(line)}
		}
		start += len(line) + len("\n")
	}
	if best == 0 {
		return found, 0
	}
	line, word := found.In(source), span.In(printed)
	before := strings.TrimLeft(printed[text.LineStart(printed, span.Start):span.Start], " ")
	part := func(from, to int) text.Span { return text.Span{Start: found.Start + from, End: found.Start + to} }
	if at := strings.Index(line, before+word); at >= 0 {
		return part(at+len(before), at+len(before+word)), best
	}
	if at := strings.LastIndex(line, word); at > strings.LastIndex(line, "}}") {
		return part(at, at+len(word)), best
	}
	if action := actionInLine.FindStringIndex(line); action != nil {
		return part(action[0], action[1]), best
	}
	return found, best
}

// mayPrint reports whether a line of a template has text of its own, and a printed line has that text in the same order.
func mayPrint(line, printed string) bool {
	parts := actionInLine.Split(strings.TrimSpace(line), -1)
	if printed = strings.TrimSpace(printed); len(parts) == 1 {
		return parts[0] == printed
	}
	rest, fits := strings.CutPrefix(printed, parts[0])
	for _, part := range parts[1:] {
		_, after, has := strings.Cut(rest, part)
		rest, fits = after, fits && has
	}
	return fits && strings.TrimSpace(strings.Join(parts, "")) != ""
}
