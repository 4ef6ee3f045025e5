package boot

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/embedded/nodetext"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

var jinjaRule = &rule.Rule{
	ID:       "jinja",
	Severity: finding.Warning,
	Objects:  []rule.Check{node.Each(checkJinja)},
	Doc: rule.Doc{
		Summary: "A command or a file has text that breaks cloud-init's Jinja, or an Ignition configuration relies on Jinja.",
		Details: "kubeadm's cloud-config is one Jinja template. A Go template for another program, or the `{#` of a shell's\n" +
			"`${#list[@]}`, makes cloud-init drop all of it. Under `format: ignition` nothing renders `{{ ds.meta_data }}`.",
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

// checkJinja holds a kubeadm configuration to its format. As cloud-config it is one Jinja template, and as Ignition it is none.
func checkJinja(p *rule.Pass, n *node.Node) {
	if !n.IsKubeadm || n.IsPatchable {
		return
	}
	switch n.StringAt(n.Spec.Child(n.Format...)) {
	case "", "cloud-config":
		checkRenderedByJinja(p, n)
	case "ignition":
		checkNotRenderedByJinja(p, n)
	}
}

func checkRenderedByJinja(p *rule.Pass, n *node.Node) {
	texts := n.Commands(slices.Concat(n.Scripts...)...)
	for _, file := range n.Files() {
		// The bootstrap provider has rendered a file with a contentFormat before cloud-init sees it.
		if file.Content != "" && n.StringAt(file.Entry.Child("contentFormat")) != "Template" {
			texts = append(texts, file.Entry.Child("content"))
		}
	}
	mayHide := func(path manifest.Path) bool {
		return strings.Contains(n.StringAt(path), "endraw") || strings.Contains(n.StringAt(path), "#}")
	}
	for _, path := range texts {
		fault := nodetext.NotJinja(n.StringAt(path))
		if fault != nil && n.IsKnownAt(path) && n.IsWholeAt(n.Spec.Child(n.Format...)) && !slices.ContainsFunc(texts, mayHide) {
			node.ReportIn(p.Reporter, n.Traced, node.Spot{Path: path, Inside: &fault.Span}, "",
				"cloud-init renders all of the bootstrap data with Jinja, to which %s, so none of it runs; "+
					"put the text between {%% raw %%} and {%% endraw %%}", fault.Message).Suppressible = true
		}
	}
}

func checkNotRenderedByJinja(p *rule.Pass, n *node.Node) {
	for _, registration := range manifest.Expand(n.Value, n.Spec.Child("*", "nodeRegistration")) {
		manifest.Walk(manifest.Map(n.Value, registration), slices.Clone(registration), func(path manifest.Path, value any) {
			if span := nodetext.InstanceData(manifest.String(value, nil)); span != nil && n.IsKnownAt(path) && !n.ScriptsMention("{{") {
				node.ReportIn(p.Reporter, n.Traced, node.Spot{Path: slices.Clone(path), Inside: span}, "",
					"only cloud-init fills this in, and the format is ignition, so kubeadm gets the braces as text")
			}
		})
	}
}
