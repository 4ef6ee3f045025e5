package updates

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// classes returns a Cluster's class before and after the change. Both are nil unless the Cluster is accepted on both sides.
func classes(u rule.Update) (old, current *analysis.Class) {
	if !analysis.HasTopology(u.Object) || !analysis.HasTopology(u.Old) {
		return nil, nil
	}
	old, current = u.Base.ClassOf(u.Old), u.Now.ClassOf(u.Object)
	if old == nil || current == nil || old.Admitted == nil || current.Admitted == nil || !u.IsChange() && old.Prepared == current.Prepared ||
		!u.Base.Admit(u.Old).IsChecked() || !u.Now.Admit(u.Object).IsChecked() {
		return nil, nil
	}
	return old, current
}

var versionChange = &rule.Rule{
	ID:       "version-change",
	Severity: finding.Error,
	Update:   checkUpgradePlan,
	Doc: rule.Doc{
		Summary: "A change lowers the Kubernetes version, skips a minor version, or has no upgrade plan.",
		Details: "The update is refused. A class that lists `kubernetesVersions` lets a Cluster skip, through a chain of upgrades.\n" +
			"A lower build tag, or a skip under the unsafe annotation, is accepted, and then the Cluster stops reconciling.",
		Before: `
kind: Cluster
spec:
  topology:
    version: v1.32.4
`,
		Example: `
 kind: Cluster
 spec:
   topology:
-    version: v1.34.1
+    version: v1.33.5
`,
	},
}

func checkUpgradePlan(p *rule.UpdatePass) {
	eachUpdateFault(subject.VersionChange, explainVersionChange)(p)
	path, view := model.TopologyPath.Child("version"), model.ViewOf(p.Object.Value)
	from, to := model.ViewOf(p.Old.Value).String(path), view.String(path)
	if from == to || placeholder.IsUnknown(from+to) || len(subject.ChangeOf(p).Faults) > 0 {
		return
	}
	_, class := classes(p.Update)
	if class == nil || class.Blueprint == nil || slices.ContainsFunc(class.Blueprint.StandIns, isAboutUpgrades) {
		return
	}
	if err := class.Blueprint.CheckUpgrade(from, to); err != nil {
		p.Report(rule.ValueOf(p.Object, view.Path(path)), "the change is accepted, and then the Cluster stops reconciling: %s",
			admission.Plain(err))
	}
}

func isAboutUpgrades(s admission.StandIn) bool {
	return s.Hub.Under(model.Hub("spec.kubernetesVersions")) || s.Hub.Under(model.Hub("spec.upgrade"))
}

var storedDefault = &rule.Rule{
	ID:       "stored-default",
	Severity: finding.Error,
	Update:   checkStoredDefaults,
	Doc: rule.Doc{
		Summary: "A Cluster has a variable's old default stored in it, which its changed or new class refuses.",
		Details: "The webhook writes defaults into the Cluster, nested ones too, and a server-side apply leaves them there. The update\n" +
			"is refused, or the Cluster stops reconciling. A client-side apply of the Cluster replaces them.",
		Before: `
kind: ClusterClass
spec:
  variables: [{name: size, required: false, schema: {openAPIV3Schema: {type: string, default: small}}}]
  patches: [{name: extension, external: {generatePatchesExtension: sizes}}]
`,
		Example: `
 kind: ClusterClass
 spec:
-  variables: [{name: size, required: false, schema: {openAPIV3Schema: {type: string, default: large, enum: [large]}}}]
+  variables: [{name: size, required: false, schema: {openAPIV3Schema: {type: string, default: large, enum: [small, large]}}}]
   patches: [{name: extension, external: {generatePatchesExtension: sizes}}]
`,
	},
}

func checkStoredDefaults(p *rule.UpdatePass) {
	old, class := classes(p.Update)
	if class == nil {
		return
	}
	isSameClass := old.Object.Name == class.Object.Name
	for _, stored := range p.Now.StoredDefaults(p.Object, p.Base, p.Old) {
		// checkRemovedVariables speaks for the Clusters that the change leaves alone.
		if !stored.IsDeclared && isSameClass && !p.IsChange() || p.Now.Admit(analysis.WithStored(p.Object, stored)).Faults() == nil {
			continue
		}
		i := p.Report(rule.ClassNameOf(p.Object), "the old default of the variable %q is stored in the Cluster, and ClusterClass %q ",
			stored.Name, class.Object.Name).About(stored.List.Child(stored.Name))
		if !stored.IsDeclared {
			i.Adding("does not declare it; write the variable in the Cluster, and then remove it together with this change")
			if isSameClass {
				i.As(finding.Warning) // as it is for an unchanged Cluster
			}
			continue
		}
		declared := class.Variable(stored.Name).Path.Child("name")
		i.Adding("refuses it; write a value that it takes in the Cluster").Relate(rule.ValueOf(class.Object, declared), "the new declaration")
	}
}

var applyOrder = &rule.Rule{
	ID:       "apply-order",
	Severity: finding.Error,
	Update:   checkApplyOrder,
	Doc: rule.Doc{
		Summary: "A change to a class and its Cluster is refused whichever goes first.",
		Details: "A class cannot drop a worker class that is in use, and a Cluster cannot name one that does not exist yet. Add, move\n" +
			"and remove in three changes. It is a warning where applying the Cluster first, or all of it twice, works.",
		Example: `
 kind: ClusterClass
 spec:
   workers:
     machineDeployments:
-    - class: renamed
+    - class: spare
       bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: base}}
       infrastructure: {templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, name: base}}
 ---
 kind: Cluster
 spec:
   topology:
     workers:
       machineDeployments:
-      - {class: renamed, name: extra}
+      - {class: spare, name: extra}
`,
		Before: `
kind: ClusterClass
spec:
  workers:
    machineDeployments:
    - class: spare
      bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: base}}
      infrastructure: {templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, name: base}}
---
kind: Cluster
spec:
  topology:
    workers:
      machineDeployments:
      - {class: spare, name: extra}
`,
	},
}

// checkApplyOrder tries both orders of a change to a Cluster and its class. Tools apply the class first.
func checkApplyOrder(p *rule.UpdatePass) {
	old, class := classes(p.Update)
	if class == nil || !p.IsChange() || old.Prepared == class.Prepared || p.Base.Counterpart(class.Object, p.Now.Units) != old.Object {
		return
	}
	if !p.Now.Admit(class.Object).IsWhole() || !p.Base.Admit(old.Object).IsChecked() {
		return
	}
	classFirst := p.Now.Update(class.Object, p.Base, old.Object, []analysis.Admission{p.Base.Admit(p.Old)}).Faults()
	if !slices.ContainsFunc(classFirst, func(f admission.Fault) bool { return f.Code == admission.InUse }) {
		return
	}
	const inUse = "ClusterClass %q cannot drop what this Cluster still uses"
	var stored *analysis.Admission
	if len(subject.ChangeOf(p).Faults) == 0 { // a jump in version may need the new class's list of versions
		stored = new(p.Base.Admit(p.Old))
	}
	clusterFirst := p.Now.FaultsUnder(p.Object, old, stored)
	if len(clusterFirst) == 0 {
		p.Report(rule.ClassNameOf(p.Object), inUse+", so it is refused until the Cluster is applied; apply twice, or change the Cluster first",
			class.Object.Name).As(finding.Warning).Relate(rule.NameOf(class.Object), "the class")
		return
	}
	at := rule.ValueOf(p.Object, manifest.Present(p.Object.Value, clusterFirst[0].Path))
	p.Report(at, "neither can go first: "+inUse+", and the old class refuses this; add to the class, then move the Cluster, then remove",
		class.Object.Name).Relate(rule.NameOf(class.Object), "the class")
}
