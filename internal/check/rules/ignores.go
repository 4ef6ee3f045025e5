package rules

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// IgnoreMarker starts a comment that silences rules.
const IgnoreMarker = "capi-ls:ignore"

// Ignore is a comment that silences rules, with what it has silenced.
type Ignore struct {
	File *workspace.File
	// Comment is the whole directive, and List the part that names the rules.
	Comment, List text.Span
	// LaterVersion is the version of the format that the comment names, if this release cannot read it.
	LaterVersion string
	Rules        []string
	Used         map[string]bool
	// LookedForAll is false after a quick check, or one of a broken document, where an unused ignore may still be needed.
	LookedForAll bool
}

// ignorePass is one rule's look at an ignore comment.
type ignorePass struct {
	*reporter
	Ignore
	known Set
}

func checkIgnore(p *ignorePass) {
	at, source := inText(p.File, p.Comment), p.File.Text
	if p.LaterVersion != "" {
		p.report(at, "this capi-ls reads version 1 of ignore comments, not %s", p.LaterVersion)
		return
	}
	if len(p.Rules) == 0 {
		p.report(at, "an ignore comment names its rules: # %s RULE -- reason", IgnoreMarker)
		return
	}
	var unused, used []string
	for _, id := range p.Rules {
		switch rule := p.known.Find(id); {
		case rule == nil:
			explainUnknownRule(p, id)
			return
		case p.Used[id] || rule.NeedsBase():
			used = append(used, id)
		default:
			unused = append(unused, id)
		}
	}
	if unused == nil || !p.LookedForAll {
		return
	}
	removal := text.Edit{Span: p.List, Text: " " + strings.Join(used, ", ")}
	if used == nil {
		removal = text.Edit{Span: withBlankAround(source, p.Comment)}
	}
	p.report(at, "nothing here is reported as %s", strings.Join(unused, " or ")).
		fix(unsafe, "Remove the stale ignore", editText(p.File, removal))
}

func explainUnknownRule(p *ignorePass, id string) {
	i := p.report(inText(p.File, p.Comment), "there is no rule %q", id)
	if near := text.Nearest(id, slices.Sorted(slices.Values(p.known.IDs()))); near != "" {
		respelled := text.Edit{Span: p.List, Text: strings.Replace(p.List.In(p.File.Text), id, near, 1)}
		i.adding("; did you mean %q?", near).fix(unsafe, "Change to "+near, editText(p.File, respelled))
	}
}

// withBlankAround widens a comment to the blanks before it, and to its whole line if it stands alone.
func withBlankAround(source string, comment text.Span) text.Span {
	comment.Start = len(strings.TrimRight(source[:comment.Start], " \t"))
	if comment.Start == text.LineStart(source, comment.Start) {
		comment.End = text.NextLine(source, comment.End)
	}
	return comment
}
