package references

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

var topologyOwnRef = &rule.Rule{
	ID:       "topology-own-ref",
	Severity: finding.Error,
	Objects:  []rule.Check{rule.ForKind("Cluster", checkOwnReferences)},
	Doc: rule.Doc{
		Summary: "A Cluster with a topology writes its own `infrastructureRef` or `controlPlaneRef`.",
		Details: "The Cluster is accepted. The controller then looks for that object in place of creating one, and stops if it is\n" +
			"missing or not its own. A Cluster that was saved from a management cluster, or a name that may be generated, draws nothing.",
		Example: `
 kind: Cluster
 spec:
-  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: mine}
   topology:
     version: v1.34.1
`,
	},
}

// checkOwnReferences finds the references that a Cluster with a topology writes itself, although the controller sets them.
func checkOwnReferences(p *rule.Pass) {
	if !analysis.HasTopology(p.Object) || mayBeAdopted(p.Object) {
		return
	}
	for _, ref := range p.Refs(p.Object) {
		if len(ref.Path) != 2 || ref.Name == "" || ref.Kind == "" || !p.Object.IsWholeAt(ref.Path) {
			continue
		}
		var i *rule.Issue
		switch found := p.Resolve(p.Object, ref.Referent); {
		case found.Object != nil && !found.Object.IsPartial() && !isTopologyOwned(found.Object):
			i = p.Report(p.AtKey(ref.Path), "the topology does not own %s %q", ref.Kind, ref.Name).
				Relate(rule.NameOf(found.Object), "it lacks the label %s", clusterv1.ClusterTopologyOwnedLabel)
		case found.Missing && !mayBeGeneratedName(p, ref):
			i = p.Report(p.AtKey(ref.Path), "%s %q is not in the workspace, and the topology will not create it", ref.Kind, ref.Name)
		default:
			continue
		}
		i.Adding(", so the Cluster never reconciles; leave %s to the topology", ref.Path.Last()).About(ref.Path).
			Fix(rule.Unsafe, "Remove "+ref.Path.Last(), rule.Remove(p.Object, ref.Path))
	}
}

func isTopologyOwned(object *build.Object) bool {
	return manifest.Has(object.Value, manifest.Path{"metadata", "labels", clusterv1.ClusterTopologyOwnedLabel})
}

// mayBeAdopted reports whether a Cluster was saved from a management cluster, or is being moved to a class. Its objects exist there.
func mayBeAdopted(cluster *build.Object) bool {
	return isTopologyOwned(cluster) || manifest.Has(cluster.Value, manifest.P("metadata.uid")) ||
		manifest.Has(cluster.Value, manifest.Path{"metadata", "annotations", clusterv1.ClusterTopologyUnsafeUpdateClassNameAnnotation})
}

// mayBeGeneratedName reports whether the controller can have given the name, which the author has then copied.
func mayBeGeneratedName(p *rule.Pass, ref model.Ref) bool {
	class := p.ClassOf(p.Object)
	if class == nil || placeholder.IsUnknown(ref.Name+ref.Kind) || topology.HasRandomEnd(ref.Name) {
		return true
	}
	if ref.Role == model.ControlPlane {
		return class.View.String(model.Hub("spec.controlPlane.naming.template")) != ""
	}
	return class.View.String(model.Hub("spec.infrastructure.naming.template")) != ""
}
