package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
)

var providers = family("Providers and policies",
	&Rule{
		ID:       "provider-rule",
		Severity: finding.Error,
		objects:  eachObjection(byWebhook),
		Doc: Doc{
			Summary: "A provider's webhook refuses the object, by a rule of a built-in pack or of your own.",
			Details: "The rules also run on generated objects, and on what a template makes for each Machine. The finding is a warning\n" +
				"where the pack is not proven on your release of the provider. See [Providers](providers.md).",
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
	},
	&Rule{
		ID:       "provider-feature-gate",
		Severity: finding.Warning,
		objects:  eachObjection(byFeatureGate),
		Doc: Doc{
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
	},
	&Rule{
		ID:       "provider-needs",
		Severity: finding.Warning,
		objects:  append(eachObjection(byController), checkEmptyRequired),
		Doc: Doc{
			Summary: "The object is accepted, but lacks something that its provider's controller needs.",
			Details: "No webhook checks it, so the mistake shows only when the cluster never becomes ready.",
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
   - {at: spec.size, controller: true, refuse: "self == 'large' && !has(parent.image)", message: needs an image}
 ---
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata: {name: node}
-spec: {size: large}
+spec: {size: large, image: toy-linux}
`,
		},
	},
	&Rule{
		ID:       "admission-policy",
		Severity: finding.Error,
		objects:  eachObjection(byPolicy),
		Doc: Doc{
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
	},
)
