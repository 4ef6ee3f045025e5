package impact

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/deploy/apply"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// fileComparison accounts for the changed files that comparing Clusters does not cover.
type fileComparison struct {
	Input
	// before and after are the two sides, with each file that cannot be compared made equal on both.
	// A Cluster in such a file would otherwise look created or deleted.
	before, after *build.Units
	applied       *apply.Change
	changed       []changedFile
	// ledger has an account for each changed file, and for each build or object that a change may reach unseen.
	ledger ledger.Ledger[workspace.Gap]
	// unbuilt marks, by the path of the file that defines it, each unit that is not built alike on both sides.
	unbuilt map[string]bool
	// unrendered has the releases that are not rendered alike on both sides.
	unrendered map[*build.Unit]bool
	// unmatched holds the text of each unreadable file that is on one side only. A Cluster may have moved into it, or out of it.
	unmatched []string
	broken    bool
}

// changedFile is nil on the side where it does not exist.
type changedFile struct {
	old, current *workspace.File
	account      *ledger.Account
}

func (c changedFile) latest() *workspace.File { return cmp.Or(c.current, c.old) }

const renderBoth = "render both states, and compare them with --base-path"

func newFileComparison(in Input, cache *analysis.Cache) *fileComparison {
	f := &fileComparison{Input: in, before: in.Before, after: in.After, unbuilt: map[string]bool{}, unrendered: map[*build.Unit]bool{}}
	var unknown []string
	for _, gap := range in.Unknown {
		f.skipAt(gap)
		unknown = append(unknown, gap.File.Path)
	}
	asNow, asBefore := map[string]string{}, map[string]string{}
	for _, file := range changedFiles(in.Before.Snapshot, in.After.Snapshot) {
		path := file.latest().Path
		file.account = f.ledger.Open(ledger.Change, workspace.Gap{File: file.latest()})
		switch {
		case workspace.Within(unknown, path):
			if file.current != nil {
				asNow[path] = in.After.Read(path).Text
			}
		case f.isUnreadable(in.After, file.current, "after"):
			f.broken = f.broken || in.After.Plain(file.current).Templating == ""
			if file.old != nil {
				asBefore[path] = in.Before.Read(path).Text
			} else {
				f.unmatched = append(f.unmatched, file.current.Text)
			}
		case f.isUnreadable(in.Before, file.old, "before"):
			if file.current != nil {
				asNow[path] = in.After.Read(path).Text
			} else {
				f.unmatched = append(f.unmatched, file.old.Text)
			}
		default:
			f.changed = append(f.changed, file)
			continue
		}
		file.account.Close(ledger.Exempt(ledger.Elsewhere), ledger.Compare) // the gap has an account of its own, with its place
	}
	if len(asNow) > 0 {
		f.before = in.Before.With(asNow)
	}
	if len(asBefore) > 0 {
		f.after = in.After.With(asBefore)
	}
	f.applied = apply.Of(f.before, f.after, apply.Options{History: in.History, Refusal: cache.Refusals(f.before, f.after)})
	f.before, f.after = f.applied.Before, f.applied.After
	f.findUnbuilt(f.after, f.before, "after")
	f.findUnbuilt(f.before, f.after, "before")
	f.findUnrendered()
	for _, gap := range f.applied.Gaps {
		if !f.unbuilt[gap.File.Path] {
			f.skipAt(gap)
		}
	}
	return f
}

func changedFiles(before, after *workspace.Snapshot) (changed []changedFile) {
	for _, file := range after.Files() {
		if old := before.File(file.Path); old == nil || !old.SameText(file) || file.Err != nil && old.Err == nil {
			changed = append(changed, changedFile{old: old, current: file})
		}
	}
	for _, old := range before.Files() {
		if after.File(old.Path) == nil {
			changed = append(changed, changedFile{old: old})
		}
	}
	return changed
}

func (f *fileComparison) skip(reason ledger.Reason, file *workspace.File, span text.Span, detail, remedy string) {
	f.skipAt(workspace.Gap{Reason: reason, File: file, Span: span, Detail: detail, Remedy: remedy})
}

func (f *fileComparison) skipAt(gap workspace.Gap) {
	f.ledger.Open(ledger.Change, gap).Close(ledger.Skip(gap.Reason, gap.Detail, gap.Remedy), ledger.Compare)
}

// isUnreadable reports whether some objects of a file cannot be seen on one side, and records why.
func (f *fileComparison) isUnreadable(side *build.Units, file *workspace.File, when string) bool {
	if file == nil {
		return false
	}
	switch unit := side.Plain(file); {
	case file.Err != nil:
		f.skip(ledger.Unreadable, file, text.Span{}, fmt.Sprintf("it cannot be read %s the change: %v", when, file.Err), "correct that")
	case unit.IsRendered:
		return false
	case unit.Templating != "":
		f.skip(ledger.Template, file, text.Span{}, "it is a "+unit.Templating+" template", renderBoth)
	case !unit.IsReadable() && when == "before":
		f.skip(ledger.Unreadable, file, text.Span{}, "a document in it cannot be read before the change", "review it by hand")
	case !unit.IsReadable():
		var span text.Span
		if at := slices.IndexFunc(unit.Problems(), func(p manifest.Problem) bool { return p.Kind != manifest.DuplicateKey }); at >= 0 {
			span = unit.Problems()[at].Span
		} else {
			span = file.Content.Slips[0].Span()
		}
		f.skip(ledger.Unreadable, file, span, "a document in it cannot be read", "`capi-ls check` says why")
	default:
		return false
	}
	return true
}

// findUnbuilt records the units that could not be built on one side, or only in part, if the change may have a part in them.
func (f *fileComparison) findUnbuilt(side, other *build.Units, when string) {
	otherOutcomes := map[string][]ledger.Outcome{}
	for _, unit := range other.All() {
		otherOutcomes[unit.File.Path] = append(otherOutcomes[unit.File.Path], unit.Outcome)
	}
	for _, unit := range side.All() {
		if unit.Outcome.IsChecked() || unit.Templating != "" || unit.IsRelease() {
			continue
		}
		path := unit.File.Path
		isAlike, scope := slices.Contains(otherOutcomes[path], unit.Outcome), filepath.Dir(path)
		if unit.File.IsParsed() {
			scope = path
		}
		isTouched := slices.ContainsFunc(f.changed, func(c changedFile) bool { return workspace.Within([]string{scope}, c.latest().Path) })
		if !isAlike && unit.Outcome.IsRefused() {
			f.unbuilt[path], f.broken = true, f.broken || when == "after"
		} else if !isAlike && len(unit.Objects) == 0 {
			f.unbuilt[path] = true
		}
		if !isAlike || isTouched {
			detail := unit.Outcome.Detail
			if !isAlike {
				detail = when + " the change, " + detail
			}
			f.skip(cmp.Or(unit.Outcome.Reason, ledger.Unreadable), unit.File, text.Span{}, detail, cmp.Or(unit.Outcome.Remedy, renderBoth))
		}
	}
}

// isOutOfSight reports whether a Cluster is on one side only, and may be in what could not be read or built on the other.
func (f *fileComparison) isOutOfSight(p *pair) bool {
	if len(f.unbuilt)+len(f.unrendered)+len(f.unmatched) == 0 {
		return false
	}
	old, current := p.before.written(), p.after.written()
	if len(old) > 0 && len(current) > 0 {
		return false
	}
	name := regexp.MustCompile(`(?m)[\s"']` + regexp.QuoteMeta(placeholder.Restore(p.name)) + `($|[\s"',}])`)
	return slices.ContainsFunc(slices.Concat(old, current), f.isUnbuilt) || slices.ContainsFunc(f.unmatched, name.MatchString)
}

// notCompared returns each changed file that could matter and that is not covered by the given pairs.
func (f *fileComparison) notCompared(pairs []*pair) []workspace.Gap {
	used, reachesOutside, isPatched := map[*build.Object]bool{}, false, false
	for _, p := range pairs {
		for _, object := range slices.Concat(p.before.inputs, p.after.inputs) {
			used[object], isPatched = true, isPatched || len(object.Unknown) > 0 && !object.Unit.IsRelease()
		}
		reachesOutside = reachesOutside || (p.before.unresolved || p.after.unresolved) && p.liesIn(f.Asked)
	}
	f.findUnused(used)
	t := f.findTemplates()
	for _, file := range f.changed {
		file.account.Close(f.outcomeOf(file, t), ledger.Compare)
	}
	if isPatched {
		f.findPatches()
	}
	var skips []workspace.Gap
	for gap, ended := range f.ledger.Gaps() {
		// A template outside the paths that were asked for matters only if it may make what a Cluster in them refers to.
		if ended.Reason != ledger.Template || reachesOutside || workspace.Within(f.Asked, gap.File.Path) {
			gap.Reason, gap.Detail, gap.Remedy = ended.Reason, ended.Detail, ended.Remedy
			skips = append(skips, gap)
		}
	}
	slices.SortStableFunc(skips, func(a, b workspace.Gap) int {
		return cmp.Or(strings.Compare(a.File.Path, b.File.Path), strings.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name))
	})
	return slices.CompactFunc(skips, func(a, b workspace.Gap) bool {
		return a.File.Path == b.File.Path && a.Kind == b.Kind && a.Name == b.Name
	})
}

// findUnused records the changed objects that are part of no Cluster here. Clusters that are kept elsewhere may use them.
// A new object, and a template that goes when nothing refers to it, can change none.
func (f *fileComparison) findUnused(used map[*build.Object]bool) {
	for _, old := range f.before.Objects() {
		if used[old] {
			continue
		}
		object, verb := f.after.Counterpart(old, f.before), "has changed"
		switch {
		case object == nil && (strings.HasSuffix(old.Kind, "Template") || f.isUnbuilt(old)):
			continue
		case object == nil:
			object, verb = old, "is removed"
		case used[object] || sameContent(old, object):
			continue
		}
		if liesIn(object, f.Asked) {
			origin, name := object.Origin(manifest.P("kind")), placeholder.Restore(object.Name)
			f.skipAt(workspace.Gap{
				Reason: ledger.NotCompared, File: origin.File, Span: origin.Locate().KeySpan(), Kind: object.Kind, Name: name,
				Detail: fmt.Sprintf("%s %q %s, and is not part of any Cluster that was compared", object.Kind, name, verb),
				Remedy: "add the Clusters that use it to the workspace, or review it by hand",
			})
		}
	}
}

// findPatches records the changed kustomizations and patches, for when a Cluster has fields that a patch may write unseen.
func (f *fileComparison) findPatches() {
	for _, file := range f.changed {
		side := f.after
		if file.current == nil {
			side = f.before
		}
		isFragment := slices.ContainsFunc(side.ObjectsIn(file.latest()), func(o *build.Object) bool { return o.Fragment })
		if isFragment || strings.HasPrefix(strings.ToLower(filepath.Base(file.latest().Path)), "kustomization") {
			f.skip(ledger.Incomplete, file.latest(), text.Span{}, "it may patch a Cluster in a way that was not built", renderBoth)
		}
	}
}
