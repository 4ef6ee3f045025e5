package build

import (
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// Deployed returns both sides of a change without the files that only lie there. An object that a build stops listing is then
// deleted although its file stays, as a deployer that prunes would have it, and one that a build starts listing is created.
func Deployed(before, after *Units) (wasDeployed, isDeployed *Units) {
	return before.withoutUnlisted(after, false), after.withoutUnlisted(before, true)
}

func (u *Units) withoutUnlisted(other *Units, isLater bool) *Units {
	if len(other.Builds())+len(u.Builds())+len(u.Graph().Appliers) == 0 {
		return u
	}
	whole := u.built()
	strays := map[*Applier]bool{}
	namesakes := sync.OnceValue(other.Graph().byName)
	for _, a := range whole.graph.Appliers {
		if strays[a.Parent] || a.Parent == nil && u.isStray(other, a, isLater, namesakes) {
			strays[a] = true
		}
	}
	isUnlisted := func(unit *Unit) bool {
		if strays[whole.graph.OwnerOf(unit)] {
			return true
		}
		if unit.IsRelease() {
			return unit.IsExample() && other.SameBuild(unit) == nil // no Cluster comes or goes with an example
		}
		return u.isListedOnlyIn(other, unit, isLater)
	}
	units := slices.DeleteFunc(slices.Clone(whole.units), isUnlisted)
	if len(units) == len(whole.units) && len(strays) == 0 {
		return u
	}
	kept, graph := *whole, *whole.graph
	graph.Appliers = slices.DeleteFunc(slices.Clone(graph.Appliers), func(a *Applier) bool { return strays[a] })
	kept.units, kept.builds, kept.graph = units, slices.DeleteFunc(slices.Clone(whole.builds), isUnlisted), &graph
	return u.view(&kept)
}

func (g *Graph) byName() map[[2]string][]*Applier {
	byName := map[[2]string][]*Applier{}
	for _, a := range g.Appliers {
		byName[[2]string{a.Kind, a.Name}] = append(byName[[2]string{a.Kind, a.Name}], a)
	}
	return byName
}

// isStray is isListedOnlyIn for a deployer at the top of the graph, which goes with all that it applies.
func (u *Units) isStray(other *Units, a *Applier, isLater bool, namesakes func() map[[2]string][]*Applier) bool {
	isHere := func(r *root) bool { return r != nil && u.built().roots.loaded[r.key] != nil }
	appliesItself := slices.ContainsFunc(u.Graph().listers()[a.entry], func(r *root) bool { return slices.Contains(a.roots, r) })
	if other.Graph().Same(a) != nil || !a.isEntry && a.giver == nil || appliesItself {
		return false
	}
	isLister := func(r *root) bool {
		return (a.giver == nil || r.key != a.giver.key) && (isHere(r) || isLater && (r.deployment != nil || a.giver != nil))
	}
	hasMovedOut := func(twin *Applier) bool {
		return isLater && a.isEntry && isHere(twin.giver) && u.Graph().Same(twin) == nil && SameNamespace(twin.Namespace, a.Namespace)
	}
	return slices.ContainsFunc(other.Graph().listers()[a.entry], isLister) ||
		slices.ContainsFunc(namesakes()[[2]string{a.Kind, a.Name}], hasMovedOut)
}

// hasMovedOut reports whether an object was in a deployer's folder before, which is still there and no longer has it.
func (u *Units) hasMovedOut(earlier *Units, object *Object) bool {
	named := earlier.built().index().byName[object.name()]
	return named != nil && slices.ContainsFunc(named.all, func(old *Object) bool {
		return earlier.Graph().OwnerOf(old.Unit) != nil && old.Unit.output != nil && u.built().roots.loaded[old.Unit.key()] != nil &&
			u.Object(old.id) == nil && SameNamespace(old.Namespace, object.Namespace)
	})
}

// isListedOnlyIn reports whether a unit stands alone here, while in another snapshot a build lists its file.
// If that build is not here at all, the files have merely been arranged anew, unless this snapshot is the later one and what is gone
// is a deployment or a base's overlay.
func (u *Units) isListedOnlyIn(other *Units, unit *Unit, isLater bool) bool {
	isThereToo := func(object *Object) bool { return other.Object(object.id) != nil }
	if unit.output != nil && unit.output.root.deployment != nil || len(unit.Objects) == 0 || slices.ContainsFunc(unit.Objects, isThereToo) {
		return false
	}
	if isLater && slices.ContainsFunc(unit.Objects, func(object *Object) bool { return u.hasMovedOut(other, object) }) {
		return true
	}
	isOwn := func(file *workspace.File) bool { return file.Path == unit.File.Path }
	return slices.ContainsFunc(other.BuildsWith(unit.File.Path), func(lister *Unit) bool {
		if lister.IsRelease() {
			return false
		}
		r := lister.output.root
		if unit.output != nil && r.key == unit.output.root.key ||
			!slices.ContainsFunc(slices.Concat(r.tree.Resources, r.tree.Kustomizations), isOwn) {
			return false
		}
		return u.built().roots.loaded[r.key] != nil || isLater && (r.deployment != nil || unit.output != nil)
	})
}

// ReleasePair is a release on both sides of a change. Either may be nil.
type ReleasePair struct{ Before, After *Unit }

// PairReleases returns the releases of both sides, those of other projects' charts too. It builds the kustomizations that a check has
// no need of, as far as some changed files may reach their releases.
func PairReleases(before, after *Units, changed []*workspace.File) (pairs []ReleasePair) {
	reachesAny := slices.ContainsFunc(changed, func(file *workspace.File) bool {
		return gitops.KeyValuesIn(file) != nil || describedIn(file).sources != nil
	})
	differs := func(r *root) bool {
		return r != nil && before.built().roots.loaded[r.key] != after.built().roots.loaded[r.key]
	}
	isReached := func(r *root, owner *Applier) bool {
		for owner != nil && !differs(owner.giver) {
			owner = owner.Parent
		}
		return reachesAny || differs(r) || owner != nil
	}
	places := map[string]int{}
	for _, unit := range after.built().releasesBuilding(after.Snapshot, isReached) {
		places[unit.key()], pairs = len(pairs), append(pairs, ReleasePair{After: unit})
	}
	for _, unit := range before.built().releasesBuilding(before.Snapshot, isReached) {
		if place, isPaired := places[unit.key()]; isPaired {
			pairs[place].Before = unit
		} else {
			pairs = append(pairs, ReleasePair{Before: unit})
		}
	}
	return pairs
}
