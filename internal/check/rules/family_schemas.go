package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
)

var schemas = family("Schemas",
	&Rule{
		ID:       "unknown-kind",
		Severity: finding.Error,
		text:     checkHeaderGroups,
		objects:  []check{checkOwnKind, eachReference(unservedType, explainReferencedKind)},
		Doc: Doc{
			Summary: "An object or a reference names a kind that its API group does not have.",
			Details: "The API server has no such resource. A reference to one is accepted, and never resolves.",
			Example: `
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
-kind: KubeadmConfgi
+kind: KubeadmConfig
 metadata: {name: edge}
 spec: {format: cloud-config}
`,
		},
	},
	&Rule{
		ID:       "unserved-version",
		Severity: finding.Error,
		objects:  []check{checkOwnVersion, eachReference(unservedType, explainReferencedVersion)},
		Doc: Doc{
			Summary: "The kind's CRD does not serve this `apiVersion`.",
			Details: "The API server has no such resource.",
			Example: `
-apiVersion: bootstrap.cluster.x-k8s.io/v1alpha4
+apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: edge}
 spec: {format: cloud-config}
`,
		},
	},
	&Rule{
		ID:          "deprecated-version",
		Severity:    finding.Info,
		OncePerFile: true,
		objects:     []check{checkDeprecation},
		Doc: Doc{
			Summary: "The `apiVersion` is served, but deprecated.",
			Details: "The API server accepts it with a warning. Cluster API is due to stop serving v1beta1 in v1.16; `capi-ls " +
				"migrate` moves\n" +
				"files to v1beta2.",
			Example: `
-apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
+apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: edge}
 spec: {format: cloud-config}
`,
		},
	},
	&Rule{
		ID:          "no-schema",
		Severity:    finding.Info,
		OncePerFile: true,
		objects:     []check{checkHasSchema},
		Doc: Doc{
			Summary: "A provider's object was not checked, since its CRD is not known.",
			Details: "A cluster with the provider installed does check it. Get the CRDs with `capi-ls schemas add`, pass `--crds`, or keep\n" +
				"them in the workspace.",
			Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
-kind: ElsewhereMachine
+kind: ToyMachine
 metadata: {name: edge}
 spec: {size: small}
`,
		},
	},
	&Rule{
		ID:       "unknown-field",
		Severity: finding.Error,
		objects:  []check{eachRefusal(unknownField, explainUnknownField)},
		Doc: Doc{
			Summary: "A field is not in the kind's schema: it is misspelled, at the wrong depth, or from another API version.",
			Details: "Strict field validation, which is kubectl's default, refuses the object. A lenient client has the field dropped\n" +
				"silently.",
			Example: `
 kind: Cluster
 spec:
   topology:
     controlPlane:
-      replica: 3
+      replicas: 3
`,
		},
	},
	&Rule{
		ID:       "missing-field",
		Severity: finding.Error,
		text:     checkHeaderKeys,
		objects:  []check{checkHasKind, eachRefusal(missingFields, explainMissing)},
		Doc: Doc{
			Summary: "A required field is absent or null.",
			Details: "The API server refuses the object. A template is validated as it is stored, so a patch cannot supply the field.",
			Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata: {name: edge}
 spec:
   image: toy-linux
+  size: small
`,
		},
	},
	&Rule{
		ID:       "wrong-type",
		Severity: finding.Error,
		objects:  []check{eachRefusal(wrongType, explainValue)},
		Doc: Doc{
			Summary: "A value has another type than its field takes.",
			Details: "The API server refuses the object. kubectl reads YAML 1.1, so a bare `1.30` is a number, and `yes`, " +
				"`no`, `on` and `off`\n" +
				"are booleans.",
			Example: `
 kind: ToyMachineTemplate
 spec:
   template:
     spec:
-      image: 1.30
+      image: "1.30"
`,
		},
	},
	&Rule{
		ID:       "invalid-value",
		Severity: finding.Error,
		objects:  []check{eachRefusal(invalidValue, explainValue)},
		Doc: Doc{
			Summary: "A value is outside its field's enum, pattern, format, bounds or length.",
			Details: "The API server refuses the object.",
			Example: `
 kind: ToyMachineTemplate
 spec:
   template:
     spec:
-      size: lrage
+      size: large
`,
		},
	},
	&Rule{
		ID:       "duplicate-item",
		Severity: finding.Error,
		objects:  []check{eachRefusal(duplicateItem, explainValue)},
		Doc: Doc{
			Summary: "A list has two items with the same key, or a set has the same value twice.",
			Details: "The API server refuses the object.",
			Example: `
 kind: Cluster
 spec:
   topology:
     workers:
       machineDeployments:
       - {class: worker, name: spot}
-      - {class: worker, name: spot}
+      - {class: worker, name: spot-2}
`,
		},
	},
	&Rule{
		ID:       "invalid-metadata",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutMetadata, explainWebhook)},
		Doc: Doc{
			Summary: "A name, a namespace, a label or an annotation is not one that Kubernetes allows.",
			Details: "The API server or a webhook refuses the object.",
			Example: `
 kind: Cluster
 metadata:
   labels:
-    team: data science
+    team: data-science
`,
		},
	},
	&Rule{
		ID:       "schema-rule",
		Severity: finding.Error,
		objects:  []check{eachRefusal(brokenSchemaRule, explainValue)},
		Doc: Doc{
			Summary: "A CEL rule in the kind's CRD fails.",
			Details: "The API server refuses the object with the rule's message.",
			Example: `
 kind: ToyMachineTemplate
 spec:
   template:
     spec:
       maxPrice: "0.10"
+      spot: true
`,
		},
	},
)
