package rules

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/skew"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// follow returns an object's first reference of a role, and what it leads to if that is known. The object may be nil.
func (f *facts) follow(from *build.Object, role model.Role) (model.Ref, *build.Object) {
	if from != nil {
		for _, ref := range f.Refs(from) {
			if ref.Role == role {
				return ref, f.Resolve(from, ref.Referent).Object
			}
		}
	}
	return model.Ref{}, nil
}

// controlPlaneVersion returns where the Cluster of a worker has the version of its control plane. Its Object is nil if that is not known.
func (f *facts) controlPlaneVersion() Place {
	_, cluster := f.follow(f.object, model.ClusterRole)
	if cluster != nil && analysis.HasTopology(cluster) {
		return versionOf(cluster)
	}
	if _, plane := f.follow(cluster, model.ControlPlane); plane != nil {
		return versionOf(plane)
	}
	return Place{}
}

func isKubeadm(bootstrap model.Ref) bool {
	return bootstrap.Group == model.BootstrapGroup && model.KubeadmSpec(bootstrap.Kind) != nil
}

var skipChecksPath = manifest.Path{"metadata", "annotations", clusterv1.MachineSetSkipPreflightChecksAnnotation}

// checkSkew makes a check that holds a written worker's version against its control plane's, by kubeadm's rule or by the others.
func checkSkew(byKubeadm bool) check {
	return func(p *pass) {
		if model.MachineSpec(p.object) == nil || p.object.Is("Machine") && byKubeadm || versionOf(p.object).text() == "" {
			return
		}
		own, plane := versionOf(p.object), p.controlPlaneVersion()
		if plane.Object == nil {
			return
		}
		worker := skew.Worker{Version: own.text(), ControlPlane: plane.text(), Skipped: p.stringAt(skipChecksPath)}
		hasSets := p.object.Is("MachineDeployment") || p.object.Is("MachineSet")
		isHeld := hasSets && p.Target().Gates.HasPreflightChecks()
		bootstrap, template := p.follow(p.object, model.Bootstrap)
		if worker.Skipped == "" && template != nil {
			worker.Skipped = manifest.String(template.Value, skipChecksPath)
		}
		worker.UsesKubeadm, worker.InTopology = isHeld && isKubeadm(bootstrap), isHeld && plane.Object.Is("Cluster")
		failure := worker.Check()
		if failure == nil || (failure.Check == clusterv1.MachineSetPreflightCheckKubeadmVersionSkew) != byKubeadm {
			return
		}
		i := p.report(own, "%s", failure.Reason).relate(plane, "the control plane's version")
		if isHeld {
			i.adding("; the preflight check %s holds every new Machine, also one that replaces an unhealthy one", failure.Check)
		}
		// Only here can no Machine ever have come up. A managed control plane may have upgraded itself, and a template may skip the check.
		isCertain := plane.Object.Unit == p.object.Unit && model.IsUpstream(plane.Object.Group(), plane.Object.Kind) &&
			(template != nil || bootstrap.Name == "")
		if isHeld && failure.IsAhead && isCertain {
			i.as(finding.Error)
		}
		if _, isKnown := skew.Minor(plane.text()); isKnown && !manifest.HoldsUnknown(plane.text()) && plane.text()[0] == 'v' {
			i.offerValue(plane.text())
		}
	}
}

// oldestWithKubeadm is the oldest minor for which the kubeadm bootstrap provider writes a configuration, since the release
// of Cluster API that brought v1beta2.
const oldestWithKubeadm = 22

func checkKubeadmVersion(p *pass) {
	bootstrap, _ := p.follow(p.object, model.Bootstrap)
	if !isKubeadm(bootstrap) && p.object.Kind != "KubeadmControlPlane" {
		return
	}
	at, spec := versionOf(p.object), model.MachineSpec(p.object)
	if minor, isKnown := skew.Minor(at.text()); isKnown && minor < oldestWithKubeadm && p.Target().Release.Has(release.V1Beta2) {
		p.report(at, "the kubeadm bootstrap provider does not support Kubernetes before v1.22, so no Machine gets bootstrap data")
	}
	if spec == nil || at.text() != "" || !p.object.IsWholeAt(at.Path) || p.has(spec.Dot("bootstrap.dataSecretName")) {
		return
	}
	// A worker whose Cluster is elsewhere may be a base that gets its version there.
	if plane := p.controlPlaneVersion(); plane.Object != nil && !plane.Object.Is("Cluster") && plane.text() != "" {
		p.report(p.atKey(at.Path), "kubeadm's configuration is written for the Machine's version, so without one it gets no bootstrap data").
			relate(plane, "the control plane's version").
			fix(unsafe, "Set it to the control plane's", insert(p.object, spec, manifest.Field{Key: "version", Value: plane.text()}))
	}
}

// checkControlPlaneStep holds a written control plane to one minor at a time, where its webhook does not.
func checkControlPlaneStep(p *updatePass) {
	if role, isTemplate := model.RoleOf(p.Object.Group(), p.Object.Kind); role != model.ControlPlane || isTemplate {
		return
	}
	at, old := versionOf(p.Object), versionOf(p.Old).text()
	from, wasKnown := skew.Minor(old)
	to, isKnown := skew.Minor(at.text())
	switch {
	case !wasKnown || !isKnown:
	case to > from+1:
		p.report(at, "a control plane moves one minor version at a time, and this goes from %s to %s; go to v1.%d first",
			old, at.text(), from+1)
	case to < from:
		p.report(at, "Kubernetes does not support taking a control plane down a minor version, as from %s to %s", old, at.text())
	}
}
