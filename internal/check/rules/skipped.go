package rules

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/input/config"
)

// skipped returns the first stage that did not check all of the object, or nil. issues are all that the rules have found in it.
func (f *facts) skipped(issues []*Issue) *ledger.Outcome {
	admitted := f.admission()
	isRefusalShown := slices.ContainsFunc(issues, func(i *Issue) bool { return i.Refused != nil })
	var ended ledger.Outcome
	switch {
	case f.ownType().isCertain() || f.object.Kind == "":
		ended = ledger.Skip(ledger.Incomplete, "no cluster serves its kind and version", "correct its apiVersion and kind")
	case f.object.Encrypted:
		ended = ledger.Skip(ledger.Encrypted, "SOPS has encrypted some of its values", "pipe `sops decrypt` of the file to `capi-ls check -`")
	case admitted.IsSkipped():
		ended = admitted.Outcome
	case admitted.IsRefused() && !isRefusalShown && !hasError(issues):
		ended = ledger.Skip(ledger.Incomplete, "a fault in it may be due to a placeholder or to another object",
			"give the placeholders values with --var, and correct the errors in the objects that it refers to")
	case f.objections().undecided != nil:
		ended = *f.objections().undecided
	case analysis.HasTopology(f.object):
		ended = f.simulationOutcome()
	case f.object.Is("ClusterClass") && f.class().Outcome.IsSkipped():
		ended = f.class().Outcome
	default:
		return f.lacksCRDOfRelease()
	}
	if !ended.IsSkipped() {
		return f.lacksCRDOfRelease()
	}
	return &ended
}

// lacksCRDOfRelease says so if the object's schema is a newer release's. That has every field of the older one, so nothing is refused
// wrongly, but a field that came later passes.
func (f *facts) lacksCRDOfRelease() *ledger.Outcome {
	running, version := f.Target().Release, f.Schema(f.object)
	if running.IsLinked() || version == nil || !version.Kind.IsBuiltin() {
		return nil
	}
	return new(ledger.Skip(ledger.OtherRelease,
		fmt.Sprintf("the CRDs of Cluster API %s are not at hand, and those of %s may have more fields", running, config.NewestRelease),
		fmt.Sprintf("run `capi-ls schemas add %s:%s kubeadm:%[2]s` with your patch release, or pass --crds",
			config.CoreProvider, running.Version())))
}

func hasError(issues []*Issue) bool {
	return slices.ContainsFunc(issues, func(i *Issue) bool { return i.Severity == finding.Error })
}

// simulationOutcome says whether everything that a Cluster generates was checked.
func (f *facts) simulationOutcome() ledger.Outcome {
	s := f.simulation()
	switch {
	case s.IsSkipped():
		return s.Outcome
	case s.Result == nil:
		// The errors may be ones that a base revision has too, and so not be shown.
		return ledger.Skip(ledger.NotSimulated, "it has errors", "correct them")
	case len(f.trials()) == 0:
		return ledger.Skip(ledger.NotSimulated, "something that was not built may change it", "pipe the built objects to `capi-ls check -`")
	}
	if undecided := f.trials()[0].undecided; undecided != nil {
		return *undecided
	}
	partly := func(remedy, format string, args ...any) ledger.Outcome {
		return ledger.Skip(ledger.PartlySimulated, fmt.Sprintf(format, args...), remedy)
	}
	for _, object := range s.Objects {
		switch slot := object.Slot; {
		case object.Empty:
			return partly("add the template to the paths or to the workspace, and correct its errors",
				"its class's %s %q cannot be used: %s", slot.Kind, slot.Name, s.Class.Gaps[slot])
		case f.Catalog().Version(object.APIVersion(), object.Kind()) == nil:
			return partly(analysis.CRDRemedy(object.Kind()), "the CRD of the %s that it generates is not known", object.Kind())
		case object.External:
			return partly("try the Cluster on a management cluster that runs the extension", "a runtime extension patches its %s", object.Kind())
		}
	}
	for _, event := range s.Events {
		switch event.Kind {
		case topology.Uncertain:
			return partly("give the placeholders values with --var", "what patch %q writes is not known: %s", event.Patch.Name, event.Detail)
		case topology.PastLimit:
			return partly("simplify the template", "the template of patch %q was stopped", event.Patch.Name)
		}
	}
	return ledger.Check()
}
