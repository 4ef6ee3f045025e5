package subject

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// transition is an object, written or generated, on its way to replace another. A fault in the old one narrows the comparison to
// the other fields, and does not end it.
type transition struct {
	rule.Update
	old, current analysis.Admission
	// faulty are the fields for which the old object is refused.
	faulty []manifest.Path
	// caveat is set if the change mends all of those, since the old object may then never have reached the cluster.
	caveat string
}

// newTransition also says whether the two can be compared.
func newTransition(u rule.Update, old, current analysis.Admission) (transition, ledger.Outcome) {
	t := transition{Update: u, old: old, current: current}
	if !current.IsWhole() {
		return t, current.Outcome
	}
	if !old.IsWhole() {
		return t, notCompared("before the change, " + old.Detail)
	}
	t.faulty = refusedFields(u.Base, old)
	for _, fault := range current.Faults() {
		// What is lost would look like a change, and one mistake would draw two findings.
		if fault.LosesData() && !slices.ContainsFunc(t.faulty, fault.Path.Equal) || fault.Stage == admission.Limit {
			return t, ledger.Block("its errors keep it from being compared with the base")
		}
	}
	if t.faulty != nil {
		remaining := refusedFields(u.Now, current)
		if !slices.ContainsFunc(t.faulty, func(path manifest.Path) bool { return slices.ContainsFunc(remaining, path.Equal) }) {
			t.caveat = "that holds if the cluster has this object, which was faulty before the change"
		}
	}
	return t, ledger.Judged("the rules for updates")
}

// refusedFields returns the fields for which admission or a provider refuses a new object.
func refusedFields(a *analysis.Analysis, admitted analysis.Admission) (paths []manifest.Path) {
	for _, fault := range admitted.Faults() {
		paths = append(paths, fault.Path)
	}
	if verdict := a.ProviderVerdict(admitted, noCluster); verdict.Refuses() {
		for _, fault := range verdict.Faults {
			paths = append(paths, fault.Path)
		}
	}
	return paths
}

// WasStored reports whether nothing would have kept the old object from the cluster.
func WasStored(u rule.Update) bool {
	old := u.Base.Admit(u.Old)
	return old.IsWhole() && refusedFields(u.Base, old) == nil
}

// wasFaulty reports whether a change to a field may be no more than the mending of an old fault.
func (t transition) wasFaulty(path manifest.Path) bool {
	mayHaveBeenMisspelled := func(fault admission.Fault) bool {
		return fault.Stage == admission.UnknownField && path.Under(fault.Path.Parent()) && !manifest.Has(t.old.Result.Value, path) &&
			!slices.ContainsFunc(t.current.Faults(), func(now admission.Fault) bool { return now.Path.Equal(fault.Path) })
	}
	return slices.ContainsFunc(t.faulty, path.Overlaps) || slices.ContainsFunc(t.old.Faults(), mayHaveBeenMisspelled)
}
