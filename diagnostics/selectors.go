package diagnostics

import (
	"maps"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

const selectorMatchesNothing = "selector-matches-nothing"

// labels are an object's labels. A nil value is one that a controller chooses.
type labels map[string]any

// checkSelectors holds a selector against the objects in the workspace, when there are some that it could be meant for.
func checkSelectors(p *pass) {
	switch {
	case p.Is("MachineHealthCheck"):
		p.checkSelector(manifest.P("spec.selector.matchLabels"), "Machine of this Cluster", p.machineLabels())
	case p.Kind == "ClusterResourceSet":
		var all []labels
		for _, cluster := range p.OfKind(workspace.CoreGroup, "Cluster") {
			if len(p.Patched(cluster)) > 0 {
				return
			} else if workspace.SameNamespace(p.Namespace, cluster.Namespace) {
				all = append(all, withLabels(cluster.Value, manifest.P("metadata"), labels{clusterv1.ClusterNameLabel: cluster.Name, clusterv1.ClusterTopologyOwnedLabel: nil}))
			}
		}
		p.checkSelector(manifest.P("spec.clusterSelector.matchLabels"), "Cluster", all)
	}
}

func withLabels(object map[string]any, metadata manifest.Path, added labels) labels {
	maps.Copy(added, manifest.Map(object, metadata.Child("labels")))
	return added
}

func (p *pass) checkSelector(path manifest.Path, noun string, candidates []labels) {
	wanted := manifest.Map(p.Value, path)
	if len(candidates) == 0 || !p.isWhole(path) {
		return
	}
	for _, key := range manifest.Keys(wanted) {
		value := manifest.String(wanted, manifest.Path{key})
		var others []string
		candidates = slices.DeleteFunc(candidates, func(l labels) bool {
			actual, present := l[key]
			others = append(others, manifest.String(actual, nil))
			return !placeholder.IsUnknown(key) && (!present || actual != nil && !placeholder.MayEqual(manifest.String(actual, nil), value))
		})
		if len(candidates) == 0 {
			p.warnf(selectorMatchesNothing, p.value(path.Child(key)), "no %s in the workspace has the label %s: %q, so this selects nothing", noun, key, value).suggest(value, others)
			return
		}
	}
}

// machineLabels returns the labels of each group of Machines in the health check's Cluster, or nil if they are not all known.
func (p *pass) machineLabels() (all []labels) {
	name := manifest.String(p.Value, manifest.P("spec.clusterName"))
	cluster := p.Resolve(p.File, workspace.Target{Group: workspace.CoreGroup, Kind: "Cluster", Name: name, Namespace: p.Namespace}).Object
	if cluster == nil || manifest.Has(cluster.Value, manifest.P("spec.topology")) {
		return nil
	}
	for _, ref := range model.Refs(cluster.Object) {
		if plane := p.Resolve(cluster.File, ref.Target).Object; ref.Role == model.ControlPlane && plane == nil {
			return nil
		} else if ref.Role == model.ControlPlane {
			all = append(all, withLabels(plane.Value, manifest.P("spec.machineTemplate.metadata"),
				labels{clusterv1.ClusterNameLabel: name, clusterv1.MachineControlPlaneLabel: "", clusterv1.MachineControlPlaneNameLabel: plane.Name}))
		}
	}
	workers := 0
	for _, object := range p.Objects() {
		spec := model.MachineSpec(object)
		if spec == nil || !placeholder.MayEqual(manifest.String(object.Value, manifest.P("spec.clusterName")), name) {
			continue
		} else if len(p.Patched(object)) > 0 {
			return nil
		}
		added := labels{clusterv1.ClusterNameLabel: name, clusterv1.MachineSetNameLabel: nil, clusterv1.MachineDeploymentUniqueLabel: nil}
		added[map[string]string{"MachineDeployment": clusterv1.MachineDeploymentNameLabel, "MachinePool": clusterv1.MachinePoolNameLabel}[object.Kind]] = object.Name
		workers, all = workers+1, append(all, withLabels(object.Value, spec.Parent().Child("metadata"), added))
	}
	if workers == 0 {
		return nil
	}
	return all
}
