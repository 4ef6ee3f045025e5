package subject

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// MachinesPath is the same in both API versions.
var MachinesPath = manifest.P("spec.controlPlane.machineInfrastructure")

// ControlPlaneSlot returns the slot of a class's control plane, or nil.
func ControlPlaneSlot(class *analysis.Class) *model.Slot {
	return class.Slot(model.ControlPlanePart, "", model.ControlPlane)
}

// LacksMachines reports whether a class gives no machine template to a control plane that runs on Machines.
func LacksMachines(p *rule.Pass, class *analysis.Class) bool {
	plane := ControlPlaneSlot(class)
	if plane == nil || manifest.Has(class.Object.Value, MachinesPath) ||
		!model.HasMachines(model.ControlPlaneSpec(p.Catalog(), plane.APIVersion, plane.Kind)) {
		return false
	}
	return !slices.ContainsFunc(model.MachineRefPatterns, func(pattern string) bool {
		ref := contract.TemplateSpec.Dot(pattern)
		writesRef := func(o *model.Operation) bool { return o.Definition.Kind == plane.Kind && mayWrite(o, ref) }
		return storesName(p, class.Templates[plane], ref) || slices.ContainsFunc(class.Operations(), writesRef)
	})
}

// storesName reports whether a template, as a cluster stores it, names something in the reference at a path.
func storesName(p *rule.Pass, template *build.Object, ref manifest.Path) bool {
	if template == nil {
		return false
	}
	stored := p.Admit(template).Result
	return stored != nil && manifest.String(stored.Value, ref.Child("name")) != ""
}

func mayWrite(o *model.Operation, path manifest.Path) bool {
	if !path.Under(o.Target) {
		return o.Target.Under(path)
	}
	return o.Variable+o.Template != "" || manifest.Has(o.Value, path[len(o.Target):])
}
