package subject

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/input/config"
)

// AccountOf returns how the stages of admission and of the topology have ended for an object, and for those that it generates.
func AccountOf(p *rule.Pass) ledger.Account {
	account := ledger.Open(ledger.Object)
	if OwnType(p).IsCertain() || p.Object.Kind == "" {
		account.Close(ledger.Skip(ledger.Incomplete, "no cluster serves its kind and version", "correct its apiVersion and kind"),
			ledger.Schema, ledger.Webhook, ledger.Provider, ledger.Policy, ledger.Topology)
		return account
	}
	if p.Object.Encrypted {
		account.Close(ledger.Skip(ledger.Encrypted, "SOPS has encrypted some of its values",
			"pipe `sops decrypt` of the file to `capi-ls check -`"), ledger.Schema)
	}
	p.Admission().Account(&account)
	if slices.ContainsFunc(RefusalsOf(p), func(r Refusal) bool { return r.Topic == NoTopic }) {
		account.Close(ledger.Block("a fault in it may be due to a placeholder or to another object"), ledger.Webhook)
	}
	account.Merge(ObjectionsOf(p).account)
	for _, err := range NeedsOf(p).Failures {
		account.Close(ledger.Skip(ledger.Incomplete, "a need of a pack fails: "+err.Error(), "correct the pack"), ledger.Provider)
	}
	account.Close(topologyOutcome(p), ledger.Topology)
	for _, t := range TrialsOf(p) {
		for _, generated := range t.accounts {
			if t.Cluster != nil { // a made-up Cluster is nothing that the repository deploys
				account.Include(generated)
			}
		}
	}
	if running, version := p.Target().Release, p.Schema(p.Object); !running.IsLinked() && version != nil && version.Kind.IsBuiltin() {
		// A newer CRD has every field of the older one, so nothing is refused wrongly, but a field that came later passes.
		account.Close(ledger.Skip(ledger.OtherRelease,
			fmt.Sprintf("the CRDs of Cluster API %s are not at hand, and those of %s may have more fields", running, config.NewestRelease),
			fmt.Sprintf("run `capi-ls schemas add %s:%s kubeadm:%[2]s` with your patch release, or pass --crds",
				config.CoreProvider, running.Version())), ledger.Schema)
	}
	return account
}

// topologyOutcome says whether a Cluster's objects were generated, or whether a class was tried.
func topologyOutcome(p *rule.Pass) ledger.Outcome {
	switch {
	case !p.Object.Is("ClusterClass") && !analysis.HasTopology(p.Object):
		return ledger.Exempt(ledger.OtherKind)
	case p.Admission().IsSkipped():
		return p.Admission().Outcome
	case p.Object.Is("ClusterClass"):
		return classOutcome(p.OwnClass())
	case p.Simulation().IsSkipped():
		return p.Simulation().Outcome
	case p.Simulation().Result == nil:
		return ledger.Skip(ledger.NotSimulated, "it has errors", "correct them")
	case len(TrialsOf(p)) == 0:
		return ledger.Skip(ledger.NotSimulated, "something that was not built may change it", "pipe the built objects to `capi-ls check -`")
	}
	return p.Simulation().Outcome
}

func classOutcome(class *analysis.Class) ledger.Outcome {
	if class.Outcome.IsRefused() {
		return ledger.Block("its errors keep it from being tried on a Cluster")
	}
	for _, operation := range class.Operations() {
		for _, slot := range operation.Definition.Slots {
			if class.Outcome.IsChecked() && class.Templates[slot] == nil {
				return ledger.Skip(ledger.Incomplete, fmt.Sprintf("its patches were not tried on %s %q: %s", slot.Kind, slot.Name,
					class.Gaps[slot]),
					"add the template to the paths or to the workspace")
			}
		}
	}
	return class.Outcome
}

// accountOf returns how each stage has ended for a generated object.
func (t *Trial) accountOf(object *topology.Object, admitted analysis.Admission, objections Objections) ledger.Account {
	account := ledger.Open(ledger.Generated)
	if object.Empty || admitted.Reason == ledger.NoCRD {
		ended := partly(analysis.CRDRemedy(object.Kind()), "the CRD of the %s that it generates is not known", object.Kind())
		if slot := object.Slot; object.Empty {
			ended = partly("add the template to the paths or to the workspace, and correct its errors",
				"its class's %s %q cannot be used: %s", slot.Kind, slot.Name, t.Class.Gaps[slot])
		}
		account.Close(ended, ledger.Schema, ledger.Webhook, ledger.Provider, ledger.Policy, ledger.Topology)
		return account
	}
	admitted.Account(&account)
	account.Merge(objections.account)
	account.Close(t.patchOutcome(object), ledger.Topology)
	return account
}

// patchOutcome says whether all that the patches write into a generated object is known.
func (t *Trial) patchOutcome(object *topology.Object) ledger.Outcome {
	if object.External {
		return partly("try the Cluster on a management cluster that runs the extension", "a runtime extension patches its %s", object.Kind())
	}
	for _, event := range t.Events {
		switch {
		case event.Object != object:
		case event.Kind == topology.Uncertain:
			return partly("give the placeholders values with --var", "what patch %q writes is not known: %s", event.Patch.Name, event.Detail)
		case event.Kind == topology.PastLimit:
			return partly("simplify the template", "the template of patch %q was stopped", event.Patch.Name)
		}
	}
	return ledger.Judged("the class's patches")
}

func partly(remedy, format string, args ...any) ledger.Outcome {
	return ledger.Skip(ledger.PartlySimulated, fmt.Sprintf(format, args...), remedy)
}
