package boot

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/embedded"
)

var talosConfig = &rule.Rule{
	ID:       "talos-config",
	Severity: finding.Error,
	Objects:  []rule.Check{node.Faults(embedded.Talos)},
	Doc: rule.Doc{
		Summary: "A Talos patch cannot be applied, or the node refuses the configuration that it gives.",
		Details: "Talos's own machinery generates the configuration for the `talosVersion`, applies `configPatches` and\n" +
			"`strategicPatches` in order, and validates the result. From v1.12 on, every JSON patch fails. What depends on the\n" +
			"provider's release, because there is no `talosVersion`, is a warning.",
		Example: `
 apiVersion: bootstrap.cluster.x-k8s.io/v1alpha3
 kind: TalosConfigTemplate
 metadata: {name: workers}
 spec:
   template:
     spec:
       generateType: worker
       talosVersion: v1.12
       strategicPatches:
       - |
         machine:
-          nodeLabel: {rack: r12}
+          nodeLabels: {rack: r12}
`,
	},
}

var ignitionConfig = &rule.Rule{
	ID:       "ignition",
	Severity: finding.Error,
	Objects:  []rule.Check{node.Faults(embedded.Ignition)},
	Doc: rule.Doc{
		Summary: "A configuration with `format: ignition` cannot be translated, or loses a part on the way.",
		Details: "kubeadm's provider reads Container Linux Config, and RKE2's reads Butane. Both are run here, on the added text and\n" +
			"on the files. What they only warn of, such as an unknown key, is a warning unless `strict` is set.",
		Example: `
 # .capi-ls.yaml
 version: 1
 featureGates: {KubeadmBootstrapFormatIgnition: true}
 ---
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       format: ignition
       ignition:
         containerLinuxConfig:
           additionalConfig: |
             systemd:
               units:
-              - {name: iscsid, enabled: true}
+              - {name: iscsid.service, enabled: true}
`,
	},
}

var distributionConfig = &rule.Rule{
	ID:       "distribution-config",
	Severity: finding.Warning,
	Objects:  []rule.Check{node.Faults(embedded.Distribution)},
	Doc: rule.Doc{
		Summary: "The configuration of a Kubernetes distribution, such as k0s, has an unknown field or a wrong value.",
		Details: "The provider passes it on unread, so the mistake shows only when the node's controller does not start.",
		Example: `
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: K0sControllerConfig
 metadata: {name: edge-0}
 spec:
   k0s:
     spec:
       network:
-        provider: cilium
+        provider: custom
`,
	},
}

var addOnContent = &rule.Rule{
	ID:       "addon-content",
	Severity: finding.Error,
	Objects:  []rule.Check{node.Faults(embedded.AddOn)},
	Doc: rule.Doc{
		Summary: "A ClusterResourceSet's resource holds no valid manifests, or a HelmChartProxy's values are not YAML.",
		Details: "A ConfigMap or a Secret is read if it is built with its ClusterResourceSet, or lies in the same folder. No message\n" +
			"quotes a Secret. Each branch of a `valuesTemplate` is read, and a fault that only some have is a warning.",
		Example: `
 apiVersion: addons.cluster.x-k8s.io/v1alpha1
 kind: HelmChartProxy
 metadata: {name: network}
 spec:
   clusterSelector: {matchLabels: {network: managed}}
   repoURL: https://charts.example.com
   chartName: network
   valuesTemplate: |
     cluster:
       name: {{ .Cluster.metadata.name }}
-        id: 7
+      id: 7
`,
	},
}
