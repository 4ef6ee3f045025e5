package settings

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

var machineInfrastructure = &rule.Rule{
	ID:       "machine-infrastructure",
	Severity: finding.Error,
	Objects: []rule.Check{
		rule.ForKind("ClusterClass", checkMachineInfrastructure),
		subject.EachGeneratedFault(subject.NeedlessMachines, explainNeedlessMachines),
		subject.EachGeneratedFault(subject.LackingMachines, explainLackingMachines),
	},
	Doc: rule.Doc{
		Summary: "A class has no `machineInfrastructure` for a control plane that runs on Machines, or has one for a " +
			"managed control plane.",
		Details: "The class is accepted, and no Cluster of it gets a control plane. The control plane's CRD tells which sort it is.",
		Example: `
 kind: ClusterClass
 spec:
   controlPlane:
-    machineInfrastructure: null
+    machineInfrastructure:
+      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, name: base}
`,
	},
}

func checkMachineInfrastructure(p *rule.Pass) {
	class := p.OwnClass()
	plane := subject.ControlPlaneSlot(class)
	if plane == nil || !p.Object.IsWholeAt(subject.MachinesPath) {
		return
	}
	spec := model.ControlPlaneSpec(p.Catalog(), plane.APIVersion, plane.Kind)
	switch {
	case subject.LacksMachines(p, class) && !mayHaveMeantMachines(p):
		explainNoMachines(p, plane)
	case spec != nil && !spec.XPreserveUnknownFields && !model.HasMachines(spec) && p.Has(subject.MachinesPath):
		p.Report(p.AtKey(subject.MachinesPath), "%s is a managed control plane, with no place for a machine template, "+
			"so no Cluster of this class can be created", contract.GeneratedKind(plane.Kind)).
			As(finding.Warning).OfferRemoval(rule.Unsafe, subject.MachinesPath)
	}
}

// mayHaveMeantMachines reports whether the class has another error whose mending may supply the machine template.
func mayHaveMeantMachines(p *rule.Pass) bool {
	inControlPlane := func(path manifest.Path) bool { return path.Under(subject.MachinesPath.Parent()) }
	return slices.ContainsFunc(subject.RefusalsOf(p),
		func(r subject.Refusal) bool { return r.Topic == subject.UnknownField || inControlPlane(r.Path) }) ||
		slices.ContainsFunc(subject.ReferencesOf(p), func(ref subject.Reference) bool {
			return inControlPlane(ref.Path) && (ref.Fault == subject.IncompleteRef || ref.Named.IsCertain())
		})
}

func explainNoMachines(p *rule.Pass, plane *model.Slot) {
	const mostOffered = 3
	class := p.OwnClass()
	i := p.Report(p.AtKey(subject.MachinesPath), "a %s runs on Machines, so the class needs controlPlane.machineInfrastructure",
		contract.GeneratedKind(plane.Kind))
	// A provider's template that is not here may name its own machines, and an extension may add them.
	isUnseen := !model.IsUpstream(plane.Group, plane.Kind) && class.Templates[plane] == nil
	if isUnseen || slices.ContainsFunc(class.Patches, func(patch *model.Patch) bool { return patch.External }) {
		i.As(finding.Warning)
	}
	ref := p.View.Path(model.Hub("spec.controlPlane.machineInfrastructure.templateRef"))
	candidates := p.Candidates(p.Object, model.RefField{Role: model.InfraMachine, Template: true})
	for _, c := range candidates[:min(len(candidates), mostOffered)] {
		i.Fix(rule.Unsafe, fmt.Sprintf("Use %s %q", c.Kind, c.Name),
			rule.Insert(p.Object, ref, subject.NewReference(p, c.APIVersion, c.Kind, c.Name)...))
	}
}

func explainNeedlessMachines(p subject.TrialPass, g subject.GeneratedFault) {
	subject.ReportGenerated(p, rule.KeyOf(p.Trial.Class.Object, subject.MachinesPath), g).
		Adding("; a managed control plane takes no machineInfrastructure")
}

// explainLackingMachines matters where the class is not among the reported files. The check of the class says it better.
func explainLackingMachines(p subject.TrialPass, g subject.GeneratedFault) {
	if p.Trial.Cluster != nil && !g.Object.External {
		subject.ReportGenerated(p, rule.KeyOf(p.Trial.Class.Object, subject.MachinesPath), g).
			Adding("; the class needs controlPlane.machineInfrastructure")
	}
}
