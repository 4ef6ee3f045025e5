package rewrite

import (
	"slices"
	"sort"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Fixed returns the text of each file, by path, after the preferred fix of each finding, and how many findings those mend.
// Unsafe fixes count only if allowed. A fix that touches an earlier one is left for the next round, in all of its files.
func Fixed(findings []finding.Finding, unsafe bool) (texts map[string]string, fixed int) {
	byPath := map[string]*fileEdits{}
	for _, f := range findings {
		if len(f.Fixes) == 0 || !f.Fixes[0].Safe && !unsafe {
			continue
		}
		changes := f.Fixes[0].Changes
		if slices.ContainsFunc(changes, func(change finding.Change) bool { return byPath[change.File.Path].touches(change.Edits) }) {
			continue
		}
		fixed++
		for _, change := range changes {
			if byPath[change.File.Path] == nil {
				byPath[change.File.Path] = &fileEdits{source: change.File.Text}
			}
			byPath[change.File.Path].add(change.Edits)
		}
	}
	texts = map[string]string{}
	for path, file := range byPath {
		if after, err := text.Apply(file.source, file.edits); err == nil && after != file.source {
			texts[path] = after
		}
	}
	return texts, fixed
}

// fileEdits are the edits that have been accepted for one file, in order of position.
type fileEdits struct {
	source string
	edits  []text.Edit
}

// after returns the index of the first edit that starts after an offset.
func (f *fileEdits) after(offset int) int {
	return sort.Search(len(f.edits), func(i int) bool { return f.edits[i].Span.Start > offset })
}

// touches reports whether any of some edits overlaps an accepted one, or lies right beside it. Each was proven only on its own.
func (f *fileEdits) touches(edits []text.Edit) bool {
	return f != nil && slices.ContainsFunc(edits, func(edit text.Edit) bool {
		next := f.after(edit.Span.End)
		return next > 0 && f.edits[next-1].Span.End >= edit.Span.Start
	})
}

func (f *fileEdits) add(edits []text.Edit) {
	ordered, _ := text.InOrder(edits) // the edits of one fix do not overlap
	for _, edit := range ordered {
		f.edits = slices.Insert(f.edits, f.after(edit.Span.Start), edit)
	}
}
