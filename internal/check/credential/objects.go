package credential

import (
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

func schemaOf(side *analysis.Analysis, object *build.Object) *shape.Schema {
	if version := side.Schema(object); version != nil && version.Err() == nil {
		return version.Schema()
	}
	return nil
}

// AddAnalyzed adds the credentials of an object, of a class's templates, and of what a Cluster generates.
// Those of a Cluster's class must be in the set already.
func (s *Set) AddAnalyzed(side *analysis.Analysis, object *build.Object) {
	s.AddObject(object, schemaOf(side, object))
	switch {
	case object.Is("ClusterClass"):
		s.AddClass(side.Written(object))
		for _, template := range side.Class(object).Templates {
			if template != nil {
				s.AddObject(template, schemaOf(side, template))
			}
		}
	case analysis.HasTopology(object):
		if s.AddCluster(object.Value); s.IsEmpty() {
			return
		}
		// The admitted Cluster has the class's defaults too.
		if simulation := side.Simulate(object); simulation.Result != nil {
			s.AddGenerated(simulation.Admission.Result.Value, simulation.Class, simulation.Result)
		}
	}
}

// PasswordsFrom returns what schemas call passwords in the objects that a file has a part in.
func PasswordsFrom(side *analysis.Analysis, file *workspace.File) *Set {
	s := &Set{}
	for _, object := range side.AppliedFrom(file) {
		s.addAt(object.Value, PasswordsIn(object.Value, nil, schemaOf(side, object)))
		switch {
		case object.Is("ClusterClass"):
			s.AddClass(side.Written(object))
		case analysis.HasTopology(object):
			for _, class := range side.ResolveClass(object).Candidates {
				s.AddClass(side.Written(class))
			}
			s.AddCluster(object.Value)
		}
	}
	return s
}
