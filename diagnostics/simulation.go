package diagnostics

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/topology"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// trial is the generation of one Cluster, real or made up, whose failures are traced to where they were written.
type trial struct {
	*pass
	class   *analysis.Class
	cluster *workspace.Object // nil for a made-up one
}

func simulateCluster(p *pass) {
	if !p.Is("Cluster") {
		return
	}
	simulation := p.simulation()
	if simulation.Result == nil {
		return
	}
	// A kustomization may give the Cluster the very values that it lacks here.
	unseen := slices.ContainsFunc(p.Patched(p.Object), manifest.P("spec").Overlaps)
	for _, i := range (trial{p, simulation.Class, p.Object}).explain(simulation.Result) {
		if i.clusters = []*workspace.Object{p.Object}; !unseen {
			p.add(i)
		}
	}
}

func probeClass(p *pass) {
	if !p.Is("ClusterClass") {
		return
	}
	class := p.class()
	for _, probe := range p.Probes(class) {
		for _, i := range (trial{p, class, nil}).explain(probe.Result) {
			if i.severity, i.yields = finding.Warning, true; i.at.object == class.Object && i.scope.Under(manifest.P("spec.patches")) && len(class.Variables) > 0 && i.rule != inputLimit {
				i.adding(" (for a Cluster with %s)", probe.Setting)
			}
			p.add(i)
		}
	}
}

func (t trial) explain(result *topology.Result) (issues []*issue) {
	for _, event := range result.Events {
		issues = append(issues, t.explainEvent(event))
	}
	for _, object := range result.Objects {
		for _, fault := range t.AdmitGenerated(object, object.Value) {
			issues = append(issues, t.explainGenerated(object, fault))
		}
		issues = append(issues, t.checkPatchedLabels(object)...)
	}
	issues = slices.DeleteFunc(issues, func(i *issue) bool { return i == nil })
	for _, i := range issues {
		i.yields = true
	}
	return issues
}
