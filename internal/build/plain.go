package build

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/outcome"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// asWritten traces the objects of a plain file, in which every field stands where the author wrote it.
type asWritten struct{}

func (asWritten) Origin(object *Object, path manifest.Path) Origin {
	return Origin{File: object.File, Written: object.Object, Path: path, Editable: true}
}

// plainUnit returns the unit of a file that is applied as it is. A template has no objects.
func plainUnit(file *workspace.File, inChart bool) *Unit {
	if tool := templating(file, inChart); tool != "" {
		unit := newUnit(file, nil, asWritten{})
		unit.Templating = tool
		unit.Outcome = outcome.Skip(outcome.Template, "it is a "+tool+" template", "pipe its output to `capi-ls check -`")
		return unit
	}
	var objects []*Object
	for _, written := range file.ClusterAPIObjects() {
		objects = append(objects, &Object{Object: written, File: file})
	}
	return newUnit(file, objects, asWritten{})
}

// Problems returns the faults in the text of the unit's file. A template has none, since it is not meant to be YAML.
func (u *Unit) Problems() []manifest.Problem {
	if u.Templating != "" {
		return nil
	}
	return u.File.Problems
}

// IsReadable reports whether all of the unit's objects can be seen.
func (u *Unit) IsReadable() bool {
	return u.Templating == "" && !slices.ContainsFunc(u.File.Problems, func(p manifest.Problem) bool {
		return p.Kind != manifest.DuplicateKey
	})
}

// Adopt returns a half-typed object of a plain unit's file as an object of the unit, so that its references can be resolved.
func (u *Unit) Adopt(written *manifest.Object) *Object {
	for _, object := range u.Objects {
		if object.Object == written {
			return object
		}
	}
	return &Object{Object: written, Unit: u, File: u.File}
}

// hides reports whether an object of a kind may be in the part of the unit that could not be read.
func (u *Unit) hides(kind string) bool {
	if u.Templating != "" {
		return strings.Contains(u.File.Text, kind)
	}
	return slices.ContainsFunc(u.File.Problems, func(problem manifest.Problem) bool {
		broken := problem.Document
		return broken == nil || broken.Value == nil && strings.Contains(broken.Span.In(u.File.Text), kind)
	})
}

var (
	helmAction = regexp.MustCompile(`\{\{-?[^}]*(\.Values\b|\.Release\.|\.Chart\.|\.Capabilities\.|\binclude ")`)
	jinjaLine  = regexp.MustCompile(`(?m)^[ \t]*\{%`)
	yttLine    = regexp.MustCompile(`(?m)^#@ (load|if|for|def)\b|: #@ `)
)

// templating tells a file that another tool renders from one whose strings merely hold Go templates, as a ClusterClass's do.
func templating(file *workspace.File, inChart bool) string {
	broken := slices.ContainsFunc(file.Problems, func(p manifest.Problem) bool { return p.Kind == manifest.Syntax })
	named := slices.ContainsFunc(file.Objects, func(o *manifest.Object) bool { return strings.Contains(o.Name+o.Namespace, "{{") })
	switch {
	case !file.IsParsed():
	case strings.Contains(file.Text, "{{") && (inChart || (broken || named) && helmAction.MatchString(file.Text)):
		return "Helm"
	case broken && jinjaLine.MatchString(file.Text):
		return "Jinja"
	case strings.Contains(file.Text, "#@ ") && yttLine.MatchString(file.Text):
		return "ytt"
	}
	return ""
}

// inChart reports whether a file lies in the templates folder of a Helm chart.
func inChart(snapshot *workspace.Snapshot, path string) bool {
	if !strings.Contains(path, "templates") {
		return false
	}
	for dir := filepath.Dir(path); filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "templates" && snapshot.Read(filepath.Join(filepath.Dir(dir), "Chart.yaml")) != nil {
			return true
		}
	}
	return false
}
