package helm

import (
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Nulls says where another release of Helm treats a null value otherwise than the linked one. The zero value is the linked one.
type Nulls struct {
	// keepsDefault is for a default that is null, and that nothing overrides.
	keepsDefault bool
	// These are for a null that is given inside a mapping: over a default that is null, and over none.
	dropsOverNull, dropsOverNothing bool
}

// The earlier ways, by the first release of Helm that is known to have each.
var (
	NullsOf319 = Nulls{keepsDefault: true, dropsOverNull: true}
	NullsOf411 = Nulls{keepsDefault: true, dropsOverNull: true, dropsOverNothing: true}
	NullsOf413 = Nulls{keepsDefault: true}
)

// adjustNulls makes the merged values those that the release's own Helm would have.
func (r *Rendering) adjustNulls(topDefaults, given map[string]any) {
	if r.Nulls == (Nulls{}) {
		return
	}
	defaults := map[string]any{}
	for _, scoped := range slices.Backward(r.defaults) {
		own := topDefaults
		if read, _ := scoped.chart.read(); scoped.scope != nil { // it has been read without an error
			own = read.Values
		}
		defaults = loader.MergeMaps(defaults, manifest.Map(manifest.Nest(scoped.scope, own), nil))
	}
	values := r.topValues()
	eachNull(defaults, func(path manifest.Path) {
		_, isGiven := manifest.Get(given, path)
		if fields := manifest.Map(values, path.Parent()); fields != nil && !isGiven && fields[path.Last()] == nil && !r.hasDefault(path) {
			fields[path.Last()] = nil
		}
	})
	eachNull(given, func(path manifest.Path) {
		_, hasDefault := manifest.Get(defaults, path)
		isNested := len(path) > 1 && manifest.Map(defaults, path.Parent()) != nil
		if isNested && (hasDefault && r.Nulls.dropsOverNull || !hasDefault && r.Nulls.dropsOverNothing) {
			manifest.Delete(values, path)
		}
	})
}

// hasDefault reports whether a subchart has a value that a null of its parent's then removes.
func (r *Rendering) hasDefault(path manifest.Path) bool {
	return slices.ContainsFunc(r.defaults[1:], func(scoped scopedValues) bool {
		read, _ := scoped.chart.read()
		return path.Under(scoped.scope) && manifest.Has(read.Values, path[len(scoped.scope):])
	})
}

// eachNull passes over lists, which Helm does not merge.
func eachNull(values map[string]any, visit func(manifest.Path)) {
	for key, value := range values {
		if value == nil {
			visit(manifest.Path{key})
		}
		eachNull(manifest.Map(value, nil), func(path manifest.Path) { visit(manifest.Path{key}.Child(path...)) })
	}
}
