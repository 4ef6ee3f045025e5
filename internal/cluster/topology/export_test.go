package topology

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster/patches"

	"github.com/capi-ls/capi-ls/internal/cluster/gates"
)

// PatchedByUpstream returns the objects that come from templates, in Generate's order, as upstream's own engine patches them.
func (b *Blueprint) PatchedByUpstream(ctx context.Context, hub *clusterv1.Cluster) ([]*unstructured.Unstructured, error) {
	b.once.Do(b.prepare)
	state, err := b.unpatched(gates.Set{}, hub, b.upstream.ClusterClass)
	if err != nil {
		return nil, err
	}
	fixNames(state, nil)
	blueprint := b.scope(hub, b.upstream.ClusterClass).Blueprint
	blueprint.ClusterClass = b.Class.Hub
	if err := patches.NewEngine(b.client(), noExtensions{}).Apply(ctx, blueprint, state); err != nil {
		return nil, err
	}
	objects := []*unstructured.Unstructured{
		state.InfrastructureCluster, state.ControlPlane.Object, state.ControlPlane.InfrastructureMachineTemplate,
	}
	for _, entry := range hub.Spec.Topology.Workers.MachineDeployments {
		objects = append(objects, state.MachineDeployments[entry.Name].BootstrapTemplate,
			state.MachineDeployments[entry.Name].InfrastructureMachineTemplate)
	}
	for _, entry := range hub.Spec.Topology.Workers.MachinePools {
		objects = append(objects, state.MachinePools[entry.Name].BootstrapObject,
			state.MachinePools[entry.Name].InfrastructureMachinePoolObject)
	}
	return objects, nil
}
