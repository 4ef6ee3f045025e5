package build

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Problem is something that one or more builds could not do.
type Problem struct {
	origin.Problem
	Units []*Unit
}

// Span returns the text that the problem is about, in the file of its origin.
func (p Problem) Span() text.Span {
	if p.OnKey {
		return p.At.KeySpan()
	}
	return p.At.ValueSpan()
}

// Outcome says what the problem means for the check of the entry that it is about.
func (p Problem) Outcome() ledger.Outcome {
	switch p.Kind {
	case origin.Failed:
		blocked := ledger.Block("it does not build, and was left out")
		blocked.Reason = ledger.NotBuilt
		return blocked
	case origin.Unmatched, origin.Mistaken, origin.Deletes, origin.Unread, origin.NeverGiven:
		return ledger.Judged("the build")
	}
	return ledger.Skip(p.Reason, p.Message, p.Remedy)
}

// Problems returns the problems of every build. One that several builds have is listed once.
func (u *Units) Problems() []Problem { return u.built().problems() }

// ProblemsWith returns the problems of the builds that read one of some files.
func (u *Units) ProblemsWith(files []*workspace.File) []Problem {
	if len(u.Problems()) == 0 {
		return nil
	}
	concerned := map[*Unit]bool{}
	for _, file := range files {
		for _, unit := range u.BuildsWith(file.Path) {
			concerned[unit] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(u.Problems()), func(problem Problem) bool {
		// The configuration is no file of the workspace, and a release of a remote chart may have no other.
		return !slices.ContainsFunc(problem.Units, func(unit *Unit) bool { return concerned[unit] || u.isOnlyConfigured(unit) })
	})
}

// place is a span of a file, by path.
type place struct {
	path string
	span text.Span
}

// patchUse says whether a patch with a target selects anything in one build.
type patchUse struct {
	entry     place
	unmatched *origin.Problem
	// slips are the mistakes in its keys, if it patches an object of ours or one that deploys them.
	slips []origin.Problem
	// group and kind are what the target asks for.
	group, kind string
}

func (o *output) judgePatches() (uses []patchUse) {
	for _, patch := range o.build.AllPatches() {
		if !patch.HasTarget() {
			continue
		}
		entry := patch.Entry()(nil)
		use := patchUse{entry: place{entry.File.Path, entry.ValueSpan()}}
		use.group, use.kind = patch.Wants()
		if problem, unmatched := patch.Unmatched(); unmatched {
			use.unmatched = &problem
		}
		isOurs := func(r *kustomize.Resource) bool {
			return (classify.IsClusterAPIGroup(r.Group()) || concernsDeployers(r)) && patch.Selects(r)
		}
		if slips := patch.Slips(); slips != nil && slices.ContainsFunc(o.build.Resources, isOurs) {
			use.slips = slips
		}
		uses = append(uses, use)
	}
	return uses
}

// concernsClusterAPI reports whether a patch that selects nothing is meant for one of our kinds.
func (use patchUse) concernsClusterAPI(snapshot *workspace.Snapshot, unit *Unit) bool {
	nearest := use.unmatched.Suggestion
	isMeant := func(o *Object) bool {
		return o.Kind == use.kind || nearest != "" && (o.Kind == nearest || o.Name == nearest)
	}
	return classify.IsClusterAPIGroup(use.group) || slices.ContainsFunc(unit.Objects, isMeant) ||
		use.group == "" && isClusterAPIKind(snapshot, use.kind)
}

func gatherProblems(snapshot *workspace.Snapshot, built []*root, releases []*release) (problems []Problem) {
	type key struct {
		place
		message string
	}
	seen := map[key]int{}
	add := func(found origin.Problem, unit *Unit) {
		problem := Problem{Problem: found}
		k := key{place{found.At.File.Path, problem.Span()}, found.Message}
		if _, known := seen[k]; !known {
			seen[k], problems = len(problems), append(problems, problem)
		}
		if units := &problems[seen[k]].Units; !slices.Contains(*units, unit) {
			*units = append(*units, unit)
		}
	}
	// A component's patch may be for only some of the builds that use it.
	matched := map[place]bool{}
	for _, r := range built {
		for _, use := range r.output().patches() {
			matched[use.entry] = matched[use.entry] || use.unmatched == nil
		}
	}
	for _, r := range built {
		o := r.output()
		for _, problem := range o.problems {
			if !isInText(snapshot, problem) {
				add(problem, o.unit)
			}
		}
		for _, use := range o.patches() {
			if !matched[use.entry] && use.concernsClusterAPI(snapshot, o.unit) {
				add(*use.unmatched, o.unit)
			}
			for _, slip := range use.slips {
				add(slip, o.unit)
			}
		}
	}
	for _, r := range releases {
		for _, problem := range r.rendered().problems {
			add(problem, r.rendered().unit)
		}
	}
	return problems
}

// isInText reports whether a problem is a fault in the text of a file, which that file's own unit reports.
func isInText(snapshot *workspace.Snapshot, problem origin.Problem) bool {
	file := snapshot.File(problem.At.File.Path)
	if file == nil || !file.IsParsed() {
		return false
	}
	line := text.LineStart(file.Text, Problem{Problem: problem}.Span().Start)
	return slices.ContainsFunc(file.Problems, func(p manifest.Problem) bool { return text.LineStart(file.Text, p.Span.Start) == line })
}
