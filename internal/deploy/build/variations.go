package build

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/deploy/helm"
)

// Variation is a release on both sides of a change to its chart, with other values, which take a branch that has changed.
type Variation struct {
	// Setting names the values, as in "audit=file".
	Setting string

	trial         *helm.Trial
	before, after *Unit
}

// Variations returns those of each chart that has changed, and the branches of either version that could not be reached.
func Variations(before, after *Units) (variations []Variation, unreached []Branch) {
	var charts []*helm.Chart
	sides, twins := map[*helm.Chart][2][]*rendered{}, map[*helm.Rendering]*rendered{}
	for _, r := range after.built().releases.listed {
		old := before.built().releases.byKey[r.key]
		if old == nil || old.Chart == r.Chart || old.rendered().rendering == nil || r.rendered().rendering == nil || r.Chart.File == nil ||
			slices.EqualFunc(old.Chart.Files(), r.Chart.Files(), sameLines) {
			continue
		}
		if sides[r.Chart][0] == nil {
			charts = append(charts, r.Chart)
		}
		sides[r.Chart] = [2][]*rendered{append(sides[r.Chart][0], r.rendered()), append(sides[r.Chart][1], old.rendered())}
		twins[r.rendered().rendering], twins[old.rendered().rendering] = old.rendered(), r.rendered()
	}
	for _, chart := range charts {
		// The earlier version has the branches that the change takes away.
		current, old := exploreOnce(sides[chart][0]), exploreOnce(sides[chart][1])
		twinOf := func(r *helm.Rendering) *helm.Rendering { return twins[r].rendering }
		for _, trial := range helm.Telling(slices.Concat(current.trials, old.trials), twinOf) {
			v := Variation{Setting: trial.Plan.String(), trial: trial, before: twins[trial.Start].unit}
			if v.after = twins[v.before.Rendering()].unit; slices.Contains(old.trials, trial) {
				v.before, v.after = v.after, v.before
			}
			variations = append(variations, v)
		}
		unreached = slices.Concat(unreached, current.Branches, old.Branches)
	}
	return variations, slices.DeleteFunc(unreached, func(b Branch) bool { return b.Outcome.IsChecked() })
}

// Sides renders the variation. Each side has its unit in place of the release's own.
func (v Variation) Sides(before, after *Units) (sides [2]*Units, units [2]*Unit) {
	for i, own := range []*Unit{v.before, v.after} {
		r := *own.rendered.release
		r.Release, r.key = v.trial.Varied(r.Release), r.key+" with "+v.Setting
		r.prepare()
		units[i] = r.rendered().unit
		sides[i] = []*Units{before, after}[i].Adjusted(Adjustment{Replaced: map[*Unit]*Unit{own: units[i]}})
	}
	return sides, units
}

// Release returns the one whose values are varied, as it is after the change.
func (v Variation) Release() *Unit { return v.after }
