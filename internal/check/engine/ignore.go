package engine

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// ignoreComment is version 1 of the format, which may go unnamed. A later format must name itself, as in ignore/v2.
var ignoreComment = regexp.MustCompile(`#\s*` + rule.IgnoreMarker + `(/v\d+)?(\s+.*?)??(\s+--.*)?$`)

// ignore is one comment that silences rules.
type ignore struct {
	rule.Ignore
	covers text.Span
}

func ignoresIn(file *workspace.File) (ignores []*ignore) {
	if !strings.Contains(file.Text, rule.IgnoreMarker) {
		return nil
	}
	for _, document := range origin.Parsed(file).Documents {
		if !strings.Contains(document.Span.In(file.Text), rule.IgnoreMarker) {
			continue
		}
		ends, line := nestedEnds(document), text.Span{}
		for _, comment := range commentsIn(file, document) {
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
			found := &ignore{covers: text.Span{Start: min(line.Start, comment.Start), End: max(line.End, ends[line.Start])}, Ignore: rule.Ignore{
				File: file, Comment: part(0), List: part(2), Used: map[string]bool{}, LookedForAll: document.Value != nil,
				Rules: strings.Fields(strings.ReplaceAll(part(2).In(file.Text), ",", " ")),
			}}
			if version := strings.TrimPrefix(part(1).In(file.Text), "/"); version != "v1" {
				found.LaterVersion = version
			}
			ignores = append(ignores, found)
		}
	}
	return ignores
}

// commentsIn also finds the comments inside an inline patch, which to YAML are a part of a string.
func commentsIn(file *workspace.File, document *manifest.Document) []text.Span {
	if len(file.Content.Ours) > len(file.Content.Carried) {
		return document.Comments()
	}
	var comments []text.Span
	for line := document.Span.Start; line < document.Span.End; line = text.NextLine(file.Text, line) {
		end := text.LineEnd(file.Text, line)
		if match := ignoreComment.FindStringIndex(file.Text[line:end]); match != nil {
			comments = append(comments, text.Span{Start: line + match[0], End: end})
		}
	}
	return comments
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

func (c *checker) ignoresOf(file *workspace.File) []*ignore {
	ignores, known := c.ignores[file.Path]
	if !known {
		ignores = ignoresIn(file)
		c.ignores[file.Path] = ignores
	}
	return ignores
}

func (i *ignore) silences(id string, at text.Span) bool {
	return i.LaterVersion == "" && slices.Contains(i.Rules, id) && i.covers.Touches(at.Start)
}

// useIgnores reports whether comments silence a rule at a place, and marks those that do as used.
func (c *checker) useIgnores(id string, at rule.Location) (silenced bool) {
	for _, i := range c.ignoresOf(at.File) {
		if i.silences(id, at.Span) {
			i.Used[id], silenced = true, true
		}
	}
	return silenced
}

// withoutIgnored drops the issues that comments silence.
func (c *checker) withoutIgnored(all []located) []located {
	return slices.DeleteFunc(all, func(l located) bool {
		silenced := c.useIgnores(l.id.Rule, l.Location)
		return l.Group != nil && c.useIgnores(l.id.Rule, l.Group.At.Locate()) || silenced
	})
}

// staleIgnores reports the comments that have silenced nothing.
func (c *checker) staleIgnores() (all []located) {
	for _, file := range c.files {
		if len(c.BuildsWith(file.Path)) > 0 {
			file = file.WithText()
		} else if !file.IsParsed() {
			continue
		}
		if !strings.Contains(file.Text, rule.IgnoreMarker) {
			continue
		}
		for _, i := range c.ignoresOf(file) {
			i.LookedForAll = i.LookedForAll && !c.Quick
			for _, stale := range c.take(rules.All().CheckIgnore(i.Ignore)) {
				all = append(all, locate(stale))
			}
		}
	}
	return all
}

// IgnoreFix returns the edit that silences a finding with a comment, if one can.
func IgnoreFix(f finding.Finding) (finding.Fix, bool) {
	document, known := origin.Parsed(f.File).DocumentAt(f.Span.Start), rules.All().Find(f.Rule)
	if document == nil || document.Root() == nil || document.Format().JSON || known == nil || known.JudgesIgnores() {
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
	comment := indent + "# " + rule.IgnoreMarker + " " + f.Rule + " -- reason" + text.Newline(source)
	change := finding.Change{File: f.File, Edits: []text.Edit{{Span: text.At(start), Text: comment}}}
	return finding.Fix{Title: "Ignore " + f.Rule + " here", Changes: []finding.Change{change}}, true
}
