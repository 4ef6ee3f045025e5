package topology

import (
	"context"
	"slices"

	"sigs.k8s.io/cluster-api/exp/topology/desiredstate"

	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// This file has what the controller does differently for a Cluster that exists.

// existingNames returns the names of the objects that exist, by their part. A naming template is only run for a new one.
func (g *generation) existingNames() map[partName]string {
	if g.cluster.Existing == nil {
		return nil
	}
	names := map[partName]string{}
	for _, old := range slices.Backward(g.cluster.Existing.Objects) { // a part's own object is the first of it
		names[partName{old.TopologyPart, old.Name}] = manifest.String(old.Unpatched, manifest.Path{"metadata", "name"})
	}
	return names
}

// CheckUpgrade returns why the controller finds no way from one Kubernetes version to another, or nil.
// A plan that a runtime extension makes cannot be known, and counts as found.
func (b *Blueprint) CheckUpgrade(from, to string) error {
	spec, plan := b.Class.Hub.Spec, desiredstate.GetUpgradePlanOneMinor
	if from == to || !b.Release.Has(release.UpgradePlans) || spec.Upgrade.External.GenerateUpgradePlanExtension != "" {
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
