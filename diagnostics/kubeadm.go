package diagnostics

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/topology"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

const (
	kubeletLabel          = "kubelet-label"
	kubeadmSectionIgnored = "kubeadm-section-ignored"

	refusedLabelMessage = "the kubelet refuses to start with the label %q, so the node never joins; set it on the Machine, from where Cluster API copies node-role labels to the Node"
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
	}
}

func (p *pass) bootstrapsPool() bool {
	return slices.ContainsFunc(p.OfKind(workspace.CoreGroup, "MachinePool"), func(pool *workspace.Object) bool { return p.refersTo(pool, p.Object) })
}

func (c *checker) refersTo(from, to *workspace.Object) bool {
	return slices.ContainsFunc(model.Refs(from.Object), func(ref model.Ref) bool { return ref.Kind == to.Kind && c.Resolve(from.File, ref.Target).Object == to })
}

func (p *pass) checkWorkerSections(spec manifest.Path) {
	for _, section := range []string{"clusterConfiguration", "initConfiguration"} {
		path, filled := spec.Child(section), false
		manifest.Walk(manifest.Map(p.Value, path), nil, func(_ manifest.Path, value any) { filled = filled || isScalar(value) })
		if !filled {
			continue
		}
		i := p.warnf(kubeadmSectionIgnored, p.key(path), "a worker only joins, so it ignores %s; its settings go under joinConfiguration", section)
		if join := spec.Child("joinConfiguration"); section == "initConfiguration" && !manifest.Has(p.Value, join) {
			i.fix(unsafe, "Change to joinConfiguration", p.Rename(path, join.Last()))
		} else if manifest.Has(p.Value, join) {
			i.remove(unsafe, path)
		}
	}
}

// refusedLabel is a key in a kubelet's node-labels argument.
type refusedLabel struct {
	path manifest.Path
	span text.Span
	key  string
}

// kubeletMaySet lists the labels in Kubernetes' own namespaces, beyond two prefixes, that a kubelet may give itself.
var kubeletMaySet = []string{
	"kubernetes.io/hostname", "kubernetes.io/arch", "kubernetes.io/os", "topology.kubernetes.io/region", "topology.kubernetes.io/zone",
	"beta.kubernetes.io/arch", "beta.kubernetes.io/os", "beta.kubernetes.io/instance-type",
	"failure-domain.beta.kubernetes.io/region", "failure-domain.beta.kubernetes.io/zone",
}

func kubeletRefuses(key string) bool {
	namespace, _, qualified := strings.Cut(key, "/")
	within := func(domain string) bool { return namespace == domain || strings.HasSuffix(namespace, "."+domain) }
	return qualified && (within("kubernetes.io") || within("k8s.io")) && !within("kubelet.kubernetes.io") && !within("node.kubernetes.io") &&
		!slices.Contains(kubeletMaySet, key) && !placeholder.IsUnknown(namespace)
}

func refusedLabels(object map[string]any, spec manifest.Path) (refused []refusedLabel) {
	for _, section := range []string{"initConfiguration", "joinConfiguration"} {
		args := spec.Child(section, "nodeRegistration", "kubeletExtraArgs")
		for _, path := range manifest.Expand(object, args.Child("*")) {
			if manifest.String(object, path.Child("name")) == "node-labels" {
				path = path.Child("value")
			} else if path.Last() != "node-labels" {
				continue
			}
			labels := manifest.String(object, path)
			for _, pair := range strings.Split(labels, ",") {
				if key, _, _ := strings.Cut(strings.TrimSpace(pair), "="); kubeletRefuses(key) {
					start := strings.Index(labels, key)
					refused = append(refused, refusedLabel{path, text.Span{Start: start, End: start + len(key)}, key})
				}
			}
		}
	}
	return refused
}

// checkPatchedLabels finds the refused labels that a patch writes. A template's own are found in the template.
func (t trial) checkPatchedLabels(object *topology.Object) (issues []*issue) {
	if len(object.Writes) == 0 || model.KubeadmSpec(object.Kind()) == nil {
		return nil
	}
	for _, found := range refusedLabels(object.Value, model.KubeadmSpec(object.Kind())) {
		if write := object.Writer(object.ToTemplate(found.path)); write != nil {
			source := write.Operation.ValuePath()
			i := newWarning(kubeletLabel, valueOf(t.class.Object, source), refusedLabelMessage, found.key).about(write.Operation.Path)
			t.relateInputs(i, object, t.inputsAt(source))
			issues = append(issues, i)
		}
	}
	return issues
}
