package analysis

import (
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

func (a *Analysis) keyValuesIn(scope nearScope) map[string][]*build.Object {
	return a.keyValueObjects.get(scope, func() map[string][]*build.Object {
		var all []*build.Object
		if scope.unit != nil {
			all = scope.unit.KeyValueObjects()
		} else {
			for _, file := range a.filesIn(scope) {
				if file.Mentions(workspace.KeyValues) {
					all = append(all, a.Plain(file).KeyValueObjects()...)
				}
			}
		}
		byName := map[string][]*build.Object{}
		for _, object := range all {
			byName[object.Name] = append(byName[object.Name], object)
		}
		return byName
	})
}

// keyValuesFitting returns those of a scope that have a kind and a name, and may be in an object's namespace.
func (a *Analysis) keyValuesFitting(scope nearScope, from *build.Object, kind, name string) []*build.Object {
	return slices.DeleteFunc(slices.Clone(a.keyValuesIn(scope)[name]), func(o *build.Object) bool {
		return o.Kind != kind || !build.SameNamespace(o.Namespace, from.Namespace)
	})
}

func (a *Analysis) keyValues(from *build.Object, kind, name string) *build.Object {
	scopes := []nearScope{{unit: from.Unit}}
	if !from.Unit.IsBuilt() {
		scopes = append(scopes, nearScope{folder: filepath.Dir(from.File.Path)})
	}
	for _, scope := range scopes {
		fitting := a.keyValuesFitting(scope, from, kind, name)
		if len(fitting) == 1 {
			return fitting[0]
		} else if len(fitting) > 1 {
			break
		}
	}
	return nil
}

// KeyValues finds a ConfigMap or a Secret in an object's namespace, where Secret looks. It is nil unless exactly one fits.
func (r *Reader) KeyValues(from *build.Object, kind, name string) *build.Object {
	r.record(from, func(a *Analysis, from *build.Object) digest.Sum {
		if found := a.keyValues(from, kind, name); found != nil {
			return found.Digest()
		}
		return digest.Sum{}
	})
	return r.analysis.keyValues(from, kind, name)
}

// HasKeyValues reports whether any file of the workspace has a ConfigMap or a Secret that may be in an object's namespace.
func (r *Reader) HasKeyValues(from *build.Object, kind, name string) bool {
	return r.whether(from, func(a *Analysis, from *build.Object) bool {
		return len(a.keyValuesFitting(anywhere, from, kind, name)) > 0
	})
}
