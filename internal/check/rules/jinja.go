package rules

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/embedded/nodetext"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// checkJinja holds a kubeadm configuration to its format. As cloud-config it is one Jinja template, and as Ignition it is none.
func checkJinja(p *pass, n *node) {
	if !n.IsKubeadm || n.isPatchable {
		return
	}
	switch n.stringAt(n.spec.Child(n.Format...)) {
	case "", "cloud-config":
		checkRenderedByJinja(p, n)
	case "ignition":
		checkNotRenderedByJinja(p, n)
	}
}

func checkRenderedByJinja(p *pass, n *node) {
	texts := n.commands(slices.Concat(n.Scripts...)...)
	for _, file := range n.files() {
		// The bootstrap provider has rendered a file with a contentFormat before cloud-init sees it.
		if file.content != "" && n.stringAt(file.entry.Child("contentFormat")) != "Template" {
			texts = append(texts, file.entry.Child("content"))
		}
	}
	mayHide := func(path manifest.Path) bool {
		return strings.Contains(n.stringAt(path), "endraw") || strings.Contains(n.stringAt(path), "#}")
	}
	for _, path := range texts {
		fault := nodetext.NotJinja(n.stringAt(path))
		if fault != nil && n.isKnownAt(path) && n.isWholeAt(n.spec.Child(n.Format...)) && !slices.ContainsFunc(texts, mayHide) {
			p.reportIn(n.traced, spotIn{path: path, inside: &fault.Span}, "",
				"cloud-init renders all of the bootstrap data with Jinja, to which %s, so none of it runs; "+
					"put the text between {%% raw %%} and {%% endraw %%}", fault.Message).Suppressible = true
		}
	}
}

func checkNotRenderedByJinja(p *pass, n *node) {
	for _, registration := range manifest.Expand(n.value, n.spec.Child("*", "nodeRegistration")) {
		manifest.Walk(manifest.Map(n.value, registration), slices.Clone(registration), func(path manifest.Path, value any) {
			if span := nodetext.InstanceData(manifest.String(value, nil)); span != nil && n.isKnownAt(path) && !n.scriptsMention("{{") {
				p.reportIn(n.traced, spotIn{path: slices.Clone(path), inside: span}, "",
					"only cloud-init fills this in, and the format is ignition, so kubeadm gets the braces as text")
			}
		})
	}
}
