package yamledit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// changedLines returns the edits, of whole lines, that turn the source into the tree.
//
// Where lines repeat, several edits give the same text, but only one of them can be combined with edits to the neighbours.
// The offset first settles that: the change starts no later than on its line.
func (d *Document) changedLines(first int) []text.Edit {
	source, lines, printed := d.source.File.Text, d.lines(), d.Edit()
	after := source[lines.Start:printed.Span.Start] + printed.Text + source[printed.Span.End:lines.End]
	oldLines, newLines := slices.Collect(strings.Lines(lines.In(source))), slices.Collect(strings.Lines(after))
	start := lines.Start
	for len(oldLines) > 0 && len(newLines) > 0 && oldLines[0] == newLines[0] && start+len(oldLines[0]) <= first {
		start, oldLines, newLines = start+len(oldLines[0]), oldLines[1:], newLines[1:]
	}
	oldLines, newLines = withoutCommonEnd(oldLines, newLines)
	edits := text.Diff(strings.Join(oldLines, ""), strings.Join(newLines, ""))
	for i := range edits {
		edits[i].Span = offsetBy(edits[i].Span, start)
	}
	return joinTouching(edits)
}

func withoutCommonEnd(a, b []string) (restOfA, restOfB []string) {
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

func joinTouching(edits []text.Edit) (joined []text.Edit) {
	for _, edit := range edits {
		if last := len(joined) - 1; last >= 0 && joined[last].Span.End == edit.Span.Start {
			joined[last].Span.End = edit.Span.End
			joined[last].Text += edit.Text
		} else {
			joined = append(joined, edit)
		}
	}
	return joined
}

// word matches what an edit never cuts in two: a CRLF, a run of other characters with the placeholders in it, or one
// space or bracket.
var word = regexp.MustCompile(`\r\n|(?:\$\{[^}\n]*\}|[^\s,\[\]{}])+|[\s\S]`)

// changedWords is changedLines without the words that each edit would write again as they are.
func (d *Document) changedWords(first int) []text.Edit {
	edits := d.changedLines(first)
	for i, edit := range edits {
		if edit.Text == "" || edit.Span.Start == edit.Span.End {
			continue
		}
		oldWords, newWords := word.FindAllString(edit.Span.In(d.source.File.Text), -1), word.FindAllString(edit.Text, -1)
		start := edit.Span.Start
		for len(oldWords) > 0 && len(newWords) > 0 && oldWords[0] == newWords[0] && (start < first || first < edit.Span.Start) {
			start, oldWords, newWords = start+len(oldWords[0]), oldWords[1:], newWords[1:]
		}
		oldWords, newWords = withoutCommonEnd(oldWords, newWords)
		span := text.Span{Start: start, End: start + len(strings.Join(oldWords, ""))}
		edits[i] = text.Edit{Span: span, Text: strings.Join(newWords, "")}
	}
	return edits
}

// changes returns the smallest edits that turn the source into the tree, for a change that starts wherever the two differ.
func (d *Document) changes() []text.Edit { return d.changedWords(d.lines().End) }
