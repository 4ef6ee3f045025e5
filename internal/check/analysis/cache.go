package analysis

import (
	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/policy"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/target"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider"
)

// Cache keeps what has been worked out, by the content that it was worked out from. Any number of snapshots and workspaces may
// share one, and equal inputs are then computed once. The zero value is ready, and is safe for concurrent use.
type Cache struct {
	refs     memo[digest.Sum, []model.Ref]
	written  memo[classKey, *model.Class]
	admitted memo[contentKey, Admission]
	prepared memo[contentKey, *Prepared]
	packs    memo[digest.Sum, *provider.Packs]
	mistakes memo[contentKey, []provider.Mistake]
	policies memo[digest.Sum, *policy.Set]
	// withoutV1Beta2 holds each catalog as a release that lacks the version serves it.
	withoutV1Beta2 memo[*schema.Catalog, *schema.Catalog]
}

// classKey is the content of a ClusterClass as one release of Cluster API reads it.
type classKey struct {
	release release.Release
	content digest.Sum
}

// contentKey is some content as one management cluster sees it.
type contentKey struct {
	target  target.Target
	content digest.Sum
}

// Sweep forgets what has not been used since the last sweep. A process that lives long calls it after each check of everything.
func (c *Cache) Sweep() { c.each(forgetful.sweep) }

// Trim forgets what was computed since the last sweep and has not been used lately. A process that lives long calls it after each
// edit, since someone who types without a pause never lets a check of everything finish.
func (c *Cache) Trim() { c.each(forgetful.trim) }

type forgetful interface {
	sweep()
	trim()
}

func (c *Cache) each(forget func(forgetful)) {
	for _, m := range []forgetful{&c.refs, &c.written, &c.admitted, &c.prepared, &c.packs, &c.mistakes, &c.policies, &c.withoutV1Beta2} {
		forget(m)
	}
}
