// Package workspace holds immutable snapshots of the files being checked, finds objects in them by scope, and loads them from disk.
//
// It knows nothing of rules.
package workspace

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/crd"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/schema"
)

// CoreGroup is the API group of Cluster API's core kinds, and the suffix of every provider's group.
const CoreGroup = "cluster.x-k8s.io"

// Stdin is the path of standard input.
const Stdin = "<stdin>"

// File is one text of the workspace.
type File struct {
	*manifest.File
	// Path is absolute, except for text that has no file.
	Path string
	// Objects are the file's Cluster API objects.
	Objects []*Object
	// Templating names the tool, such as Helm, that must render the file before it is YAML.
	Templating string
	// Err says why the file, or a CRD in it, could not be read.
	Err error

	catalog         *schema.Catalog
	kustomization   *kustomization
	withoutDefaults func() *File
}

// Object is a Cluster API object in a file.
type Object struct {
	*manifest.Object
	File *File
}

// IsClusterAPIGroup reports whether a group belongs to Cluster API or to one of its providers.
func IsClusterAPIGroup(group string) bool {
	return group == CoreGroup || strings.HasSuffix(group, "."+CoreGroup) && group != "clusterctl."+CoreGroup
}

// Is reports whether the object is of a core kind.
func (o *Object) Is(kind string) bool { return o.Kind == kind && o.Group() == CoreGroup }

// newFile parses only what concerns Cluster API, so that other YAML costs a search and draws nothing.
func newFile(path, content string, values placeholder.Values) *File {
	file := &File{Path: path, File: manifest.Unparsed(content)}
	file.withoutDefaults = func() *File { return file }
	if isKustomization(path) {
		file.kustomization = readKustomization(path, content)
		return file
	}
	if !strings.Contains(content, CoreGroup) {
		return file
	}
	parsed := manifest.Parse(content, values)
	if slices.ContainsFunc(parsed.Documents, holdsCRD) || slices.ContainsFunc(parsed.Objects, isCRD) {
		file.readCRDs()
	}
	if !slices.ContainsFunc(parsed.Objects, isOurs) && !declaresGroup.MatchString(content) && len(content) <= manifest.MaxFileSize {
		return file
	}
	if file.Templating = templating(path, parsed); file.Templating != "" {
		return file
	}
	file.adopt(parsed)
	if file.usesDefaults() {
		file.withoutDefaults = sync.OnceValue(func() *File {
			distrusted := *file
			distrusted.adopt(parsed.Reparse(placeholder.Values{Set: values.Set, DistrustDefaults: true}))
			return &distrusted
		})
	}
	return file
}

func isOurs(o *manifest.Object) bool { return IsClusterAPIGroup(o.Group()) }

func (f *File) adopt(parsed *manifest.File) {
	f.File, f.Objects = parsed, nil
	for _, object := range parsed.Objects {
		if isOurs(object) {
			f.Objects = append(f.Objects, &Object{object, f})
		}
	}
}

// declaresGroup recognises a Cluster API object in a document that does not parse.
var declaresGroup = regexp.MustCompile(`(?m)^\x{FEFF}?[ \t{]{0,4}"?apiVersion"?:?[ \t]*["']?([a-z0-9.]+\.)?cluster\.x-k8s\.io/`)

func holdsCRD(d *manifest.Document) bool { return d.Deferred }

func isCRD(o *manifest.Object) bool { return o.Kind == "CustomResourceDefinition" }

func (f *File) readCRDs() {
	bundle, err := crd.Read(f.Path, f.Text)
	if err != nil && !strings.Contains(f.Text, "{{") { // a chart's CRDs may be templates
		f.Err = err
	}
	f.catalog = schema.NewCatalog(bundle)
}

func (f *File) usesDefaults() bool {
	return slices.ContainsFunc(f.Expansion.Uses, func(use placeholder.Use) bool { return use.State == placeholder.Defaulted })
}

var (
	helmAction = regexp.MustCompile(`\{\{-?[^}]*(\.Values\b|\.Release\.|\.Chart\.|\.Capabilities\.|\binclude ")`)
	jinjaLine  = regexp.MustCompile(`(?m)^[ \t]*\{%`)
	yttLine    = regexp.MustCompile(`(?m)^#@ (load|if|for|def)\b|: #@ `)
)

// templating tells a file that another tool renders from one whose strings merely hold Go templates, as a ClusterClass's do.
func templating(path string, file *manifest.File) string {
	broken := slices.ContainsFunc(file.Problems, func(p manifest.Problem) bool { return p.Kind == manifest.Syntax })
	named := slices.ContainsFunc(file.Objects, func(o *manifest.Object) bool { return strings.Contains(o.Name+o.Namespace, "{{") })
	switch {
	case strings.Contains(file.Text, "{{") && (inChart(path) || (broken || named) && helmAction.MatchString(file.Text)):
		return "Helm"
	case broken && jinjaLine.MatchString(file.Text):
		return "Jinja"
	case strings.Contains(file.Text, "#@ ") && yttLine.MatchString(file.Text):
		return "ytt"
	}
	return ""
}

func inChart(path string) bool {
	for dir := filepath.Dir(path); filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "templates" && exists(filepath.Join(filepath.Dir(dir), "Chart.yaml")) {
			return true
		}
	}
	return false
}
