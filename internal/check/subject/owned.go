package subject

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/contract"
)

// TemplateVersionPath is the Kubernetes version in the template of a control plane.
var TemplateVersionPath = contract.TemplateSpec.Child("version")

// SetterOf returns where the class, or else every one of its Clusters, sets a setting of the control plane, and a value that it has.
func SetterOf(p *rule.Pass, class *analysis.Class, setting model.HubPath) (at rule.Place, value any) {
	if path := model.Hub("spec.controlPlane").Child(setting...); class.View.Has(path) {
		return rule.KeyOf(class.Object, class.View.Path(path)), class.View.Get(path)
	}
	path := model.TopologyPath.Child("controlPlane").Child(setting...)
	for _, cluster := range p.Referrers(class.Object, "Cluster") {
		view := model.ViewOf(cluster.Value)
		if value = view.Get(path); value == nil {
			return rule.Place{}, nil
		}
		at = rule.KeyOf(cluster, view.Path(path))
	}
	return at, value
}

// RestoredField returns the field that an operation of the class writes, if the topology restores it after patching.
func RestoredField(p *rule.Pass, o *model.Operation) *model.OwnedField {
	if !slices.ContainsFunc(o.Definition.Slots, func(slot *model.Slot) bool { return slot.Role == model.ControlPlane }) {
		return nil
	}
	for i, owned := range model.OwnedFields {
		if !o.Target.Under(contract.TemplateSpec) || !o.Target[len(contract.TemplateSpec):].Under(owned.Path) {
			continue
		}
		isSet := owned.Path.Last() == "version" || p.Has(MachinesPath)
		if !owned.Always {
			_, value := SetterOf(p, p.OwnClass(), owned.Source)
			isSet = value != nil
		}
		if isSet {
			return &model.OwnedFields[i]
		}
	}
	return nil
}
