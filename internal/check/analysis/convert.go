package analysis

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// InVersionOf returns an old object in the API version of the one that replaces it, where only a provider could convert it.
// A scalar that both have at one path is taken to be the same field. The rest is taken as unchanged, and unmatched lists its paths.
func InVersionOf(object, old *build.Object) (converted *build.Object, unmatched []manifest.Path) {
	value := runtime.DeepCopyJSON(object.Value)
	eachScalar(object.Value, func(path manifest.Path, now any) {
		if was, _ := manifest.Get(old.Value, path); manifest.TypeName(was) == manifest.TypeName(now) {
			manifest.Set(value, path, was)
		} else {
			unmatched = append(unmatched, path)
		}
	})
	eachScalar(old.Value, func(path manifest.Path, _ any) {
		if !manifest.Has(object.Value, path) {
			unmatched = append(unmatched, path)
		}
	})
	slices.SortFunc(unmatched, slices.Compare)
	converted = old.WithValue(value)
	converted.APIVersion = object.APIVersion
	return converted, unmatched
}

func eachScalar(object map[string]any, visit func(manifest.Path, any)) {
	manifest.Walk(object["spec"], slices.Clone(specPath), func(path manifest.Path, value any) {
		if name := manifest.TypeName(value); name != "object" && name != "array" && name != "null" {
			visit(slices.Clone(path), value)
		}
	})
}
