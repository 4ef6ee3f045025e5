package node

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/embedded/nodetext"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// File is an entry of a configuration's files.
type File struct {
	Entry manifest.Path
	// Path is where the node gets the file. Content is "" unless it is the file's whole text.
	Path, Content string
	// Read decodes the file, if Kubernetes does.
	Read func() Reading
}

// Name returns the last element of the file's path.
func (f *File) Name() string { return path.Base(f.Path) }

func (f *File) isScript() bool {
	return strings.HasPrefix(f.Content, "#!") || strings.HasSuffix(f.Path, ".sh")
}

// Spot returns a span of the file's content.
func (f *File) Spot(span text.Span) Spot {
	return Spot{Path: f.Entry.Child("content"), Inside: &span}
}

// Objects returns the file's documents of one format.
func (f *File) Objects(format nodetext.Format) []nodetext.Object {
	return slices.DeleteFunc(slices.Clone(f.Read().Objects), func(o nodetext.Object) bool { return o.Format != format })
}

func (n *Node) findFiles() (files []*File) {
	for _, entry := range manifest.Expand(n.Value, n.Spec.Child("files", "*")) {
		file := &File{Entry: entry, Path: n.StringAt(entry.Child("path"))}
		if n.StringAt(entry.Child("encoding")) == "" && !manifest.Bool(n.Value, entry.Child("append")) && n.IsKnownAt(entry) {
			file.Content = n.StringAt(entry.Child("content"))
		}
		file.Read = sync.OnceValue(func() Reading { return n.decode(file) })
		files = append(files, file)
	}
	return files
}

func (n *Node) decode(file *File) (r Reading) {
	use := n.useOf(file)
	switch isRead := use.Format != nodetext.Other; {
	case (isRead || file.isScript()) && file.Content == "" && n.StringAt(file.Entry.Child("content")) != "":
		r.Outcome = ledger.Skip(ledger.EmbeddedText, "the file "+file.Path+" is encoded, appended to or not known", "write its whole text out")
	case isRead || !file.isScript() && isData(file.Path) && nodetext.MayHoldObject(file.Content):
		r.Objects, r.Faults, r.Outcome = nodetext.Read(file.Content, use)
	default:
		r.Outcome = ledger.Exempt(ledger.NoJudge)
	}
	return r
}

func isData(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ".conf"}, path.Ext(name))
}

// PatchName is how kubeadm tells from a file's name what it patches, and how.
var PatchName = regexp.MustCompile(
	`^(kubeletconfiguration|kube-apiserver|kube-controller-manager|kube-scheduler|etcd)[^.+]*(?:\+(strategic|merge|json))?\.(?:yaml|json)$`)

// StaticPodFolder is where the kubelet looks for static Pods.
const StaticPodFolder = "/etc/kubernetes/manifests"

// PatchFolders returns the folders in which kubeadm is told to look for patches.
func (n *Node) PatchFolders() (folders []string) {
	for _, at := range manifest.Expand(n.Value, n.Spec.Child("*", "patches", "directory")) {
		folders = append(folders, path.Clean(n.StringAt(at)))
	}
	return folders
}

func (n *Node) useOf(file *File) nodetext.Use {
	if match := PatchName.FindStringSubmatch(file.Name()); match != nil && slices.Contains(n.PatchFolders(), path.Dir(file.Path)) {
		use := nodetext.Use{Format: nodetext.Pod, Patch: "strategic"}
		if match[1] == "kubeletconfiguration" {
			use.Format = nodetext.KubeletConfiguration
		}
		if match[2] != "" {
			use.Patch = match[2]
		}
		return use
	}
	if path.Dir(file.Path) == StaticPodFolder && isData(file.Path) {
		return nodetext.Use{Format: nodetext.Pod}
	}
	for _, list := range n.Arguments {
		for _, a := range n.ArgumentsOf(list) {
			if a.Name == "audit-policy-file" && a.Value == file.Path {
				return nodetext.Use{Format: nodetext.AuditPolicy}
			}
		}
	}
	return nodetext.Use{}
}
