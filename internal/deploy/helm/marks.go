package helm

import (
	"fmt"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Each template, and each branch in it, starts with a call that prints nothing and tells the run where it is.

const (
	markFunction = "capiLsMark"
	// wholeFile stands in a mark for the start of a template.
	wholeFile = -1
)

// mark is the start of a branch: the id of a template, and the index of an action in it.
type mark struct{ template, action int }

// marksPassed counts, for the id of each template that a run has printed, how often that passed each mark.
type marksPassed map[int]map[mark]int

func (t *template) mark(action int) string {
	return fmt.Sprintf("%s %d %d", markFunction, t.id, action)
}

func (t *template) marks() (insertions []text.Edit) {
	for i, action := range t.actions {
		if action.IsClosed() && (action.Keyword == "else" || action.Opens() && !action.Defines()) {
			insertions = append(insertions, action.Then(t.mark(i)))
		}
	}
	return insertions
}

func (r *run) pass(template, action int) string {
	if action == wholeFile && r.work.IsBetweenTemplates() {
		if r.printing, r.lookedUp, r.hasFailed = template, false, false; r.passed[template] == nil {
			r.passed[template] = map[mark]int{}
		}
	}
	r.passed[r.printing][mark{template, action}]++
	return ""
}
