package diagnostics

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

const (
	kubeadmSectionIgnored = "kubeadm-section-ignored"
	kubeadmArgument       = "kubeadm-argument"
	firstNodeOnly         = "first-node-only"
)

func checkKubeadm(p *pass) {
	spec := model.KubeadmSpec(p.Kind)
	if spec == nil {
		return
	}
	for _, found := range refusedLabels(p.Value, spec) {
		p.warnf(kubeletLabel, partOf(p.Object, found.path, found.span), refusedLabelMessage, found.key)
	}
	if p.Kind == "KubeadmConfigTemplate" || p.Kind == "KubeadmConfig" && p.bootstrapsPool() {
		p.checkWorkerSections(spec)
	} else if strings.HasPrefix(p.Kind, "KubeadmControlPlane") {
		p.checkJoinArguments(spec)
	}
	for _, pattern := range argumentLists {
		for _, arg := range argumentsIn(p.Value, spec.Dot(pattern)) {
			if bare := strings.TrimLeft(arg.name, "-"); bare != arg.name && bare != "" {
				edits := p.Replace(arg.namePath, bare)
				if p.view.Old {
					edits = p.Rename(arg.namePath, bare)
				}
				at := p.value(arg.namePath)
				at.onKey = p.view.Old
				p.warnf(kubeadmArgument, at, "kubeadm puts -- before each name, so the component would get --%s and not start", arg.name).fix(unsafe, "Change to "+bare, edits)
			}
		}
	}
}

var argumentLists = []string{
	"clusterConfiguration.*.extraArgs", "clusterConfiguration.etcd.local.extraArgs",
	"initConfiguration.nodeRegistration.kubeletExtraArgs", "joinConfiguration.nodeRegistration.kubeletExtraArgs",
}

// argument is an entry of extraArgs: a key in v1beta1, and an item in v1beta2.
type argument struct {
	name                string
	namePath, valuePath manifest.Path
}

func argumentsIn(object map[string]any, list manifest.Path) (arguments []argument) {
	for _, path := range manifest.Expand(object, list.Child("*")) {
		if name := manifest.String(object, path.Child("name")); name != "" {
			arguments = append(arguments, argument{name, path.Child("name"), path.Child("value")})
		} else {
			arguments = append(arguments, argument{path.Last(), path, path})
		}
	}
	return arguments
}

// checkJoinArguments finds a control plane whose first node gets kubelet arguments, and whose others get none.
func (p *pass) checkJoinArguments(spec manifest.Path) {
	first, others := spec.Dot("initConfiguration.nodeRegistration.kubeletExtraArgs"), spec.Dot("joinConfiguration.nodeRegistration.kubeletExtraArgs")
	if argumentsIn(p.Value, first) == nil || manifest.Has(p.Value, others) || !p.isWhole(others) {
		return
	}
	if _, supplier := p.Supplier(p.Object, others); supplier == nil {
		p.warnf(firstNodeOnly, p.key(first), "only the first node runs kubeadm init; the others, and every replacement, join without these arguments, so repeat them under joinConfiguration").about(spec)
	}
}

// checkWorkerTarget reports whether an operation writes a section that a worker ignores.
func (p *pass) checkWorkerTarget(operation *model.Operation) bool {
	spec := model.KubeadmSpec(operation.Definition.Kind)
	for _, section := range ignoredByWorkers {
		if operation.Definition.Kind == "KubeadmConfigTemplate" && operation.Op != "remove" && operation.Target.Under(spec.Child(section)) {
			p.warnf(kubeadmSectionIgnored, p.value(operation.Path.Child("path")), workerOnlyJoins, section).about(operation.Path)
			return true
		}
	}
	return false
}

var ignoredByWorkers = []string{"clusterConfiguration", "initConfiguration"}

const workerOnlyJoins = "a worker only joins, so it ignores %s; its settings go under joinConfiguration"

func (p *pass) bootstrapsPool() bool {
	return slices.ContainsFunc(p.OfKind(workspace.CoreGroup, "MachinePool"), func(pool *workspace.Object) bool { return p.refersTo(pool, p.Object) })
}

func (c *checker) refersTo(from, to *workspace.Object) bool {
	return slices.ContainsFunc(c.Refs(from), func(ref model.Ref) bool { return ref.Kind == to.Kind && c.Resolve(from.File, ref.Target).Object == to })
}

func (p *pass) checkWorkerSections(spec manifest.Path) {
	if path := spec.Dot("joinConfiguration.controlPlane"); manifest.Has(p.Value, path) {
		p.warnf(kubeadmSectionIgnored, p.key(path), "joinConfiguration.controlPlane is for control plane nodes; a worker that has it gets no bootstrap data").remove(unsafe, path)
	}
	for _, section := range ignoredByWorkers {
		path, filled := spec.Child(section), false
		manifest.Walk(manifest.Map(p.Value, path), nil, func(_ manifest.Path, value any) { filled = filled || isScalar(value) })
		if !filled {
			continue
		}
		i := p.warnf(kubeadmSectionIgnored, p.key(path), workerOnlyJoins, section)
		if join := spec.Child("joinConfiguration"); section == "initConfiguration" && !manifest.Has(p.Value, join) {
			i.fix(unsafe, "Change to joinConfiguration", p.Rename(path, join.Last()))
		} else if manifest.Has(p.Value, join) {
			i.remove(unsafe, path)
		}
	}
}
