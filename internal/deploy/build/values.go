package build

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// This file has what can be said of the values of releases without rendering them.

// ValueProblems returns the keys in some files that no template reads, and those that a template reads and no values have.
func (u *Units) ValueProblems(files []*workspace.File) (problems []Problem) {
	isAmong, releases := map[string]bool{}, map[*release]*Unit{}
	for _, file := range files {
		isAmong[file.Path] = true
		for _, unit := range u.BuildsWith(file.Path) {
			if unit.IsRelease() && unit.rendered.rendering != nil {
				releases[unit.rendered.release] = unit
			}
		}
	}
	if len(releases) == 0 {
		return nil
	}
	users, ofChart := map[*helm.Values][]*release{}, map[*helm.Chart][]*helm.Release{}
	var ordered []*release
	for _, key := range manifest.Keys(u.built().releases.byKey) {
		r := u.built().releases.byKey[key]
		for _, values := range r.Values {
			users[values] = append(users[values], r)
		}
		if ofChart[r.Chart] = append(ofChart[r.Chart], &r.Release); releases[r] != nil {
			ordered = append(ordered, r)
		}
	}
	for _, r := range ordered {
		var found []origin.Problem
		for _, values := range r.Values {
			found = append(found, unreadByAll(r, values, users[values])...)
			delete(users, values)
		}
		if all := ofChart[r.Chart]; all != nil {
			found = append(found, r.Chart.Misreadings(all)...)
			delete(ofChart, r.Chart)
		}
		// A release that Helm refuses is told so at the cause, which is often the same key.
		if unit := releases[r]; slices.ContainsFunc(unit.rendered.rendering.Problems, isFailure) {
			continue
		}
		for _, problem := range found {
			if isAmong[problem.At.File.Path] || u.File(problem.At.File.Path) == nil {
				problems = append(problems, Problem{Problem: problem})
			}
		}
	}
	return problems
}

func isFailure(p origin.Problem) bool { return p.Kind == origin.Failed }

// unreadByAll allows for values that several releases share, of which each chart may read a part.
func unreadByAll(r *release, values *helm.Values, users []*release) (problems []origin.Problem) {
	if users == nil {
		return nil
	}
	for _, path := range r.Unread(values) {
		mayRead := func(other *release) bool { return other.Chart == nil || other.Chart.Usage().IsRead(path) }
		if !slices.ContainsFunc(users, mayRead) {
			problems = append(problems, r.ExplainUnread(values, path))
		}
	}
	return problems
}

// Rendering returns what a release's chart has printed. It is nil for another unit, and for a chart that is not at hand.
func (u *Unit) Rendering() *helm.Rendering {
	if u.rendered == nil {
		return nil
	}
	return u.rendered.rendering
}

// Values returns a release's own values, the weakest first.
func (u *Unit) Values() []*helm.Values { return u.rendered.release.Values }

// ChartThatFits returns a release of the chart of ours that a file seems to hold values for, although no release names the file.
func (u *Units) ChartThatFits(file *workspace.File) (best *Unit) {
	const fewestKeys = 2
	if !file.IsForeign() || file.Tool != "" || file.Mentions(workspace.Releases|workspace.GitOps) || u.ChartOf(file.Path) != "" ||
		kustomize.IsKustomization(file.Path) || u.BuildsWith(file.Path) != nil {
		return nil
	}
	mostRead := 0
	for _, unit := range u.built().oneForEachChart() {
		chart := unit.Chart()
		values := helm.ValuesIn(file).Value
		if values["apiVersion"] != nil || filepath.Base(file.Path) == "values.yaml" &&
			u.Find(filepath.Join(filepath.Dir(file.Path), workspace.ChartFile)) != nil {
			return nil
		}
		known := chart.Usage().KeysUnder(nil)
		read := len(slices.DeleteFunc(manifest.Keys(values), func(key string) bool { return !slices.Contains(known, key) }))
		if 3*read > 2*len(values) && read > mostRead && (read >= fewestKeys || strings.Contains(filepath.Base(file.Path), "values")) {
			best, mostRead = unit, read
		}
	}
	return best
}

func (r *result) findOneForEachChart() (units []*Unit) {
	seen := map[*helm.Chart]bool{}
	for _, unit := range r.builds {
		if unit.Rendering() != nil && unit.Chart().Dir != "" && !seen[unit.Chart()] {
			seen[unit.Chart()], units = true, append(units, unit)
		}
	}
	return units
}

// HasCharts reports whether any release has a chart of ours that is at hand, or may have once its description can be read.
func (u *Units) HasCharts() bool {
	return len(u.built().releases.byKey) > 0 || slices.ContainsFunc(u.Files(),
		func(file *workspace.File) bool { return file.Mentions(workspace.Releases) })
}
