package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
)

var references = family("References and bootstrap",
	&Rule{
		ID:       "unresolved-ref",
		Severity: finding.Warning,
		objects:  []check{eachReference(missingTarget, explainMissingTarget)},
		Doc: Doc{
			Summary: "A reference names an object that is not in the workspace.",
			Details: "It is a warning, since the object may exist in the cluster. If it does not, the owner is accepted and " +
				"waits for ever.\n" +
				"capi-ls looks in the same file or build, then the same folder, then the workspace. Where an overlay renames the\n" +
				"object, as `namePrefix` does, the finding is on that line.",
			Example: `
 kind: MachineDeployment
 spec:
   template:
     spec:
       infrastructureRef:
-        name: bsae
+        name: base
`,
		},
	},
	&Rule{
		ID:       "unknown-cluster",
		Severity: finding.Warning,
		objects:  []check{eachReference(missingCluster, explainMissingCluster)},
		Doc: Doc{
			Summary: "`clusterName` names none of the Clusters in the workspace.",
			Details: "The object is accepted, and no Machine is created until such a Cluster exists. A workspace with no " +
				"Cluster at all draws\n" +
				"nothing.",
			Example: `
 kind: MachineHealthCheck
 spec:
-  clusterName: dve
+  clusterName: dev
`,
		},
	},
	&Rule{
		ID:       "topology-own-ref",
		Severity: finding.Error,
		objects:  []check{forKind("Cluster", checkOwnReferences)},
		Doc: Doc{
			Summary: "A Cluster with a topology writes its own `infrastructureRef` or `controlPlaneRef`.",
			Details: "The Cluster is accepted. The controller then looks for that object in place of creating one, and stops if it is\n" +
				"missing or not its own. A Cluster that was saved from a management cluster, or a name that may be generated, draws nothing.",
			Example: `
 kind: Cluster
 spec:
-  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: mine}
   topology:
     version: v1.34.1
`,
		},
	},
	&Rule{
		ID:       "wrong-ref-kind",
		Severity: finding.Warning,
		objects:  []check{eachReference(unfitKind, explainUnfitKind)},
		Doc: Doc{
			Summary: "A reference names a kind that cannot play its role, such as a template where an object is needed.",
			Details: "The owner is accepted, and never becomes ready. Pools and Machines take objects; deployments, sets and classes take\n" +
				"templates.",
			Example: `
 kind: MachinePool
 spec:
   template:
     spec:
       infrastructureRef:
-        kind: ToyMachinePoolTemplate
+        kind: ToyMachinePool
         name: batch
`,
		},
	},
	&Rule{
		ID:       "bootstrap-missing",
		Severity: finding.Error,
		objects:  []check{eachRefusal(noBootstrap, explainNoBootstrap)},
		Doc: Doc{
			Summary: "A Machine, MachineSet, MachineDeployment or MachinePool has neither `dataSecretName` nor a bootstrap ref.",
			Details: "The object is refused. A managed pool, whose nodes the cloud bootstraps, says so with `dataSecretName: \"\"`.",
			Example: `
 kind: MachinePool
 spec:
   template:
     spec:
-      bootstrap: {}
+      bootstrap: {dataSecretName: batch-bootstrap}
`,
		},
	},
	&Rule{
		ID:       "bootstrap-empty-secret",
		Severity: finding.Warning,
		objects:  []check{checkEmptySecretName},
		Doc: Doc{
			Summary: "A Machine, MachineSet or MachineDeployment has `dataSecretName: \"\"`, which suits only a pool.",
			Details: "The object is accepted. Its Machines get no bootstrap data, and never join.",
			Example: `
 kind: MachineDeployment
 spec:
   template:
     spec:
       bootstrap:
         configRef: null
-        dataSecretName: ""
+        dataSecretName: general-bootstrap
`,
		},
	},
	&Rule{
		ID:       "bootstrap-secret-name",
		Severity: finding.Warning,
		objects:  []check{checkSecretName},
		Doc: Doc{
			Summary: "`dataSecretName` is a name that no Secret can have.",
			Details: "The object is accepted, and waits for a Secret that cannot be created.",
			Example: `
 kind: MachinePool
 spec:
   template:
     spec:
       bootstrap:
-        dataSecretName: Batch_Bootstrap
+        dataSecretName: batch-bootstrap
`,
		},
	},
	&Rule{
		ID:       "class-bootstrap-missing",
		Severity: finding.Error,
		objects:  []check{eachRefusal(noClassBootstrap, explainNoClassBootstrap)},
		Doc: Doc{
			Summary: "A worker class has no bootstrap template, or has `dataSecretName`.",
			Details: "The API server refuses the class. Even a managed pool needs a template there; the smallest is a " +
				"KubeadmConfigTemplate\n" +
				"with `format: cloud-config`.",
			Example: `
 kind: ClusterClass
 spec:
   workers:
     machinePools:
     - class: spot
       infrastructure:
         templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachinePoolTemplate, name: base}
       bootstrap:
-        dataSecretName: ""
+        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: base}
`,
		},
	},
)
