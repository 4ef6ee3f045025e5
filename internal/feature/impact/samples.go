package impact

import (
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Sample is a made-up Cluster, which takes a changed branch of a chart or enables a changed patch of a class.
type Sample struct {
	Cluster
	// Of is the chart or the class, as in `ClusterClass "std"`. With names the values or the variables, and may be empty.
	Of   string `json:"of"`
	With string `json:"with"`

	isOfExample bool
}

type sampler struct {
	files       *fileComparison
	cache       *analysis.Cache
	credentials *sharedCredentials
	// clusters are those that have been compared.
	clusters []Cluster
}

// mostSamples bounds those of the charts, since each takes two whole renders.
const mostSamples = 50

func (s *sampler) ofCharts(ctx context.Context) (samples []Sample) {
	variations, unreached := build.Variations(s.files.before, s.files.after)
	s.files.noteUnreached(unreached)
	for i, v := range variations {
		chart := v.Release().Chart()
		if ctx.Err() != nil || !slices.ContainsFunc(v.Release().Inputs(), s.files.isAsked) {
			continue
		}
		if i >= mostSamples {
			s.files.skip(ledger.NotTaken, chart.File, text.Span{}, fmt.Sprintf("more than %d choices of values show a change", mostSamples),
				"split the change, or review it by hand")
			break
		}
		found, isCompared := s.ofVariation(v)
		if samples = append(samples, found...); !isCompared && v.Release().IsExample() {
			s.files.skipAt(workspace.Gap{Reason: ledger.NotTaken, File: chart.File, Name: v.Setting, Remedy: "review it by hand",
				Detail: "it prints something else with " + v.Setting + ", which is part of no Cluster that was compared"})
		}
	}
	return samples
}

// ofVariation leaves out what the release's own values show too.
func (s *sampler) ofVariation(v build.Variation) (samples []Sample, isCompared bool) {
	sides, units := v.Sides(s.files.before, s.files.after)
	isVaried := func(object *build.Object) bool { return slices.Contains(units[:], object.Unit) }
	for _, p := range pairsOf(s.cache.Analyze(sides[0]), s.cache.Analyze(sides[1])) {
		if p.findInputs(); !slices.ContainsFunc(slices.Concat(p.before.inputs, p.after.inputs), isVaried) || p.isUnchanged() {
			continue
		}
		c := p.newComparison(s.credentials)
		c.compare(p)
		isCompared = true
		for _, own := range s.clusters {
			if own.Name == c.Name && own.Namespace == c.Namespace {
				c.subtract(own)
			}
		}
		if len(c.Changes) > 0 {
			of := fmt.Sprintf("chart %q", v.Release().Chart().Name)
			samples = append(samples, Sample{c.Cluster, of, c.sentence(v.Setting), v.Release().IsExample()})
		}
	}
	return samples, isCompared
}

// subtract takes out the changes that another Cluster has too, and what follows from them alone.
func (c *comparison) subtract(other Cluster) {
	c.Changes = slices.DeleteFunc(c.Changes, func(change Change) bool {
		return slices.ContainsFunc(other.Changes, func(known Change) bool { return reflect.DeepEqual(known, change) })
	})
	c.Rolls = slices.DeleteFunc(c.Rolls, func(roll Roll) bool {
		return !slices.ContainsFunc(c.Changes, func(change Change) bool { return change.Name == roll.Name && change.Effect.replacesMachines() })
	})
	c.Deletes = slices.DeleteFunc(c.Deletes, func(d Deletion) bool { return slices.Contains(other.Deletes, d) })
}

func (f *fileComparison) isAsked(file *workspace.File) bool {
	return workspace.Within(f.Asked, file.Path)
}

var definedName = regexp.MustCompile(`\bdefine +("[^"]+")`)

// noteUnreached records the branches that no values were found for, if they have changed, or call into a file that has.
func (f *fileComparison) noteUnreached(branches []build.Branch) {
	for _, file := range f.changed {
		if branches == nil || file.old == nil || file.current == nil {
			continue
		}
		texts := [2]string{f.Before.Read(file.old.Path).Text, f.After.Read(file.old.Path).Text}
		edits := [2][]text.Edit{text.Diff(texts[0], texts[1]), text.Diff(texts[1], texts[0])}
		defined := definedName.FindAllStringSubmatch(texts[1], -1)
		for _, b := range branches {
			side := slices.Index(texts[:], b.File.Text)
			isInside := func(e text.Edit) bool { return e.Span.Start < b.Whole.End && b.Whole.Start < e.Span.End }
			isCalled := func(match []string) bool { return strings.Contains(b.Whole.In(b.File.Text), match[1]) }
			if f.isAsked(b.File) && (side >= 0 && slices.ContainsFunc(edits[side], isInside) || side < 0 &&
				slices.ContainsFunc(defined, isCalled)) {
				f.skip(ledger.NotTaken, b.File, b.Span, b.Outcome.Detail, b.Outcome.Remedy)
			}
		}
	}
}
