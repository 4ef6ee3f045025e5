package finding

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// Report is the result of checking some files.
type Report struct {
	// Findings are in order of path and position.
	Findings []Finding
	// Skipped lists what was not checked, or only in part, in order of path and position.
	Skipped []workspace.Gap
	// Files counts those with Cluster API content, and Unchecked the objects without a schema.
	Files, Objects, Unchecked int
	// UncheckedKinds are the kinds of those objects, in order.
	UncheckedKinds []string
	// Existing counts the findings left out because the base revision has them too.
	Existing int
	// Failures say what could not be checked: an unreadable file or CRD, or an internal error.
	Failures []string
}

// Count returns how many findings have a severity.
func (r *Report) Count(severity Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Add appends the report of another workspace.
func (r *Report) Add(other Report) {
	r.Findings = append(r.Findings, other.Findings...)
	r.Skipped = append(r.Skipped, other.Skipped...)
	r.Failures = append(r.Failures, other.Failures...)
	r.Files += other.Files
	r.Objects += other.Objects
	r.Unchecked += other.Unchecked
	r.Existing += other.Existing
	r.AddUncheckedKinds(other.UncheckedKinds...)
}

// AddUncheckedKinds adds those of some kinds that are not yet listed.
func (r *Report) AddUncheckedKinds(kinds ...string) {
	for _, kind := range kinds {
		if at, listed := slices.BinarySearch(r.UncheckedKinds, kind); !listed {
			r.UncheckedKinds = slices.Insert(r.UncheckedKinds, at, kind)
		}
	}
}
