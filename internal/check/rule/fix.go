package rule

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Risk says whether `check --fix` may apply a fix without --unsafe.
type Risk bool

// The risks.
const (
	Safe   Risk = true  // keeps the author's intent, and cannot roll Machines
	Unsafe Risk = false // a guess, or a change that may roll Machines
)

// Offer is a fix whose edits are not yet worked out.
type Offer struct {
	Risk  Risk
	Title string
	Edits []Edit
}

// Edit is one change to the author's text. Its result has no edits if it cannot be made with certainty.
type Edit struct {
	Object *build.Object // nil for an edit of a file's bare text
	Make   func() finding.Change
}

// resolveFixes works out those of the issue's fixes that can be made.
func (i *Issue) resolveFixes() (fixes []finding.Fix) {
	for _, offered := range i.Offers {
		changes := offered.changes()
		if changes == nil {
			continue
		}
		lost := losesPlaceholder(changes)
		// The fault is then in the placeholder's value, which a literal in its place would only hide.
		if lost && !i.At.OnKey && overwrites(changes, i.At.Locate()) {
			continue
		}
		fixes = append(fixes, finding.Fix{Title: placeholder.Restore(offered.Title), Safe: offered.Risk == Safe && !lost, Changes: changes})
	}
	return fixes
}

// changes groups the fix's edits by file. It returns nil if one cannot be made, or if two overlap.
func (f Offer) changes() (changes []finding.Change) {
	for _, e := range f.Edits {
		change := e.Make()
		if change.Edits == nil {
			return nil
		}
		at := slices.IndexFunc(changes, func(c finding.Change) bool { return c.File.Path == change.File.Path })
		if at < 0 {
			changes = append(changes, change)
		} else {
			changes[at].Edits = slices.Concat(changes[at].Edits, change.Edits)
		}
	}
	for _, change := range changes {
		if _, err := text.InOrder(change.Edits); err != nil {
			return nil
		}
	}
	return changes
}

func losesPlaceholder(changes []finding.Change) bool {
	removed, written := false, false
	for _, change := range changes {
		for _, e := range change.Edits {
			removed = removed || strings.Contains(e.Span.In(change.File.Text), "${")
			written = written || strings.Contains(e.Text, "${")
		}
	}
	return removed && !written
}

func overwrites(changes []finding.Change, at Location) bool {
	return slices.ContainsFunc(changes, func(change finding.Change) bool {
		return change.File.Path == at.File.Path &&
			slices.ContainsFunc(change.Edits, func(e text.Edit) bool { return e.Span.Covers(at.Span) && e.Text != "" })
	})
}
