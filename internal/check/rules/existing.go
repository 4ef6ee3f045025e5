package rules

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file has the changes that are sound as files, and fail against what the management cluster has stored for a Cluster.

// classes returns a Cluster's class before and after the change. Both are nil unless the Cluster is accepted on both sides.
func (u Update) classes() (old, current *analysis.Class) {
	if !analysis.HasTopology(u.Object) || !analysis.HasTopology(u.Old) {
		return nil, nil
	}
	old, current = u.Base.ClassOf(u.Old), u.Now.ClassOf(u.Object)
	if old == nil || current == nil || old.Admitted == nil || current.Admitted == nil || !u.isChange() && old.Prepared == current.Prepared ||
		!u.Base.Admit(u.Old).IsChecked() || !u.Now.Admit(u.Object).IsChecked() {
		return nil, nil
	}
	return old, current
}

func checkUpgradePlan(p *updatePass) {
	eachUpdateFault(versionChange, explainVersionChange)(p)
	path, view := model.TopologyPath.Child("version"), model.ViewOf(p.Object.Value)
	from, to := model.ViewOf(p.Old.Value).String(path), view.String(path)
	if from == to || placeholder.IsUnknown(from+to) || len(p.faults()) > 0 {
		return
	}
	_, class := p.classes()
	if class == nil || class.Blueprint == nil || slices.ContainsFunc(class.Blueprint.StandIns, isAboutUpgrades) {
		return
	}
	if err := class.Blueprint.CheckUpgrade(from, to); err != nil {
		p.report(valueOf(p.Object, view.Path(path)), "the change is accepted, and then the Cluster stops reconciling: %s", admission.Plain(err))
	}
}

func isAboutUpgrades(s admission.StandIn) bool {
	return s.Hub.Under(model.Hub("spec.kubernetesVersions")) || s.Hub.Under(model.Hub("spec.upgrade"))
}

func checkStoredDefaults(p *updatePass) {
	old, class := p.classes()
	if class == nil {
		return
	}
	isSameClass := old.Object.Name == class.Object.Name
	for _, stored := range p.Now.StoredDefaults(p.Object, p.Base, p.Old) {
		// checkRemovedVariables speaks for the Clusters that the change leaves alone.
		if !stored.IsDeclared && isSameClass && !p.isChange() || p.Now.Admit(analysis.WithStored(p.Object, stored)).Faults() == nil {
			continue
		}
		i := p.report(ClassNameOf(p.Object), "the old default of the variable %q is stored in the Cluster, and ClusterClass %q ",
			stored.Name, class.Object.Name).about(stored.List.Child(stored.Name))
		if !stored.IsDeclared {
			i.adding("does not declare it; write the variable in the Cluster, and then remove it together with this change")
			if isSameClass {
				i.as(finding.Warning) // as it is for an unchanged Cluster
			}
			continue
		}
		declared := class.Variable(stored.Name).Path.Child("name")
		i.adding("refuses it; write a value that it takes in the Cluster").relate(valueOf(class.Object, declared), "the new declaration")
	}
}

// checkApplyOrder tries both orders of a change to a Cluster and its class. Tools apply the class first.
func checkApplyOrder(p *updatePass) {
	old, class := p.classes()
	if class == nil || !p.isChange() || old.Prepared == class.Prepared || p.Base.Counterpart(class.Object, p.Now.Units) != old.Object {
		return
	}
	classFirst := p.Now.UpdateServing(class.Object, p.Base, old.Object, []analysis.Admission{p.Base.Admit(p.Old)}).Faults()
	if !slices.ContainsFunc(classFirst, func(f admission.Fault) bool { return f.Code == admission.InUse }) {
		return
	}
	const inUse = "ClusterClass %q cannot drop what this Cluster still uses"
	clusterFirst := p.Now.AdmitUnder(p.Object, old).Faults()
	if len(clusterFirst) == 0 && len(p.faults()) == 0 { // a jump in version may need the new class's list of versions
		clusterFirst = p.Now.UpdateUnder(p.Object, old, p.Base.Admit(p.Old))
	}
	if len(clusterFirst) == 0 {
		p.report(ClassNameOf(p.Object), inUse+", so it is refused until the Cluster is applied; apply twice, or change the Cluster first",
			class.Object.Name).as(finding.Warning).relate(NameOf(class.Object), "the class")
		return
	}
	at := valueOf(p.Object, manifest.Present(p.Object.Value, clusterFirst[0].Path))
	p.report(at, "neither can go first: "+inUse+", and the old class refuses this; add to the class, then move the Cluster, then remove",
		class.Object.Name).relate(NameOf(class.Object), "the class")
}
