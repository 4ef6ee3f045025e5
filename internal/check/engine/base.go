package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/apply"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// sighting is an issue as one Cluster shows it, with the value that is at fault. Another wrong value is a new mistake.
type sighting struct {
	rule.ID
	cluster rule.ObjectKey
	value   string
}

func (l located) sightings() (all []sighting) {
	seen := sighting{ID: l.id}
	switch at := l.At; {
	case at.Object == nil || at.OnKey || l.Rule.OncePerFile:
	case at.Inside != nil:
		seen.value = l.Span.In(l.File.Text)
	default:
		if value, _ := manifest.Get(at.Object.Value, at.Path); len(manifest.Segments(value)) == 0 {
			seen.value = manifest.JSON(value)
		}
	}
	if l.clusters == nil {
		return []sighting{seen}
	}
	for _, cluster := range l.clusters {
		seen.cluster = rule.KeyOfObject(cluster)
		all = append(all, seen)
	}
	return all
}

// markExisting marks the issues that the base has too, at least as severe, wherever their lines and files now are.
func (c *checker) markExisting(ctx context.Context, all []located) {
	if len(all) == 0 {
		return
	}
	type inFile struct {
		sighting
		path string // "" counts those of every file
	}
	counts, worst := map[inFile]int{}, map[sighting]finding.Severity{}
	add := func(l located, n int) {
		for _, seen := range l.sightings() {
			counts[inFile{seen, l.File.Path}] += n
			counts[inFile{seen, ""}] += n
			if n > 0 && l.Severity.AtLeast(worst[seen]) {
				worst[seen] = l.Severity
			}
		}
	}
	for _, l := range newChecker(c.Base, c.Base.Files(), Options{Cache: c.Cache, KubernetesVersion: c.KubernetesVersion}).issues(ctx) {
		add(l, 1)
	}
	// Issues that stayed in their file are paired first, so that a copy elsewhere is the new one.
	for _, sameFile := range []bool{true, false} {
		for i, l := range all {
			isNew := func(seen sighting) bool {
				return counts[inFile{seen, ""}] == 0 || sameFile && counts[inFile{seen, l.File.Path}] == 0 || !worst[seen].AtLeast(l.Severity)
			}
			if !l.isExisting && !slices.ContainsFunc(l.sightings(), isNew) {
				all[i].isExisting = true
				add(l, -1)
			}
		}
	}
}

// withUpdate adds to an object's result what the rules for updates find, and closes the stage of the update.
func (c *checker) withUpdate(object *build.Object, result rule.Result) rule.Result {
	if c.base == nil {
		result.Account.Close(ledger.Exempt(ledger.NotAsked), ledger.Update)
		return result
	}
	old := c.base.Counterpart(object, c.Units)
	if object.Fragment || old == nil {
		result.Account.Close(c.withoutCounterpart(object), ledger.Update)
		return result
	}
	update := rule.Update{Object: object, Old: old, Now: c.Analysis, Base: c.base, IsReported: c.isReported}
	var caveat string
	if old.APIVersion != object.APIVersion && (!model.IsUpstream(object.Group(), object.Kind) || c.base.Schema(old) == nil) {
		var unmatched []manifest.Path
		if update.Old, unmatched = analysis.InVersionOf(object, old); unmatched != nil {
			detail := fmt.Sprintf("only its provider can convert it from %s, and %s is in one version only", old.Version(), unmatched[0])
			result.Account.Close(ledger.Skip(ledger.NotCompared, detail, "review the change by hand"), ledger.Update)
		}
		caveat = "that holds if the field means the same in " + old.Version()
	}
	if result.Issues = reweigh(update, result.Issues); !c.isReported(object) {
		return result
	}
	return result.With(rules.All().CheckUpdate(update, func(p *rule.UpdatePass, updated *rule.Result) {
		change := subject.ChangeOf(p)
		updated.Account = change.Account
		if caveat := cmp.Or(change.Caveat, caveat); caveat != "" {
			updated.Issues = softened(updated.Issues, func(*rule.Issue) bool { return true }, "; "+caveat)
		}
	}))
}

// withoutCounterpart tells a new object from one whose earlier state cannot be seen.
func (c *checker) withoutCounterpart(object *build.Object) ledger.Outcome {
	isHidden := false
	if object.Unit.IsBuilt() {
		earlier := c.Base.SameBuild(object.Unit)
		isHidden = earlier != nil && earlier.Outcome.IsRefused()
	} else if file := c.Base.File(object.File.Path); file != nil {
		isHidden = !c.Base.Plain(file).IsReadable() && strings.Contains(file.Text, placeholder.Restore(object.Name))
	}
	switch {
	case object.Fragment:
		return c.Admit(object).Outcome
	case isHidden:
		return ledger.Skip(ledger.NotCompared, "it cannot be read or built before the change", "review the change by hand")
	}
	return ledger.Exempt(ledger.Created)
}

// sideEffects returns the Clusters that Flux or Argo CD deletes because of a change to one of the reported files.
func (c *checker) sideEffects() []located {
	if c.Base == nil || c.Base.Graph().Appliers == nil {
		return nil
	}
	var problems []build.Problem
	for _, problem := range apply.Of(c.Base, c.Units, apply.Options{Refusal: c.Cache.Analysis.Refusals(c.Base, c.Units)}).SideEffects() {
		if path := problem.At.File.Path; c.reported[path] || c.File(path) == nil {
			problems = append(problems, build.Problem{Problem: problem})
		}
	}
	return c.buildIssues(problems)
}
