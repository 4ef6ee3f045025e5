package providers

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

var providerRule = &rule.Rule{
	ID:       "provider-rule",
	Severity: finding.Error,
	Objects:  eachObjection(subject.ByWebhook),
	Doc: rule.Doc{
		Summary: "A provider's webhook refuses the object, by a rule of a built-in pack or of your own.",
		Details: "The rules also run on generated objects, and on what a template makes for each Machine. The finding is a warning\n" +
			"where the pack is not proven, or was not compared with your release of the provider. See [Providers](providers.md).",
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
   - {at: spec.image, refuse: "self.endsWith('-beta')", message: is not released yet}
 ---
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata: {name: node}
-spec: {size: small, image: toy-linux-beta}
+spec: {size: small, image: toy-linux}
`,
	},
}

var providerFeatureGate = &rule.Rule{
	ID:       "provider-feature-gate",
	Severity: finding.Warning,
	Objects:  eachObjection(subject.ByFeatureGate),
	Doc: rule.Doc{
		Summary: "The object uses a feature whose gate is off by default in its provider.",
		Details: "The webhook refuses the object unless the gate is on. The files do not show that, so turn this rule off if it is.",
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
   - {at: spec.image, gate: CustomImages, message: is refused}
 ---
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata: {name: node}
-spec: {size: small, image: toy-linux}
+spec: {size: small}
`,
	},
}

var admissionPolicy = &rule.Rule{
	ID:       "admission-policy",
	Severity: finding.Error,
	Objects:  eachObjection(subject.ByPolicy),
	Doc: rule.Doc{
		Summary: "A ValidatingAdmissionPolicy in the workspace refuses the object, or one that it generates.",
		Details: "A policy counts only if the workspace has a binding for it. The finding is a warning if that binding only warns.",
		Example: `
 apiVersion: admissionregistration.k8s.io/v1
 kind: ValidatingAdmissionPolicy
 metadata: {name: small-machines}
 spec:
   matchConstraints:
     resourceRules:
     - {apiGroups: [infrastructure.cluster.x-k8s.io], apiVersions: ["*"], operations: [CREATE], resources: [toymachines]}
   validations:
   - {expression: "object.spec.size != 'large'", message: large machines need approval}
 ---
 apiVersion: admissionregistration.k8s.io/v1
 kind: ValidatingAdmissionPolicyBinding
 metadata: {name: small-machines}
 spec: {policyName: small-machines, validationActions: [Deny]}
 ---
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata: {name: node}
-spec: {size: large}
+spec: {size: small}
`,
	},
}

// eachObjection makes the checks that report the objections of one source, to written objects and to generated ones.
func eachObjection(source subject.ObjectionSource) []rule.Check {
	written := func(p *rule.Pass) {
		for _, o := range subject.ObjectionsOf(p).List {
			if o.Source == source {
				reportWritten(p, o)
			}
		}
	}
	generated := subject.EachGenerated(func(p subject.TrialPass, object *topology.Object) {
		for _, o := range p.Trial.Objections[object] {
			if o.Source == source {
				p.Trial.ReportObjection(p.Reporter, object, o)
			}
		}
	})
	return []rule.Check{written, generated}
}

func reportWritten(p *rule.Pass, o subject.Objection) {
	i := p.Report(o.PlaceIn(p.Object), "%s", o.Words).About(o.Path)
	if o.CopyKind != "" {
		i.Rewording("each %s made from this template %s: %s", o.CopyKind, o.Fate(), o.Words)
	}
	i.OnlyOnCreate = o.Only == pack.Create && o.CopyKind == ""
	i.IsAbsence = !p.Has(i.At.Path)
	o.Qualify(i)
	subject.OfferPackFix(i, p.Object, o.Fix)
}

var providerNeeds = &rule.Rule{
	ID:       "provider-needs",
	Severity: finding.Warning,
	Objects:  append(eachObjection(subject.ByController), checkEmptyRequired, checkWants),
	Doc: rule.Doc{
		Summary: "The object is accepted, but lacks something that a controller needs, or disagrees with another object of its Cluster.",
		Details: "No webhook checks it, so the mistake shows only when the cluster never becomes ready. The packs' needs compare ports,\n" +
			"bootstrap formats, zones, metadata keys and address pools, on written and generated objects. See [Providers](providers.md).",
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
   needs:
   - {at: size, refuse: "self == 'large' && !has(spec.image)", message: a large machine boots only from an image}
 ---
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata: {name: node}
-spec: {size: large}
+spec: {size: large, image: toy-linux}
`,
	},
}

// checkEmptyRequired finds a field that the CRD requires and the author has left out, which the provider's webhook lets in by
// writing an empty string there.
func checkEmptyRequired(p *rule.Pass) {
	spec := manifest.P("spec")
	if _, isTemplate := p.TemplateRole(); isTemplate {
		spec = contract.TemplateSpec
	}
	admitted := p.Admission()
	if !admitted.IsWhole() || model.IsUpstream(p.Object.Group(), p.Object.Kind) {
		return
	}
	stored := admitted.Result.Stored
	for _, name := range shape.Constraints(p.SchemaAt(spec)).Required {
		path := spec.Child(name)
		if value, _ := manifest.Get(stored.Value, path); value != "" || p.Has(path) || slices.ContainsFunc(stored.Unknown, path.Under) {
			continue
		}
		if _, supplier := p.Supplier(p.Object, path); supplier == nil && !isFilledInLater(p, path) {
			p.Report(p.AtKey(path), "%s is left out; the cluster accepts that only because the provider's webhook makes it empty", name).
				IsAbsence = true
		}
	}
}

// isFilledInLater reports whether a template's empty field gets a value in the object that is generated from it,
// or whether the pack fills it in once Cluster API has labelled the object.
func isFilledInLater(p *rule.Pass, path manifest.Path) bool {
	if role, _ := p.TemplateRole(); role == model.ControlPlane && path.Equal(subject.TemplateVersionPath) {
		return true
	}
	return slices.ContainsFunc(p.KnownKinds(p.Object.Group(), contract.GeneratedKind(p.Object.Kind)), func(kind *pack.Kind) bool {
		return kind.HasDefaultFor(path.Last())
	})
}
