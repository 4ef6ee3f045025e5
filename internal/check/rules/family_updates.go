package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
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
		update:   checkUpgradePlan,
		Doc: Doc{
			Summary: "A change lowers the Kubernetes version, skips a minor version, or has no upgrade plan.",
			Details: "The update is refused. A class that lists `kubernetesVersions` lets a Cluster skip, through a chain of upgrades.\n" +
				"A lower build tag, or a skip under the unsafe annotation, is accepted, and then the Cluster stops reconciling.",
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
		ID:       "stored-default",
		Severity: finding.Error,
		update:   checkStoredDefaults,
		Doc: Doc{
			Summary: "A Cluster has a variable's old default stored in it, which its changed or new class refuses.",
			Details: "The webhook writes defaults into the Cluster, nested ones too, and a server-side apply leaves them there. The update\n" +
				"is refused, or the Cluster stops reconciling. A client-side apply of the Cluster replaces them.",
			Before: `
kind: ClusterClass
spec:
  variables: [{name: size, required: false, schema: {openAPIV3Schema: {type: string, default: small}}}]
  patches: [{name: extension, external: {generatePatchesExtension: sizes}}]
`,
			Example: `
 kind: ClusterClass
 spec:
-  variables: [{name: size, required: false, schema: {openAPIV3Schema: {type: string, default: large, enum: [large]}}}]
+  variables: [{name: size, required: false, schema: {openAPIV3Schema: {type: string, default: large, enum: [small, large]}}}]
   patches: [{name: extension, external: {generatePatchesExtension: sizes}}]
`,
		},
	},
	&Rule{
		ID:       "apply-order",
		Severity: finding.Error,
		update:   checkApplyOrder,
		Doc: Doc{
			Summary: "A change to a class and its Cluster is refused whichever goes first.",
			Details: "A class cannot drop a worker class that is in use, and a Cluster cannot name one that does not exist yet. Add, move\n" +
				"and remove in three changes. It is a warning where applying the Cluster first, or all of it twice, works.",
			Example: `
 kind: ClusterClass
 spec:
   workers:
     machineDeployments:
-    - class: renamed
+    - class: spare
       bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: base}}
       infrastructure: {templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, name: base}}
 ---
 kind: Cluster
 spec:
   topology:
     workers:
       machineDeployments:
-      - {class: renamed, name: extra}
+      - {class: spare, name: extra}
`,
			Before: `
kind: ClusterClass
spec:
  workers:
    machineDeployments:
    - class: spare
      bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: base}}
      infrastructure: {templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, name: base}}
---
kind: Cluster
spec:
  topology:
    workers:
      machineDeployments:
      - {class: spare, name: extra}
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
