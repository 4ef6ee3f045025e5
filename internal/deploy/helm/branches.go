package helm

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/deploy/helm/explore"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Exploration is what the branches of a chart come to, with the values of its releases and with others that are worked out for them.
type Exploration struct {
	// Branches are those that can print a wanted object.
	Branches []Branch
	// Trials are the renders that have entered a branch which no release takes.
	Trials []*Trial
	// Renders counts all that were tried.
	Renders int
}

// Branch is a part of a template that is printed on a condition.
type Branch struct {
	File *workspace.File
	// Span is the action that starts it, and Whole goes on to the end of its block.
	Span, Whole text.Span
	// Outcome says whether a release or a trial has printed it.
	Outcome ledger.Outcome
}

// The limits on exploring one template, each far above what real charts need.
const (
	maxRenders       = 1000
	maxExploredSteps = 20 * gotemplate.MaxChartSteps
	// A branch is tried from so many releases, and through so many of the calls that lead to it.
	maxStarts = 3
	maxCalls  = 4
	// maxAttempts bounds the renders for one branch.
	maxAttempts = 8
)

const takeBranch = "name a release whose values take it under charts in .capi-ls.yaml"

// flow is what a chart's templates do with its values, with all of its subcharts switched on.
type flow struct {
	*explore.Chart
	templates map[*explore.File]*template
}

func (c *Chart) readFlow() *flow {
	f := &flow{templates: map[*explore.File]*template{}}
	var files []*explore.File
	var add func(c *Chart, name string, scope manifest.Path)
	add = func(c *Chart, name string, scope manifest.Path) {
		if read, err := c.read(); err == nil {
			for _, source := range read.Templates {
				t := read.templates[source]
				file := &explore.File{Name: path.Join(name, source.Name), Source: t.source, Actions: t.actions, Scope: scope}
				file.IsPrinted, f.templates[file], files = !t.isPartial() && !c.IsLibrary, t, append(files, file)
			}
		}
		for _, subchart := range c.subcharts {
			for _, alias := range c.namesOf(subchart) {
				add(subchart, path.Join(name, subchartsFolder, alias), scope.Child(alias))
			}
		}
	}
	add(c, c.Name, nil)
	f.Chart = explore.Read(files)
	return f
}

func (f *flow) markOf(b *explore.Branch) mark { return mark{f.templates[b.File].id, b.Action} }

// Explore finds the branches of a chart that can print a wanted object, and renders those that none of its releases takes.
// A subchart counts if a release switches it on, and what lies in an archive does not, since it is not the user's to mend.
func Explore(releases []*Rendering, isWanted func(*manifest.Object) bool) *Exploration {
	releases = slices.DeleteFunc(slices.Clone(releases), func(r *Rendering) bool { return r.passed == nil })
	if len(releases) == 0 {
		return &Exploration{}
	}
	e := &explorer{flow: releases[0].Chart.flow(), releases: releases, taken: map[mark]int{}}
	searches := e.searches(isWanted)
	parallel.Map(searches, (*search).run)
	result, listed := &Exploration{}, map[mark]bool{}
	for _, s := range searches {
		result.Trials, result.Renders = append(result.Trials, s.trials...), result.Renders+s.renders
		for m, count := range s.taken {
			e.taken[m] = max(e.taken[m], count)
		}
	}
	for _, s := range searches {
		if t := e.templates[s.File]; s.IsPartial && t.file != nil {
			outcome := ledger.Skip(ledger.NotTaken, "its calls of named templates are too many to follow", takeBranch)
			result.Branches = append(result.Branches, Branch{t.file.WithText(), t.lineSpan(1), text.Span{End: len(t.source)}, outcome})
		}
		for _, target := range s.targets {
			if !target.prints || listed[target.mark] {
				continue
			}
			t := e.templates[target.calls[0].File]
			branch := Branch{t.file.WithText(), t.actions[target.action].Span, t.blockFrom(target.action), ledger.Judged("Helm")}
			if listed[target.mark] = true; e.taken[target.mark] == 0 {
				branch.Outcome = ledger.Skip(ledger.NotTaken, "no release takes this branch, and "+target.obstacle, takeBranch)
			}
			result.Branches = append(result.Branches, branch)
		}
	}
	return result
}

// blockFrom returns the text from an action to the else or the end that closes its branch.
func (t *template) blockFrom(action int) text.Span {
	for i := action + 1; i < len(t.actions); i++ {
		if next := t.actions[i]; next.Keyword == "else" || next.Keyword == "end" {
			return text.Span{Start: t.actions[action].Span.Start, End: next.Span.End}
		} else if next.Closer > i {
			i = next.Closer
		}
	}
	return t.actions[action].Span
}

type explorer struct {
	*flow
	releases []*Rendering
	// taken has the most times that one release passes each mark while it prints a template with wanted objects.
	taken map[mark]int
}

// target is a branch with the calls that lead to it.
type target struct {
	mark
	calls  []way
	prints bool
	// obstacle says why no trial has entered it, as a clause.
	obstacle string
}

// way is one way into a branch.
type way struct {
	*explore.Branch
	from *explore.Template
}

// search explores the branches that one template is the first to lead to. Searches run side by side.
type search struct {
	*explore.Template
	explorer *explorer
	targets  []*target
	taken    map[mark]int
	trials   []*Trial
	renders  int
	steps    int
}

func (e *explorer) searches(isWanted func(*manifest.Object) bool) (searches []*search) {
	versions, printers := map[string]bool{}, map[string]bool{}
	for _, r := range e.releases {
		for _, output := range r.Outputs {
			for _, object := range output.Objects {
				if isWanted(object) {
					versions[object.APIVersion], printers[output.name] = true, true
				}
			}
		}
	}
	targets := map[mark]*target{}
	for _, printed := range e.Templates {
		t := e.templates[printed.File]
		isOurs := func(written string) bool {
			written = strings.Trim(written, " \t\r\"'")
			// What follows the group may be an action.
			return versions[written] || workspace.MentionsAPIVersion(written+"{{") || t.mayPrint(written, isWanted)
		}
		isComputed := func(written string) bool { return strings.TrimSpace(written) == "" && t.mentionsClusterAPI() }
		mayPrint := printers[printed.Name] || slices.ContainsFunc(printed.APIVersions, isOurs) ||
			slices.ContainsFunc(printed.APIVersions, isComputed)
		if !mayPrint || e.starts(printed.Name) == nil {
			continue
		}
		for _, r := range e.releases {
			for m, count := range r.passed[t.id] {
				e.taken[m] = max(e.taken[m], count)
			}
		}
		s, foreign := &search{Template: printed, explorer: e, taken: map[mark]int{}}, t.foreignDocuments(isOurs)
		for _, b := range printed.Branches {
			if e.templates[b.File].file == nil || t.liesIn(foreign, b.Entry) {
				continue
			}
			m := e.markOf(b)
			if targets[m] == nil {
				targets[m] = &target{mark: m, obstacle: "no values were found that do"}
				s.targets = append(s.targets, targets[m])
			}
			targets[m].calls, targets[m].prints = append(targets[m].calls, way{b, printed}), targets[m].prints || b.Prints
		}
		searches = append(searches, s)
	}
	return searches
}

// mayPrint reports whether an apiVersion makes a wanted object with one of the kinds that the template writes out, or with any kind.
func (t *template) mayPrint(apiVersion string, isWanted func(*manifest.Object) bool) bool {
	kinds := []string{"Object"}
	for _, l := range t.literals() {
		if kind, isWritten := l.written(); isWritten && l.path.Equal(manifest.Path{"kind"}) {
			kinds = append(kinds, textOf(kind))
		}
	}
	return apiVersion != "" && slices.ContainsFunc(kinds, func(kind string) bool {
		header := manifest.JSON(map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{}})
		return slices.ContainsFunc(manifest.Parse(header, verbatim).Objects, isWanted)
	})
}

// foreignDocuments returns the documents of a template that have an apiVersion written out, and no wanted one.
func (t *template) foreignDocuments(isOurs func(apiVersion string) bool) (foreign []text.Span) {
	start, defined := 0, t.definedSpans()
	for _, next := range append(separator.FindAllStringIndex(t.source, -1), []int{len(t.source)}) {
		document, isForeign := text.Span{Start: start, End: next[0]}, false
		for _, l := range t.literals() {
			if l.path.Equal(manifest.Path{"apiVersion"}) && document.Covers(l.key) && !isInside(defined, l.key.Start) {
				if isForeign = !l.isComputed && !isOurs(l.value.In(t.source)); !isForeign {
					break
				}
			}
		}
		if start = next[0]; isForeign {
			foreign = append(foreign, document)
		}
	}
	return foreign
}

// liesIn reports whether the action at an offset, with the block that it opens, lies in one of some spans.
func (t *template) liesIn(spans []text.Span, offset int) bool {
	whole := text.At(offset)
	for _, action := range t.actions {
		if action.Span.Touches(offset) && action.Closer > 0 {
			whole.End = t.actions[action.Closer].Span.Start
		}
	}
	return slices.ContainsFunc(spans, func(span text.Span) bool { return span.Covers(whole) })
}

// starts returns the releases from whose values a template is explored: first those with which it renders.
func (e *explorer) starts(name string) (starts []*Rendering) {
	for _, wantsFailed := range []bool{false, true} {
		for _, r := range e.releases {
			if len(starts) < maxStarts && r.templates[name] != nil && r.failed[name] == wantsFailed {
				starts = append(starts, r)
			}
		}
	}
	return starts
}

func (s *search) times(m mark) int { return max(s.taken[m], s.explorer.taken[m]) }

func (s *search) run() struct{} {
	solver := &explore.Solver{Chart: s.explorer.Chart, Samples: s.explorer.samples}
	// An outer branch comes first, so that a finding names no more values than it takes.
	for _, t := range s.targets {
		if t.prints && s.times(t.mark) == 0 && !s.reach(t, solver, false, 1) && t.calls[0].IsInLoop() {
			s.reach(t, solver, true, 1) // a condition may ask for an item that is not the first
		}
		if t.calls[0].IsLoop() && s.times(t.mark) == 1 {
			s.reach(t, solver, true, 2)
		}
	}
	return struct{}{}
}

// attempt is a plan for one template of a release.
type attempt struct {
	start *Rendering
	from  *explore.Template
	plan  explore.Plan
}

// cost puts last the releases with which the template fails as it is.
func (a attempt) cost() int {
	const failure = 1000
	if a.start.failed[a.from.Name] {
		return a.plan.Cost() + failure
	}
	return a.plan.Cost()
}

// attempts returns the plans for a target, call by call.
func (s *search) attempts(t *target, solver *explore.Solver, twice bool) iter.Seq[attempt] {
	return func(yield func(attempt) bool) {
		for _, w := range spread(t.calls, maxCalls) {
			var attempts []attempt
			for _, start := range s.explorer.starts(w.from.Name) {
				for _, plan := range solver.Plans(w.from, w.Branch, start.topValues(), twice) {
					attempts = append(attempts, attempt{start, w.from, plan})
				}
			}
			for _, a := range slices.SortedStableFunc(slices.Values(attempts), func(a, b attempt) int { return a.cost() - b.cost() }) {
				if !yield(a) {
					return
				}
			}
		}
	}
}

// reach tries values until a target has been passed some times in one render, and reports whether it has.
func (s *search) reach(t *target, solver *explore.Solver, twice bool, times int) bool {
	var suspect *Trial
	fruitless, first := map[string]bool{}, s.renders
	for a := range s.attempts(t, solver, twice) {
		// What has led nowhere from one release or call seldom does from another, unless Helm has failed on it.
		if fruitless[a.plan.String()] {
			continue
		} else if s.renders-first >= maxAttempts {
			break
		}
		if s.renders >= maxRenders || s.steps > maxExploredSteps {
			t.obstacle = fmt.Sprintf("its template has had its %d renders, or their time", maxRenders)
			return false
		}
		trial := a.start.try(a.from.Name, solver.Filled(a.from, a.plan, a.start.topValues()))
		s.renders, s.steps = s.renders+1, s.steps+trial.steps
		switch fruitless[a.plan.String()] = trial.obstacle == ""; {
		case trial.isStopped:
			t.obstacle, s.steps = trial.obstacle, maxExploredSteps+1
			return false
		case trial.took[t.mark] >= times && trial.obstacle == "":
			s.keep(trial)
			return true
		case trial.took[t.mark] >= times && trial.Problems != nil:
			suspect = cmp.Or(suspect, trial)
		case trial.obstacle != "":
			t.obstacle = trial.obstacle
		}
	}
	// No values have mended it, so the fault is the template's.
	if suspect != nil {
		s.keep(suspect)
	}
	return suspect != nil
}

func (s *search) keep(trial *Trial) {
	s.trials = append(s.trials, trial)
	for m, count := range trial.took {
		s.taken[m] = max(s.taken[m], count)
	}
}

// spread picks some items from all over a list, since neighbours are often alike.
func spread[T any](all []T, most int) (picked []T) {
	for i := range min(len(all), most) {
		picked = append(picked, all[i*len(all)/min(len(all), most)])
	}
	return picked
}

// samples returns what the releases, the chart's tests and its schema have at a path.
func (e *explorer) samples(path manifest.Path) (samples []any) {
	first := e.releases[0]
	for _, defaults := range first.defaults {
		if path.Under(defaults.scope) && defaults.chart.part(schemaFile) != nil {
			samples = append(samples, defaults.chart.schema().samples(path[len(defaults.scope):])...)
		}
	}
	add := func(values map[string]any) {
		if value := valueAt(values, path); value != nil && !isEmpty(value) {
			samples = append(samples, value)
		}
	}
	for _, r := range spread(e.releases, maxStarts*maxStarts) {
		add(r.topValues())
	}
	for _, file := range first.Chart.TestValues() {
		add(ValuesIn(file).Value)
	}
	return samples
}
