package build

import (
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Branch is a part of a chart's template that is printed on a condition, and that can print one of our objects.
type Branch = helm.Branch

// Exploration is what the branches of some charts come to. It takes many renders, so a keystroke's own findings do not ask for it.
type Exploration struct {
	// Branches are all that can print one of our objects. One is checked if a release takes it, or if it was rendered with other values.
	Branches []Branch
	// Objects are fragments with the fields that only such other values print. They are in no index, since nobody deploys them.
	Objects []*Object
	// Problems are the failures that only those renders show.
	Problems []Problem

	trials []*helm.Trial
}

// MadeUp stands for the file of the values that an exploration has made up. A finding that is traced to it is nobody's fault.
var MadeUp = helm.MadeUp

// Explore returns the exploration of the charts that one of some files belongs to.
func (u *Units) Explore(files []*workspace.File) (all Exploration) {
	concerned := map[*helm.Chart]bool{}
	for _, file := range files {
		for _, unit := range u.BuildsWith(file.Path) {
			isSame := func(other *workspace.File) bool { return other.Path == file.Path }
			if unit.IsRelease() && (unit.IsExample() || !slices.ContainsFunc(unit.rendered.release.inputs, isSame)) {
				concerned[unit.rendered.release.Chart] = true
			}
		}
	}
	var charts []*helm.Chart
	byChart := map[*helm.Chart][]*rendered{}
	for _, r := range u.built().releases.listed {
		if o := r.rendered(); o.rendering != nil && concerned[r.Chart] && r.Chart.File != nil {
			if byChart[r.Chart] = append(byChart[r.Chart], o); len(byChart[r.Chart]) == 1 {
				charts = append(charts, r.Chart)
			}
		}
	}
	type start struct {
		path string
		span text.Span
	}
	listed := map[start]int{}
	for _, found := range parallel.Map(charts, func(chart *helm.Chart) *Exploration { return exploreOnce(byChart[chart]) }) {
		all.Objects, all.Problems = append(all.Objects, found.Objects...), append(all.Problems, found.Problems...)
		// Several charts may share a subchart.
		for _, branch := range found.Branches {
			if at, known := listed[start{branch.File.Path, branch.Span}]; !known {
				listed[start{branch.File.Path, branch.Span}], all.Branches = len(all.Branches), append(all.Branches, branch)
			} else if branch.Outcome.IsChecked() {
				all.Branches[at] = branch
			}
		}
	}
	all.Branches = slices.DeleteFunc(all.Branches, func(b Branch) bool { return u.Config.Excludes(b.File.Path) })
	return all
}

// explored is the last exploration of a chart. It is kept with the first of its releases, and holds while they all stay the same.
type explored struct {
	mutex    sync.Mutex
	releases []*rendered
	result   *Exploration
}

func exploreOnce(releases []*rendered) *Exploration {
	last := &releases[0].unit.explored
	last.mutex.Lock()
	defer last.mutex.Unlock()
	if !slices.Equal(last.releases, releases) {
		last.result = explore(releases)
		last.releases = releases
	}
	return last.result
}

func explore(releases []*rendered) *Exploration {
	var renderings []*helm.Rendering
	starts, kinds := map[*helm.Rendering]*rendered{}, map[string]bool{}
	for _, o := range releases {
		renderings, starts[o.rendering] = append(renderings, o.rendering), o
		for _, object := range o.unit.Objects {
			kinds[object.APIVersion+" "+object.Kind] = true
		}
	}
	ours := releases[0].classifier()
	isOurs := meantAsOurs(ours)
	found := helm.Explore(renderings, isOurs)
	result := &Exploration{Branches: found.Branches, trials: found.Trials}
	if found.Trials == nil {
		return result
	}
	novelties := helm.NoveltiesTo(renderings, isOurs)
	for _, trial := range found.Trials {
		o := starts[trial.Start].varied(trial)
		for _, object := range novelties.In(trial, isOurs) {
			if o.reportsSlip(ours, object) {
				continue
			}
			// That a kind has no CRD is said once.
			if kind := object.APIVersion + " " + object.Kind; !kinds[kind] || o.release.catalog.Version(object.APIVersion, object.Kind) != nil {
				o.unit.Objects = append(o.unit.Objects, &Object{Object: object.Object, File: object.File, Fragment: true, fromChart: object})
				kinds[kind] = true
			}
		}
		o.unit.identify(o.release.key)
		result.Objects = append(result.Objects, o.unit.Objects...)
		for _, problem := range slices.Concat(trial.Problems, o.problems) {
			isSame := func(known Problem) bool {
				return known.At.File == problem.At.File && known.Span() == problem.At.ValueSpan()
			}
			if problem.At.File != MadeUp && !slices.ContainsFunc(result.Problems, isSame) {
				result.Problems = append(result.Problems, Problem{Problem: problem, Units: []*Unit{o.unit}})
			}
		}
	}
	return result
}

// varied returns the release with a trial's values, and as yet no objects.
func (o *rendered) varied(trial *helm.Trial) *rendered {
	r := *o.release
	r.Release, r.name, r.key = *trial.Release, r.name+" with "+trial.Plan.String(), r.key+" with "+trial.Plan.String()
	r.isExample, r.inputs = false, nil
	other := &rendered{release: &r, rendering: trial.Rendering, inputs: o.inputs}
	other.unit = &Unit{File: r.file, Noun: r.noun, Name: r.name, Outcome: o.unit.Outcome, tracer: other, rendered: other}
	return other
}
