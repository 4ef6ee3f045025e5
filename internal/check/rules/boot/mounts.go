package boot

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/kubeflags"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// namesFile matches the flags whose value is a file that the component reads.
var namesFile = regexp.MustCompile(`(file|config|-certificate-authority|-client-certificate|-client-key)$`)

// mountedByKubeadm are the paths that kubeadm mounts into a component, where a node has them.
var mountedByKubeadm = map[kubeflags.Component][]string{
	kubeflags.APIServer:         certificateFolders,
	kubeflags.ControllerManager: append([]string{"/etc/kubernetes/controller-manager.conf"}, certificateFolders...),
	kubeflags.Scheduler:         {"/etc/kubernetes/scheduler.conf"},
}

var certificateFolders = []string{
	"/etc/kubernetes/pki", "/etc/ssl/certs", "/etc/pki", "/etc/ca-certificates", "/usr/share/ca-certificates",
	"/usr/local/share/ca-certificates",
}

var unmountedFile = &rule.Rule{
	ID:       "unmounted-file",
	Severity: finding.Warning,
	Objects:  []rule.Check{node.Each(checkMounts)},
	Doc: rule.Doc{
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
}

// checkMounts finds an argument that names a file which is on the node, but not in the component's container.
func checkMounts(p *rule.Pass, n *node.Node) {
	if !n.IsKubeadm || !n.IsControlPlane || n.IsPatchable {
		return
	}
	for _, list := range n.Arguments {
		for _, a := range n.ArgumentsOf(list) {
			// cloud-config is only read by a built-in cloud provider.
			isRead := strings.HasPrefix(a.Value, "/") && namesFile.MatchString(a.Name) && a.Name != "cloud-config" && a.Name != "log-file"
			if list.Component != kubeflags.Kubelet && isRead && !n.IsOpaque(a.Value) && !mayMount(n, list, a.Value) {
				node.ReportIn(p.Reporter, n.Traced, node.Spot{Path: a.ValuePath}, "",
					"no volume mounts %s into %s, so it cannot read its %s and does not start; add the file or its folder to extraVolumes",
					a.Value, list.Component, a.Name)
			}
		}
	}
}

func mayMount(n *node.Node, list model.ArgumentList, file string) bool {
	cluster, volumes := n.Spec.Child("clusterConfiguration"), n.Spec.Child(list.Path...).Parent().Child("extraVolumes")
	mounts := append(slices.Clone(mountedByKubeadm[list.Component]), "/dev", "/proc", n.StringAt(cluster.Child("certificatesDir")))
	for _, mount := range manifest.Expand(n.Value, volumes.Child("*", "mountPath")) {
		mounts = append(mounts, n.StringAt(mount))
	}
	for _, certificate := range manifest.Expand(n.Value, cluster.Child("etcd", "external", "*")) {
		if written := n.StringAt(certificate); written != "" {
			mounts = append(mounts, path.Dir(written))
		}
	}
	holds := func(mount string) bool {
		folder := strings.TrimSuffix(path.Clean(mount), "/") + "/"
		return embedded.IsOpaque(mount) || mount != "" && strings.HasPrefix(path.Clean(file)+"/", folder)
	}
	written, _ := manifest.Get(n.Value, volumes)
	return slices.ContainsFunc(mounts, holds) || !n.IsWholeAt(volumes) || manifest.TypeName(written) == "string" ||
		mayPatch(n, list.Component)
}

// mayPatch reports whether one of kubeadm's patches, or a script, may change a component's Pod.
func mayPatch(n *node.Node, component kubeflags.Component) bool {
	for _, folder := range n.PatchFolders() {
		inFolder := slices.DeleteFunc(slices.Clone(n.Files()), func(file *node.File) bool { return path.Dir(file.Path) != folder })
		isForIt := func(file *node.File) bool { return strings.HasPrefix(file.Name(), string(component)) }
		if len(inFolder) == 0 || slices.ContainsFunc(inFolder, isForIt) || n.ScriptsMention(folder) {
			return true
		}
	}
	return n.ScriptsMention(string(component)+".yaml") || n.ScriptsMention("extraVolumes")
}
