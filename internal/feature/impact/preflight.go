package impact

import (
	"cmp"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/skew"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

var skipChecksPath = manifest.Path{"metadata", "annotations", clusterv1.MachineSetSkipPreflightChecksAnnotation}

// notePreflightChecks says which deployments a change leaves unable to create Machines, and which rolls wait for the control plane.
func (c *comparison) notePreflightChecks(before, after []*part) {
	plane, oldPlane := controlPlaneVersion(after), controlPlaneVersion(before)
	if !c.hasPreflightChecks || plane == "" {
		return
	}
	inTopology := slices.ContainsFunc(after, func(p *part) bool { return p.hasTopology })
	for _, p := range after {
		if p.partKind != model.DeploymentPart || p.origin == topologyEntry {
			continue
		}
		worker := skew.Worker{
			Version: p.version(), ControlPlane: plane, InTopology: inTopology,
			UsesKubeadm: cmp.Or(p.references[bootstrap].kind, manifest.String(p.objects[bootstrap], kindPath)) == "KubeadmConfigTemplate",
			Skipped:     cmp.Or(manifest.String(p.objects[owner], skipChecksPath), manifest.String(p.objects[bootstrap], skipChecksPath)),
		}
		old := slices.IndexFunc(before, func(other *part) bool { return other.id() == p.id() })
		if old >= 0 && waitsForUpgrade(before[old], p) {
			worker.Version = before[old].version()
		}
		roll := slices.IndexFunc(c.Rolls, func(r Roll) bool { return r.Kind == p.kind() && r.Name == placeholder.Restore(p.name) })
		switch failure := worker.Check(); {
		case failure != nil && roll >= 0:
			c.note("the preflight check %s holds the roll of %s %s: %s", failure.Check, p.kind(), p.name, failure.Reason)
		case failure != nil && (plane != oldPlane || old < 0):
			c.note("the preflight check %s holds every new Machine of %s %s: %s", failure.Check, p.kind(), p.name, failure.Reason)
		case roll >= 0 && p.origin == writtenOut && oldPlane != "" && plane != oldPlane && worker.WaitsForControlPlane():
			c.note("the preflight check %s holds the roll of %s %s until the control plane has reached %s",
				clusterv1.MachineSetPreflightCheckControlPlaneIsStable, p.kind(), p.name, plane)
		}
	}
}

func controlPlaneVersion(parts []*part) string {
	for _, p := range parts {
		if p.partKind == model.ControlPlanePart {
			return manifest.String(p.objects[owner], manifest.P("spec.version"))
		}
	}
	return ""
}
