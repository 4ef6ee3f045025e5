package subject

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/input/config"
)

// Skipped returns the first stage that did not check all of the object, or nil. issues are all that the rules have found in it.
func Skipped(p *rule.Pass, issues []*rule.Issue) *ledger.Outcome {
	admitted := p.Admission()
	isRefusalShown := slices.ContainsFunc(issues, func(i *rule.Issue) bool { return i.Refused != nil })
	var ended ledger.Outcome
	switch {
	case OwnType(p).IsCertain() || p.Object.Kind == "":
		ended = ledger.Skip(ledger.Incomplete, "no cluster serves its kind and version", "correct its apiVersion and kind")
	case p.Object.Encrypted:
		ended = ledger.Skip(ledger.Encrypted, "SOPS has encrypted some of its values", "pipe `sops decrypt` of the file to `capi-ls check -`")
	case admitted.IsSkipped():
		ended = admitted.Outcome
	case admitted.IsRefused() && !isRefusalShown && !HasError(issues):
		ended = ledger.Skip(ledger.Incomplete, "a fault in it may be due to a placeholder or to another object",
			"give the placeholders values with --var, and correct the errors in the objects that it refers to")
	case ObjectionsOf(p).undecided != nil:
		ended = *ObjectionsOf(p).undecided
	case analysis.HasTopology(p.Object):
		ended = simulationOutcome(p)
	case p.Object.Is("ClusterClass") && p.OwnClass().Outcome.IsSkipped():
		ended = p.OwnClass().Outcome
	default:
		return lacksCRDOfRelease(p)
	}
	if !ended.IsSkipped() {
		return lacksCRDOfRelease(p)
	}
	return &ended
}

// lacksCRDOfRelease says so if the object's schema is a newer release's. That has every field of the older one, so nothing is refused
// wrongly, but a field that came later passes.
func lacksCRDOfRelease(p *rule.Pass) *ledger.Outcome {
	running, version := p.Target().Release, p.Schema(p.Object)
	if running.IsLinked() || version == nil || !version.Kind.IsBuiltin() {
		return nil
	}
	return new(ledger.Skip(ledger.OtherRelease,
		fmt.Sprintf("the CRDs of Cluster API %s are not at hand, and those of %s may have more fields", running, config.NewestRelease),
		fmt.Sprintf("run `capi-ls schemas add %s:%s kubeadm:%[2]s` with your patch release, or pass --crds",
			config.CoreProvider, running.Version())))
}

// HasError reports whether one of some issues is an error.
func HasError(issues []*rule.Issue) bool {
	return slices.ContainsFunc(issues, func(i *rule.Issue) bool { return i.Severity == finding.Error })
}

// simulationOutcome says whether everything that a Cluster generates was checked.
func simulationOutcome(p *rule.Pass) ledger.Outcome {
	s := p.Simulation()
	switch {
	case s.IsSkipped():
		return s.Outcome
	case s.Result == nil:
		// The errors may be ones that a base revision has too, and so not be shown.
		return ledger.Skip(ledger.NotSimulated, "it has errors", "correct them")
	case len(TrialsOf(p)) == 0:
		return ledger.Skip(ledger.NotSimulated, "something that was not built may change it", "pipe the built objects to `capi-ls check -`")
	}
	if undecided := TrialsOf(p)[0].undecided; undecided != nil {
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
		case p.Catalog().Version(object.APIVersion(), object.Kind()) == nil:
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
