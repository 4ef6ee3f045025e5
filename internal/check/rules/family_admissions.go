package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
)

var admissions = family("Admission",
	&Rule{
		ID:       "feature-disabled",
		Severity: finding.Error,
		objects:  []check{eachRefusal(featureDisabled, explainWebhook)},
		Doc: Doc{
			Summary: "The object uses a feature whose gate `.capi-ls.yaml` says is off.",
			Details: "The webhook refuses the object. Every gate counts as on unless the configuration says otherwise.",
			Example: `
 # .capi-ls.yaml
 version: 1
 featureGates:
-  ClusterTopology: false
+  ClusterTopology: true
`,
		},
	},
	&Rule{
		ID:       "variable-schema",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutVariableSchema, explainWebhook)},
		Doc: Doc{
			Summary: "A ClusterClass variable has a name, a schema, a default or a CEL rule that is not valid.",
			Details: "The webhook refuses the class.",
			Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: false
     schema:
-      openAPIV3Schema: {type: string, default: 12}
+      openAPIV3Schema: {type: string, default: toy-linux-12}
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
		},
	},
	&Rule{
		ID:       "patch-selector",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutPatchSelector, explainPatchSelector)},
		Doc: Doc{
			Summary: "A patch's selector matches none of the class's templates.",
			Details: "The webhook refuses the class. `apiVersion` and `kind` must equal those of a reference exactly, for every part that\n" +
				"`matchResources` names.",
			Example: `
 kind: ClusterClass
 spec:
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
-        kind: ToyClusterTemplate
+        kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
         value: toy-linux
`,
		},
	},
	&Rule{
		ID:       "invalid-patch",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutPatch, explainPatch), forKind("ClusterClass", checkEmptyPatches)},
		Doc: Doc{
			Summary: "A patch has a path, an index, a value source or a Go template that is not allowed.",
			Details: "The webhook refuses the class. A path starts with `/spec`, only `add` may name an index and only 0, and " +
				"Helm's functions\n" +
				"such as `toYaml` do not exist. A patch with an empty list of definitions is accepted, and then no Cluster reconciles.",
			Example: `
 kind: ClusterClass
 spec:
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: controlplane.cluster.x-k8s.io/v1beta2
         kind: KubeadmControlPlaneTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
-        path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands/1
+        path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands/-
         value: sync
`,
		},
	},
	&Rule{
		ID:       "variable-undeclared",
		Severity: finding.Error,
		objects: []check{
			eachRefusal(undeclaredVariable, explainUndeclared),
			eachRefusal(patchReadsUndeclared, explainVariableSource),
		},
		Doc: Doc{
			Summary: "A Cluster sets, or a patch reads, a variable that the class does not declare.",
			Details: "The webhook refuses the object.",
			Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: true
     schema: {openAPIV3Schema: {type: string}}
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
 ---
 kind: Cluster
 spec:
   topology:
     variables:
-    - {name: imgae, value: toy-linux}
+    - {name: image, value: toy-linux}
`,
		},
	},
	&Rule{
		ID:       "variable-missing",
		Severity: finding.Error,
		objects:  []check{eachRefusal(missingVariable, explainMissingVariable)},
		Doc: Doc{
			Summary: "A Cluster does not set a variable that its class requires.",
			Details: "The webhook refuses the Cluster.",
			Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: true
     schema: {openAPIV3Schema: {type: string}}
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
 ---
 kind: Cluster
 spec:
   topology:
     version: v1.34.1
+    variables:
+    - {name: image, value: toy-linux}
`,
		},
	},
	&Rule{
		ID:       "variable-value",
		Severity: finding.Error,
		objects: []check{
			eachRefusal(aboutVariableValue, explainVariableValue),
			eachRefusal(unknownVariableField, explainUnknownField),
		},
		Doc: Doc{
			Summary: "A variable's value, or an override's, does not fit the variable's schema.",
			Details: "The webhook refuses the Cluster.",
			Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: true
     schema: {openAPIV3Schema: {type: string}}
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
 ---
 kind: Cluster
 spec:
   topology:
     variables:
-    - {name: image, value: [toy-linux]}
+    - {name: image, value: toy-linux}
`,
		},
	},
	&Rule{
		ID:       "unknown-worker-class",
		Severity: finding.Error,
		objects:  []check{eachRefusal(unknownWorkerClass, explainWorkerClass)},
		Doc: Doc{
			Summary: "A Cluster's worker names a class that its ClusterClass does not have.",
			Details: "The webhook refuses the Cluster.",
			Example: `
 kind: Cluster
 spec:
   topology:
     workers:
       machineDeployments:
-      - {class: wroker, name: spot}
+      - {class: worker, name: spot}
`,
		},
	},
	&Rule{
		ID:       "cluster-name-mismatch",
		Severity: finding.Error,
		objects:  []check{eachRefusal(clusterNamesDiffer, explainClusterNames)},
		Doc: Doc{
			Summary: "`spec.clusterName` and the `clusterName` in the Machine template differ.",
			Details: "The webhook refuses the object.",
			Example: `
 kind: MachineDeployment
 spec:
   clusterName: dev
   template:
     spec:
-      clusterName: prod
+      clusterName: dev
`,
		},
	},
	&Rule{
		ID:       "invalid-reference",
		Severity: finding.Error,
		objects: []check{
			eachRefusal(aboutReference, explainRefusedReference),
			eachReference(incompleteRef, explainIncompleteRef),
		},
		Doc: Doc{
			Summary: "A reference is not well formed, or is not allowed where it stands.",
			Details: "The webhook refuses the object. A ClusterClass may refer only to kinds that end in `Template`. A v1beta1 reference\n" +
				"that lacks `apiVersion`, `kind` or `name` may be accepted, but no controller can follow it.",
			Example: `
 kind: ClusterClass
 spec:
   infrastructure:
     templateRef:
       apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
-      kind: ToyCluster
+      kind: ToyClusterTemplate
       name: base
`,
		},
	},
	&Rule{
		ID:       "invalid-health-check",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutHealthCheck, explainWebhook)},
		Doc: Doc{
			Summary: "A health check has a timeout or a limit that is not allowed, or is enabled with nothing to check.",
			Details: "The webhook refuses the object.",
			Example: `
 kind: MachineHealthCheck
 spec:
   checks:
-    nodeStartupTimeoutSeconds: 10
+    nodeStartupTimeoutSeconds: 600
`,
		},
	},
	&Rule{
		ID:       "invalid-kubeadm-config",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutKubeadmConfig, explainWebhook)},
		Doc: Doc{
			Summary: "A kubeadm configuration contradicts itself, as with two files at one path, or a file with two sources.",
			Details: "The webhook refuses the object.",
			Example: `
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: edge}
 spec:
   files:
   - {path: /etc/motd, content: hello}
-  - {path: /etc/motd, content: again}
+  - {path: /etc/issue, content: again}
`,
		},
	},
	&Rule{
		ID:       "invalid-rollout",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutRollout, explainWebhook)},
		Doc: Doc{
			Summary: "A rollout or remediation strategy could never make progress, or has a limit that is not well formed.",
			Details: "The webhook refuses the object.",
			Example: `
 kind: MachineDeployment
 spec:
   rollout:
     strategy:
       type: RollingUpdate
-      rollingUpdate: {maxSurge: 0, maxUnavailable: 0}
+      rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
`,
		},
	},
	&Rule{
		ID:       "invalid-naming",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutNaming, explainWebhook), forKind("Cluster", checkNaming)},
		Doc: Doc{
			Summary: "A naming template does not render, or does not give a valid name.",
			Details: "The webhook refuses the object. These templates have no Sprig functions, and one for Machines must hold " +
				"`{{ .random }}`.\n" +
				"A class whose template gives two workers one name is accepted, and their Cluster does not reconcile. Without patches\n" +
				"it does, with one worker in place of two, which is a warning.",
			Example: `
 kind: ClusterClass
 spec:
   controlPlane:
     naming:
-      template: '{{ .cluster.nmae }}-{{ .random }}'
+      template: '{{ .cluster.name }}-{{ .random }}'
`,
		},
	},
	&Rule{
		ID:       "invalid-taint",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutTaints, explainTaints)},
		Doc: Doc{
			Summary: "A taint has a key that is reserved, or stands where taints are not supported.",
			Details: "The webhook refuses the object. A MachinePool shares the Machine's spec, but takes no taints.",
			Example: `
 kind: MachinePool
 spec:
   template:
     spec:
       clusterName: dev
-      taints:
-      - {key: batch, effect: NoSchedule, propagation: Always}
`,
		},
	},
	&Rule{
		ID:       "invalid-selector",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutSelector, explainWebhook)},
		Doc: Doc{
			Summary: "A label selector is not well formed, or does not match the object's own Machine template.",
			Details: "The webhook refuses the object.",
			Example: `
 kind: MachineDeployment
 spec:
   selector:
-    matchLabels: {group: other}
+    matchLabels: {group: general}
   template:
     metadata:
       labels: {group: general}
`,
		},
	},
	&Rule{
		ID:       "invalid-version",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutVersion, explainWebhook), eachRefusal(versionNotInClass, explainClassVersion)},
		Doc: Doc{
			Summary: "A Kubernetes version is not a full semantic version, or is not among those that the class allows.",
			Details: "The webhook refuses the object.",
			Example: `
 kind: Cluster
 spec:
   topology:
-    version: v1.34
+    version: v1.34.1
`,
		},
	},
	&Rule{
		ID:       "invalid-network",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutNetwork, explainWebhook)},
		Doc: Doc{
			Summary: "A CIDR block or an address is not well formed.",
			Details: "The webhook refuses the object.",
			Example: `
 kind: Cluster
 spec:
   clusterNetwork:
     pods:
-      cidrBlocks: [192.168.0.0/33]
+      cidrBlocks: [192.168.0.0/16]
`,
		},
	},
	&Rule{
		ID:       "invalid-replicas",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutReplicas, explainWebhook)},
		Doc: Doc{
			Summary: "A number of replicas is not allowed, as an even one is not for a control plane with stacked etcd.",
			Details: "The webhook refuses the object.",
			Example: `
 apiVersion: controlplane.cluster.x-k8s.io/v1beta2
 kind: KubeadmControlPlane
 metadata: {name: edge}
 spec:
-  replicas: 2
+  replicas: 3
   version: v1.34.1
   machineTemplate:
     spec:
       infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: base}
`,
		},
	},
	&Rule{
		ID:       "invalid-spec",
		Severity: finding.Error,
		objects:  []check{eachRefusal(aboutOtherFields, explainWebhook)},
		Doc: Doc{
			Summary: "One of Cluster API's webhooks refuses the object, for a reason that no other rule covers.",
			Details: "The message is the webhook's own, on the field that it names.",
			Example: `
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: Cluster
 metadata: {name: edge}
 spec:
   paused: true
+  topology: {classRef: {name: base}, version: v1.34.1}
`,
		},
	},
)
