// Package apply says what Flux and Argo CD do with a change: which objects they delete, which they leave behind, and which changes
// they hold back. It also says which changes to a deployer have an effect that cannot be worked out.
//
// It compares the units of two snapshots, and knows nothing of what a change to an object does to Machines.
package apply

import (
	"slices"
	"sync"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Effect is what becomes of an object.
type Effect int

// The effects.
const (
	// Applied is an object that is as the repository says.
	Applied Effect = iota
	// Deleted is one that goes, even if it is then created again.
	Deleted
	// LeftBehind is one that has left the repository, and stays in the cluster.
	LeftBehind
	// HeldBack is one whose change or removal waits for something.
	HeldBack
	// Unknown is one that is missing where not all could be built.
	Unknown
)

// Fate is an effect with its cause.
type Fate struct {
	Effect Effect
	// Why is a clause that can follow "since". It is empty where no deployer has a say.
	Why string
	// Caveat is something that is assumed, as a sentence.
	Caveat string
	// at is the changed line that has the effect, where one field does.
	at *origin.Origin
}

// History answers for the commits up to the earlier side of a change.
type History interface {
	// EditedSinceVersion returns the commit that gave a chart its version, if the chart has been edited since. Otherwise it is "".
	EditedSinceVersion(chartDir string) string
	// IsTag reports whether the repository of a folder has a tag of some name.
	IsTag(dir, name string) bool
}

// Options are what is known beyond the two snapshots. Each may be nil.
type Options struct {
	History History
	// Refusal returns the field for which a cluster refuses an update, and whether it does.
	Refusal func(object, old *build.Object) (manifest.Path, bool)
}

// Change is a change as the deployers carry it out.
type Change struct {
	// Before and After are what the cluster holds, with what is held back taken as applied.
	Before, After *build.Units
	// Gaps are the changes whose effect cannot be worked out.
	Gaps []workspace.Gap

	options Options
	// written is the later side with all that its files describe, deployed or not.
	written *build.Units
	// next leads from each earlier applier to its later version, and earlier back.
	next, earlier map[*build.Applier]*build.Applier
	upgrades      map[*build.Applier]build.Upgrade
	appliers      map[*build.Applier]Fate
	objects       map[*build.Object]Fate
	unknown       map[*build.Applier]bool
}

// Of works out a change.
func Of(before, after *build.Units, options Options) *Change {
	c := &Change{options: options, written: after, upgrades: map[*build.Applier]build.Upgrade{}, unknown: map[*build.Applier]bool{}}
	c.appliers, c.objects = map[*build.Applier]Fate{}, map[*build.Object]Fate{}
	before, after = build.Deployed(before, after)
	isCopy := copiesIn(before, after)
	c.Before = before.Adjusted(build.Adjustment{Drops: func(object *build.Object) bool {
		return isCopy(object) || isControlled(object) && after.Counterpart(object, before) == nil
	}})
	c.After = after.Adjusted(build.Adjustment{Drops: isCopy})
	if len(before.Graph().Appliers)+len(after.Graph().Appliers) == 0 {
		return c
	}
	c.match()
	c.After = c.After.Adjusted(build.Adjustment{Replaced: c.upgrade()})
	kept := c.judgeObjects()
	c.findGaps()
	c.After = c.After.Adjusted(build.Adjustment{Kept: kept})
	return c
}

// FateOf returns what becomes of an object of either side, and whether the change concerns it at all.
func (c *Change) FateOf(object *build.Object) (fate Fate, isConcerned bool) {
	fate, isConcerned = c.objects[object]
	return fate, isConcerned
}

// Uninstalls reports whether the deployer of an earlier unit is deleted, and takes its objects with it.
func (c *Change) Uninstalls(unit *build.Unit) bool {
	owner := c.Before.Graph().OwnerOf(unit)
	return owner != nil && c.fateOfApplier(owner).Effect == Deleted && orphans(owner) == ""
}

// copiesIn returns the test for an object of an overlay that no deployer builds, and that on both sides has only what deployers apply.
func copiesIn(before, after *build.Units) func(*build.Object) bool {
	isCopy := map[string]bool{} // by the path of the kustomization
	for _, side := range []*build.Units{before, after} {
		applied := sync.OnceValue(func() map[digest.Sum]bool {
			digests := map[digest.Sum]bool{}
			for _, object := range side.Objects() {
				digests[object.Digest()] = digests[object.Digest()] || side.Graph().OwnerOf(object.Unit) != nil
			}
			return digests
		})
		for _, unit := range side.Overlays() {
			if soFar, isKnown := isCopy[unit.File.Path]; side.Graph().OwnerOf(unit) == nil && (soFar || !isKnown) {
				isCopy[unit.File.Path] = side.Graph().Appliers != nil &&
					!slices.ContainsFunc(unit.Objects, func(object *build.Object) bool { return !applied()[object.Digest()] })
			}
		}
	}
	return func(object *build.Object) bool { return isCopy[object.Unit.File.Path] }
}

// isControlled reports whether a controller has made an object, as in a dump of a live cluster. A Cluster also comes to control the
// objects that its author refers to.
func isControlled(object *build.Object) bool {
	if _, isOwned := manifest.Get(object.Value, manifest.Path{"metadata", "labels", clusterv1.ClusterTopologyOwnedLabel}); isOwned {
		return !object.Is("Cluster")
	}
	return slices.ContainsFunc(manifest.List(object.Value, manifest.P("metadata.ownerReferences")), func(owner any) bool {
		return manifest.Bool(owner, manifest.P("controller")) && manifest.String(owner, manifest.P("kind")) != "Cluster"
	})
}

// match pairs the appliers by their places, and the rest by their names: within a scope, and then wherever there is only one.
func (c *Change) match() {
	c.next, c.earlier = map[*build.Applier]*build.Applier{}, map[*build.Applier]*build.Applier{}
	before, after := c.Before.Graph(), c.After.Graph()
	isDeployed := map[*build.Applier]bool{}
	for _, a := range after.Appliers {
		isDeployed[a] = true
	}
	for _, old := range before.Appliers {
		if same := after.Same(old); isDeployed[same] {
			c.next[old], c.earlier[same] = same, old
		}
	}
	for _, keyOf := range []func(*build.Applier) [4]string{
		func(a *build.Applier) [4]string { return [4]string{a.Kind, a.Name, a.Namespace, a.Scope} },
		func(a *build.Applier) [4]string { return [4]string{a.Kind, a.Name, a.Namespace} },
		func(a *build.Applier) [4]string { return [4]string{a.Kind, a.Name} },
	} {
		unmatched := map[[4]string][]*build.Applier{}
		for _, a := range after.Appliers {
			if c.earlier[a] == nil {
				unmatched[keyOf(a)] = append(unmatched[keyOf(a)], a)
			}
		}
		for _, old := range before.Appliers {
			found := unmatched[keyOf(old)]
			if c.next[old] == nil && len(found) == 1 && c.earlier[found[0]] == nil && build.SameNamespace(old.Namespace, found[0].Namespace) {
				c.next[old], c.earlier[found[0]] = found[0], old
			}
		}
	}
}

// upgrade works out what Flux renders for each HelmRelease that stays, and returns the units which differ from the repository's.
func (c *Change) upgrade() map[*build.Unit]*build.Unit {
	releases := slices.DeleteFunc(slices.Clone(c.Before.Graph().Appliers), func(old *build.Applier) bool {
		return old.Kind != gitops.HelmRelease || chartOf(old) == nil || chartOf(c.next[old]) == nil || !old.Matters() && old.Children == nil
	})
	replaced := map[*build.Unit]*build.Unit{}
	for i, up := range parallel.Map(releases, func(old *build.Applier) build.Upgrade {
		return c.next[old].Releases()[0].UpgradeFrom(old.Releases()[0])
	}) {
		c.upgrades[releases[i]], replaced[c.next[releases[i]].Releases()[0]] = up, up.Unit
	}
	return replaced
}

// chartOf returns the chart of a HelmRelease, which may be nil, or nil if that is not at hand.
func chartOf(a *build.Applier) *helm.Chart {
	if a == nil || a.Releases() == nil {
		return nil
	}
	return a.Releases()[0].Chart()
}

// judgeObjects returns those that stay in the cluster although the repository no longer gives them.
func (c *Change) judgeObjects() (kept []*build.Object) {
	matched, namespaces := map[*build.Object]bool{}, sync.OnceValue(c.deletedNamespaces)
	for _, old := range c.Before.Objects() {
		t := thing{value: old.Value, owner: c.Before.Graph().OwnerOf(old.Unit), isChanged: true, isFileGone: c.After.File(old.File.Path) == nil}
		current := c.After.Counterpart(old, c.Before)
		if matched[current] = true; current != nil {
			t.current, t.heir, t.isChanged = current.Value, c.After.Graph().OwnerOf(current.Unit), current.Digest() != old.Digest()
		}
		fate := c.fateOf(t)
		if fate.Effect == Applied && t.isChanged && t.heir != nil {
			fate = c.forced(current, old, t.heir)
		}
		if place, isKnown := placeOf(old.Namespace, t.owner); isKnown && fate.Effect != Deleted && namespaces()[place].Effect == Deleted {
			fate = namespaces()[place]
		}
		if up := c.upgrades[t.owner]; fate.Effect == Applied && up.Waits && up.Happens {
			fate.Caveat = waitsForVersion(t.owner) + "; they are not shown"
		} else if up.ReadsRevision && t.isChanged {
			fate.Caveat = "the chart reads its release's revision, which is taken to go from the installation to the first upgrade"
		}
		if t.isChanged || fate != (Fate{}) {
			c.objects[old] = fate
		}
		if current == nil && fate.Effect != Deleted {
			kept = append(kept, old)
		}
	}
	for _, object := range c.After.Objects() {
		if old := c.earlier[c.After.Graph().OwnerOf(object.Unit)]; !matched[object] && old != nil {
			c.objects[object] = c.hold(old, c.next[old])
		} else if !matched[object] {
			c.objects[object] = Fate{}
		}
	}
	return kept
}
