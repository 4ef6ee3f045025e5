package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
)

var controllers = family("What controllers need",
	&Rule{
		ID:       "resource-set-secret",
		Severity: finding.Error,
		objects:  []check{checkResourceSecrets},
		Doc: Doc{
			Summary: "A ClusterResourceSet names a Secret whose type is not `addons.cluster.x-k8s.io/resource-set`.",
			Details: "The controller refuses to apply it. The rule looks in the same file, overlay or release. For a Secret in another\n" +
				"file of the folder, it is a warning.",
			Example: `
 apiVersion: addons.cluster.x-k8s.io/v1beta2
 kind: ClusterResourceSet
 metadata: {name: cni}
 spec:
   clusterSelector:
     matchLabels: {cluster.x-k8s.io/cluster-name: dev}
   resources: [{kind: Secret, name: cni}]
 ---
 apiVersion: v1
 kind: Secret
 metadata: {name: cni}
-type: Opaque
+type: addons.cluster.x-k8s.io/resource-set
`,
		},
	},
	&Rule{
		ID:       "secret-key",
		Severity: finding.Warning,
		objects:  []check{eachNode(checkSecretKeys)},
		Doc: Doc{
			Summary: "A file or a password comes from a key that its Secret, in the workspace, does not have.",
			Details: "The bootstrap provider writes no bootstrap data until the key is there.",
			Example: `
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: edge}
 spec:
   files:
   - path: /etc/motd
     contentFrom:
-      secret: {name: greeting, key: message}
+      secret: {name: greeting, key: motd}
 ---
 apiVersion: v1
 kind: Secret
 metadata: {name: greeting}
 stringData: {motd: Welcome}
`,
		},
	},
	&Rule{
		ID:       "shared-object",
		Severity: finding.Error,
		objects:  []check{checkSharedObjects},
		Doc: Doc{
			Summary: "Two Clusters, Machines or MachinePools refer to one object that is no template.",
			Details: "Each makes itself the object's controller, and an object can have only one. The second never comes up.",
			Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyCluster
 metadata: {name: east}
 spec: {region: north}
 ---
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: Cluster
 metadata: {name: east}
 spec:
   infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyCluster, name: east}
 ---
+apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
+kind: ToyCluster
+metadata: {name: west}
+spec: {region: north}
+---
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: Cluster
 metadata: {name: west}
 spec:
-  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyCluster, name: east}
+  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyCluster, name: west}
`,
		},
	},
	&Rule{
		ID:       "scale-from-zero",
		Severity: finding.Warning,
		objects:  []check{checkScaleFromZero, eachGenerated(checkGeneratedScaleFromZero)},
		Doc: Doc{
			Summary: "The autoscaler may shrink a MachineDeployment to zero, and nothing says what its nodes offer.",
			Details: "With no node to look at, the autoscaler needs `status.capacity` in the machine template, or the annotations for\n" +
				"CPU and memory. The template's CRD tells whether its provider reports a capacity.",
			Example: `
 kind: MachineDeployment
 metadata:
   annotations:
     cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "0"
     cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "8"
+    capacity.cluster-autoscaler.kubernetes.io/cpu: "4"
+    capacity.cluster-autoscaler.kubernetes.io/memory: 16Gi
`,
		},
	},
	&Rule{
		ID:       "shared-placeholder",
		Severity: finding.Warning,
		text:     checkSharedPlaceholders,
		Doc: Doc{
			Summary: "One placeholder fills two fields that must differ.",
			Details: "Different defaults hide the mistake until someone sets the variable. The rule knows the pod and service\n" +
				"networks, the names of a topology's workers, and the ranges of subnets.",
			Example: `
 apiVersion: cluster.x-k8s.io/v1beta2
 kind: Cluster
 metadata: {name: edge}
 spec:
   topology: {classRef: {name: base}, version: v1.34.1}
   clusterNetwork:
     pods:
       cidrBlocks: ["${POD_CIDR:=192.168.0.0/16}"]
     services:
-      cidrBlocks: ["${POD_CIDR:=10.96.0.0/12}"]
+      cidrBlocks: ["${SERVICE_CIDR:=10.96.0.0/12}"]
`,
		},
	},
	&Rule{
		ID:       "controller-template",
		Severity: finding.Warning,
		objects:  []check{checkValuesTemplate, eachNode(checkFileTemplates)},
		Doc: Doc{
			Summary: "A HelmChartProxy's `valuesTemplate`, or a file with `contentFormat: Template`, reads a field that its data lacks.",
			Details: "The first gets `.Cluster`, `.ControlPlane` and `.InfraCluster`, with their fields named as in YAML. The second\n" +
				"gets only `.controlPlane.version`. A missing field prints `<no value>`, or fails the function that it is given\n" +
				"to. A template that does not parse is an error, since its controller stops there.",
			Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       files:
       - path: /etc/control-plane-version
         contentFormat: Template
-        content: "{{ .controlPlane.Version }}"
+        content: "{{ .controlPlane.version }}"
`,
		},
	},
)
