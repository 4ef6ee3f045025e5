package build

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// This file has the views by which the units of a repository become those that a cluster holds.

// Adjustment is how a cluster's objects differ from a repository's. Each part may be nil.
type Adjustment struct {
	// Replaced has the units that are applied in another form.
	Replaced map[*Unit]*Unit
	Drops    func(*Object) bool
	// Kept are objects of another snapshot that are still there.
	Kept []*Object
}

// Adjusted returns the units with an adjustment. What is asked about files and builds keeps its answer.
func (u *Units) Adjusted(by Adjustment) *Units {
	adjusted := *u.built()
	adjusted.units = slices.Clone(adjusted.units)
	for i, unit := range adjusted.units {
		if unit = cmp.Or(by.Replaced[unit], unit); by.Drops != nil {
			unit = unit.without(by.Drops)
		}
		adjusted.units[i] = unit
	}
	if by.Kept != nil {
		kept := &Unit{File: by.Kept[0].File, Objects: by.Kept, Outcome: ledger.Judged("the base"), IsRendered: true}
		adjusted.units = append(adjusted.units, kept)
	}
	if slices.Equal(adjusted.units, u.All()) {
		return u
	}
	return u.view(&adjusted)
}

// without returns the unit less some objects. The rest still belong to the whole.
func (u *Unit) without(drops func(*Object) bool) *Unit {
	if !slices.ContainsFunc(u.Objects, drops) {
		return u
	}
	return &Unit{
		File: u.File, Objects: slices.DeleteFunc(slices.Clone(u.Objects), drops), Outcome: u.Outcome, Templating: u.Templating,
		IsRendered: u.IsRendered, Noun: u.Noun, Name: u.Name, NeverClusterctl: u.NeverClusterctl, tracer: u.tracer, output: u.output,
		rendered: u.rendered,
	}
}

// withoutOverridden leaves an object that two sources of one Application give to the later of them.
func (g *Graph) withoutOverridden(builds []*Unit) []*Unit {
	units, winners := slices.Clone(builds), map[*Applier]map[objectKey]*Unit{}
	hasSeveral := func(a *Applier) bool { return a != nil && len(a.roots)+len(a.releases) > 1 }
	for _, unit := range builds {
		if a := g.OwnerOf(unit); hasSeveral(a) {
			if winners[a] == nil {
				winners[a] = map[objectKey]*Unit{}
			}
			for _, object := range unit.Objects {
				if key := (objectKey{object.name(), object.Namespace}); winners[a][key] == nil || winners[a][key].place() < unit.place() {
					winners[a][key] = unit
				}
			}
		}
	}
	for i, unit := range builds {
		if won := winners[g.OwnerOf(unit)]; won != nil {
			units[i] = unit.without(func(object *Object) bool { return won[objectKey{object.name(), object.Namespace}] != unit })
		}
	}
	return units
}

// place is that of the unit's source among its Application's.
func (u *Unit) place() int {
	if u.output != nil {
		return u.output.root.deployment.Place
	}
	return u.rendered.release.place
}

// Chart returns a release's chart, or nil if that is not at hand.
func (u *Unit) Chart() *helm.Chart { return u.rendered.release.Chart }

// Upgrade is what Flux makes of a change to a release.
type Upgrade struct {
	// Unit is the release as it is applied, or as it will be once nothing waits.
	*Unit
	// Waits marks edits to a chart in git that has kept its version, and Happens a release that is upgraded all the same.
	Waits, Happens bool
	// Repackages marks a chart in git that is packaged anew, with whatever has waited before.
	Repackages bool
	// ReadsRevision marks a release that is rendered as its second revision, since its templates can tell.
	ReadsRevision bool
}

var readsRevision = regexp.MustCompile(`\.Release\.(Revision|IsUpgrade|IsInstall)\b`)

// UpgradeFrom returns what Flux does to get from an earlier version of a release to this one. Both must have their charts.
func (u *Unit) UpgradeFrom(earlier *Unit) Upgrade {
	r, old := u.rendered.release, earlier.rendered.release
	if r == old && !r.followsRevision {
		return Upgrade{Unit: u}
	}
	sameValues := func(a, b []*helm.Values) bool {
		return slices.Equal(a, b) || reflect.DeepEqual(helm.Merge(a), helm.Merge(b))
	}
	isEdited := !sameValues(r.Values[:r.Defaults], old.Values[:old.Defaults]) || r.reference != old.reference ||
		r.Chart != old.Chart && !slices.EqualFunc(r.Chart.Files(), old.Chart.Files(), sameLines)
	isPackaged := r.packaging != "" && old.packaging != "" && !old.followsRevision
	keepsPackage := isPackaged && r.packaging == old.packaging && r.Chart.Name == old.Chart.Name && r.Chart.Version == old.Chart.Version
	up := Upgrade{Unit: u, Waits: isEdited && keepsPackage, Repackages: isPackaged && !keepsPackage}
	up.Happens = r.followsRevision || isEdited && !keepsPackage || r.settings != old.settings || r.unseen != old.unseen ||
		!sameValues(r.Values[r.Defaults:], old.Values[old.Defaults:])
	applied := *r
	if up.Waits {
		applied.Chart, applied.Defaults = old.Chart, old.Defaults
		applied.Values = slices.Concat(old.Values[:old.Defaults], r.Values[r.Defaults:])
	}
	up.ReadsRevision = up.Happens && applied.Chart.HasTemplate(readsRevision)
	if applied.IsUpgrade = up.ReadsRevision; up.Happens && (up.Waits || up.ReadsRevision) {
		applied.prepare()
		up.Unit = applied.rendered().unit
	}
	return up
}

// sameLines lets line ends differ, as they do between a commit and its checkout on Windows.
func sameLines(a, b *workspace.File) bool {
	lines := func(file *workspace.File) string { return strings.ReplaceAll(file.WithText().Text, "\r\n", "\n") }
	return a.SameText(b) || lines(a) == lines(b)
}
