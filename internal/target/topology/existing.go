package topology

import (
	"context"

	"sigs.k8s.io/cluster-api/exp/topology/desiredstate"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
)

// This file has what the controller does differently for a Cluster that exists.

// keepNames gives the objects that exist their names. A naming template is only run for a new one.
func (g *generation) keepNames() {
	if g.cluster.Existing == nil {
		return
	}
	for _, old := range g.cluster.Existing.Objects {
		var named []client.Object
		switch md, pool := g.state.MachineDeployments[old.Name], g.state.MachinePools[old.Name]; {
		case old.Slot != nil && old.Slot.Role == model.InfraCluster:
			named = append(named, g.state.InfrastructureCluster)
		case old.Slot != nil && old.Slot.Role == model.ControlPlane:
			if named = append(named, g.state.ControlPlane.Object); g.state.ControlPlane.MachineHealthCheck != nil {
				named = append(named, g.state.ControlPlane.MachineHealthCheck)
			}
		case old.Kind() == "MachineDeployment" && md != nil:
			if named = append(named, md.Object); md.MachineHealthCheck != nil {
				named = append(named, md.MachineHealthCheck)
			}
		case old.Kind() == "MachinePool" && pool != nil:
			named = append(named, pool.Object)
		}
		for _, object := range named {
			object.SetName(manifest.String(old.Unpatched, manifest.Path{"metadata", "name"}))
		}
	}
}

// CheckUpgrade returns why the controller finds no way from one Kubernetes version to another, or nil.
// A plan that a runtime extension makes cannot be known, and counts as found.
func (b *Blueprint) CheckUpgrade(from, to string) error {
	spec, plan := b.Class.Hub.Spec, desiredstate.GetUpgradePlanOneMinor
	if from == to || spec.Upgrade.External.GenerateUpgradePlanExtension != "" {
		return nil
	}
	if len(spec.KubernetesVersions) > 0 {
		plan = desiredstate.GetUpgradePlanFromClusterClassVersions(spec.KubernetesVersions)
	}
	steps, _, err := plan(context.Background(), to, from, "")
	if err == nil {
		_, err = desiredstate.DefaultAndValidateUpgradePlans(to, from, "", steps, nil)
	}
	return err
}
