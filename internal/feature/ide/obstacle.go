package ide

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Subject is what a preview or a description is about: the object or the build that a lens of a file names.
type Subject struct {
	Name    string
	IsClass bool
}

// ObjectsIn returns the subject's objects as a cluster would receive them, or nil if a file does not have it.
func (s Subject) ObjectsIn(units *build.Units, file *workspace.File) (objects []*build.Object) {
	if s.IsClass {
		return ClassNamed(units, file, s.Name)
	}
	for _, unit := range units.BuildsWith(file.Path) {
		if (unit.File.Path == file.Path || unit.IsRelease()) && lensName(unit) == s.Name {
			objects = append(objects, unit.Objects...)
		}
	}
	for _, object := range units.ObjectsIn(file) {
		if isCluster(object) && qualifiedName(object) == s.Name {
			objects = append(objects, builtOf(units, object)...)
		}
	}
	return objects
}

// Obstacle names the broken line that hides the subject, its class or one of the templates of that. It returns "" if none does.
func (s Subject) Obstacle(units *build.Units, file *workspace.File) string {
	objects := s.ObjectsIn(units, file)
	if objects == nil {
		return obstacleIn(units, []*workspace.File{file}, func(string) bool { return true })
	}
	for i := 0; i < len(objects); i++ {
		if !isCluster(objects[i]) && !objects[i].Is("ClusterClass") {
			continue
		}
		for _, ref := range model.Refs(objects[i].Object) {
			switch resolved := units.Resolve(objects[i].Unit, ref.Referent); {
			case resolved.Candidates == nil:
				mayHold := func(source string) bool {
					return strings.Contains(source, ref.Kind) && strings.Contains(source, placeholder.Restore(ref.Name)) ||
						strings.Contains(source, "kind: "+ref.Kind) && strings.Contains(source, "{")
				}
				if obstacle := obstacleIn(units, units.Files(), mayHold); obstacle != "" {
					return obstacle
				}
			case ref.Role == model.ClassRole && resolved.Object != nil && !slices.Contains(objects, resolved.Object):
				objects = append(objects, resolved.Object)
			}
		}
	}
	return ""
}

// obstacleIn returns the first fault in a document of some files, or in one of their builds, whose text may hold what is sought.
func obstacleIn(units *build.Units, files []*workspace.File, mayHold func(source string) bool) string {
	for _, file := range files {
		if file.Problems == nil {
			continue
		}
		for _, problem := range units.Plain(file).Problems() {
			if problem.Kind == manifest.Syntax && mayHold(problem.Document.Span.In(file.Text)) {
				return lineOf(file, problem.Span) + " has a syntax error"
			}
		}
	}
	for _, problem := range units.ProblemsWith(files) {
		if at := problem.At.File; problem.Kind == origin.Failed && mayHold(at.Text) {
			return lineOf(at, problem.Span()) + " does not build"
		}
	}
	return ""
}
