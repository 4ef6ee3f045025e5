package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
)

// mentions reports whether a text is in a file that holds objects or patches of ours.
func (t *Tree) mentions(wanted string) bool {
	return slices.ContainsFunc(t.steps, func(s *step) bool {
		return s.file != nil && s.file.IsParsed() && strings.Contains(s.file.Text, wanted) ||
			s.patch != nil && strings.Contains(s.patch.Patch.Patch, wanted)
	})
}

// judgeUnusedVars returns what Kustomize refuses in the vars that no object of ours uses. The library does not get those, since
// it prints a warning for any var.
func (b *Build) judgeUnusedVars(unused []*step) (problems []origin.Problem) {
	isDeclared := map[string]bool{}
	for _, s := range unused {
		v, scope := s.variable, s.layer.scope()
		isNamed := func(r *Resource) bool { // a prefix or a suffix may have been added at any time
			return r.Kind == v.ObjRef.Kind && (r.Name == v.ObjRef.Name || strings.Contains(v.ObjRef.Name, r.Source.Name) &&
				strings.Contains(r.Name, v.ObjRef.Name) || r.Source.Name == v.ObjRef.Name)
		}
		objects := b.stateAt(moment{scope, scope.last})
		named := slices.DeleteFunc(slices.Clone(objects), func(r *Resource) bool { return !isNamed(r) })
		switch {
		case isDeclared[v.Name]:
			problems = append(problems, origin.Failure(s.at.At("name"), "Kustomize refuses a second var named %q in one build", v.Name))
		case objects == nil || b.mayLackObjectsAt(scope, s.order):
		case len(named) == 0:
			problems = append(problems, origin.Failure(s.at.At("objref", "name"),
				"Kustomize fails, since the build has no %s %q for this var", v.ObjRef.Kind, v.ObjRef.Name))
		case scope == b.top && !slices.ContainsFunc(named, func(r *Resource) bool { return hasField(r, v) }): // an overlay may add it
			problems = append(problems, origin.Failure(s.at(nil),
				"Kustomize fails, since %s %q has no %s for this var", v.ObjRef.Kind, v.ObjRef.Name, v.FieldRef.FieldPath))
		}
		isDeclared[v.Name] = true
	}
	return problems
}

func hasField(r *Resource, v *types.Var) bool {
	node, err := yaml.Parse(string(r.JSON))
	if err == nil && r.Kind != "CustomResourceDefinition" { // whose spec is not kept
		_, err = node.GetFieldValue(cmp.Or(v.FieldRef.FieldPath, types.DefaultReplacementFieldPath))
	}
	return err == nil
}
