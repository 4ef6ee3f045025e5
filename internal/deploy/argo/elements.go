package argo

import (
	"fmt"
	"slices"
	"strings"

	"dario.cat/mergo"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
)

// element is the parameters of one Application. In the older syntax they are strings, and their keys are joined by dots.
type element struct {
	params map[string]any
	// find returns the text that gives a parameter. One that a generator works out has none.
	find func(manifest.Path) (origin.Origin, bool)
	// at leads to the element as a whole. It may be nil.
	at     origin.Finder
	inputs []*workspace.File
	// isOpen marks one that has more parameters, which only a live system knows.
	isOpen   bool
	problems []origin.Problem
}

func nowhere(manifest.Path) (origin.Origin, bool) { return origin.Origin{}, false }

func unknownElement() element { return element{params: map[string]any{}, find: nowhere, isOpen: true} }

// elementOf returns an element with the parameters that are written in a mapping.
func (s *set) elementOf(written traced) element {
	e, paths := element{params: map[string]any{}, at: written.at}, map[string]manifest.Path{}
	gitops.Decode(written.value, nil, &e.params) // a copy, with numbers as Argo CD has them
	if e.params == nil {
		e.params = map[string]any{}
	}
	if !s.isGo {
		e.params, paths = flattened(e.params)
	}
	e.find = func(path manifest.Path) (origin.Origin, bool) {
		if !s.isGo {
			path = paths[path.Last()]
		}
		if _, has := manifest.Get(written.value, path); !has || len(path) == 0 {
			return origin.Origin{}, false
		}
		return written.at(path), true
	}
	return e
}

// flattened returns the scalars of a mapping as text, by their keys joined with dots, and the path of each.
func flattened(nested map[string]any) (flat map[string]any, paths map[string]manifest.Path) {
	flat, paths = map[string]any{}, map[string]manifest.Path{}
	manifest.Walk(nested, nil, func(path manifest.Path, value any) {
		if kind := manifest.TypeName(value); kind != "object" && kind != "array" {
			key := strings.Join(path, ".")
			flat[key], paths[key] = fmt.Sprint(value), slices.Clone(path)
		}
	})
	return flat, paths
}

// over returns the element laid over another.
func (e element) over(other element) element {
	both := element{
		params: runtime.DeepCopyJSON(other.params), at: e.at, inputs: slices.Concat(other.inputs, e.inputs), isOpen: e.isOpen || other.isOpen,
		problems: slices.Concat(other.problems, e.problems),
	}
	_ = mergo.Merge(&both.params, runtime.DeepCopyJSON(e.params), mergo.WithOverride) // both are mappings
	if both.at == nil {
		both.at = other.at
	}
	both.find = func(path manifest.Path) (origin.Origin, bool) {
		if manifest.Has(e.params, path) {
			return e.find(path)
		}
		return other.find(path)
	}
	return both
}

// blamed returns the element's place, with one in the template as related, or else that place.
func (e element) blamed(inTemplate origin.Origin) origin.Origin {
	if e.at == nil {
		return inTemplate
	}
	found := e.at(nil)
	found.Editable, found.Others = false, append(slices.Clip(found.Others), inTemplate.As("the template that fails for it"))
	return found
}

// credentials returns the parameters that are such by their names or by their form.
func (e element) credentials() (found []string) {
	manifest.Walk(e.params, nil, func(path manifest.Path, value any) {
		written, root := secret.Text(value), any(e.params)
		if len(path) == 1 && strings.Contains(path[0], ".") { // a flattened key
			path = strings.Split(path[0], ".")
			root = manifest.Nest(path, value)
		}
		if written != "" {
			for _, span := range secret.InAuthored(root, path, written) {
				found = append(found, span.In(written))
			}
		}
	})
	return found
}
