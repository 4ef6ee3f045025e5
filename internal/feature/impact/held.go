package impact

import (
	"fmt"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// markHeld says for each worker of a topology what defers its upgrade. A hold also covers the later workers of the same list.
func markHeld(parts []*part, topology map[string]any) {
	heldBy := map[partID]string{}
	for _, kind := range model.WorkerParts {
		hold := ""
		for _, entry := range manifest.List(topology, kind.List()) {
			name, annotations := manifest.String(entry, manifest.P("name")), manifest.Map(entry, manifest.P("metadata.annotations"))
			if _, holds := annotations[clusterv1.ClusterTopologyHoldUpgradeSequenceAnnotation]; holds && hold == "" {
				hold = fmt.Sprintf("%s has the annotation hold-upgrade-sequence", name)
			}
			id := partID{partKind: kind, name: name}
			heldBy[id] = hold
			if _, defers := annotations[clusterv1.ClusterTopologyDeferUpgradeAnnotation]; defers {
				heldBy[id] = "it has the annotation defer-upgrade"
			}
		}
	}
	for _, p := range parts {
		if p.origin != writtenOut {
			p.heldBy = heldBy[p.id()]
		}
	}
}

// waitsForUpgrade reports whether a worker has an upgrade that it may not start. Until it does, the topology controller leaves all
// of it alone but its health check, so that its Machines do not roll twice.
func waitsForUpgrade(before, after *part) bool {
	return after.heldBy != "" && before.version() != after.version()
}

func (p *part) version() string {
	path := manifest.P("spec.template.spec.version")
	if p.origin == topologyEntry {
		path = manifest.P("version")
	}
	return manifest.String(p.objects[owner], path)
}
