package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
)

var boot = family("A node's boot",
	&Rule{
		ID:       "file-content",
		Severity: finding.Warning,
		objects:  []check{eachNode(checkFileContents)},
		Doc: Doc{
			Summary: "A kubelet configuration, a patch for kubeadm, an audit policy or a static Pod among a node's files does not decode.",
			Details: "The text is decoded with Kubernetes' own types. An unknown field is ignored on the node, and any other fault\n" +
				"keeps the kubelet, the API server or the Pod from starting. The rule also finds content that is not the base64\n" +
				"that it claims to be.",
			Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       files:
       - path: /etc/kubernetes/kubelet.conf.d/10-pods.conf
         content: |
           apiVersion: kubelet.config.k8s.io/v1beta1
           kind: KubeletConfiguration
-          maxpods: 200
+          maxPods: 200
`,
		},
	},
	&Rule{
		ID:       "kubeadm-patch-unused",
		Severity: finding.Warning,
		objects:  []check{eachNode(checkUnusedPatches)},
		Doc: Doc{
			Summary: "A file is named like a patch for kubeadm, and lies in no `patches.directory`.",
			Details: "kubeadm has no default folder for patches, so the node comes up without it.",
			Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       files:
       - path: /etc/kubernetes/patches/kubeletconfiguration+merge.yaml
         content: "maxPods: 200"
+      joinConfiguration:
+        patches: {directory: /etc/kubernetes/patches}
`,
		},
	},
	&Rule{
		ID:       "unmounted-file",
		Severity: finding.Warning,
		objects:  []check{eachNode(checkMounts)},
		Doc: Doc{
			Summary: "An argument of a control plane component names a file that no volume mounts into its container.",
			Details: "kubeadm mounts only the certificates and the component's kubeconfig. The file is on the node, and the component\n" +
				"still cannot read it.",
			Example: `
 kind: KubeadmControlPlaneTemplate
 spec:
   template:
     spec:
       kubeadmConfigSpec:
         clusterConfiguration:
           apiServer:
             extraArgs: [{name: encryption-provider-config, value: /etc/kubernetes/keys/config.yaml}]
+            extraVolumes: [{name: keys, hostPath: /etc/kubernetes/keys, mountPath: /etc/kubernetes/keys}]
`,
		},
	},
	&Rule{
		ID:       "kube-vip-admin-conf",
		Severity: finding.Warning,
		objects:  []check{eachNode(checkKubeVIP)},
		Doc: Doc{
			Summary: "kube-vip serves the control plane's address with `admin.conf`, on Kubernetes 1.29 or later.",
			Details: "`kubeadm init` gives `admin.conf` its rights through that very address, so the first node never comes up. A\n" +
				"cluster that is upgraded keeps working, until it is created again. Only the first node has `super-admin.conf`.",
			Example: `
 kind: KubeadmControlPlaneTemplate
 spec:
   template:
     spec:
       kubeadmConfigSpec:
+        preKubeadmCommands:
+        - if [ -f /run/kubeadm/kubeadm.yaml ]; then
+            sed -i '/hostPath/s/admin.conf/super-admin.conf/' /etc/kubernetes/manifests/vip.yaml; fi
         files:
         - path: /etc/kubernetes/manifests/vip.yaml
           content: |
             apiVersion: v1
             kind: Pod
             metadata: {name: vip, namespace: kube-system}
             spec:
               containers:
               - name: vip
                 image: ghcr.io/kube-vip/kube-vip:v0.8.9
                 args: [manager, --controlplane]
                 volumeMounts: [{name: access, mountPath: /etc/kubernetes/admin.conf}]
               volumes:
               - name: access
                 hostPath: {path: /etc/kubernetes/admin.conf}
`,
		},
	},
	&Rule{
		ID:       "shell-syntax",
		Severity: finding.Warning,
		objects:  []check{eachNode(checkCommands), eachNode(checkScriptFiles)},
		Doc: Doc{
			Summary: "A node's commands, or a shell script among its files, do not parse.",
			Details: "The commands before and after kubeadm become one script, which stops at its first syntax error. Before kubeadm,\n" +
				"that is a node that never joins. Windows nodes and scripts with Jinja statements are passed over.",
			Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       preKubeadmCommands:
-      - if [ -e /dev/sdb ]; then mkfs.ext4 /dev/sdb
+      - if [ -e /dev/sdb ]; then mkfs.ext4 /dev/sdb; fi
`,
		},
	},
	&Rule{
		ID:       "jinja",
		Severity: finding.Warning,
		objects:  []check{eachNode(checkJinja)},
		Doc: Doc{
			Summary: "A command or a file has text that breaks cloud-init's Jinja, or an Ignition configuration relies on Jinja.",
			Details: "kubeadm's cloud-config is one Jinja template. A Go template for another program, or the `{#` of a shell's\n" +
				"`${#list[@]}`, makes cloud-init drop all of it. Under `format: ignition` nothing renders `{{ ds.meta_data }}`.",
			Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       postKubeadmCommands:
-      - crictl info -o go-template --template '{{ .status }}'
+      - crictl info -o go-template --template '{% raw %}{{ .status }}{% endraw %}'
`,
		},
	},
	&Rule{
		ID:       "kubeadm-network",
		Severity: finding.Warning,
		objects:  []check{eachNode(checkKubeadmNetworks)},
		Doc: Doc{
			Summary: "A Cluster's pod or service network has a size that kubeadm refuses, or two blocks of one family.",
			Details: "Services may have at most 20 bits, which is a /12 or a /108. The pod network must hold one node's range, a /24\n" +
				"or a /64 by default, and at most 65,536 of them. `kubeadm init` stops before it starts anything.",
			Example: `
 kind: Cluster
 spec:
   clusterNetwork:
-    services: {cidrBlocks: ["fd00:96::/64"]}
+    services: {cidrBlocks: ["fd00:96::/108"]}
`,
		},
	},
	&Rule{
		ID:       "cloud-config",
		Severity: finding.Warning,
		objects:  []check{eachNode(checkCloudConfig)},
		Doc: Doc{
			Summary: "A text for cloud-init is not YAML, or has a misspelled top-level key.",
			Details: "cloud-init ignores a key that it does not know. The rule reads files that begin with `#cloud-config` or lie in\n" +
				"`/etc/cloud/cloud.cfg.d`, and RKE2's `additionalUserData.config`.",
			Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       files:
       - path: /etc/cloud/cloud.cfg.d/90-hosts.cfg
         content: |
-          manageEtcHosts: true
+          manage_etc_hosts: true
`,
		},
	},
)
