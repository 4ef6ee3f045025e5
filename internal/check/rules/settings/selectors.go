package settings

import (
	"maps"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// labels are an object's labels. A nil value is one that a controller chooses.
type labels map[string]any

// mayHave reports whether the object may have a label with one of some values, or with any if none is given.
func (l labels) mayHave(key string, values []any) bool {
	actual, present := l[key]
	return placeholder.IsUnknown(key) || present && (actual == nil || values == nil || slices.ContainsFunc(values, func(value any) bool {
		return placeholder.MayEqual(manifest.String(actual, nil), manifest.String(value, nil))
	}))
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

func requirementsAt(p *rule.Pass, selector manifest.Path) (requirements []requirement) {
	for _, path := range manifest.Expand(p.Object.Value, selector.Dot("matchLabels.*")) {
		requirements = append(requirements, requirement{path, path.Last(), []any{p.StringAt(path)}})
	}
	for _, path := range manifest.Expand(p.Object.Value, selector.Dot("matchExpressions.*")) {
		if operator := p.StringAt(path.Child("operator")); operator == "In" || operator == "Exists" {
			key := path.Child("key")
			requirements = append(requirements, requirement{key, p.StringAt(key), manifest.List(p.Object.Value, path.Child("values"))})
		}
	}
	return requirements
}

// firstUnmet returns the requirement that rules out the last candidates, and those candidates.
func firstUnmet(requirements []requirement, candidates []labels) (*requirement, []labels) {
	for _, r := range requirements {
		left := slices.DeleteFunc(slices.Clone(candidates), func(l labels) bool { return !l.mayHave(r.key, r.values) })
		if len(left) == 0 {
			return &r, candidates
		}
		candidates = left
	}
	return nil, nil
}

func checkSelector(p *rule.Pass, selector manifest.Path, noun string, candidates []labels) {
	unmet, last := firstUnmet(requirementsAt(p, selector), candidates)
	if len(candidates) == 0 || unmet == nil || !p.Object.IsWholeAt(selector) {
		return
	}
	i := p.Report(p.At(unmet.path), "no %s in the workspace has the label %s", noun, unmet.key)
	if unmet.path.Last() != unmet.key {
		i.Adding(" as this asks, so this selects nothing")
		return
	}
	var others []string
	for _, l := range last {
		others = append(others, manifest.String(l[unmet.key], nil))
	}
	i.Adding(": %q, so this selects nothing", unmet.values[0]).Suggest(manifest.String(unmet.values[0], nil), others)
}

func checkClusterSelector(p *rule.Pass) {
	if p.Object.Kind != "ClusterResourceSet" {
		return
	}
	selector := manifest.P("spec.clusterSelector")
	labelsOf := func(cluster *build.Object) labels {
		added := labels{clusterv1.ClusterNameLabel: cluster.Name, clusterv1.ClusterTopologyOwnedLabel: nil}
		return withLabels(cluster.Value, manifest.P("metadata"), added)
	}
	var here []labels
	for _, cluster := range p.InNamespaceOf(p.Object, workspace.CoreGroup, "Cluster") {
		if len(cluster.Unknown) > 0 {
			return
		}
		here = append(here, labelsOf(cluster))
	}
	if here != nil {
		checkSelector(p, selector, "Cluster", here)
		return
	}
	clusters, requirements := p.OfKind(p.Object, workspace.CoreGroup, "Cluster"), requirementsAt(p, selector)
	if len(p.Object.Unknown) > 0 || slices.ContainsFunc(clusters, func(cluster *build.Object) bool { return len(cluster.Unknown) > 0 }) {
		return
	}
	for _, cluster := range slices.Backward(clusters) {
		if unmet, _ := firstUnmet(requirements, []labels{labelsOf(cluster)}); unmet == nil {
			p.Report(p.At(manifest.P("metadata.namespace")),
				"a ClusterResourceSet selects only in its own namespace, and the Cluster that it matches is in %q", cluster.Namespace).
				Relate(rule.NameOf(cluster), "the Cluster").OfferValue(cluster.Namespace)
			return
		}
	}
}

var selectorMatchesNothing = &rule.Rule{
	ID:       "selector-matches-nothing",
	Severity: finding.Warning,
	Objects:  []rule.Check{rule.ForKind("MachineHealthCheck", checkMachineSelector), checkClusterSelector},
	Doc: rule.Doc{
		Summary: "The selector of a MachineHealthCheck or a ClusterResourceSet matches none of the objects that it could be meant for.",
		Details: "It is accepted, and does nothing. The rule is quiet unless the workspace shows all the candidates.",
		Example: `
 apiVersion: addons.cluster.x-k8s.io/v1beta2
 kind: ClusterResourceSet
 metadata: {name: cni}
 spec:
   clusterSelector:
-    matchLabels: {cni: calcio}
+    matchLabels: {cni: calico}
   resources: [{kind: ConfigMap, name: calico}]
 ---
 kind: Cluster
 metadata:
   labels: {cni: calico}
`,
	},
}

func checkMachineSelector(p *rule.Pass) {
	checkSelector(p, manifest.P("spec.selector"), "Machine of this Cluster", machineLabels(p))
}

// machineLabels returns the labels of each group of Machines in the health check's Cluster, or nil if they are not all known.
func machineLabels(p *rule.Pass) (groups []labels) {
	name := p.StringAt(subject.ClusterNamePath)
	wanted := build.Referent{Group: workspace.CoreGroup, Kind: "Cluster", Name: name, Namespace: p.Object.Namespace}
	cluster := p.Resolve(p.Object, wanted).Object
	if cluster == nil || len(cluster.Unknown) > 0 {
		return nil
	}
	hasWorkers := false
	for _, owner := range machineOwners(p, cluster) {
		own := manifest.String(owner, manifest.P("metadata.name"))
		added, metadata := labels{clusterv1.ClusterNameLabel: name}, "spec.template.metadata"
		switch kind := manifest.String(owner, subject.KindPath); kind {
		case "MachineDeployment", "MachineSet", "Machine":
			added[clusterv1.MachineDeploymentNameLabel], hasWorkers = own, true
			added[clusterv1.MachineSetNameLabel], added[clusterv1.MachineDeploymentUniqueLabel] = nil, nil
			if kind == "Machine" {
				metadata = "metadata"
			}
		case "MachinePool":
			added[clusterv1.MachinePoolNameLabel], hasWorkers = own, true
		default:
			added[clusterv1.MachineControlPlaneLabel], added[clusterv1.MachineControlPlaneNameLabel] = "", own
			if metadata = "spec.machineTemplate.metadata"; kind != "KubeadmControlPlane" { // each provider picks the value
				added[clusterv1.MachineControlPlaneLabel] = nil
			}
		}
		groups = append(groups, withLabels(owner, manifest.P(metadata), added))
	}
	if !hasWorkers { // workers are often kept apart from their Cluster
		return nil
	}
	return groups
}

// machineOwners returns a Cluster's control plane and workers, written or generated, or nil if they are not all known.
func machineOwners(p *rule.Pass, cluster *build.Object) (owners []map[string]any) {
	for _, member := range p.Members(cluster) {
		if len(member.Unknown) > 0 {
			return nil
		}
		owners = append(owners, member.Value)
	}
	if analysis.HasTopology(cluster) {
		generated := generatedOwners(p.Simulate(cluster))
		if generated == nil {
			return nil
		}
		return append(owners, generated...)
	}
	for _, ref := range p.Refs(cluster) {
		if ref.Role != model.ControlPlane {
			continue
		}
		plane := p.Resolve(cluster, ref.Referent).Object
		if plane == nil {
			return nil
		}
		owners = append(owners, plane.Value)
	}
	return owners
}

// generatedOwners returns the control plane and the workers of a topology, with the random end of each name unknown.
func generatedOwners(simulation *analysis.Simulation) (owners []map[string]any) {
	if simulation.Result == nil {
		return nil
	}
	for _, object := range simulation.Objects {
		isPlane := object.Slot != nil && object.Slot.Role == model.ControlPlane
		if isPlane && (object.Empty || object.External) {
			return nil
		}
		if isPlane || object.Slot == nil && object.Kind() != "MachineHealthCheck" {
			name := manifest.P("metadata.name")
			manifest.Set(object.Value, name, topology.WithUnknownEnd(manifest.String(object.Value, name)))
			owners = append(owners, object.Value)
		}
	}
	return owners
}
