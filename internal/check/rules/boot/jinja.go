package boot

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/cloudinit"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

var jinjaRule = &rule.Rule{
	ID:       "jinja",
	Severity: finding.Error,
	Objects:  []rule.Check{node.Faults(embedded.Jinja), node.Each(checkNotRenderedByJinja)},
	Doc: rule.Doc{
		Summary: "A command or a file has text that breaks cloud-init's Jinja, or an Ignition configuration relies on Jinja.",
		Details: "The cloud-config of kubeadm and of RKE2 is one Jinja template. A Go template for another program, the `{#` of a\n" +
			"shell's `${#list[@]}`, or double quotes inside a command's `{{ }}` make cloud-init drop all of it. A name that is\n" +
			"only printed wrongly is a warning, and so is `{{ ds.meta_data }}` under `format: ignition`, where nothing renders it.",
		Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       postKubeadmCommands:
-      - crictl info -o go-template --template '{{ .status }}'
+      - crictl info -o go-template --template '{% raw %}{{ .status }}{% endraw %}'
`,
	},
}

func checkNotRenderedByJinja(p *rule.Pass, n *node.Node) {
	if !n.IsKubeadm || n.IsPatchable || n.FormatName() != node.Ignition {
		return
	}
	for _, registration := range manifest.Expand(n.Value, n.Spec.Child("*", "nodeRegistration")) {
		manifest.Walk(manifest.Map(n.Value, registration), slices.Clone(registration), func(path manifest.Path, value any) {
			if span := cloudinit.InstanceData(manifest.String(value, nil)); span != nil && n.IsKnownAt(path) && !n.ScriptsMention("{{") {
				node.ReportIn(p.Reporter, n.Traced, node.Spot{Path: slices.Clone(path), Inside: span}, "",
					"only cloud-init fills this in, and the format is ignition, so kubeadm gets the braces as text").As(finding.Warning)
			}
		})
	}
}
