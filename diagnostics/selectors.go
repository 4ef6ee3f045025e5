package diagnostics

import (
	"maps"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/topology"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

const selectorMatchesNothing = "selector-matches-nothing"

// labels are an object's labels. A nil value is one that a controller chooses.
type labels map[string]any

// mayHave reports whether the object may have a label with one of some values, or with any if none is given.
func (l labels) mayHave(key string, values []any) bool {
	actual, present := l[key]
	return placeholder.IsUnknown(key) || present && (actual == nil || values == nil || slices.ContainsFunc(values, func(value any) bool {
		return placeholder.MayEqual(manifest.String(actual, nil), manifest.String(value, nil))
	}))
}

// checkSelectors holds a selector against the objects in the workspace, when there are some that it could be meant for.
func checkSelectors(p *pass) {
	switch {
	case p.Is("MachineHealthCheck"):
		p.checkSelector(manifest.P("spec.selector"), "Machine of this Cluster", p.machineLabels())
	case p.Kind == "ClusterResourceSet":
		p.checkClusterSelector(manifest.P("spec.clusterSelector"))
	}
}

func (p *pass) checkClusterSelector(selector manifest.Path) {
	var here []labels
	var elsewhere *workspace.Object
	for _, cluster := range p.OfKind(workspace.CoreGroup, "Cluster") {
		own := withLabels(cluster.Value, manifest.P("metadata"), labels{clusterv1.ClusterNameLabel: cluster.Name, clusterv1.ClusterTopologyOwnedLabel: nil})
		if len(p.Patched(cluster)) > 0 {
			return
		} else if workspace.SameNamespace(p.Namespace, cluster.Namespace) {
			here = append(here, own)
		} else if unmet, _ := p.firstUnmet(selector, []labels{own}); unmet == nil {
			elsewhere = cluster
		}
	}
	if namespace := manifest.P("metadata.namespace"); here == nil && elsewhere != nil && len(p.Patched(p.Object)) == 0 {
		p.warnf(selectorMatchesNothing, p.value(namespace), "a ClusterResourceSet selects only in its own namespace, and the Cluster that it matches is in %q", elsewhere.Namespace).
			relate(nameOf(elsewhere), "the Cluster").changeTo(elsewhere.Namespace)
	}
	p.checkSelector(selector, "Cluster", here)
}

func withLabels(object map[string]any, metadata manifest.Path, added labels) labels {
	maps.Copy(added, manifest.Map(object, metadata.Child("labels")))
	return added
}

// requirement is a label that a selector asks for, with one of some values or with any.
type requirement struct {
	path   manifest.Path
	key    string
	values []any
}

// firstUnmet returns the requirement that rules out the last candidates, and those candidates.
func (p *pass) firstUnmet(selector manifest.Path, candidates []labels) (*requirement, []labels) {
	var requirements []requirement
	for _, path := range manifest.Expand(p.Value, selector.Dot("matchLabels.*")) {
		requirements = append(requirements, requirement{path, path.Last(), []any{manifest.String(p.Value, path)}})
	}
	for _, path := range manifest.Expand(p.Value, selector.Dot("matchExpressions.*")) {
		if operator := manifest.String(p.Value, path.Child("operator")); operator == "In" || operator == "Exists" {
			requirements = append(requirements, requirement{path.Child("key"), manifest.String(p.Value, path.Child("key")), manifest.List(p.Value, path.Child("values"))})
		}
	}
	for _, r := range requirements {
		left := slices.DeleteFunc(slices.Clone(candidates), func(l labels) bool { return !l.mayHave(r.key, r.values) })
		if len(left) == 0 {
			return &r, candidates
		}
		candidates = left
	}
	return nil, nil
}

func (p *pass) checkSelector(selector manifest.Path, noun string, candidates []labels) {
	unmet, last := p.firstUnmet(selector, candidates)
	if len(candidates) == 0 || unmet == nil || !p.isWhole(selector) {
		return
	}
	i := p.warnf(selectorMatchesNothing, p.value(unmet.path), "no %s in the workspace has the label %s", noun, unmet.key)
	if unmet.path.Last() != unmet.key {
		i.adding(" as this asks, so this selects nothing")
		return
	}
	var others []string
	for _, l := range last {
		others = append(others, manifest.String(l[unmet.key], nil))
	}
	i.adding(": %q, so this selects nothing", unmet.values[0]).suggest(manifest.String(unmet.values[0], nil), others)
}

// machineLabels returns the labels of each group of Machines in the health check's Cluster, or nil if they are not all known.
func (p *pass) machineLabels() (all []labels) {
	name := manifest.String(p.Value, manifest.P("spec.clusterName"))
	cluster := p.Resolve(p.File, workspace.Target{Group: workspace.CoreGroup, Kind: "Cluster", Name: name, Namespace: p.Namespace}).Object
	if cluster == nil || len(p.Patched(cluster)) > 0 {
		return nil
	}
	owners, known := p.machineOwners(cluster)
	workers := 0
	for _, owner := range owners {
		kind, own := manifest.String(owner, kindPath), manifest.String(owner, manifest.P("metadata.name"))
		added, metadata := labels{clusterv1.ClusterNameLabel: name}, "spec.template.metadata"
		switch kind {
		case "MachineDeployment", "MachineSet", "Machine":
			added[clusterv1.MachineDeploymentNameLabel], added[clusterv1.MachineSetNameLabel], added[clusterv1.MachineDeploymentUniqueLabel] = own, nil, nil
		case "MachinePool":
			added[clusterv1.MachinePoolNameLabel] = own
		default:
			added[clusterv1.MachineControlPlaneLabel], added[clusterv1.MachineControlPlaneNameLabel], metadata = "", own, "spec.machineTemplate.metadata"
			workers--
		}
		if workers++; kind == "Machine" {
			metadata = "metadata"
		}
		all = append(all, withLabels(owner, manifest.P(metadata), added))
	}
	if !known || workers == 0 { // workers are often kept apart from their Cluster
		return nil
	}
	return all
}

// machineOwners returns a Cluster's control plane and workers, written or generated. The random end of a generated name is unknown.
func (p *pass) machineOwners(cluster *workspace.Object) (owners []map[string]any, known bool) {
	for _, object := range p.Objects() {
		if model.MachineSpec(object) != nil && placeholder.MayEqual(manifest.String(object.Value, manifest.P("spec.clusterName")), cluster.Name) {
			if owners = append(owners, object.Value); len(p.Patched(object)) > 0 {
				return nil, false
			}
		}
	}
	if !manifest.Has(cluster.Value, manifest.P("spec.topology")) {
		for _, ref := range model.Refs(cluster.Object) {
			if plane := p.Resolve(cluster.File, ref.Target).Object; ref.Role == model.ControlPlane && plane == nil {
				return nil, false
			} else if ref.Role == model.ControlPlane {
				owners = append(owners, plane.Value)
			}
		}
		return owners, true
	}
	simulation := p.Simulate(cluster)
	if simulation.Err != nil {
		return nil, false
	}
	for _, object := range simulation.Objects {
		if isPlane := object.Slot != nil && object.Slot.Role == model.ControlPlane; isPlane && (object.Empty || object.External) {
			return nil, false
		} else if isPlane || object.Slot == nil && object.Kind() != "MachineHealthCheck" {
			name := manifest.P("metadata.name")
			manifest.Set(object.Value, name, topology.WithUnknownEnd(manifest.String(object.Value, name)))
			owners = append(owners, object.Value)
		}
	}
	return owners, true
}
