package rules

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// forKubeadm runs a check on the kinds that hold a kubeadm configuration, and tells it where that is.
func forKubeadm(run func(p *pass, spec manifest.Path)) check {
	return func(p *pass) {
		if spec := model.KubeadmSpec(p.object.Kind); spec != nil {
			run(p, spec)
		}
	}
}

var argumentLists = []string{
	"clusterConfiguration.*.extraArgs", "clusterConfiguration.etcd.local.extraArgs",
	"initConfiguration.nodeRegistration.kubeletExtraArgs", "joinConfiguration.nodeRegistration.kubeletExtraArgs",
}

func checkArgumentNames(p *pass, spec manifest.Path) {
	for _, pattern := range argumentLists {
		for _, arg := range model.ArgumentsIn(p.object.Value, spec.Dot(pattern)) {
			bare := strings.TrimLeft(arg.Name, "-")
			if bare == arg.Name || bare == "" {
				continue
			}
			at, change := p.at(arg.NamePath), replace(p.object, arg.NamePath, bare)
			if arg.IsKey {
				at, change = p.atKey(arg.NamePath), rename(p.object, arg.NamePath, bare)
			}
			p.report(at, "kubeadm puts -- before each name, so the component would get --%s and not start", arg.Name).
				fix(unsafe, "Change to "+bare, change)
		}
	}
}

// checkJoinArguments finds a control plane whose first node gets kubelet arguments, and whose others get none.
func checkJoinArguments(p *pass, spec manifest.Path) {
	first := spec.Dot("initConfiguration.nodeRegistration.kubeletExtraArgs")
	others := spec.Dot("joinConfiguration.nodeRegistration.kubeletExtraArgs")
	isControlPlane := strings.HasPrefix(p.object.Kind, "KubeadmControlPlane")
	if !isControlPlane || model.ArgumentsIn(p.object.Value, first) == nil || p.has(others) || !p.object.IsWholeAt(others) {
		return
	}
	if _, supplier := p.Supplier(p.object, others); supplier == nil {
		p.report(p.atKey(first), "only the first node runs kubeadm init; the others, and every replacement, join without these arguments, "+
			"so repeat them under joinConfiguration").about(spec)
	}
}

var ignoredByWorkers = []string{"clusterConfiguration", "initConfiguration"}

const workerOnlyJoins = "a worker only joins, so it ignores %s; its settings go under joinConfiguration"

// sectionIgnoredByWorker returns the section that an operation writes, if a worker ignores it.
func sectionIgnoredByWorker(o *model.Operation) string {
	if o.Definition.Kind != "KubeadmConfigTemplate" || o.Op == "remove" {
		return ""
	}
	for _, section := range ignoredByWorkers {
		if o.Target.Under(model.KubeadmSpec(o.Definition.Kind).Child(section)) {
			return section
		}
	}
	return ""
}

func explainWorkerIgnores(p *pass, o operation) {
	p.report(p.at(o.Path.Child("path")), workerOnlyJoins, sectionIgnoredByWorker(o.Operation))
}

func checkWorkerSections(p *pass, spec manifest.Path) {
	if kind := p.object.Kind; kind != "KubeadmConfigTemplate" && (kind != "KubeadmConfig" || p.Referrers(p.object, "MachinePool") == nil) {
		return
	}
	join := spec.Child("joinConfiguration")
	if path := join.Child("controlPlane"); p.has(path) {
		p.report(p.atKey(path), "joinConfiguration.controlPlane is for control plane nodes; a worker that has it gets no bootstrap data").
			offerRemoval(unsafe, path)
	}
	for _, section := range ignoredByWorkers {
		path, filled := spec.Child(section), false
		manifest.Walk(manifest.Map(p.object.Value, path), nil, func(_ manifest.Path, value any) { filled = filled || isScalar(value) })
		if !filled {
			continue
		}
		i := p.report(p.atKey(path), workerOnlyJoins, section)
		if p.has(join) {
			i.offerRemoval(unsafe, path)
		} else if section == "initConfiguration" {
			i.fix(unsafe, "Change to joinConfiguration", rename(p.object, path, join.Last()))
		}
	}
}
