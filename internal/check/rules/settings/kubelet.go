package settings

import (
	"strings"

	kubeletapis "k8s.io/kubelet/pkg/apis"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

const refusedLabelMessage = "the kubelet refuses to start with the label %q, so the node never joins; " +
	"set it on the Machine, from where Cluster API copies node-role labels to the Node"

// refusedLabel is a key in a kubelet's node-labels argument.
type refusedLabel struct {
	path manifest.Path
	span text.Span
	key  string
}

func kubeletRefuses(key string) bool {
	namespace, _, qualified := strings.Cut(key, "/")
	within := func(domain string) bool { return namespace == domain || strings.HasSuffix(namespace, "."+domain) }
	return qualified && (within("kubernetes.io") || within("k8s.io")) && !kubeletapis.IsKubeletLabel(key) && !placeholder.IsUnknown(namespace)
}

func refusedLabels(object map[string]any, spec manifest.Path) (refused []refusedLabel) {
	for _, section := range []string{"initConfiguration", "joinConfiguration"} {
		for _, arg := range model.ArgumentsIn(object, spec.Child(section, "nodeRegistration", "kubeletExtraArgs")) {
			if arg.Name != "node-labels" {
				continue
			}
			path := arg.ValuePath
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

var kubeletLabel = &rule.Rule{
	ID:       "kubelet-label",
	Severity: finding.Warning,
	Objects:  []rule.Check{forKubeadm(checkKubeletLabels), subject.EachGenerated(checkPatchedLabels)},
	Doc: rule.Doc{
		Summary: "`node-labels` gives the kubelet a label in a namespace that Kubernetes reserves.",
		Details: "The kubelet refuses to start, so the node never joins. Put a `node-role` label on the Machine: Cluster " +
			"API copies it to\n" +
			"the Node.",
		Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: node-labels, value: node-role.kubernetes.io/worker=}
+          - {name: node-labels, value: example.com/role=worker}
`,
	},
}

func checkKubeletLabels(p *rule.Pass, spec manifest.Path) {
	for _, found := range refusedLabels(p.Object.Value, spec) {
		p.Report(rule.PartOf(p.Object, found.path, found.span), refusedLabelMessage, found.key)
	}
}

// checkPatchedLabels finds the refused labels that a patch writes. A template's own are found in the template.
func checkPatchedLabels(p subject.TrialPass, object *topology.Object) {
	if len(object.Writes) == 0 || model.KubeadmSpec(object.Kind()) == nil {
		return
	}
	for _, found := range refusedLabels(object.Value, model.KubeadmSpec(object.Kind())) {
		if write := object.Writer(object.ToTemplate(found.path)); write != nil {
			source := write.Operation.ValuePath()
			i := p.Report(p.Trial.InClass(source), refusedLabelMessage, found.key).About(write.Operation.Path)
			p.Trial.ShowInputs(i, object, source)
		}
	}
}
