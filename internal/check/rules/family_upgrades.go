package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/embedded/kubeflags"
)

var upgrades = family("Versions and upgrades",
	&Rule{
		ID:       "version-skew",
		Severity: finding.Warning,
		objects:  []check{checkSkew(false)},
		Doc: Doc{
			Summary: "A worker's version is ahead of its control plane's, or too far behind.",
			Details: "A kubelet may be up to three minor versions older than the API server, and never newer. In a Cluster with a\n" +
				"topology, a written MachineDeployment needs the topology's very version. A MachineSet's preflight checks hold\n" +
				"its new Machines until that is so, unless `machineset.cluster.x-k8s.io/skip-preflight-checks` names the check.\n" +
				"It is an error for a deployment that is ahead of a control plane of Cluster API's own, applied with it.",
			Example: `
 kind: MachineDeployment
 spec:
   template:
     spec:
-      version: v1.29.4
+      version: v1.34.1
`,
		},
	},
	&Rule{
		ID:       "kubeadm-skew",
		Severity: finding.Warning,
		objects:  []check{checkSkew(true)},
		Doc: Doc{
			Summary: "A MachineDeployment that kubeadm bootstraps has another minor version than its control plane.",
			Details: "Its Machines go on running, but the preflight check `KubeadmVersionSkew` holds every new one, so it cannot scale\n" +
				"up or replace an unhealthy Machine. That is expected between the two halves of an upgrade. The annotation\n" +
				"`machineset.cluster.x-k8s.io/skip-preflight-checks`, on the deployment or on its bootstrap template, lifts the\n" +
				"check.",
			Example: `
 kind: MachineDeployment
 spec:
   template:
     spec:
-      version: v1.33.5
+      version: v1.34.1
`,
		},
	},
	&Rule{
		ID:       "kubeadm-version",
		Severity: finding.Warning,
		objects:  []check{checkKubeadmVersion},
		Doc: Doc{
			Summary: "Machines that kubeadm bootstraps have no version, or one before v1.22.",
			Details: "The version is optional in the schema, and the kubeadm bootstrap provider writes no bootstrap data without one\n" +
				"that it supports.",
			Example: `
 apiVersion: controlplane.cluster.x-k8s.io/v1beta2
 kind: KubeadmControlPlane
 metadata: {name: edge}
 spec:
-  version: v1.21.14
+  version: v1.34.1
   machineTemplate:
     spec:
       infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: base}
`,
		},
	},
	&Rule{
		ID:       "control-plane-step",
		Severity: finding.Warning,
		update:   checkControlPlaneStep,
		Doc: Doc{
			Summary: "A change takes a control plane of any provider past a minor version, or down one.",
			Details: "Kubernetes supports neither. Few providers' webhooks refuse them, so the first new Machine is where it shows.",
			Before: `
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: edge}
spec:
  version: v1.34.1
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: base}
`,
			Example: `
 apiVersion: controlplane.cluster.x-k8s.io/v1beta2
 kind: KubeadmControlPlane
 metadata: {name: edge}
 spec:
-  version: v1.33.5
+  version: v1.34.2
   machineTemplate:
     spec:
       infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: base}
`,
		},
	},
	&Rule{
		ID:       "image-version",
		Severity: finding.Warning,
		objects:  []check{eachNode(checkImages)},
		update:   checkKeptImages,
		Doc: Doc{
			Summary: "The name of a machine image has another Kubernetes version than its Machines.",
			Details: "kubeadm and the kubelet come from the image, so the node fails to join, or runs the old version under the new\n" +
				"one's name. Without a base the rule compares minor versions, for kubeadm, unless a script installs Kubernetes.\n" +
				"With one, it also finds any name that keeps the old version when the version moves.",
			Example: `
 kind: ToyMachineTemplate
 spec:
   template:
     spec:
-      image: ubuntu-2404-kube-v1.33.5
+      image: ubuntu-2404-kube-v1.34.1
`,
		},
	},
	&Rule{
		ID:       "component-flag",
		Severity: finding.Warning,
		objects:  []check{eachArgumentFault(kubeflags.BadFlag)},
		Doc: Doc{
			Summary: "The API server, controller manager, scheduler or kubelet is given a flag that it lacks in that version.",
			Details: "The component does not start. The message says when the flag was removed, which component has it, or which name\n" +
				"is nearest. The rule is quiet where the version is not known.",
			Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: container-runtime, value: remote}
           - {name: max-pods, value: "200"}
`,
		},
	},
	&Rule{
		ID:       "flag-value",
		Severity: finding.Warning,
		objects:  []check{eachArgumentFault(kubeflags.BadValue)},
		Doc: Doc{
			Summary: "A component's flag has a value that it does not take in that version.",
			Details: "The component does not start. The rule knows numbers, booleans and durations, the built-in cloud providers, and\n" +
				"lists such as admission plugins and cipher suites.",
			Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: cgroup-driver, value: system}
+          - {name: cgroup-driver, value: systemd}
`,
		},
	},
	&Rule{
		ID:       "component-gate",
		Severity: finding.Warning,
		objects:  []check{eachArgumentFault(kubeflags.BadGate)},
		Doc: Doc{
			Summary: "A feature gate of Kubernetes or of kubeadm is unknown in that version, or locked to the other value.",
			Details: "The component does not start. The rule reads `feature-gates` arguments, kubeadm's own `featureGates`, and those\n" +
				"in a kubelet's configuration file.",
			Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: feature-gates, value: "CSIMigration=true,RotateKubeletServerCertificate=true"}
+          - {name: feature-gates, value: "RotateKubeletServerCertificate=true"}
`,
		},
	},
	&Rule{
		ID:       "deprecated-flag",
		Severity: finding.Info,
		objects:  []check{eachArgumentFault(kubeflags.Deprecated)},
		Doc: Doc{
			Summary: "A flag is deprecated, or a feature gate is about to be removed.",
			Details: "It works today, and will keep the component from starting after an upgrade. The many kubelet flags that only\n" +
				"have a counterpart in its configuration file are not reported.",
			Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       joinConfiguration:
         nodeRegistration:
           kubeletExtraArgs:
-          - {name: pod-infra-container-image, value: example.com/pause:3.10}
           - {name: max-pods, value: "200"}
`,
		},
	},
)
