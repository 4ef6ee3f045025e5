package rules

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// checkOwnReferences finds the references that a Cluster with a topology writes itself, although the controller sets them.
func checkOwnReferences(p *pass) {
	if !analysis.HasTopology(p.object) || mayBeAdopted(p.object) {
		return
	}
	for _, ref := range p.Refs(p.object) {
		if len(ref.Path) != 2 || ref.Name == "" || ref.Kind == "" || !p.object.IsWholeAt(ref.Path) {
			continue
		}
		var i *Issue
		switch found := p.Resolve(p.object, ref.Referent); {
		case found.Object != nil && !found.Object.IsPartial() && !isTopologyOwned(found.Object):
			i = p.report(p.atKey(ref.Path), "the topology does not own %s %q", ref.Kind, ref.Name).
				relate(NameOf(found.Object), "it lacks the label %s", clusterv1.ClusterTopologyOwnedLabel)
		case found.Missing && !p.mayBeGeneratedName(ref):
			i = p.report(p.atKey(ref.Path), "%s %q is not in the workspace, and the topology will not create it", ref.Kind, ref.Name)
		default:
			continue
		}
		i.adding(", so the Cluster never reconciles; leave %s to the topology", ref.Path.Last()).about(ref.Path).
			fix(unsafe, "Remove "+ref.Path.Last(), remove(p.object, ref.Path))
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
func (p *pass) mayBeGeneratedName(ref model.Ref) bool {
	class := p.ClassOf(p.object)
	if class == nil || placeholder.IsUnknown(ref.Name+ref.Kind) || topology.HasRandomEnd(ref.Name) {
		return true
	}
	if ref.Role == model.ControlPlane {
		return class.View.String(model.Hub("spec.controlPlane.naming.template")) != ""
	}
	return class.View.String(model.Hub("spec.infrastructure.naming.template")) != ""
}
