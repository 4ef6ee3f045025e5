package builds

import (
	"regexp"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var fluxVariableUnset = &rule.Rule{
	ID:       "flux-variable-unset",
	Severity: finding.Warning,
	Objects:  []rule.Check{checkUnsetVariables},
	Doc: rule.Doc{
		Summary: "A `${...}` has no value in the Flux Kustomization that applies it, so Flux makes it empty.",
		Details: "From Flux 2.9 on, the whole Kustomization fails instead, and this is an error. The release is that of\n" +
			"`gotk-components.yaml`, or the setting `flux`.\n\n" +
			"A script's own variable is written `$${x}`, and one that may be empty `${x:=}`. The annotation\n" +
			"`kustomize.toolkit.fluxcd.io/substitute: disabled` leaves a whole object alone.",
		Example: `
 # flux.yaml
 apiVersion: kustomize.toolkit.fluxcd.io/v1
 kind: Kustomization
 metadata: {name: nodes}
 spec:
   path: ./nodes
   targetNamespace: nodes
   postBuild:
     substitute: {site: north}
 ---
 # nodes/config.yaml
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: node}
 spec:
   preKubeadmCommands:
-  - for disk in a b; do mkdir /mnt/${disk}; done
+  - for disk in a b; do mkdir /mnt/$${disk}; done
`,
	},
}

func checkUnsetVariables(p *rule.Pass) {
	for _, unset := range p.Object.Unset {
		at := p.At(unset.Path)
		written := p.Object.Origin(unset.Path)
		var uses []text.Span
		if node := written.Locate(); node.Found {
			source := node.Node.Span.In(written.File.Text)
			for _, match := range regexp.MustCompile(`\$\$|\$\{`+regexp.QuoteMeta(unset.Name)+`\b`).FindAllStringIndex(source, -1) {
				if source[match[0]+1] == '{' {
					uses = append(uses, text.Span{Start: node.Node.Span.Start + match[0], End: node.Node.Span.Start + match[1]})
				}
			}
		}
		if p.Pin(p.Object); uses != nil {
			at.Exact = &uses[0]
		}
		i := p.Report(at, "${%s} has no value in the Flux Kustomization, so Flux makes it empty", unset.Name)
		if unset.Fails {
			i.As(finding.Error).Rewording("${%s} has no value in the Flux Kustomization, so Flux applies nothing of it", unset.Name)
		}
		var respellings, escapes []text.Edit
		for _, use := range uses {
			respellings = append(respellings, text.Edit{Span: use, Text: "${" + unset.Suggestion})
			escapes = append(escapes, text.Edit{Span: text.At(use.Start), Text: "$"})
		}
		if unset.Suggestion != "" {
			i.Adding("; did you mean ${%s}?", unset.Suggestion).Fix(rule.Unsafe, "Change to ${"+unset.Suggestion+"}",
				rule.EditText(written.File, respellings...))
		} else {
			i.Adding("; give it one, or write $${%s} to leave it for a script", unset.Name).
				Fix(rule.Unsafe, "Escape it as $${"+unset.Name+"}", rule.EditText(written.File, escapes...))
		}
	}
}

var fluxNamespaceMissing = &rule.Rule{
	ID:       "flux-namespace-missing",
	Severity: finding.Error,
	Objects:  []rule.Check{checkNamespace},
	Doc: rule.Doc{
		Summary: "A Flux Kustomization applies an object that has no namespace, and gives it none.",
		Details: "Unlike kubectl, Flux has no default namespace. It refuses the object, and applies nothing of the Kustomization.",
		Example: `
 # flux.yaml
 apiVersion: kustomize.toolkit.fluxcd.io/v1
 kind: Kustomization
 metadata: {name: nodes}
 spec:
   path: ./nodes
+  targetNamespace: nodes
 ---
 # nodes/config.yaml
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: node}
 spec:
   preKubeadmCommands: [swapoff -a]
`,
	},
}

// checkNamespace reports on the first such object of a Kustomization, since one setting mends them all.
func checkNamespace(p *rule.Pass) {
	if !p.Object.LacksNamespace || p.Object.IsPartial() {
		return
	}
	p.Pin(p.Object)
	isRefused := func(object *build.Object) bool {
		version := p.Schema(object)
		return object.LacksNamespace && version != nil && version.Kind.IsNamespaced()
	}
	if objects := p.Object.Unit.Objects; isRefused(p.Object) && objects[slices.IndexFunc(objects, isRefused)].ID() == p.Object.ID() {
		at := p.Object.Unit.Definition()
		p.Report(rule.NameOf(p.Object), "this %s has no namespace, so Flux refuses it; give it one, or set targetNamespace", p.Object.Kind).
			About(manifest.P("metadata.namespace")).Relate(rule.InText(at.File, at.KeySpan()), "the Kustomization that applies it")
	}
}

var clusterDeleted = &rule.Rule{
	ID:       "cluster-deleted",
	Severity: finding.Warning,
	Applied:  eachBuildProblem(origin.Deletes),
	Doc: rule.Doc{
		Summary: "A change makes Flux or Argo CD delete a Cluster that the repository still describes.",
		Details: "That happens when a HelmRelease is renamed or gets another release name or namespace, when a deployer that prunes is\n" +
			"renamed or no longer gets the Cluster's file, and when `force` meets a refused update. Shield the Cluster in an earlier commit,\n" +
			"with `prune: false`, `suspend: true` or `helm.sh/resource-policy: keep`, since a shield counts only once it is in the cluster.",
		Before: `
# flux.yaml
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: edge}
spec: {path: ./edge, targetNamespace: edge, prune: true}
---
# edge/cluster.yaml
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: edge}
spec: {paused: true}
`,
		Example: `
 # flux.yaml
 apiVersion: kustomize.toolkit.fluxcd.io/v1
 kind: Kustomization
-metadata: {name: edge-clusters}
+metadata: {name: edge}
 spec: {path: ./edge, targetNamespace: edge, prune: true}
 ---
 # edge/cluster.yaml
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: Cluster
 metadata: {name: edge}
 spec: {paused: true}
`,
	},
}
