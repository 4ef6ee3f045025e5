package settings

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// forKubeadm runs a check on the kinds that hold a kubeadm configuration, and tells it where that is.
func forKubeadm(run func(p *rule.Pass, spec manifest.Path)) rule.Check {
	return func(p *rule.Pass) {
		if spec := model.KubeadmSpec(p.Object.Kind); spec != nil {
			run(p, spec)
		}
	}
}

var argumentLists = []string{
	"clusterConfiguration.*.extraArgs", "clusterConfiguration.etcd.local.extraArgs",
	"initConfiguration.nodeRegistration.kubeletExtraArgs", "joinConfiguration.nodeRegistration.kubeletExtraArgs",
}

var kubeadmArgument = &rule.Rule{
	ID:       "kubeadm-argument",
	Severity: finding.Warning,
	Objects:  []rule.Check{forKubeadm(checkArgumentNames)},
	Doc: rule.Doc{
		Summary: "A name in `extraArgs` or `kubeletExtraArgs` starts with a dash.",
		Details: "It is accepted. kubeadm adds its own two dashes, and the component refuses the flag and does not start.",
		Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: --max-pods, value: "200"}
+          - {name: max-pods, value: "200"}
`,
	},
}

func checkArgumentNames(p *rule.Pass, spec manifest.Path) {
	for _, pattern := range argumentLists {
		for _, arg := range model.ArgumentsIn(p.Object.Value, spec.Dot(pattern)) {
			bare := strings.TrimLeft(arg.Name, "-")
			if bare == arg.Name || bare == "" {
				continue
			}
			at, change := p.At(arg.NamePath), rule.Replace(p.Object, arg.NamePath, bare)
			if arg.IsKey {
				at, change = p.AtKey(arg.NamePath), rule.Rename(p.Object, arg.NamePath, bare)
			}
			p.Report(at, "kubeadm puts -- before each name, so the component would get --%s and not start", arg.Name).
				Fix(rule.Unsafe, "Change to "+bare, change)
		}
	}
}

var firstNodeOnly = &rule.Rule{
	ID:       "first-node-only",
	Severity: finding.Warning,
	Objects:  []rule.Check{forKubeadm(checkJoinArguments)},
	Doc: rule.Doc{
		Summary: "A kubeadm control plane gives the kubelet arguments under `initConfiguration`, and none under `joinConfiguration`.",
		Details: "Only the first node runs `kubeadm init`. The others, and the node that replaces it in the first upgrade, " +
			"join without\n" +
			"the arguments.",
		Example: `
 kind: KubeadmControlPlaneTemplate
 spec:
   template:
     spec:
       kubeadmConfigSpec:
         initConfiguration:
           nodeRegistration:
             kubeletExtraArgs: [{name: cloud-provider, value: external}]
+        joinConfiguration:
+          nodeRegistration:
+            kubeletExtraArgs: [{name: cloud-provider, value: external}]
`,
	},
}

// checkJoinArguments finds a control plane whose first node gets kubelet arguments, and whose others get none.
func checkJoinArguments(p *rule.Pass, spec manifest.Path) {
	first := spec.Dot("initConfiguration.nodeRegistration.kubeletExtraArgs")
	others := spec.Dot("joinConfiguration.nodeRegistration.kubeletExtraArgs")
	isControlPlane := strings.HasPrefix(p.Object.Kind, "KubeadmControlPlane")
	if !isControlPlane || model.ArgumentsIn(p.Object.Value, first) == nil || p.Has(others) || !p.Object.IsWholeAt(others) {
		return
	}
	if _, supplier := p.Supplier(p.Object, others); supplier == nil {
		p.Report(p.AtKey(first), "only the first node runs kubeadm init; the others, and every replacement, join without these arguments, "+
			"so repeat them under joinConfiguration").About(spec)
	}
}

const workerOnlyJoins = "a worker only joins, so it ignores %s; its settings go under joinConfiguration"

func explainWorkerIgnores(p *rule.Pass, o subject.Operation) {
	p.Report(p.At(o.Path.Child("path")), workerOnlyJoins, subject.SectionIgnoredByWorker(o.Operation))
}

var kubeadmSectionIgnored = &rule.Rule{
	ID:       "kubeadm-section-ignored",
	Severity: finding.Warning,
	Objects:  []rule.Check{forKubeadm(checkWorkerSections), subject.EachOperation(subject.WorkerIgnores, explainWorkerIgnores)},
	Doc: rule.Doc{
		Summary: "A worker's kubeadm configuration has, or is patched with, a section that is for the control plane.",
		Details: "A worker only runs `kubeadm join`, so it ignores `initConfiguration` and `clusterConfiguration`. With\n" +
			"`joinConfiguration.controlPlane` it gets no bootstrap data at all.",
		Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
-      initConfiguration:
+      joinConfiguration:
         nodeRegistration: {criSocket: unix:///run/containerd/containerd.sock}
`,
	},
}

func checkWorkerSections(p *rule.Pass, spec manifest.Path) {
	if kind := p.Object.Kind; kind != "KubeadmConfigTemplate" && (kind != "KubeadmConfig" || p.Referrers(p.Object, "MachinePool") == nil) {
		return
	}
	join := spec.Child("joinConfiguration")
	if path := join.Child("controlPlane"); p.Has(path) {
		p.Report(p.AtKey(path), "joinConfiguration.controlPlane is for control plane nodes; a worker that has it gets no bootstrap data").
			OfferRemoval(rule.Unsafe, path)
	}
	for _, section := range subject.IgnoredByWorkers {
		path, filled := spec.Child(section), false
		manifest.Walk(manifest.Map(p.Object.Value, path), nil, func(_ manifest.Path, value any) { filled = filled || rule.IsScalar(value) })
		if !filled {
			continue
		}
		i := p.Report(p.AtKey(path), workerOnlyJoins, section)
		if p.Has(join) {
			i.OfferRemoval(rule.Unsafe, path)
		} else if section == "initConfiguration" {
			i.Fix(rule.Unsafe, "Change to joinConfiguration", rule.Rename(p.Object, path, join.Last()))
		}
	}
}
