package helm

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// This file finds the values with which two versions of a chart print something different.

// Telling returns those of some trials that show a difference between the versions which no release shows, nor an earlier trial.
// twinOf gives the other version's rendering of a trial's release, or nil.
func Telling(trials []*Trial, twinOf func(*Rendering) *Rendering) (telling []*Trial) {
	differences := parallel.Map(trials, func(t *Trial) []string {
		twin := twinOf(t.Start)
		if twin == nil || twin.values == nil || t.obstacle != "" {
			return nil
		} else if twin.templates[t.name] == nil {
			return t.differenceFrom(&Rendering{}, t.name)
		}
		plan := t.Plan
		plan.Values = copyOf(twin.topValues()).(map[string]any)
		t.assign(plan.Values)
		return t.differenceFrom(twin.try(t.name, plan).Rendering, t.name)
	})
	shown := map[string]bool{}
	for i, t := range trials {
		if differences[i] == nil {
			continue
		}
		for _, line := range t.Start.differenceFrom(twinOf(t.Start), t.name) {
			shown[line] = true
		}
		if slices.ContainsFunc(differences[i], func(line string) bool { return !shown[line] }) {
			telling = append(telling, t)
		}
		for _, line := range differences[i] {
			shown[line] = true
		}
	}
	return telling
}

// differenceFrom returns the fields, each with its value, that a template prints in only one of two renderings.
func (r *Rendering) differenceFrom(other *Rendering, name string) (lines []string) {
	counts := map[string]int{}
	for sign, side := range map[int]*Rendering{1: r, -1: other} {
		for _, output := range side.Outputs {
			if output.name == name {
				countFields(counts, output.Objects, sign)
			}
		}
	}
	for _, line := range manifest.Keys(counts) {
		if counts[line] != 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// countFields takes each line of a text for a value of its own, since a branch may add one line to a file that has changed elsewhere.
func countFields(counts map[string]int, objects []*manifest.Object, sign int) {
	for _, object := range objects {
		manifest.Walk(object.Value, nil, func(path manifest.Path, value any) {
			// A name that holds a checksum changes with whatever else does.
			if len(manifest.Segments(value)) > 0 || path.Last() == "name" && len(path) > 1 && isNaming(path[len(path)-2]) {
				return
			}
			field := object.Kind + " " + strings.Join(slices.DeleteFunc(slices.Clone(path), isIndex), ".") + ": "
			for line := range strings.SplitSeq(manifest.JSON(value), `\n`) {
				counts[field+line] += sign
			}
		})
	}
}

func isNaming(key string) bool { return key == "metadata" || strings.HasSuffix(key, "Ref") }

func isIndex(segment string) bool { return strings.Trim(segment, "0123456789") == "" }

// assign gives some values the trial's changes. A list is given whole, as Helm takes it.
func (t *Trial) assign(into map[string]any) {
	for _, change := range t.Plan.Changes {
		path := change.Path
		if index := slices.IndexFunc(path, isIndex); index >= 0 {
			path = path[:index]
		}
		manifest.Set(into, path, copyOf(valueAt(t.topValues(), path)))
	}
}

// Varied returns a release with the trial's changes over its own values.
func (t *Trial) Varied(release Release) Release {
	changes := &Values{Value: map[string]any{}, At: origin.InFile(MadeUp).Whole()}
	t.assign(changes.Value)
	release.Values, release.LacksValues, release.SkipsSchema = append(slices.Clip(release.Values), changes), true, true
	return release
}
