package rules

import (
	"github.com/capi-ls/capi-ls/internal/finding"
)

var updates = family("Updates, under check --base",
	&Rule{
		ID:       "immutable-field",
		Severity: finding.Error,
		update:   eachUpdateFault(immutableChange, explainImmutable),
		Doc: Doc{
			Summary: "A change edits a field that cannot change once the object exists.",
			Details: "The update is refused. Create a new object under another name.",
			Before: `
kind: KubeadmControlPlaneTemplate
metadata: {name: base}
`,
			Example: `
 kind: KubeadmControlPlaneTemplate
+metadata: {name: base-2}
 spec:
   template:
     spec:
       kubeadmConfigSpec: {postKubeadmCommands: [sync]}
+---
+kind: ClusterClass
+spec:
+  controlPlane:
+    templateRef: {name: base-2}
`,
		},
	},
	&Rule{
		ID:       "version-change",
		Severity: finding.Error,
		update:   eachUpdateFault(versionChange, explainVersionChange),
		Doc: Doc{
			Summary: "A change lowers the Kubernetes version, or skips a minor version.",
			Details: "The update is refused. A class that lists `kubernetesVersions` lets a Cluster skip, through a chain of upgrades.",
			Before: `
kind: Cluster
spec:
  topology:
    version: v1.32.4
`,
			Example: `
 kind: Cluster
 spec:
   topology:
-    version: v1.34.1
+    version: v1.33.5
`,
		},
	},
	&Rule{
		ID:       "update-refused",
		Severity: finding.Error,
		update:   eachUpdateFault(otherChange, explainUpdate),
		Doc: Doc{
			Summary: "A webhook, or a CEL rule or a policy that compares old and new, refuses a change.",
			Details: "The object would be accepted as a new one, but not as an update.",
			Before: `
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: ToyManagedControlPlane
metadata: {name: edge}
spec: {version: v1.34.1, tier: standard}
`,
			Example: `
 apiVersion: controlplane.cluster.x-k8s.io/v1beta2
 kind: ToyManagedControlPlane
 metadata: {name: edge}
-spec: {version: v1.34.1, tier: free}
+spec: {version: v1.34.2, tier: standard}
`,
		},
	},
	&Rule{
		ID:       "template-edited",
		Severity: finding.Warning,
		update:   checkTemplateEdit,
		Doc: Doc{
			Summary: "A provider's machine or cluster template is edited under the same name.",
			Details: "By Cluster API's contract, providers refuse this. It is an error where a [rule pack](providers.md) has proven that, and\n" +
				"is not reported where a pack knows that the provider allows it.",
			Before: `
kind: ToyClusterTemplate
spec: {template: {spec: {region: north}}}
`,
			Example: `
 kind: ToyClusterTemplate
+metadata: {name: base-2}
 spec: {template: {spec: {region: south}}}
+---
+kind: ClusterClass
+spec:
+  infrastructure:
+    templateRef: {name: base-2}
`,
		},
	},
	&Rule{
		ID:       "removed-in-use",
		Severity: finding.Error,
		update:   checkRemovedInUse,
		Doc: Doc{
			Summary: "A change removes a class, a worker class or a variable that a Cluster still uses.",
			Details: "The update is refused, or the Clusters stop reconciling. A cluster stores a variable's default in each " +
				"Cluster, so that\n" +
				"counts as a use.",
			Before: `
kind: ClusterClass
spec:
  variables:
  - name: image
    required: false
    schema: {openAPIV3Schema: {type: string, default: toy-linux}}
  patches:
  - name: example
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: ToyMachineTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/image
        valueFrom: {variable: image}
`,
			Example: `
 kind: ClusterClass
+spec:
+  variables:
+  - name: image
+    required: false
+    schema: {openAPIV3Schema: {type: string, default: toy-linux-2}}
+  patches:
+  - name: example
+    definitions:
+    - selector:
+        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
+        kind: ToyMachineTemplate
+        matchResources: {controlPlane: true}
+      jsonPatches:
+      - op: add
+        path: /spec/template/spec/image
+        valueFrom: {variable: image}
-spec: {variables: null, patches: null}
`,
		},
	},
)
