package analysis

import (
	"sync"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Refusals returns the test of whether a cluster refuses the update of an object that it has accepted, and for which field.
func (c *Cache) Refusals(before, after *build.Units) func(object, old *build.Object) (manifest.Path, bool) {
	sides := sync.OnceValues(func() (*Analysis, *Analysis) { return c.Analyze(before), c.Analyze(after) })
	return func(object, old *build.Object) (manifest.Path, bool) {
		base, now := sides()
		if object.Is("ClusterClass") || len(base.Admit(old).Faults()) > 0 {
			return nil, false
		}
		faults := now.Admit(object).Faults()
		if len(faults) == 0 && (object.APIVersion == old.APIVersion || model.IsUpstream(object.Group(), object.Kind)) {
			faults = now.Update(object, base, old, nil).Faults()
		}
		if len(faults) == 0 {
			return nil, false
		}
		return faults[0].Path, true
	}
}
