package providers

import (
	"cmp"
	"fmt"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

var packMistake = &rule.Rule{
	ID:       "pack-mistake",
	Severity: finding.Warning,
	Settings: checkPacks,
	Doc: rule.Doc{
		Summary: "A rule pack of your own names a field, a kind or an API version that no object can have.",
		Details: "Such a rule never runs, so every object passes it. Paths, defaults, fixes and the fields that expressions read are held\n" +
			"against the CRDs. The entry also counts as not checked, so `--strict` fails.",
		Example: `
 # .capi-ls.yaml
 version: 1
 packs: [toy-pack.yaml]
 ---
 # toy-pack.yaml
 version: 1
 kinds:
 - kind: ToyMachine
   group: infrastructure.cluster.x-k8s.io
   rules:
-  - {at: spec.imgae, refuse: "self.endsWith('-beta')", message: is not released yet}
+  - {at: spec.image, refuse: "self.endsWith('-beta')", message: is not released yet}
`,
	},
}

func checkPacks(p *rule.WorkspacePass) {
	for _, mistake := range p.PackMistakes() {
		p.Report(rule.InText(mistake.Source, mistake.Span), "%s", mistake.Message)
	}
}

var providerContract = &rule.Rule{
	ID:       "provider-contract",
	Severity: finding.Error,
	Settings: checkContracts,
	Doc: rule.Doc{
		Summary: "A provider's release follows only the v1beta1 contract, which the stated release of Cluster API is due to drop.",
		Details: "Cluster API plans that for v1.16, after which it no longer reconciles the provider's objects. A provider that is not\n" +
			"pinned is judged by the labels of its CRDs, with a warning at one of its objects.",
		Example: `
 # .capi-ls.yaml
 version: 1
 clusterAPI: v1.16
 providers:
-- {name: rke2, version: v0.21.1}
+- {name: rke2, version: v0.25.0}
`,
	},
}

func checkContracts(p *rule.WorkspacePass) {
	if !p.Target.Release.DropsV1Beta1() {
		return
	}
	follows := "follows only the v1beta1 contract, which Cluster API " + release.WithoutV1Beta1.String() + " is due to drop"
	reported := map[string]bool{}
	for i, pin := range p.Config.Providers {
		provider, file := builtin.Named(pin.Name), p.Read(p.Config.Path)
		if provider.OldContract.Releases.Has(pin.Version) && file != nil {
			span := p.Config.Source.Documents[0].Locate(manifest.P("providers").Index(i).Child("version")).ValueSpan()
			p.Report(rule.InText(file, span), "%s %s %s; %s", pin.Name, pin.Version, follows, wayOut(provider))
			reported[provider.Name] = true
		}
	}
	first := map[string]*build.Object{}
	for _, object := range p.Checked {
		if !hasOnlyOldContract(p, object) {
			continue
		}
		name := cmp.Or(builtin.Of(object.Kind).Name, "the provider of "+object.Kind)
		if !reported[name] && (first[name] == nil || isBefore(object, first[name])) {
			first[name] = object
		}
	}
	for _, name := range manifest.Keys(first) {
		object, which := first[name], name
		if assumed := p.Schema(object).Kind.Assumption(); assumed != nil {
			which = fmt.Sprint("the assumed ", assumed)
		}
		p.Report(rule.ValueOf(object, subject.KindPath), "by its CRDs, %s %s; %s", which, follows, wayOut(builtin.Of(object.Kind))).
			As(finding.Warning)
	}
}

func hasOnlyOldContract(p *rule.WorkspacePass, object *build.Object) bool {
	version := p.Schema(object)
	if version == nil || model.IsUpstream(object.Group(), object.Kind) {
		return false
	}
	labels := version.Kind.Labels()
	return labels[workspace.CoreGroup+"/"+model.V1Beta1] != "" && labels[workspace.CoreGroup+"/"+model.V1Beta2] == ""
}

func isBefore(a, b *build.Object) bool {
	return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) < 0
}

func wayOut(provider *builtin.Provider) string {
	if first := provider.OldContract.LeftIn; first != "" {
		return "upgrade it to " + first + " or later first"
	}
	return "it needs a release that follows v1beta2 first"
}
