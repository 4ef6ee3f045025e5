package topology

import (
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// copied is a field of a generated object, and the setting of its part that the generator copies there.
type copied struct {
	field   manifest.Path
	setting model.HubPath
}

func copies(pairs ...string) (rows []copied) {
	for i := 0; i < len(pairs); i += 2 {
		rows = append(rows, copied{manifest.P(pairs[i]), model.Hub(pairs[i+1])})
	}
	return rows
}

var (
	workerCopies = copies(
		"metadata", "metadata", "spec.template.metadata", "metadata", "spec.replicas", "replicas", "spec.rollout", "rollout",
		"spec.deletion", "deletion", "spec.remediation", "healthCheck.remediation", "spec.failureDomains", "failureDomains",
		"spec.template.spec", "")
	healthCheckCopies  = copies("spec", "healthCheck")
	controlPlaneCopies = func() []copied {
		rows := copies("metadata", "metadata")
		for _, owned := range model.OwnedFields {
			if owned.Source != nil {
				rows = append(rows, copied{manifest.Path{"spec"}.Child(owned.Path...), owned.Source})
			}
		}
		return rows
	}()
)

func (o *Object) copies() []copied {
	switch {
	case o.Kind() == "MachineHealthCheck":
		return healthCheckCopies
	case o.Slot == nil:
		return workerCopies
	case o.Slot.Role == model.ControlPlane:
		return controlPlaneCopies
	}
	return nil
}

// Setting returns the v1beta2 paths in the Cluster and in the class from which the generator fills a field.
// The Cluster's wins where both are set. Either may be nil.
func (o *Object) Setting(path manifest.Path) (inCluster, inClass model.HubPath) {
	if o.Slot == nil {
		path = model.ViewOf(o.Value).Hub(path).InHub()
	}
	isPlane := o.Slot != nil && o.Slot.Role == model.ControlPlane
	switch {
	case isPlane && path.Equal(manifest.P("spec.version")), o.Slot == nil && path.Equal(manifest.P("spec.template.spec.version")):
		return model.TopologyPath.Child("version"), nil
	case o.isNamedAfterPart(path) && o.Name != "":
		return o.InCluster.Child("name"), nil
	case o.isNamedAfterPart(path):
		return model.Hub("metadata.name"), nil
	}
	for _, row := range o.copies() {
		if path.Under(row.field) {
			setting := row.setting.Child(path[len(row.field):]...)
			return o.InCluster.Child(setting...), o.InClass.Child(setting...)
		}
	}
	return nil, nil
}

// isNamedAfterPart reports whether a field holds a generated name, or a label that repeats the part's or the Cluster's name.
func (o *Object) isNamedAfterPart(path manifest.Path) bool {
	for _, label := range restoredMetadata {
		if path.Last() == label.Last() {
			return true
		}
	}
	isRef := path.Parent().Last() == "configRef" || path.Parent().Last() == "infrastructureRef"
	return path.Equal(manifest.P("metadata.name")) ||
		o.Slot == nil && (isRef || path.Under(manifest.P("spec.selector")) || path.Last() == "clusterName")
}

// restoreStandIns puts the placeholders back where the generator has copied their stand-ins.
func (g *generation) restoreStandIns(object *Object) {
	for _, standIn := range g.StandIns {
		for _, field := range object.copiesOf(standIn.Hub, object.InClass) {
			inCluster := object.InCluster.Child(standIn.Hub[len(object.InClass):]...)
			if overridden := manifest.Has(admission.Value(g.cluster.Hub), inCluster.InHub()); !overridden {
				manifest.Set(object.Value, field, standIn.Text)
			}
		}
	}
	for _, standIn := range g.cluster.StandIns {
		for _, field := range object.copiesOf(standIn.Hub, object.InCluster) {
			manifest.Set(object.Value, field, standIn.Text)
		}
	}
}

// copiesOf returns the fields of the object that hold a copy of a setting, given where the object's part keeps its settings.
func (o *Object) copiesOf(setting, part model.HubPath) (fields []manifest.Path) {
	for _, row := range o.copies() {
		if source := part.Child(row.setting...); setting.Under(source) {
			field := row.field.Child(setting[len(source):]...)
			if o.Slot == nil {
				field = model.ViewOf(o.Value).Path(model.HubPath(field))
			}
			if manifest.Has(o.Value, field) {
				fields = append(fields, field)
			}
		}
	}
	return fields
}
