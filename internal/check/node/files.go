package node

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/embedded/kubefile"
	"github.com/capi-ls/capi-ls/internal/embedded/kubeflags"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// File is an entry of a configuration's files.
type File struct {
	Entry manifest.Path
	// Path is where the node gets the file. Content is "" unless it is the file's whole text.
	Path, Content string
	Use           kubefile.Use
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

// Objects returns the file's documents of one of Kubernetes' kinds.
func (f *File) Objects(kind string) []*manifest.Document { return f.Use.Documents(f.Content, kind) }

func (n *Node) findFiles() (files []*File) {
	for _, entry := range manifest.Expand(n.Value, n.Spec.Child("files", "*")) {
		file := &File{Entry: entry, Path: n.StringAt(entry.Child("path"))}
		if n.StringAt(entry.Child("encoding")) == "" && !manifest.Bool(n.Value, entry.Child("append")) && n.IsKnownAt(entry) {
			file.Content = n.StringAt(entry.Child("content"))
		}
		file.Use = n.useOf(file)
		files = append(files, file)
	}
	return files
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

func (n *Node) useOf(file *File) kubefile.Use {
	if match := PatchName.FindStringSubmatch(file.Name()); match != nil && slices.Contains(n.PatchFolders(), path.Dir(file.Path)) {
		use := kubefile.Use{Kind: kubefile.Pod, Patch: cmp.Or(match[2], "strategic")}
		if match[1] == "kubeletconfiguration" {
			use.Kind = kubefile.KubeletConfiguration
		}
		return use
	}
	if path.Dir(file.Path) == StaticPodFolder && isData(file.Path) {
		return kubefile.Use{Kind: kubefile.Pod}
	}
	for _, list := range n.Arguments {
		if list.Component != kubeflags.APIServer {
			continue
		}
		for _, a := range n.ArgumentsOf(list) {
			if a.Value == file.Path {
				return kubefile.Use{Kind: kubefile.KindNamedBy(a.Name)}
			}
		}
	}
	return kubefile.Use{}
}

// FileAt returns the file in whose entry a path of an object lies, or nil.
func FileAt(kind string, object map[string]any, at manifest.Path) *File {
	if n := newNode(AsWritten(&build.Object{Object: &manifest.Object{Value: object}}), kind); n != nil {
		for _, file := range n.Files() {
			if at.Under(file.Entry) {
				return file
			}
		}
	}
	return nil
}
