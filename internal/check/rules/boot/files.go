package boot

import (
	"encoding/base64"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/embedded/nodetext"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

var fileContent = &rule.Rule{
	ID:       "file-content",
	Severity: finding.Warning,
	Objects:  []rule.Check{node.Each(checkFileContents)},
	Doc: rule.Doc{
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
}

func checkFileContents(p *rule.Pass, n *node.Node) {
	hasNewerTypes := slices.ContainsFunc(n.Uses, func(use node.Use) bool { return use.Minor > nodetext.TypesMinor && !use.IsAhead })
	for _, file := range n.Files() {
		if !n.IsOwn(file.Entry.Child("content")) {
			continue
		}
		checkEncoding(p, n, file)
		for _, fault := range file.Read().Faults {
			mayBeNew := fault.IsUnknownField && fault.Instead == "" && hasNewerTypes
			mayBeReplaced := !fault.IsUnknownField && n.IsOpaque(fault.Span.In(file.Content)) &&
				node.Marker.MatchString(fault.Span.In(file.Content))
			if !mayBeNew && !mayBeReplaced {
				aboutItsSpan(node.ReportIn(p.Reporter, n.Traced, file.Spot(fault.Span), fault.Instead, "%s", fault.Message))
			}
		}
	}
}

// aboutItsSpan tells apart two faults of one string that have the same word, such as a misspelled field in two of a Pod's containers.
func aboutItsSpan(i *rule.Issue) {
	if i.At.Inside != nil {
		i.About(i.At.Path.Child(strconv.Itoa(i.At.Inside.Start)))
	}
}

func checkEncoding(p *rule.Pass, n *node.Node, file *node.File) {
	encoding, content := file.Entry.Child("encoding"), n.StringAt(file.Entry.Child("content"))
	if !strings.HasSuffix(n.StringAt(encoding), "base64") || nodetext.IsOpaque(content) || !n.IsKnownAt(file.Entry) {
		return
	}
	if _, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(content), "")); err != nil {
		node.ReportIn(p.Reporter, n.Traced, node.Spot{Path: encoding}, "",
			"the content of %s is not base64, so the node does not get this text", file.Path)
	}
}

var kubeadmPatchUnused = &rule.Rule{
	ID:       "kubeadm-patch-unused",
	Severity: finding.Warning,
	Objects:  []rule.Check{node.Each(checkUnusedPatches)},
	Doc: rule.Doc{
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
}

// checkUnusedPatches finds a patch of the kubelet's configuration that kubeadm is never told of.
func checkUnusedPatches(p *rule.Pass, n *node.Node) {
	if !n.IsKubeadm || n.IsPatchable || !n.IsWholeAt(n.Spec) {
		return
	}
	for _, file := range n.Files() {
		folder, folders := path.Dir(file.Path), n.PatchFolders()
		match := node.PatchName.FindStringSubmatch(file.Name())
		if match == nil || match[2] == "" || slices.Contains(folders, folder) ||
			slices.ContainsFunc(append(folders, folder), nodetext.IsOpaque) || n.ScriptsMention(folder) || n.RunsUnseenScript() {
			continue
		}
		node.ReportIn(p.Reporter, n.Traced, node.Spot{Path: file.Entry.Child("path")}, "",
			"%s is named like a patch for kubeadm, but no patches.directory is %s, so it is never applied", file.Name(), folder)
	}
}

const (
	adminConfig = "/etc/kubernetes/admin.conf"
	// firstWithSuperAdmin is the minor from which admin.conf gets its rights through the API server.
	firstWithSuperAdmin = 29
)

var kubeVIPAdminConf = &rule.Rule{
	ID:       "kube-vip-admin-conf",
	Severity: finding.Warning,
	Objects:  []rule.Check{node.Each(checkKubeVIP)},
	Doc: rule.Doc{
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
}

func checkKubeVIP(p *rule.Pass, n *node.Node) {
	at := slices.IndexFunc(n.Uses, func(use node.Use) bool { return use.Minor >= firstWithSuperAdmin })
	if at < 0 || !n.IsKubeadm || !n.IsControlPlane || !n.IsWholeAt(n.Spec) {
		return
	}
	for _, file := range n.Files() {
		servesAPI := strings.Contains(file.Content, "cp_enable") || strings.Contains(file.Content, "--controlplane")
		if !servesAPI || !strings.Contains(file.Content, "kube-vip") || path.Dir(file.Path) != node.StaticPodFolder ||
			n.ScriptsMention("super-admin") || n.ScriptsMention("admin.conf") && n.ScriptsMention(file.Name()) || n.RunsUnseenScript() {
			continue
		}
		for _, pod := range file.Objects(nodetext.Pod) {
			for _, host := range manifest.Expand(pod.Value, manifest.P("spec.volumes.*.hostPath.path")) {
				if manifest.String(pod.Value, host) == adminConfig {
					n.Uses[at].Explain(node.ReportIn(p.Reporter, n.Traced, file.Spot(pod.Locate(host).ValueSpan()), "",
						"since Kubernetes 1.29 admin.conf has no rights until kubeadm init has reached the address that kube-vip serves, "+
							"so a new cluster never comes up; on the first node, switch this to super-admin.conf until kubeadm init is done"))
				}
			}
		}
	}
}

var cloudConfig = &rule.Rule{
	ID:       "cloud-config",
	Severity: finding.Warning,
	Objects:  []rule.Check{node.Each(checkCloudConfig)},
	Doc: rule.Doc{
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
}

func checkCloudConfig(p *rule.Pass, n *node.Node) {
	for _, config := range n.Texts() {
		if config.Format != node.CloudConfig {
			continue
		}
		for _, fault := range config.Read().Faults {
			node.ReportIn(p.Reporter, n.Traced, node.Spot{Path: config.Paths[0], Inside: &fault.Span}, fault.Instead, "%s", fault.Message)
		}
	}
}
