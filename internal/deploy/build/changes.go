package build

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// Deployed returns both sides of a change without the files that only lie there. An object that a build stops listing is then
// deleted although its file stays, as a deployer that prunes would have it, and one that a build starts listing is created.
func Deployed(before, after *Units) (wasDeployed, isDeployed *Units) {
	return before.withoutUnlisted(after, false), after.withoutUnlisted(before, true)
}

func (u *Units) withoutUnlisted(other *Units, isLater bool) *Units {
	if len(other.Builds())+len(u.Builds()) == 0 {
		return u
	}
	whole := u.built()
	isUnlisted := func(unit *Unit) bool {
		if unit.IsRelease() {
			return unit.IsExample() && other.SameBuild(unit) == nil // no Cluster comes or goes with an example
		}
		return u.isListedOnlyIn(other, unit, isLater)
	}
	units := slices.DeleteFunc(slices.Clone(whole.units), isUnlisted)
	if len(units) == len(whole.units) {
		return u
	}
	builds := slices.DeleteFunc(slices.Clone(whole.builds), isUnlisted)
	return u.view(&result{plain: whole.plain, roots: whole.roots, releases: whole.releases, allReleases: whole.allReleases,
		units: units, builds: builds})
}

// isListedOnlyIn reports whether a unit stands alone here, while in another snapshot a build lists its file.
// If that build is not here at all, the files have merely been arranged anew, unless this snapshot is the later one and what is gone
// is a deployment or a base's overlay.
func (u *Units) isListedOnlyIn(other *Units, unit *Unit, isLater bool) bool {
	isThereToo := func(object *Object) bool { return other.Object(object.id) != nil }
	if unit.output != nil && unit.output.root.deployment != nil || len(unit.Objects) == 0 || slices.ContainsFunc(unit.Objects, isThereToo) {
		return false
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
