package topology

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

var (
	templateSpec     = manifest.P("spec.template.spec")
	templateMetadata = manifest.P("spec.template.metadata")
	rolloutAfter     = manifest.P("spec.rollout.after")
	// restoredMetadata is what upstream puts back on every object after patching.
	restoredMetadata = []manifest.Path{
		{"metadata", "labels", clusterv1.ClusterNameLabel}, {"metadata", "labels", clusterv1.ClusterTopologyOwnedLabel},
		{"metadata", "labels", clusterv1.ClusterTopologyMachineDeploymentNameLabel},
		{"metadata", "labels", clusterv1.ClusterTopologyMachinePoolNameLabel},
		{"metadata", "annotations", clusterv1.TemplateClonedFromNameAnnotation},
		{"metadata", "annotations", clusterv1.TemplateClonedFromGroupKindAnnotation},
	}
)

// patcher applies a class's patches to the template of one object.
type patcher struct {
	*generation
	object   *Object
	template map[string]any // copied on first use
}

func (g *generation) patch(object *Object) error {
	p := patcher{generation: g, object: object}
	object.Unknown = slices.Clone(g.Templates[object.Slot].Unknown)
	for _, patch := range g.Class.Model.Patches {
		if patch.External {
			object.External = true
			for i := range object.Writes {
				object.Writes[i].BeforeExternal = true
			}
			p.report(Event{Kind: Uncertain, Detail: "a runtime extension generates it"}, patch, nil)
		}
		var operations []*model.Operation
		for _, definition := range patch.Definitions {
			if slices.Contains(definition.Slots, object.Slot) {
				operations = append(operations, definition.Operations...)
			}
		}
		if len(operations) > 0 {
			p.applyPatch(patch, operations)
		}
	}
	if p.template != nil {
		p.copyBack()
	}
	return p.checkEmptySpec()
}

func (p *patcher) report(event Event, patch *model.Patch, operation *model.Operation) {
	event.Object, event.Patch, event.Operation = p.object, patch, operation
	p.Events = append(p.Events, event)
}

func (p *patcher) applyPatch(patch *model.Patch, operations []*model.Operation) {
	enabled := outcome{value: true}
	if patch.EnabledIf != "" {
		enabled = p.render(patch.EnabledIf, p.object.data)
	}
	if enabled.event != nil && (enabled.event.Kind.Fails() || enabled.event.Kind == PastLimit) {
		p.report(*enabled.event, patch, nil)
		enabled.uncertain = true
	} else if enabled.uncertain = enabled.uncertain ||
		!p.cluster.MadeUp && placeholder.IsWhollyUnknown(manifest.String(enabled.value, nil)); enabled.uncertain {
		p.report(Event{Kind: Uncertain, Detail: "its enabledIf depends on an unknown value"}, patch, nil)
	} else if stray := strayOutput(patch.EnabledIf, enabled.value); stray != "" {
		p.report(Event{Kind: NotBoolean, Output: stray}, patch, nil)
	}
	for _, operation := range operations {
		if enabled.uncertain || p.Refused[operation] {
			p.object.forget(operation.Target)
		} else if enabled.value == true {
			p.applyOperation(operation)
		}
	}
}

func (p *patcher) applyOperation(operation *model.Operation) {
	if placeholder.IsUnknown(operation.Pointer) {
		p.object.forget(operation.Target[:max(0, slices.IndexFunc(operation.Target, placeholder.IsUnknown))])
	}
	result := p.valueOf(operation, p.object.data)
	if result.event != nil {
		p.report(*result.event, operation.Patch, operation)
	} else if result.uncertain {
		p.report(Event{Kind: Uncertain, Detail: "its value depends on an unknown one"}, operation.Patch, operation)
	}
	if p.object.Empty || result.event != nil && result.event.Kind.Fails() || result.uncertain && result.value == nil {
		p.object.forget(operation.Target)
		return
	}
	if p.template == nil {
		p.template = p.startingTemplate()
	}
	written, event := p.object.apply(p.template, operation, result.value)
	switch {
	case event != nil && event.Kind == MissingPath:
		if p.object.mayHold(event.Path) || placeholder.IsWhollyUnknown(manifest.String(event.Found, nil)) {
			event = &Event{Kind: Uncertain, Detail: "its path leads through something unknown"}
		} else {
			p.object.forget(event.Path) // whatever needs the same parent has the same cause
		}
		p.object.forget(operation.Target)
	case result.uncertain:
		p.object.forget(written)
	}
	if event != nil {
		p.report(*event, operation.Patch, operation)
	}
}

// startingTemplate is what upstream shows to patches: the stored template, with the generated object's labels and annotations.
func (p *patcher) startingTemplate() map[string]any {
	template := runtime.DeepCopyJSON(p.Templates[p.object.Slot].Value)
	if !p.object.Slot.StaysTemplate() && p.Release.Has(release.PatchedMetadata) {
		for _, key := range []string{"labels", "annotations"} {
			if value, ok := manifest.Get(p.object.Value, manifest.Path{"metadata", key}); ok {
				manifest.Set(template, templateMetadata.Child(key), runtime.DeepCopyJSONValue(value))
			}
		}
	}
	return template
}

// copyBack takes what upstream keeps of a patched template, and then restores what the topology owns.
func (p *patcher) copyBack() {
	object := p.object
	object.Value = maps.Clone(object.Unpatched)
	for _, parent := range []manifest.Path{{"metadata"}, {"spec"}, templateSpec.Parent(), templateMetadata} {
		if fields := manifest.Map(object.Value, parent); fields != nil {
			manifest.Set(object.Value, parent, maps.Clone(fields))
		}
	}
	for _, kept := range p.Release.KeptByPatching() {
		if value, ok := manifest.Get(p.template, kept); ok {
			manifest.Set(object.Value, object.FromTemplate(kept), value)
		}
	}
	for _, path := range object.restored() {
		if !manifest.Has(object.Value, manifest.Present(object.Value, path.Parent())) {
			continue // upstream cannot write through a null, so that stays for the rules to find
		}
		if value, ok := manifest.Get(object.Unpatched, path); ok && (!path.Equal(rolloutAfter) || p.Release.Has(release.RestoredRolloutAfter)) {
			manifest.Set(object.Value, path, value)
			object.Writes = slices.DeleteFunc(object.Writes, func(w Write) bool { return w.Path.Under(object.ToTemplate(path)) })
		}
	}
}

var restoredOnControlPlane = func() []manifest.Path {
	paths := slices.Clone(restoredMetadata)
	for _, owned := range model.OwnedFields {
		paths = append(paths, manifest.Path{"spec"}.Child(owned.Path...))
	}
	return paths
}()

func (o *Object) restored() []manifest.Path {
	switch {
	case o.Slot.StaysTemplate():
		return nil // its own metadata is out of a patch's reach
	case o.Slot.Role == model.ControlPlane:
		return restoredOnControlPlane
	}
	return restoredMetadata
}

// ToTemplate returns where a path of the object lies in its template.
func (o *Object) ToTemplate(path manifest.Path) manifest.Path {
	if o.Slot.StaysTemplate() {
		return path
	}
	return templateSpec.Parent().Child(path...)
}

// FromTemplate returns where a path of the template lies in the object. A path above spec.template gives the root.
func (o *Object) FromTemplate(path manifest.Path) manifest.Path {
	if o.Slot.StaysTemplate() {
		return path
	}
	return path[min(len(path), len(templateSpec)-1):]
}
