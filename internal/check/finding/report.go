package finding

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// Report is the result of checking some files.
type Report struct {
	// Findings are in order of path and position.
	Findings []Finding
	// Skipped lists what was not checked, or only in part, in order of path and position.
	Skipped []workspace.Gap
	// Files counts those with Cluster API content.
	Files, Objects int
	// Existing counts the findings left out because the base revision has them too.
	Existing int
	// Assumed names, in order, the releases that were taken for the cluster's own, such as "aws v2.11.1".
	Assumed []string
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
	r.Existing += other.Existing
	r.Assume(other.Assumed...)
}

// Assume adds those of some releases that are not yet listed.
func (r *Report) Assume(releases ...string) {
	for _, release := range releases {
		if at, isListed := slices.BinarySearch(r.Assumed, release); !isListed {
			r.Assumed = slices.Insert(r.Assumed, at, release)
		}
	}
}

// Unchecked counts the objects whose CRD is not known, and returns their kinds in order.
func (r *Report) Unchecked() (objects int, kinds []string) {
	kinds = []string{}
	for _, gap := range r.Skipped {
		if gap.Reason == ledger.NoCRD {
			kinds = append(kinds, gap.Kind)
		}
	}
	objects = len(kinds)
	slices.Sort(kinds)
	return objects, slices.Compact(kinds)
}

// Unaccepted returns the gaps that the configuration does not accept.
func (r *Report) Unaccepted() []workspace.Gap {
	return slices.DeleteFunc(slices.Clone(r.Skipped), func(gap workspace.Gap) bool { return gap.IsAccepted })
}
