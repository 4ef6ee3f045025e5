package diagnostics

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/rulebook"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

const (
	staleIgnore  = "stale-ignore"
	ignoreMarker = "capi-ls:ignore"
)

// ignoreComment is version 1 of the format, which may go unnamed. A later format must name itself, as in ignore/v2.
var ignoreComment = regexp.MustCompile(`#\s*` + ignoreMarker + `(/v\d+)?(\s+.*?)??(\s+--.*)?$`)

// ignore is one comment that silences rules.
type ignore struct {
	comment, list text.Span // the whole directive, and its rules
	covers        text.Span
	version       string
	rules         []string
	used          map[string]bool
}

func ignoresIn(file *workspace.File) (ignores []*ignore) {
	if !strings.Contains(file.Text, ignoreMarker) {
		return nil
	}
	for _, document := range file.Documents {
		if !strings.Contains(document.Span.In(file.Text), ignoreMarker) {
			continue
		}
		ends, line := nestedEnds(document), text.Span{}
		for _, comment := range document.Comments() {
			match := ignoreComment.FindStringSubmatchIndex(comment.In(file.Text))
			if match == nil {
				continue
			}
			if comment.Start >= line.Start {
				line = contentLine(file.Text, comment.Start)
			}
			part := func(group int) text.Span {
				return text.Span{Start: comment.Start + max(match[2*group], 0), End: comment.Start + max(match[2*group+1], 0)}
			}
			ignores = append(ignores, &ignore{
				comment: part(0), version: part(1).In(file.Text), list: part(2), used: map[string]bool{},
				covers: text.Span{Start: line.Start, End: max(line.End, ends[line.Start])},
				rules:  strings.Fields(strings.ReplaceAll(part(2).In(file.Text), ",", " ")),
			})
		}
	}
	return ignores
}

// nestedEnds gives, by the start of each line, where all that is nested under the line ends.
func nestedEnds(document *manifest.Document) map[int]int {
	ends, source := map[int]int{}, document.File.Text
	var line text.Span
	note := func(start, end int) {
		if !line.Touches(start) || line.End == 0 {
			line = text.Span{Start: text.LineStart(source, start), End: text.LineEnd(source, start)}
		}
		ends[line.Start] = max(ends[line.Start], end)
	}
	if root := document.Root(); root != nil {
		root.Walk(nil, func(_ manifest.Path, node *manifest.Node, _ bool) {
			for _, entry := range node.Entries {
				note(entry.Key.Span.Start, entry.Value.Span.End)
			}
			for _, item := range node.Items {
				note(item.Span.Start, item.Span.End)
			}
		})
	}
	return ends
}

// contentLine returns the line at an offset, or the next one that is neither blank nor a comment.
func contentLine(source string, at int) text.Span {
	for ; ; at = text.NextLine(source, at) {
		line := text.Span{Start: text.LineStart(source, at), End: text.LineEnd(source, at)}
		if content := strings.TrimSpace(line.In(source)); content != "" && content[0] != '#' || line.End == len(source) {
			return line
		}
	}
}

// withoutIgnored drops the findings that comments silence, and reports the comments that silence nothing.
func (c *checker) withoutIgnored(all []located) []located {
	byFile := map[*workspace.File][]*ignore{}
	for _, file := range c.files {
		if ignores := ignoresIn(file); ignores != nil {
			byFile[file] = ignores
		}
	}
	all = slices.DeleteFunc(all, func(l located) (silenced bool) {
		for _, i := range byFile[l.File] {
			if i.isReadable() && i.covers.Touches(l.Span.Start) && slices.Contains(i.rules, l.Rule) {
				i.used[l.Rule], silenced = true, true
			}
		}
		return silenced
	})
	for file, ignores := range byFile {
		for _, i := range ignores {
			if stale := c.staleness(file, i); stale != nil {
				all = append(all, locate(stale))
			}
		}
	}
	return all
}

func (i *ignore) isReadable() bool { return i.version == "" || i.version == "/v1" }

func (c *checker) staleness(file *workspace.File, i *ignore) *issue {
	warnf := func(format string, args ...any) *issue {
		return newWarning(staleIgnore, place{file: file, span: i.comment}, format, args...)
	}
	if !i.isReadable() {
		return warnf("this capi-ls reads version 1 of ignore comments, not %s", i.version[1:])
	} else if len(i.rules) == 0 {
		return warnf("an ignore comment names its rules: # %s RULE -- reason", ignoreMarker)
	}
	var unused, used []string
	for _, rule := range i.rules {
		switch _, known := rulebook.Summaries()[rule]; {
		case !known:
			stale := warnf("there is no rule %q", rule)
			if near := text.Nearest(rule, manifest.Keys(rulebook.Summaries())); near != "" {
				stale.adding("; did you mean %q?", near).fix(unsafe, "Change to "+near, []text.Edit{{Span: i.list, Text: strings.Replace(i.list.In(file.Text), rule, near, 1)}})
			}
			return stale
		case i.used[rule] || slices.Contains(updateRules, rule): // those arise only against a base
			used = append(used, rule)
		default:
			unused = append(unused, rule)
		}
	}
	// A quick check, or one of a broken document, has not looked for everything.
	if unused == nil || c.Quick || file.DocumentAt(i.comment.Start).Value == nil {
		return nil
	}
	edit := text.Edit{Span: i.list, Text: " " + strings.Join(used, ", ")}
	if used == nil {
		edit = text.Edit{Span: withBlankAround(file.Text, i.comment)}
	}
	return warnf("nothing here is reported as %s", strings.Join(unused, " or ")).fix(unsafe, "Remove the stale ignore", []text.Edit{edit})
}

// withBlankAround widens a comment to the blanks before it, and to its whole line if it stands alone.
func withBlankAround(source string, comment text.Span) text.Span {
	comment.Start = len(strings.TrimRight(source[:comment.Start], " \t"))
	if comment.Start == text.LineStart(source, comment.Start) {
		comment.End = text.NextLine(source, comment.End)
	}
	return comment
}

// IgnoreFix returns the edit that silences a finding with a comment, if one can.
func IgnoreFix(f finding.Finding) (finding.Fix, bool) {
	document := f.File.DocumentAt(f.Span.Start)
	if document == nil || document.Root() == nil || document.Format().JSON || f.Rule == staleIgnore {
		return finding.Fix{}, false
	}
	// A comment cannot go inside a string of several lines, so it goes above the string's first.
	at := f.Span.Start
	document.Root().Walk(nil, func(_ manifest.Path, node *manifest.Node, _ bool) {
		if node.Kind == manifest.Scalar && node.Span.Touches(f.Span.Start) {
			at = node.Span.Start
		}
	})
	source := f.File.Text
	start := text.LineStart(source, at)
	indent := source[start : len(source)-len(strings.TrimLeft(source[start:], " "))]
	comment := indent + "# " + ignoreMarker + " " + f.Rule + " -- reason" + text.Newline(source)
	return finding.Fix{Title: "Ignore " + f.Rule + " here", Edits: []text.Edit{{Span: text.At(start), Text: comment}}}, true
}
