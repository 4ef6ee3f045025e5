package rules

import (
	"encoding/base64"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/embedded/nodetext"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// nodeFile is an entry of a configuration's files.
type nodeFile struct {
	entry manifest.Path
	// path is where the node gets the file. content is "" unless it is the file's whole text.
	path, content string
	read          func() ([]nodetext.Object, []nodetext.Fault)
}

func (f *nodeFile) name() string { return path.Base(f.path) }

func (f *nodeFile) isScript() bool {
	return strings.HasPrefix(f.content, "#!") || strings.HasSuffix(f.path, ".sh")
}

func (f *nodeFile) spot(span text.Span) spotIn {
	return spotIn{path: f.entry.Child("content"), inside: &span}
}

// objects returns the file's documents of one format.
func (f *nodeFile) objects(format nodetext.Format) []nodetext.Object {
	objects, _ := f.read()
	return slices.DeleteFunc(slices.Clone(objects), func(o nodetext.Object) bool { return o.Format != format })
}

func (n *node) findFiles() (files []*nodeFile) {
	for _, entry := range manifest.Expand(n.value, n.spec.Child("files", "*")) {
		file := &nodeFile{entry: entry, path: n.stringAt(entry.Child("path"))}
		if n.stringAt(entry.Child("encoding")) == "" && !manifest.Bool(n.value, entry.Child("append")) && n.isKnownAt(entry) {
			file.content = n.stringAt(entry.Child("content"))
		}
		file.read = sync.OnceValues(func() ([]nodetext.Object, []nodetext.Fault) {
			use := n.useOf(file)
			if use.Format == nodetext.Other && (file.isScript() || !isData(file.path) || !nodetext.MayHoldObject(file.content)) {
				return nil, nil
			}
			return nodetext.Read(file.content, use)
		})
		files = append(files, file)
	}
	return files
}

func isData(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ".conf"}, path.Ext(name))
}

// patchName is how kubeadm tells from a file's name what it patches, and how.
var patchName = regexp.MustCompile(
	`^(kubeletconfiguration|kube-apiserver|kube-controller-manager|kube-scheduler|etcd)[^.+]*(?:\+(strategic|merge|json))?\.(?:yaml|json)$`)

const staticPodFolder = "/etc/kubernetes/manifests"

func (n *node) patchFolders() (folders []string) {
	for _, at := range manifest.Expand(n.value, n.spec.Child("*", "patches", "directory")) {
		folders = append(folders, path.Clean(n.stringAt(at)))
	}
	return folders
}

func (n *node) useOf(file *nodeFile) nodetext.Use {
	if match := patchName.FindStringSubmatch(file.name()); match != nil && slices.Contains(n.patchFolders(), path.Dir(file.path)) {
		use := nodetext.Use{Format: nodetext.Pod, Patch: "strategic"}
		if match[1] == "kubeletconfiguration" {
			use.Format = nodetext.KubeletConfiguration
		}
		if match[2] != "" {
			use.Patch = match[2]
		}
		return use
	}
	if path.Dir(file.path) == staticPodFolder && isData(file.path) {
		return nodetext.Use{Format: nodetext.Pod}
	}
	for _, list := range n.Arguments {
		for _, a := range n.argumentsOf(list) {
			if a.Name == "audit-policy-file" && a.Value == file.path {
				return nodetext.Use{Format: nodetext.AuditPolicy}
			}
		}
	}
	return nodetext.Use{}
}

func checkFileContents(p *pass, n *node) {
	hasNewerTypes := slices.ContainsFunc(n.uses, func(use nodeUse) bool { return use.minor > nodetext.TypesMinor && !use.isAhead })
	for _, file := range n.files() {
		if !n.isOwn(file.entry.Child("content")) {
			continue
		}
		checkEncoding(p, n, file)
		_, faults := file.read()
		for _, fault := range faults {
			mayBeNew := fault.IsUnknownField && fault.Instead == "" && hasNewerTypes
			mayBeReplaced := !fault.IsUnknownField && n.isOpaque(fault.Span.In(file.content)) && marker.MatchString(fault.Span.In(file.content))
			if !mayBeNew && !mayBeReplaced {
				p.reportIn(n.traced, file.spot(fault.Span), fault.Instead, "%s", fault.Message).aboutItsSpan()
			}
		}
	}
}

// aboutItsSpan tells apart two faults of one string that have the same word, such as a misspelled field in two of a Pod's containers.
func (i *Issue) aboutItsSpan() {
	if i.At.Inside != nil {
		i.about(i.At.Path.Child(strconv.Itoa(i.At.Inside.Start)))
	}
}

func checkEncoding(p *pass, n *node, file *nodeFile) {
	encoding, content := file.entry.Child("encoding"), n.stringAt(file.entry.Child("content"))
	if !strings.HasSuffix(n.stringAt(encoding), "base64") || nodetext.IsOpaque(content) || !n.isKnownAt(file.entry) {
		return
	}
	if _, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(content), "")); err != nil {
		p.reportIn(n.traced, spotIn{path: encoding}, "", "the content of %s is not base64, so the node does not get this text", file.path)
	}
}

// checkUnusedPatches finds a patch of the kubelet's configuration that kubeadm is never told of.
func checkUnusedPatches(p *pass, n *node) {
	if !n.IsKubeadm || n.isPatchable || !n.isWholeAt(n.spec) {
		return
	}
	for _, file := range n.files() {
		folder, folders := path.Dir(file.path), n.patchFolders()
		match := patchName.FindStringSubmatch(file.name())
		if match == nil || match[2] == "" || slices.Contains(folders, folder) ||
			slices.ContainsFunc(append(folders, folder), nodetext.IsOpaque) || n.scriptsMention(folder) || n.runsUnseenScript() {
			continue
		}
		p.reportIn(n.traced, spotIn{path: file.entry.Child("path")}, "",
			"%s is named like a patch for kubeadm, but no patches.directory is %s, so it is never applied", file.name(), folder)
	}
}

const (
	adminConfig = "/etc/kubernetes/admin.conf"
	// firstWithSuperAdmin is the minor from which admin.conf gets its rights through the API server.
	firstWithSuperAdmin = 29
)

func checkKubeVIP(p *pass, n *node) {
	at := slices.IndexFunc(n.uses, func(use nodeUse) bool { return use.minor >= firstWithSuperAdmin })
	if at < 0 || !n.IsKubeadm || !n.isControlPlane || !n.isWholeAt(n.spec) {
		return
	}
	for _, file := range n.files() {
		servesAPI := strings.Contains(file.content, "cp_enable") || strings.Contains(file.content, "--controlplane")
		if !servesAPI || !strings.Contains(file.content, "kube-vip") || path.Dir(file.path) != staticPodFolder ||
			n.scriptsMention("super-admin") || n.scriptsMention("admin.conf") && n.scriptsMention(file.name()) || n.runsUnseenScript() {
			continue
		}
		for _, pod := range file.objects(nodetext.Pod) {
			for _, host := range manifest.Expand(pod.Value, manifest.P("spec.volumes.*.hostPath.path")) {
				if manifest.String(pod.Value, host) == adminConfig {
					n.uses[at].explain(p.reportIn(n.traced, file.spot(pod.Locate(host).ValueSpan()), "",
						"since Kubernetes 1.29 admin.conf has no rights until kubeadm init has reached the address that kube-vip serves, "+
							"so a new cluster never comes up; on the first node, switch this to super-admin.conf until kubeadm init is done"))
				}
			}
		}
	}
}

func checkCloudConfig(p *pass, n *node) {
	var texts []manifest.Path
	if n.CloudConfig != nil && n.stringAt(n.spec.Child(n.Format...)) != "ignition" && n.isWholeAt(n.spec.Child(n.Format...)) {
		texts = append(texts, n.spec.Child(n.CloudConfig...))
	}
	for _, file := range n.files() {
		if strings.HasPrefix(file.content, "#cloud-config") || file.content != "" && path.Dir(file.path) == "/etc/cloud/cloud.cfg.d" {
			texts = append(texts, file.entry.Child("content"))
		}
	}
	for _, at := range texts {
		if n.isOwn(at) && n.isKnownAt(at) {
			for _, fault := range nodetext.CloudConfig(n.stringAt(at)) {
				p.reportIn(n.traced, spotIn{path: at, inside: &fault.Span}, fault.Instead, "%s", fault.Message)
			}
		}
	}
}
