package workspace

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file has what a build needs to find its inputs without holding the text of every file.

// Topic is something besides Cluster API that a file's text mentions.
type Topic uint8

// The topics.
const (
	// GitOps is a Flux Kustomization or an Argo CD Application.
	GitOps Topic = 1 << iota
	// KeyValues is a ConfigMap or a Secret.
	KeyValues
	// Releases is a Flux HelmRelease, a source that one names, or an Argo CD Application.
	Releases
	// APIVersions is one of Cluster API's groups with a version, as a template of its objects has somewhere, or a misspelling of
	// one, or a policy about one.
	APIVersions
	// ChartFiles is Helm's .Files, by which a template reads any other file of its chart.
	ChartFiles
	// Policies is a ValidatingAdmissionPolicy or its binding.
	Policies
	// ToolVersions is a manifest that installs Flux or Argo CD, and so may show its release.
	ToolVersions
)

// apiVersion passes over a contract's label, which has the same form and is a key.
var apiVersion = regexp.MustCompile(`cluster\.x-k8s\.io/(v\d\w*["']?([^:\w"']|$)|\{\{|%s)`)

// MentionsAPIVersion is the topic APIVersions for a text that is no file.
func MentionsAPIVersion(content string) bool {
	return strings.Contains(content, CoreGroup+"/") && apiVersion.MatchString(content) ||
		strings.Contains(content, "ValidatingAdmissionPolicy") && strings.Contains(content, CoreGroup) ||
		slices.ContainsFunc(classify.OtherGroups(content), classify.IsNearMiss)
}

var toolSigns = []string{
	"# Flux Version:", "part-of: flux", "kind: FluxInstance", "fluxcd/flux2/", "StrictPostBuildSubstitutions", "argoproj/argo",
}

// Printed returns a file for a text that a tool has made, which lies in no workspace.
func Printed(name, content string) *File { return unparsedFile(name, content) }

func topicsIn(content string) (topics Topic) {
	if strings.Contains(content, "argoproj.io/v") {
		topics |= GitOps | Releases
	}
	if strings.Contains(content, ".toolkit.fluxcd.io/v") {
		if strings.Contains(content, "kustomize.toolkit.fluxcd.io/v") {
			topics |= GitOps
		}
		if strings.Contains(content, "helm.toolkit.fluxcd.io/v") || strings.Contains(content, "source.toolkit.fluxcd.io/v") {
			topics |= Releases
		}
	}
	if strings.Contains(content, ".Files") {
		topics |= ChartFiles
	}
	if MentionsAPIVersion(content) {
		topics |= APIVersions
	}
	if strings.Contains(content, "ConfigMap") || strings.Contains(content, "Secret") {
		topics |= KeyValues
	}
	if strings.Contains(content, "ValidatingAdmissionPolicy") {
		topics |= Policies
	}
	if slices.ContainsFunc(toolSigns, func(sign string) bool { return strings.Contains(content, sign) }) {
		topics |= ToolVersions
	}
	return topics
}

// Mentions reports whether the file may hold an object of a topic. It works on a file whose text was dropped.
func (f *File) Mentions(topic Topic) bool { return f.topics&topic != 0 }

// WithText returns the file with its text, which is read again if it was dropped. The result is the same each time.
func (f *File) WithText() *File {
	if f.withText != nil {
		return f.withText()
	}
	return f
}

// Derive returns what compute makes of a file with its text. The result is kept for as long as the file is, under its type.
func Derive[T any](file *File, compute func(*File) T) T {
	file = file.WithText()
	entry, known := file.derived.Load((*T)(nil))
	if !known {
		entry, _ = file.derived.LoadOrStore((*T)(nil), sync.OnceValue(func() T { return compute(file) }))
	}
	return entry.(func() T)()
}

// distrustingDefaults returns the file with every defaulted placeholder unknown, or nil if it has none.
// A file that is not parsed, such as a JSON patch, only carries that wish to the builds that read it.
func (f *File) distrustingDefaults() *File {
	if f.withoutDefaults != nil {
		return f.withoutDefaults()
	}
	if f.parsed || !slices.ContainsFunc(placeholder.Expand(f.Text, placeholder.Values{}).Uses, isDefaulted) {
		return nil
	}
	marked := *f
	marked.File, marked.derived = manifest.Unparsed(f.Text), new(sync.Map)
	marked.Values.DistrustDefaults = true
	return &marked
}

// Find is Read without fetching text that was dropped.
func (s *Snapshot) Find(path string) *File {
	if file := s.File(path); file != nil {
		return file
	}
	return s.outside.read(path, s.Values())
}

// FilesUnder returns the workspace's files in and below a folder, in order of path. The caller must not change the list.
func (s *Snapshot) FilesUnder(dir string) []*File {
	dir = strings.TrimSuffix(dir, string(filepath.Separator))
	first, _ := s.search(dir + string(filepath.Separator))
	end, _ := s.search(dir + string(filepath.Separator+1))
	return s.files[first:end]
}

// RealFolder returns the folder that a symbolic link leads to, or dir itself if it is no link. Only the last name is followed.
func RealFolder(dir string) string {
	target, err := os.Readlink(dir)
	switch {
	case err != nil:
		return dir
	case filepath.IsAbs(target):
		return filepath.Clean(target)
	}
	return filepath.Join(filepath.Dir(dir), target)
}
