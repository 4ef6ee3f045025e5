package topology

import (
	"fmt"
	"net/netip"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/exp/topology/scope"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file turns what the linked generator makes into what that of an older release does.

// convertToV1Beta1 converts the objects that come from no template. Their references get the version and the namespace that v1beta2 lacks.
func (g *generation) convertToV1Beta1() error {
	for _, object := range g.Objects {
		if object.Slot != nil {
			continue
		}
		value, err := admission.AsV1Beta1(object.Kind(), object.Typed)
		if err != nil {
			return err
		}
		delete(value, "status")
		manifest.Delete(value, manifest.Path{"metadata", "ownerReferences"})
		value["apiVersion"], value["kind"] = clusterv1.GroupVersion.Group+"/"+model.V1Beta1, object.Kind()
		for _, sibling := range g.Objects {
			for _, path := range []string{"infrastructureRef", "bootstrap.configRef"} {
				if ref := manifest.Map(value, templateSpec.Dot(path)); ref != nil && sibling.Part == object.Part && sibling.Kind() == ref["kind"] {
					ref["apiVersion"], ref["namespace"] = sibling.APIVersion(), object.Typed.GetNamespace()
				}
			}
		}
		object.Value, object.Unpatched = value, value
	}
	return nil
}

// checkEmptyTemplates returns the error of a release that makes no object from a template without spec.template.
func (g *generation) checkEmptyTemplates() error {
	for _, object := range g.Objects {
		if slot := object.Slot; slot != nil && !object.Empty && !slot.StaysTemplate() &&
			!manifest.Has(g.Templates[slot].Value, templateSpec.Parent()) && !g.Release.Has(release.EmptyTemplates) {
			return fmt.Errorf("%s %q has no spec.template, which Cluster API %s needs", slot.Kind, slot.Name, g.Release)
		}
	}
	return nil
}

// checkEmptySpec returns the error of a release that, for a class with any patch, copies spec.template.spec out of every template.
func (p *patcher) checkEmptySpec() error {
	object := p.object
	isUnknown := object.Empty || object.External || len(object.Unknown) > 0
	if p.Release.Has(release.EmptyTemplates) || len(p.Class.Model.Patches) == 0 || isUnknown ||
		manifest.Has(p.Templates[object.Slot].Value, templateSpec) || manifest.Has(p.template, templateSpec) {
		return nil
	}
	return fmt.Errorf("%s %q has no spec.template.spec, which Cluster API %s needs in a class with patches",
		object.Slot.Kind, object.Slot.Name, p.Release)
}

// withoutMaxInFlight keeps the linked generator from taking that setting for a health check.
func withoutMaxInFlight(cluster *clusterv1.Cluster) *clusterv1.Cluster {
	cluster = cluster.DeepCopy()
	for i := range cluster.Spec.Topology.Workers.MachineDeployments {
		cluster.Spec.Topology.Workers.MachineDeployments[i].HealthCheck.Remediation.MaxInFlight = nil
	}
	return cluster
}

// takeStrategiesWhole lets a worker's v1beta1 strategy replace its class's. v1beta2 splits it in three, and replaces each alone.
func takeStrategiesWhole(state *scope.ClusterState, cluster *clusterv1.Cluster) {
	for _, worker := range cluster.Spec.Topology.Workers.MachineDeployments {
		hasRollout := worker.Rollout.Strategy != clusterv1.MachineDeploymentTopologyRolloutStrategy{}
		maxInFlight := worker.HealthCheck.Remediation.MaxInFlight
		if !hasRollout && worker.Deletion.Order == "" && maxInFlight == nil {
			continue
		}
		spec := &state.MachineDeployments[worker.Name].Object.Spec
		spec.Deletion.Order, spec.Remediation.MaxInFlight = worker.Deletion.Order, maxInFlight
		if !hasRollout {
			spec.Rollout.Strategy = clusterv1.MachineDeploymentRolloutStrategy{}
		}
	}
}

// changeBuiltins gives the Cluster's builtins the fields that they have in the release.
func (g *generation) changeBuiltins(values map[string]any) {
	changes := g.Class.Model.Builtins
	for _, path := range changes.Lacks {
		manifest.Delete(values, path)
	}
	for _, path := range changes.StillHas {
		if path.Equal(model.IPFamilyBuiltin) && g.cluster.HasNetwork {
			manifest.Set(values, path, ipFamily(g.cluster.Hub.Spec.ClusterNetwork))
		}
	}
}

const (
	dualStack     = "DualStack"
	invalidFamily = "Invalid"
)

// ipFamily is that of the Pods, or else of the Services. Unless the Pods have both families, the two must agree.
func ipFamily(network clusterv1.ClusterNetwork) string {
	pods, services := familyOf(network.Pods.CIDRBlocks), familyOf(network.Services.CIDRBlocks)
	switch {
	case placeholder.IsUnknown(pods + services):
		return placeholder.StandIn("<ipFamily>")
	case pods == "" && services == "":
		return "IPv4"
	case pods == "":
		return services
	case services == "" || services == pods || pods == dualStack && services != invalidFamily:
		return pods
	}
	return invalidFamily
}

// familyOf returns "" for no blocks, and a block itself if that is unknown.
func familyOf(blocks []string) (family string) {
	for _, block := range blocks {
		prefix, err := netip.ParsePrefix(block)
		own := "IPv6"
		switch {
		case placeholder.IsUnknown(block):
			return block
		case err != nil || len(blocks) > 2:
			return invalidFamily
		case prefix.Addr().Unmap().Is4():
			own = "IPv4"
		}
		if family != "" && family != own {
			return dualStack
		}
		family = own
	}
	return family
}
