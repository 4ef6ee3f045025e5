// Package analysis applies units to a target: it admits objects, prepares classes and simulates Clusters. Each of those stages ends
// with an outcome, and what is costly is kept by content for as long as the process lives.
//
// It reports faults by field path, and knows nothing of rules or of text.
package analysis

import (
	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/target"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider"
)

// Analysis answers questions about one snapshot's units on one management cluster. It is safe for concurrent use.
type Analysis struct {
	*build.Units
	Target target.Target

	cache   *Cache
	excused Excuses
	// assumed gives, for a Cluster whose class has several candidates, the one to take.
	assumed assumption
	// destination is the Kubernetes version that every Cluster is supposed to move to, or "".
	destination string
	*indexes
}

// indexes hold what depends on where objects are, and so lasts for one snapshot only.
type indexes struct {
	classes         memo[*build.Object, *Class]
	referrers       memo[groupKind, map[*build.Object][]referrer]
	byNamespace     memo[groupKind, map[string][]*build.Object]
	members         memo[struct{}, *memberIndex]
	byRole          memo[model.RefField, []*build.Object]
	listDigests     memo[listKey, digest.Sum]
	secrets         memo[nearScope, map[string][]build.Secret]
	stored          memo[*build.Object, *provider.Object]
	edges           memo[edges, *edgeIndex]
	peers           memo[peerField, map[string][]*build.Object]
	nearby          memo[groupKind, map[nearScope][]*build.Object]
	scopeSums       memo[nearScope, digest.Sum]
	keyValueObjects memo[nearScope, map[string][]*build.Object]
}

// New starts an analysis that shares nothing with others, on the cluster that the workspace's configuration describes.
func New(units *build.Units) *Analysis { return new(Cache).Analyze(units) }

// Analyze starts an analysis that keeps its results in the cache, on the cluster that the workspace's configuration describes.
func (c *Cache) Analyze(units *build.Units) *Analysis {
	return &Analysis{Units: units, Target: c.targetOf(units), cache: c, indexes: &indexes{}}
}

// On starts an analysis of other units, such as an earlier revision's, with the same cache.
func (a *Analysis) On(units *build.Units) *Analysis { return a.cache.Analyze(units) }

// Schema returns the served version that an object names, or nil.
func (a *Analysis) Schema(object *build.Object) *schema.Version {
	return a.Target.Catalog.Version(object.APIVersion, object.Kind)
}
