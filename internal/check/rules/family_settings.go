package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
)

var settings = family("Accepted but wrong",
	&Rule{
		ID:       "health-check-disabled",
		Severity: finding.Warning,
		objects:  []check{eachSetting(healthChecks, checkDisabledHealthCheck)},
		Doc: Doc{
			Summary: "A health check is disabled, and yet has settings.",
			Details: "The settings are accepted and ignored, so unhealthy Machines are never replaced.",
			Example: `
 kind: Cluster
 spec:
   topology:
     controlPlane:
       healthCheck:
-        enabled: false
+        enabled: true
         checks: {nodeStartupTimeoutSeconds: 600}
`,
		},
	},
	&Rule{
		ID:       "rolling-update-ignored",
		Severity: finding.Warning,
		objects:  []check{eachSetting(deployments, checkRollingUpdate)},
		Doc: Doc{
			Summary: "A strategy of type `OnDelete` has `rollingUpdate` limits.",
			Details: "The limits are accepted and ignored: Machines are replaced only as you delete them.",
			Example: `
 kind: MachineDeployment
 spec:
   rollout:
     strategy:
-      type: OnDelete
+      type: RollingUpdate
       rollingUpdate: {maxSurge: 2}
`,
		},
	},
	&Rule{
		ID:       "setting-ignored",
		Severity: finding.Warning,
		objects:  []check{eachSetting(healthChecks, checkRemediationLimits), forKind("Cluster", checkRolloutAfter)},
		Doc: Doc{
			Summary: "A setting has no effect, by itself or beside another.",
			Details: "It is accepted and ignored. `unhealthyInRange` beats `unhealthyLessThanOrEqualTo`, and v1beta1's " +
				"`topology.rolloutAfter`\n" +
				"does nothing.",
			Example: `
 kind: MachineHealthCheck
 spec:
   remediation:
     triggerIf:
-      unhealthyLessThanOrEqualTo: 40%
       unhealthyInRange: "[0-3]"
`,
		},
	},
	&Rule{
		ID:       "class-setting-dropped",
		Severity: finding.Warning,
		objects:  []check{forKind("Cluster", checkAgainstClass)},
		Doc: Doc{
			Summary: "A Cluster sets part of a health check or a rollout, and so loses the rest of its class's.",
			Details: "The topology's group replaces the class's whole; the two are not merged.",
			Example: `
 kind: ClusterClass
 spec:
   controlPlane:
     healthCheck:
       checks: {nodeStartupTimeoutSeconds: 900}
 ---
 kind: Cluster
 spec:
   topology:
     controlPlane:
       healthCheck:
+        checks: {nodeStartupTimeoutSeconds: 900}
         remediation:
           triggerIf: {unhealthyLessThanOrEqualTo: 1}
`,
		},
	},
	&Rule{
		ID:       "autoscaler-range",
		Severity: finding.Warning,
		objects:  []check{eachSetting(scaledMetadata, checkAutoscalerRange)},
		Doc: Doc{
			Summary: "The autoscaler's minimum size is above its maximum.",
			Details: "The annotations are accepted, and the autoscaler leaves the group alone.",
			Example: `
 kind: MachineDeployment
 metadata:
   annotations:
     cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "5"
-    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "3"
+    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "8"
`,
		},
	},
	&Rule{
		ID:       "shared-provider-id",
		Severity: finding.Warning,
		objects:  []check{checkSharedProviderID},
		Doc: Doc{
			Summary: "The template of a pool, a set or a deployment has a `providerID`.",
			Details: "It is accepted, since these kinds reuse the Machine's spec. The ID names one Machine, and the provider sets it.",
			Example: `
 kind: MachinePool
 spec:
   template:
     spec:
       clusterName: dev
-      providerID: toy://north/42
`,
		},
	},
	&Rule{
		ID:       "network-overlap",
		Severity: finding.Warning,
		objects:  []check{forKind("Cluster", checkNetworks)},
		Doc: Doc{
			Summary: "The pod network and the service network overlap.",
			Details: "The Cluster is accepted, and a Service and a Pod can then get one address.",
			Example: `
 kind: Cluster
 spec:
   clusterNetwork:
     pods: {cidrBlocks: [10.0.0.0/8]}
-    services: {cidrBlocks: [10.96.0.0/12]}
+    services: {cidrBlocks: [172.20.0.0/16]}
`,
		},
	},
	&Rule{
		ID:       "machine-infrastructure",
		Severity: finding.Error,
		objects: []check{
			forKind("ClusterClass", checkMachineInfrastructure),
			eachGeneratedFault(needlessMachines, explainNeedlessMachines),
			eachGeneratedFault(lackingMachines, explainLackingMachines),
		},
		Doc: Doc{
			Summary: "A class has no `machineInfrastructure` for a control plane that runs on Machines, or has one for a " +
				"managed control plane.",
			Details: "The class is accepted, and no Cluster of it gets a control plane. The control plane's CRD tells which sort it is.",
			Example: `
 kind: ClusterClass
 spec:
   controlPlane:
-    machineInfrastructure: null
+    machineInfrastructure:
+      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, name: base}
`,
		},
	},
	&Rule{
		ID:       "owned-field",
		Severity: finding.Warning,
		objects: []check{
			forControlPlaneTemplate(checkPinnedVersion),
			forControlPlaneTemplate(checkOverwrittenFields),
			eachOperation(restoredTarget, explainRestoredTarget),
		},
		Doc: Doc{
			Summary: "A template or a patch sets a field of the control plane that the topology owns.",
			Details: "The topology overwrites it silently. It owns `version`, the machine template's reference and metadata, " +
				"and whatever the\n" +
				"Cluster or the class sets, such as `replicas`.",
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
-        path: /spec/template/spec/version
-        value: v1.33.0
+        path: /spec/template/spec/kubeadmConfigSpec/format
+        value: cloud-config
`,
		},
	},
	&Rule{
		ID:       "provider-quirk",
		Severity: finding.Warning,
		objects:  []check{forControlPlaneTemplate(checkNeededVersion)},
		Doc: Doc{
			Summary: "A provider's release refuses something that its CRD does not show.",
			Details: "The provider's own webhook causes the refusal. The message gives the evidence; the example is for the " +
				"RKE2 provider's\n" +
				"v0.3.0.",
			Example: `
 apiVersion: controlplane.cluster.x-k8s.io/v1beta1
 kind: RKE2ControlPlaneTemplate
 metadata: {name: edge}
 spec:
   template:
     spec:
       registrationMethod: internal-first
+      version: v1.30.0+rke2r1
`,
		},
	},
	&Rule{
		ID:       "kubelet-label",
		Severity: finding.Warning,
		objects:  []check{forKubeadm(checkKubeletLabels), eachGenerated(checkPatchedLabels)},
		Doc: Doc{
			Summary: "`node-labels` gives the kubelet a label in a namespace that Kubernetes reserves.",
			Details: "The kubelet refuses to start, so the node never joins. Put a `node-role` label on the Machine: Cluster " +
				"API copies it to\n" +
				"the Node.",
			Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: node-labels, value: node-role.kubernetes.io/worker=}
+          - {name: node-labels, value: example.com/role=worker}
`,
		},
	},
	&Rule{
		ID:       "kubeadm-section-ignored",
		Severity: finding.Warning,
		objects:  []check{forKubeadm(checkWorkerSections), eachOperation(workerIgnores, explainWorkerIgnores)},
		Doc: Doc{
			Summary: "A worker's kubeadm configuration has, or is patched with, a section that is for the control plane.",
			Details: "A worker only runs `kubeadm join`, so it ignores `initConfiguration` and `clusterConfiguration`. With\n" +
				"`joinConfiguration.controlPlane` it gets no bootstrap data at all.",
			Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
-      initConfiguration:
+      joinConfiguration:
         nodeRegistration: {criSocket: unix:///run/containerd/containerd.sock}
`,
		},
	},
	&Rule{
		ID:       "first-node-only",
		Severity: finding.Warning,
		objects:  []check{forKubeadm(checkJoinArguments)},
		Doc: Doc{
			Summary: "A kubeadm control plane gives the kubelet arguments under `initConfiguration`, and none under `joinConfiguration`.",
			Details: "Only the first node runs `kubeadm init`. The others, and the node that replaces it in the first upgrade, " +
				"join without\n" +
				"the arguments.",
			Example: `
 kind: KubeadmControlPlaneTemplate
 spec:
   template:
     spec:
       kubeadmConfigSpec:
         initConfiguration:
           nodeRegistration:
             kubeletExtraArgs: [{name: cloud-provider, value: external}]
+        joinConfiguration:
+          nodeRegistration:
+            kubeletExtraArgs: [{name: cloud-provider, value: external}]
`,
		},
	},
	&Rule{
		ID:       "kubeadm-argument",
		Severity: finding.Warning,
		objects:  []check{forKubeadm(checkArgumentNames)},
		Doc: Doc{
			Summary: "A name in `extraArgs` or `kubeletExtraArgs` starts with a dash.",
			Details: "It is accepted. kubeadm adds its own two dashes, and the component refuses the flag and does not start.",
			Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: --max-pods, value: "200"}
+          - {name: max-pods, value: "200"}
`,
		},
	},
	&Rule{
		ID:       "selector-matches-nothing",
		Severity: finding.Warning,
		objects:  []check{forKind("MachineHealthCheck", checkMachineSelector), checkClusterSelector},
		Doc: Doc{
			Summary: "The selector of a MachineHealthCheck or a ClusterResourceSet matches none of the objects that it could be meant for.",
			Details: "It is accepted, and does nothing. The rule is quiet unless the workspace shows all the candidates.",
			Example: `
 apiVersion: addons.cluster.x-k8s.io/v1beta2
 kind: ClusterResourceSet
 metadata: {name: cni}
 spec:
   clusterSelector:
-    matchLabels: {cni: calcio}
+    matchLabels: {cni: calico}
   resources: [{kind: ConfigMap, name: calico}]
 ---
 kind: Cluster
 metadata:
   labels: {cni: calico}
`,
		},
	},
)
