package upgrades

import (
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/skew"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// controlPlaneVersion returns where the Cluster of a worker has the version of its control plane. Its Object is nil if that is not known.
func controlPlaneVersion(p *rule.Pass) rule.Place {
	_, cluster := subject.Follow(p, p.Object, model.ClusterRole)
	if cluster != nil && analysis.HasTopology(cluster) {
		return rule.VersionOf(cluster)
	}
	if _, plane := subject.Follow(p, cluster, model.ControlPlane); plane != nil {
		return rule.VersionOf(plane)
	}
	return rule.Place{}
}

func isKubeadm(bootstrap model.Ref) bool {
	return bootstrap.Group == model.BootstrapGroup && model.KubeadmSpec(bootstrap.Kind) != nil
}

var skipChecksPath = manifest.Path{"metadata", "annotations", clusterv1.MachineSetSkipPreflightChecksAnnotation}

var versionSkew = &rule.Rule{
	ID:       "version-skew",
	Severity: finding.Warning,
	Objects:  []rule.Check{checkSkew(false)},
	Doc: rule.Doc{
		Summary: "A worker's version is ahead of its control plane's, or too far behind.",
		Details: "A kubelet may be up to three minor versions older than the API server, and never newer. In a Cluster with a\n" +
			"topology, a written MachineDeployment needs the topology's very version. A MachineSet's preflight checks hold\n" +
			"its new Machines until that is so, unless `machineset.cluster.x-k8s.io/skip-preflight-checks` names the check.\n" +
			"It is an error for a deployment that is ahead of a control plane of Cluster API's own, applied with it.",
		Example: `
 kind: MachineDeployment
 spec:
   template:
     spec:
-      version: v1.29.4
+      version: v1.34.1
`,
	},
}

var kubeadmSkew = &rule.Rule{
	ID:       "kubeadm-skew",
	Severity: finding.Warning,
	Objects:  []rule.Check{checkSkew(true)},
	Doc: rule.Doc{
		Summary: "A MachineDeployment that kubeadm bootstraps has another minor version than its control plane.",
		Details: "Its Machines go on running, but the preflight check `KubeadmVersionSkew` holds every new one, so it cannot scale\n" +
			"up or replace an unhealthy Machine. That is expected between the two halves of an upgrade. The annotation\n" +
			"`machineset.cluster.x-k8s.io/skip-preflight-checks`, on the deployment or on its bootstrap template, lifts the\n" +
			"check.",
		Example: `
 kind: MachineDeployment
 spec:
   template:
     spec:
-      version: v1.33.5
+      version: v1.34.1
`,
	},
}

// checkSkew makes a check that holds a written worker's version against its control plane's, by kubeadm's rule or by the others.
func checkSkew(byKubeadm bool) rule.Check {
	return func(p *rule.Pass) {
		if model.MachineSpec(p.Object) == nil || p.Object.Is("Machine") && byKubeadm || rule.VersionOf(p.Object).Text() == "" {
			return
		}
		own, plane := rule.VersionOf(p.Object), controlPlaneVersion(p)
		if plane.Object == nil {
			return
		}
		worker := skew.Worker{Version: own.Text(), ControlPlane: plane.Text(), Skipped: p.StringAt(skipChecksPath)}
		hasSets := p.Object.Is("MachineDeployment") || p.Object.Is("MachineSet")
		isHeld := hasSets && p.Target().Gates.HasPreflightChecks()
		bootstrap, template := subject.Follow(p, p.Object, model.Bootstrap)
		if worker.Skipped == "" && template != nil {
			worker.Skipped = manifest.String(template.Value, skipChecksPath)
		}
		worker.UsesKubeadm, worker.InTopology = isHeld && isKubeadm(bootstrap), isHeld && plane.Object.Is("Cluster")
		failure := worker.Check()
		if failure == nil || (failure.Check == clusterv1.MachineSetPreflightCheckKubeadmVersionSkew) != byKubeadm {
			return
		}
		i := p.Report(own, "%s", failure.Reason).Relate(plane, "the control plane's version")
		if isHeld {
			i.Adding("; the preflight check %s holds every new Machine, also one that replaces an unhealthy one", failure.Check)
		}
		// Only here can no Machine ever have come up. A managed control plane may have upgraded itself, and a template may skip the check.
		isCertain := plane.Object.Unit == p.Object.Unit && model.IsUpstream(plane.Object.Group(), plane.Object.Kind) &&
			(template != nil || bootstrap.Name == "")
		if isHeld && failure.IsAhead && isCertain {
			i.As(finding.Error)
		}
		if _, isKnown := skew.Minor(plane.Text()); isKnown && !manifest.HoldsUnknown(plane.Text()) && plane.Text()[0] == 'v' {
			i.OfferValue(plane.Text())
		}
	}
}

// oldestWithKubeadm is the oldest minor for which the kubeadm bootstrap provider writes a configuration, since the release
// of Cluster API that brought v1beta2.
const oldestWithKubeadm = 22

var kubeadmVersion = &rule.Rule{
	ID:       "kubeadm-version",
	Severity: finding.Warning,
	Objects:  []rule.Check{checkKubeadmVersion},
	Doc: rule.Doc{
		Summary: "Machines that kubeadm bootstraps have no version, or one before v1.22.",
		Details: "The version is optional in the schema, and the kubeadm bootstrap provider writes no bootstrap data without one\n" +
			"that it supports.",
		Example: `
 apiVersion: controlplane.cluster.x-k8s.io/v1beta2
 kind: KubeadmControlPlane
 metadata: {name: edge}
 spec:
-  version: v1.21.14
+  version: v1.34.1
   machineTemplate:
     spec:
       infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: base}
`,
	},
}

func checkKubeadmVersion(p *rule.Pass) {
	bootstrap, _ := subject.Follow(p, p.Object, model.Bootstrap)
	if !isKubeadm(bootstrap) && p.Object.Kind != "KubeadmControlPlane" {
		return
	}
	at, spec := rule.VersionOf(p.Object), model.MachineSpec(p.Object)
	if minor, isKnown := skew.Minor(at.Text()); isKnown && minor < oldestWithKubeadm && p.Target().Release.Has(release.V1Beta2) {
		p.Report(at, "the kubeadm bootstrap provider does not support Kubernetes before v1.22, so no Machine gets bootstrap data")
	}
	if spec == nil || at.Text() != "" || !p.Object.IsWholeAt(at.Path) || p.Has(spec.Dot("bootstrap.dataSecretName")) {
		return
	}
	// A worker whose Cluster is elsewhere may be a base that gets its version there.
	if plane := controlPlaneVersion(p); plane.Object != nil && !plane.Object.Is("Cluster") && plane.Text() != "" {
		p.Report(p.AtKey(at.Path), "kubeadm's configuration is written for the Machine's version, so without one it gets no bootstrap data").
			Relate(plane, "the control plane's version").
			Fix(rule.Unsafe, "Set it to the control plane's", rule.Insert(p.Object, spec, manifest.Field{Key: "version", Value: plane.Text()}))
	}
}

var controlPlaneStep = &rule.Rule{
	ID:       "control-plane-step",
	Severity: finding.Warning,
	Update:   checkControlPlaneStep,
	Doc: rule.Doc{
		Summary: "A change takes a control plane of any provider past a minor version, or down one.",
		Details: "Kubernetes supports neither. Few providers' webhooks refuse them, so the first new Machine is where it shows.",
		Before: `
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: edge}
spec:
  version: v1.34.1
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: base}
`,
		Example: `
 apiVersion: controlplane.cluster.x-k8s.io/v1beta2
 kind: KubeadmControlPlane
 metadata: {name: edge}
 spec:
-  version: v1.33.5
+  version: v1.34.2
   machineTemplate:
     spec:
       infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: base}
`,
	},
}

// checkControlPlaneStep holds a written control plane to one minor at a time, where its webhook does not.
func checkControlPlaneStep(p *rule.UpdatePass) {
	if role, isTemplate := model.RoleOf(p.Object.Group(), p.Object.Kind); role != model.ControlPlane || isTemplate {
		return
	}
	at, old := rule.VersionOf(p.Object), rule.VersionOf(p.Old).Text()
	from, wasKnown := skew.Minor(old)
	to, isKnown := skew.Minor(at.Text())
	switch {
	case !wasKnown || !isKnown:
	case to > from+1:
		p.Report(at, "a control plane moves one minor version at a time, and this goes from %s to %s; go to v1.%d first",
			old, at.Text(), from+1)
	case to < from:
		p.Report(at, "Kubernetes does not support taking a control plane down a minor version, as from %s to %s", old, at.Text())
	}
}
