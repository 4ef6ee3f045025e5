package rules

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// machinesPath is the same in both API versions.
var machinesPath = manifest.P("spec.controlPlane.machineInfrastructure")

func controlPlaneSlot(class *analysis.Class) *model.Slot {
	return class.Slot(model.ControlPlanePart, "", model.ControlPlane)
}

// lacksMachines reports whether a class gives no machine template to a control plane that runs on Machines.
func lacksMachines(f *facts, class *analysis.Class) bool {
	plane := controlPlaneSlot(class)
	if plane == nil || manifest.Has(class.Object.Value, machinesPath) ||
		!model.HasMachines(model.ControlPlaneSpec(f.Catalog(), plane.APIVersion, plane.Kind)) {
		return false
	}
	return !slices.ContainsFunc(model.MachineRefPatterns, func(pattern string) bool {
		ref := contract.TemplateSpec.Dot(pattern)
		writesRef := func(o *model.Operation) bool { return o.Definition.Kind == plane.Kind && mayWrite(o, ref) }
		return storesName(f, class.Templates[plane], ref) || slices.ContainsFunc(class.Operations(), writesRef)
	})
}

// storesName reports whether a template, as a cluster stores it, names something in the reference at a path.
func storesName(f *facts, template *build.Object, ref manifest.Path) bool {
	if template == nil {
		return false
	}
	stored := f.Admit(template).Result
	return stored != nil && manifest.String(stored.Value, ref.Child("name")) != ""
}

func mayWrite(o *model.Operation, path manifest.Path) bool {
	if !path.Under(o.Target) {
		return o.Target.Under(path)
	}
	return o.Variable+o.Template != "" || manifest.Has(o.Value, path[len(o.Target):])
}

func checkMachineInfrastructure(p *pass) {
	class := p.class()
	plane := controlPlaneSlot(class)
	if plane == nil || !p.object.IsWholeAt(machinesPath) {
		return
	}
	spec := model.ControlPlaneSpec(p.Catalog(), plane.APIVersion, plane.Kind)
	switch {
	case lacksMachines(p.facts, class) && !mayHaveMeantMachines(p.facts):
		explainNoMachines(p, plane)
	case spec != nil && !spec.XPreserveUnknownFields && !model.HasMachines(spec) && p.has(machinesPath):
		p.report(p.atKey(machinesPath), "%s is a managed control plane, with no place for a machine template, "+
			"so no Cluster of this class can be created", contract.GeneratedKind(plane.Kind)).
			as(finding.Warning).offerRemoval(unsafe, machinesPath)
	}
}

// mayHaveMeantMachines reports whether the class has another error whose mending may supply the machine template.
func mayHaveMeantMachines(f *facts) bool {
	inControlPlane := func(path manifest.Path) bool { return path.Under(machinesPath.Parent()) }
	return slices.ContainsFunc(f.refusals(), func(r refusal) bool { return r.topic == unknownField || inControlPlane(r.Path) }) ||
		slices.ContainsFunc(f.references(), func(ref reference) bool {
			return inControlPlane(ref.Path) && (ref.fault == incompleteRef || ref.named.isCertain())
		})
}

func explainNoMachines(p *pass, plane *model.Slot) {
	const mostOffered = 3
	class := p.class()
	i := p.report(p.atKey(machinesPath), "a %s runs on Machines, so the class needs controlPlane.machineInfrastructure",
		contract.GeneratedKind(plane.Kind))
	// A provider's template that is not here may name its own machines, and an extension may add them.
	isUnseen := !model.IsUpstream(plane.Group, plane.Kind) && class.Templates[plane] == nil
	if isUnseen || slices.ContainsFunc(class.Patches, func(patch *model.Patch) bool { return patch.External }) {
		i.as(finding.Warning)
	}
	ref := p.view.Path(model.Hub("spec.controlPlane.machineInfrastructure.templateRef"))
	candidates := p.Candidates(p.object, model.RefField{Role: model.InfraMachine, Template: true})
	for _, c := range candidates[:min(len(candidates), mostOffered)] {
		i.fix(unsafe, fmt.Sprintf("Use %s %q", c.Kind, c.Name), insert(p.object, ref, newReference(p.facts, c.APIVersion, c.Kind, c.Name)...))
	}
}
