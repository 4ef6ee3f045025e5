package diagnostics

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/shape"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

const (
	machineInfrastructure = "machine-infrastructure"
	ownedField            = "owned-field"
	providerQuirk         = "provider-quirk"
)

var (
	templateSpec = model.KeptByPatching[0]
	machinesPath = manifest.P("spec.controlPlane.machineInfrastructure")
)

func checkControlPlane(p *pass) {
	if role, isTemplate := model.RoleOf(p.Group(), p.Kind); role == model.ControlPlane && isTemplate {
		p.checkTemplateVersion()
		for _, class := range p.OfKind(workspace.CoreGroup, "ClusterClass") {
			if slices.ContainsFunc(p.Refs(class), func(ref model.Ref) bool {
				return ref.Role == model.ControlPlane && p.Resolve(class.File, ref.Target).Object == p.Object
			}) {
				p.checkTemplateAgainst(p.Class(class))
			}
		}
	} else if p.Is("ClusterClass") && p.isWhole(machinesPath) {
		p.checkMachineInfrastructure()
	}
}

// lacksMachines reports whether a class gives no machine template to a control plane that runs on Machines.
func (c *checker) lacksMachines(class *analysis.Class) bool {
	plane := class.Slot(model.ControlPlaneHolder, "", model.ControlPlane)
	if plane == nil || manifest.Has(class.Object.Value, machinesPath) || !model.HasMachines(model.ControlPlaneSpec(c.Catalog(), plane.APIVersion, plane.Kind)) {
		return false
	}
	return !slices.ContainsFunc(model.MachineRefPatterns, func(pattern string) bool {
		ref := templateSpec.Dot(pattern)
		return c.storesName(class.Templates[plane], ref) ||
			slices.ContainsFunc(class.Operations(), func(o *model.Operation) bool { return o.Definition.Kind == plane.Kind && mayWrite(o, ref) })
	})
}

// storesName reports whether a template, as a cluster stores it, names something in the reference at a path.
func (c *checker) storesName(template *workspace.Object, ref manifest.Path) bool {
	return template != nil && c.Admit(template) != nil && manifest.String(c.Admit(template).Value, ref.Child("name")) != ""
}

func mayWrite(o *model.Operation, path manifest.Path) bool {
	if !path.Under(o.Target) {
		return o.Target.Under(path)
	}
	return o.Variable+o.Template != "" || manifest.Has(o.Value, path[len(o.Target):])
}

func (p *pass) checkMachineInfrastructure() {
	class := p.class()
	plane := class.Slot(model.ControlPlaneHolder, "", model.ControlPlane)
	if plane == nil {
		return
	}
	kind, spec := model.GeneratedKind(plane.Kind), model.ControlPlaneSpec(p.Catalog(), plane.APIVersion, plane.Kind)
	if p.lacksMachines(class) && !slices.ContainsFunc(p.issues, func(i *issue) bool {
		return i.severity == finding.Error && i.scope.Under(machinesPath.Parent()) || i.rule == unknownField
	}) {
		i := p.errorf(machineInfrastructure, p.key(machinesPath), "a %s runs on Machines, so the class needs controlPlane.machineInfrastructure", kind)
		// A provider's template that is not here may name its own machines, and an extension may add them.
		if !model.IsUpstream(plane.Group, plane.Kind) && class.Templates[plane] == nil || slices.ContainsFunc(class.Patches, func(patch *model.Patch) bool { return patch.External }) {
			i.severity = finding.Warning
		}
		candidates := model.Candidates(p.Snapshot, p.Object, model.RefField{Role: model.InfraMachine, Template: true})
		for _, candidate := range candidates[:min(len(candidates), 3)] {
			ref := manifest.Fields{{Key: "apiVersion", Value: candidate.APIVersion}, {Key: "kind", Value: candidate.Kind}, {Key: "name", Value: candidate.Name}}
			i.fix(unsafe, fmt.Sprintf("Use %s %q", candidate.Kind, candidate.Name), p.Insert(p.view.Path(machinesPath.Child("templateRef")), ref))
		}
	} else if spec != nil && !spec.XPreserveUnknownFields && !model.HasMachines(spec) && manifest.Has(p.Value, machinesPath) {
		p.warnf(machineInfrastructure, p.key(machinesPath), "%s is a managed control plane, with no place for a machine template, so no Cluster of this class can be created", kind).
			remove(unsafe, machinesPath)
	}
}

func (p *pass) checkTemplateVersion() {
	path, version := templateSpec.Child("version"), p.Schema(p.Object)
	pinned, needed := manifest.String(p.Value, path), model.Quirk(model.NeedsVersion, p.Kind, version)
	switch {
	case !p.isWhole(path):
	case needed != "" && !manifest.Has(p.Value, path):
		p.warnf(providerQuirk, p.key(path), "this release of the provider refuses a template without a version, although the topology overwrites it: %s", needed).
			fix(unsafe, "Add a version", p.Insert(templateSpec, manifest.Fields{{Key: "version", Value: "v1.30.0+rke2r1"}}))
	case needed == "" && pinned != "" && !placeholder.IsUnknown(pinned) && version != nil && !shape.Requires(p.schemaAt(templateSpec), "version") && !p.isDefaulted(path):
		p.warnf(ownedField, p.key(path), "the topology overwrites this version with the Cluster's spec.topology.version").remove(unsafe, path)
	}
}

func (p *pass) isDefaulted(path manifest.Path) bool {
	return len(p.File.Expansion.UsesIn(p.Locate(path).Node.Span)) > 0
}

// checkTemplateAgainst finds what a control plane template sets in vain, given a class that uses it.
func (p *pass) checkTemplateAgainst(class *analysis.Class) {
	if machines := class.Slot(model.ControlPlaneHolder, "", model.InfraMachine); machines != nil {
		for _, pattern := range model.MachineRefPatterns {
			ref := templateSpec.Dot(pattern)
			name, kind := manifest.String(p.Value, ref.Child("name")), manifest.String(p.Value, ref.Child("kind"))
			if name != "" && (kind != machines.Kind || !placeholder.MayEqual(name, machines.Name)) {
				p.warnf(ownedField, p.value(ref.Child("name")), "the control plane's Machines come from the class's machineInfrastructure, %s %q, not from this reference", machines.Kind, machines.Name).
					about(ref).relate(valueOf(class.Object, machines.NamePath), "the class's machine template").
					fix(unsafe, fmt.Sprintf("Change to %q", machines.Name), p.Replace(ref.Child("kind"), machines.Kind), p.Replace(ref.Child("name"), machines.Name))
			}
		}
	}
	for _, owned := range model.OwnedFields {
		paths := []manifest.Path{nil}
		if owned.Source == nil {
			continue
		} else if owned.Always { // metadata is merged key by key
			paths = manifest.Expand(manifest.Map(p.Value, templateSpec.Child(owned.Path...)), manifest.P("*.*"))
		}
		for _, rest := range paths {
			path := templateSpec.Child(owned.Path...).Child(rest...)
			own, _ := manifest.Get(p.Value, path)
			if own == nil {
				continue
			}
			if setter, value := p.setterOf(class, owned.Source.Child(rest...)); value != nil && manifest.JSON(value) != manifest.JSON(own) && !manifest.HoldsUnknown([]any{value, own}) {
				p.warnf(ownedField, p.key(path), "the topology overwrites %s with the value from %s %q", path.Last(), setter.object.Kind, setter.object.Name).
					relate(setter, "the value that wins").remove(unsafe, path)
			}
		}
	}
}

// setterOf returns where the class, or else every one of its Clusters, sets a setting of the control plane, and a value that it has.
func (c *checker) setterOf(class *analysis.Class, setting manifest.Path) (at place, value any) {
	if path := manifest.P("spec.controlPlane").Child(setting...); class.View.Has(path) {
		return keyOf(class.Object, class.View.Path(path)), class.View.Get(path)
	}
	for _, cluster := range c.Users(class.Object) {
		view, path := model.ViewOf(cluster.Value), manifest.P("spec.topology.controlPlane").Child(setting...)
		if at, value = keyOf(cluster, view.Path(path)), view.Get(path); value == nil {
			break
		}
	}
	return at, value
}

// checkOwnedTarget reports whether an operation writes what the topology restores after patching.
func (p *pass) checkOwnedTarget(class *analysis.Class, operation *model.Operation) bool {
	if !slices.ContainsFunc(operation.Definition.Slots, func(slot *model.Slot) bool { return slot.Role == model.ControlPlane }) {
		return false
	}
	for _, owned := range model.OwnedFields {
		if !operation.Target.Under(templateSpec.Child(owned.Path...)) {
			continue
		}
		always := owned.Always && (owned.Path.Last() == "version" || manifest.Has(p.Value, machinesPath))
		if setter, value := p.setterOf(class, owned.Source); always || owned.Source != nil && !owned.Always && value != nil {
			i := p.warnf(ownedField, p.value(operation.Path.Child("path")), "this does nothing: the topology restores the control plane's %s after patching", owned.Path).
				about(operation.Path).fix(safe, "Remove the operation", p.removeOperation(operation))
			if !always {
				i.relate(setter, "the value that wins")
			}
			return true
		}
	}
	return false
}

// removeOperation takes a definition or a patch along with its last operation, since neither may be empty.
func (p *pass) removeOperation(operation *model.Operation) []text.Edit {
	switch {
	case len(operation.Definition.Operations) > 1:
		return p.Remove(operation.Path)
	case len(operation.Patch.Definitions) > 1:
		return p.Remove(operation.Definition.Path)
	}
	return p.Remove(operation.Patch.Path)
}
