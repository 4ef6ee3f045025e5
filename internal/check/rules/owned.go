package rules

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// The rules in this file are about the fields of a control plane that the topology writes, whatever a template or a patch says.

var templateVersionPath = contract.TemplateSpec.Child("version")

func forControlPlaneTemplate(run check) check {
	return func(p *pass) {
		if role, _ := p.templateRole(); role == model.ControlPlane {
			run(p)
		}
	}
}

// needingVersion returns what is known of a template that the cluster's release of its provider refuses without a version, or nil.
// Such a release writes an empty version into the template, and has a pattern that does not match it.
func needingVersion(f *facts) *pack.Kind {
	for _, kind := range f.known(f.object.Group(), f.object.Kind) {
		if kind.NeedsVersion != "" {
			pattern, err := regexp.Compile(shape.Constraints(f.schemaAt(templateVersionPath)).Pattern)
			if err == nil && !pattern.MatchString("") {
				return kind
			}
		}
	}
	return nil
}

func checkNeededVersion(p *pass) {
	if kind := needingVersion(p.facts); kind != nil && !p.has(templateVersionPath) && p.object.IsWholeAt(templateVersionPath) {
		p.report(p.atKey(templateVersionPath),
			"this release of the provider refuses a template without a version, although the topology overwrites it: %s", kind.Evidence).
			fix(unsafe, "Add a version", insert(p.object, contract.TemplateSpec, manifest.Field{Key: "version", Value: kind.NeedsVersion}))
	}
}

func checkPinnedVersion(p *pass) {
	path := templateVersionPath
	if pinned := p.stringAt(path); pinned == "" || placeholder.IsUnknown(pinned) || !p.object.IsWholeAt(path) || p.Schema(p.object) == nil {
		return
	}
	isNeeded := needingVersion(p.facts) != nil || shape.Requires(p.schemaAt(contract.TemplateSpec), "version")
	if !isNeeded && !p.usesPlaceholder(p.object, path) {
		p.report(p.atKey(path), "the topology overwrites this version with the Cluster's spec.topology.version").offerRemoval(unsafe, path)
	}
}

// checkOverwrittenFields finds what a control plane template sets in vain, given the classes that use it.
func checkOverwrittenFields(p *pass) {
	for _, user := range p.Referrers(p.object, "ClusterClass") {
		class := p.Class(user)
		if plane := controlPlaneSlot(class); class.Templates[plane] == p.object {
			checkMachineReference(p, class)
			checkOwnedSettings(p, class)
		}
	}
}

func checkMachineReference(p *pass, class *analysis.Class) {
	machines := class.Slot(model.ControlPlanePart, "", model.InfraMachine)
	if machines == nil {
		return
	}
	for _, pattern := range model.MachineRefPatterns {
		ref := contract.TemplateSpec.Dot(pattern)
		namePath, kindPath := ref.Child("name"), ref.Child("kind")
		name := p.stringAt(namePath)
		if name == "" || p.stringAt(kindPath) == machines.Kind && placeholder.MayEqual(name, machines.Name) {
			continue
		}
		p.report(p.at(namePath), "the control plane's Machines come from the class's machineInfrastructure, %s %q, not from this reference",
			machines.Kind, machines.Name).
			about(ref).relate(valueOf(class.Object, machines.NamePath), "the class's machine template").
			fix(unsafe, fmt.Sprintf("Change to %q", machines.Name),
				replace(p.object, kindPath, machines.Kind), replace(p.object, namePath, machines.Name))
	}
}

func checkOwnedSettings(p *pass, class *analysis.Class) {
	for _, owned := range model.OwnedFields {
		if owned.Source == nil {
			continue
		}
		field, parts := contract.TemplateSpec.Child(owned.Path...), []manifest.Path{nil}
		if owned.Always { // metadata is merged key by key
			parts = manifest.Expand(manifest.Map(p.object.Value, field), manifest.P("*.*"))
		}
		for _, part := range parts {
			path := field.Child(part...)
			own := p.get(path)
			if own == nil {
				continue
			}
			setter, value := setterOf(p.facts, class, owned.Source.Child(part...))
			if value != nil && manifest.JSON(value) != manifest.JSON(own) && !manifest.HoldsUnknown([]any{value, own}) {
				p.report(p.atKey(path), "the topology overwrites %s with the value from %s %q", path.Last(), setter.Object.Kind,
					setter.Object.Name).
					relate(setter, "the value that wins").offerRemoval(unsafe, path)
			}
		}
	}
}

// setterOf returns where the class, or else every one of its Clusters, sets a setting of the control plane, and a value that it has.
func setterOf(f *facts, class *analysis.Class, setting model.HubPath) (at Place, value any) {
	if path := model.Hub("spec.controlPlane").Child(setting...); class.View.Has(path) {
		return keyOf(class.Object, class.View.Path(path)), class.View.Get(path)
	}
	path := model.TopologyPath.Child("controlPlane").Child(setting...)
	for _, cluster := range f.Referrers(class.Object, "Cluster") {
		view := model.ViewOf(cluster.Value)
		if value = view.Get(path); value == nil {
			return Place{}, nil
		}
		at = keyOf(cluster, view.Path(path))
	}
	return at, value
}

// restoredField returns the field that an operation of the class writes, if the topology restores it after patching.
func restoredField(f *facts, o *model.Operation) *model.OwnedField {
	if !slices.ContainsFunc(o.Definition.Slots, func(slot *model.Slot) bool { return slot.Role == model.ControlPlane }) {
		return nil
	}
	for i, owned := range model.OwnedFields {
		if !o.Target.Under(contract.TemplateSpec) || !o.Target[len(contract.TemplateSpec):].Under(owned.Path) {
			continue
		}
		isSet := owned.Path.Last() == "version" || f.has(machinesPath)
		if !owned.Always {
			_, value := setterOf(f, f.class(), owned.Source)
			isSet = value != nil
		}
		if isSet {
			return &model.OwnedFields[i]
		}
	}
	return nil
}

func explainRestoredTarget(p *pass, o operation) {
	owned := restoredField(p.facts, o.Operation)
	i := p.report(p.at(o.Path.Child("path")), "this does nothing: the topology restores the control plane's %s after patching", owned.Path).
		fix(safe, "Remove the operation", remove(p.object, outermostAlone(o.Operation)))
	if !owned.Always {
		setter, _ := setterOf(p.facts, p.class(), owned.Source)
		i.relate(setter, "the value that wins")
	}
}

// outermostAlone returns the operation, or the definition or the patch of which it is the only one, since neither may be left empty.
func outermostAlone(o *model.Operation) manifest.Path {
	switch {
	case len(o.Definition.Operations) > 1:
		return o.Path
	case len(o.Patch.Definitions) > 1:
		return o.Definition.Path
	}
	return o.Patch.Path
}
