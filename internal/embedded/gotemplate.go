package embedded

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// GoTemplate returns the parts of a Go template that parses. A loop runs once or never. word is printed for an action that can only give a
// scalar, or is "" for a hole there too.
func GoTemplate(source, word string) []Part {
	g := goTemplate{source: source, word: word, actions: gotemplate.Actions(source)}
	parts, _ := g.list()
	return parts
}

type goTemplate struct {
	source, word string
	actions      []gotemplate.Action
	// offset is where the next text begins.
	offset int
}

// list reads up to an else or an end, and returns that. Its keyword is "" at the end of the source.
func (g *goTemplate) list() (parts []Part, closer gotemplate.Action) {
	const space = " \t\r\n"
	for len(g.actions) > 0 {
		action := g.actions[0]
		written := action.Span.In(g.source)
		before := text.Span{Start: min(g.offset, action.Span.Start), End: action.Span.Start}
		if strings.HasPrefix(written, "{{- ") || strings.HasPrefix(written, "{{-\n") {
			before.End = before.Start + len(strings.TrimRight(before.In(g.source), space))
		}
		parts, g.actions, g.offset = append(parts, Copy(g.source, before)), g.actions[1:], action.Span.End
		if strings.HasSuffix(written, " -}}") || strings.HasSuffix(written, "\n-}}") {
			g.offset = len(g.source) - len(strings.TrimLeft(g.source[g.offset:], space))
		}
		switch {
		case action.Keyword == "else" || action.Keyword == "end":
			return parts, action
		case action.Opens():
			parts = append(parts, g.block(action)...)
		case action.Keyword == "" || action.Keyword == "template":
			parts = append(parts, g.printed(action))
		}
	}
	return append(parts, Copy(g.source, text.Span{Start: g.offset, End: len(g.source)})), closer
}

func (g *goTemplate) block(opener gotemplate.Action) []Part {
	var branches [][]Part
	isExhaustive := false
	for {
		body, closer := g.list()
		if branches = append(branches, body); closer.Keyword != "else" {
			break
		}
		isExhaustive = strings.TrimSpace(closer.Body.In(g.source)) == "else"
	}
	switch {
	case opener.Keyword == "define":
		return nil
	case opener.Keyword == "block":
		return branches[0]
	case !isExhaustive:
		branches = append(branches, nil)
	}
	return []Part{{Branches: branches}}
}

func (g *goTemplate) printed(action gotemplate.Action) Part {
	words := strings.Fields(action.Body.In(g.source))
	if len(words) > 1 && strings.HasPrefix(words[0], "$") && (words[1] == ":=" || words[1] == "=") {
		return Part{}
	}
	// Data has lists and mappings too, but Go prints those on one line.
	isScalar := len(words) == 1 && strings.ContainsAny(words[0][:1], ".$") ||
		len(words) > 0 && (words[0] == "index" && !strings.Contains(action.Body.In(g.source), "|") || words[len(words)-1] == "quote")
	if isScalar && g.word != "" {
		return Part{Span: action.Span, Prints: g.word}
	}
	hole := Hole(g.source, action.Span)
	if strings.Contains(action.Body.In(g.source), "nindent") {
		hole.Prints = "\n" + hole.Prints
	}
	return hole
}
