package boot

import (
	"path"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/kubefile"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

var fileContent = &rule.Rule{
	ID:       "file-content",
	Severity: finding.Warning,
	Objects:  []rule.Check{node.Faults(embedded.FileContent)},
	Doc: rule.Doc{
		Summary: "A file of a node cannot be written, or the program that reads it refuses or ignores a part.",
		Details: "A file is decoded from base64 and gzip, and then read by its path: Kubernetes' own kinds with their types, and\n" +
			"TOML, systemd's units, JSON and YAML by their syntax. The finding is an error where cloud-init, kubeadm, the API\n" +
			"server or containerd certainly refuses the file, and no command mentions it.",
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

var kubeadmPatchUnused = &rule.Rule{
	ID:       "kubeadm-patch-unused",
	Severity: finding.Warning,
	Objects:  []rule.Check{node.Each(checkUnusedPatches), node.Each(checkPatchNames)},
	Doc: rule.Doc{
		Summary: "A file is named like a patch for kubeadm and lies in no `patches.directory`, or lies in one under a name that kubeadm skips.",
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
			slices.ContainsFunc(append(folders, folder), embedded.IsOpaque) || n.ScriptsMention(folder) || n.RunsUnseenScript() {
			continue
		}
		node.ReportIn(p.Reporter, n.Traced, node.Spot{Path: file.Entry.Child("path")}, "",
			"%s is named like a patch for kubeadm, but no patches.directory is %s, so it is never applied", file.Name(), folder)
	}
}

// checkPatchNames finds YAML or JSON among kubeadm's patches whose name kubeadm passes over.
func checkPatchNames(p *rule.Pass, n *node.Node) {
	targets := []string{"kubeletconfiguration", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd", "corednsdeployment"}
	for _, file := range n.Files() {
		name, extension, spot := file.Name(), path.Ext(file.Path), node.Spot{Path: file.Entry.Child("path")}
		hasTarget := slices.ContainsFunc(targets, func(target string) bool { return strings.HasPrefix(name, target) })
		switch {
		case !slices.Contains(n.PatchFolders(), path.Dir(file.Path)) || embedded.IsOpaque(name) || n.ScriptsMention(name) ||
			!n.IsOwn(spot.Path):
		case extension == ".yml" && hasTarget:
			node.ReportIn(p.Reporter, n.Traced, spot, strings.TrimSuffix(file.Path, extension)+".yaml",
				"kubeadm reads only patches that end in .yaml or .json, so %s is never applied", name)
		case !hasTarget && strings.Contains(path.Dir(file.Path), "patch") && slices.Contains([]string{".yaml", ".yml", ".json"}, extension):
			node.ReportIn(p.Reporter, n.Traced, spot, "", "a patch's name must begin with its target, so %s is never applied; kubeadm has %s",
				name, strings.Join(targets, ", "))
		}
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
		for _, pod := range file.Objects(kubefile.Pod) {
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
	Objects:  []rule.Check{node.Faults(embedded.CloudConfig)},
	Doc: rule.Doc{
		Summary: "A node's user data, or another text for cloud-init, is not YAML or has a key that is dropped.",
		Details: "The bootstrap provider prints users, mounts and files without quotes, so `: ` in a `sudo` rule makes cloud-init\n" +
			"drop everything, which is an error. The rule also reads files that begin with `#cloud-config` or lie in\n" +
			"`/etc/cloud/cloud.cfg.d`, and RKE2's `additionalUserData`. cloud-init ignores a key that it does not know.",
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
