package engine

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// withoutConsequences drops the warnings that an error accounts for, and the suppressible issues that another says better.
// It is given only what is to be shown, so an issue that is ignored, off or old never stands in for another.
func withoutConsequences(all []located) (kept []located) {
	byObject := map[*build.Object][]int{}
	for _, l := range slices.SortedStableFunc(slices.Values(all), func(a, b located) int { return a.precedence() - b.precedence() }) {
		candidates := byObject[l.At.Object]
		at := slices.IndexFunc(candidates, func(n int) bool { return l.followsFrom(&kept[n]) })
		if at < 0 {
			if kept = append(kept, l); l.At.Object != nil && l.Severity != finding.Info {
				byObject[l.At.Object] = append(candidates, len(kept)-1)
			}
		} else if cause := &kept[candidates[at]]; cause.clusters != nil && cause.Scope.Equal(l.Scope) {
			cause.consequences = append(slices.Clip(cause.consequences), &l.Issue)
			if cause.Severity == l.Severity {
				cause.clusters = append(slices.Clip(cause.clusters), l.clusters...)
			}
		}
	}
	return kept
}

func (l *located) precedence() int {
	rank := slices.Index([]finding.Severity{finding.Error, finding.Warning, finding.Info}, l.Severity) * 2
	if l.Suppressible {
		rank++
	}
	return rank
}

func (l *located) followsFrom(cause *located) bool {
	switch {
	case !cause.shownAs.AtLeast(l.shownAs):
		return false
	case l.Severity == finding.Warning && cause.Severity == finding.Error:
		return l.Scope.Overlaps(cause.Scope)
	}
	return l.Suppressible && l.Scope.Under(cause.Scope)
}

// byOrigin makes one finding of those that have one text as their origin, as builds do for a fault in their base.
func byOrigin(all []located) (merged []located) {
	type key struct {
		rule, path, field, code string
		span                    text.Span
		severity                finding.Severity
	}
	first := map[key]int{}
	for _, l := range all {
		// Aliases and values make one text serve several fields, of which a reader needs to hear once if the words are the same.
		byID := key{l.id.Rule, l.File.Path, l.id.Field, l.id.Code, l.Span, l.shownAs}
		byWords := key{l.id.Rule, l.File.Path, "", l.Message, l.Span, l.shownAs}
		at, isKnown := first[byID]
		if !isKnown || l.builds == nil {
			at, isKnown = first[byWords]
		}
		if isKnown {
			merged[at].take(l)
		} else {
			l.builds, l.clusters, l.merged = slices.Clip(l.builds), slices.Clip(l.clusters), slices.Clip(l.merged)
			first[byID], first[byWords], merged = len(merged), len(merged), append(merged, l)
		}
	}
	return merged
}

func (l *located) take(other located) {
	l.builds, l.merged = append(l.builds, other.builds...), append(append(l.merged, &other.Issue), other.merged...)
	if other.affectsOthers() {
		l.clusters = append(l.clusters, other.clusters...)
	}
	l.isSensitive = l.isSensitive || other.isSensitive
}

// byGroup shows the findings that share one cause as one, at the cause, with each of their places as a related one.
func (c *checker) byGroup(all []located) (joined []located) {
	type key struct {
		object   *build.Object
		message  string
		severity finding.Severity
	}
	groups := map[key][]located{}
	for _, l := range all {
		if l.Group == nil || !c.reported[l.Group.At.File().Path] {
			joined = append(joined, l)
		} else {
			k := key{l.Group.At.Object, l.Group.Message, l.shownAs}
			groups[k] = append(groups[k], l)
		}
	}
	for _, members := range groups {
		if c.hasOneCause(members) {
			members = []located{asOne(inOrder(members))}
		}
		joined = append(joined, members...)
	}
	return joined
}

// hasOneCause takes a class for the cause of its Clusters' faults only if most of them have it. A few may have copied one mistake.
func (c *checker) hasOneCause(members []located) bool {
	if cause := members[0].Group.At.Object; len(members) > 1 && members[0].At.Object != cause && members[0].At.Object.Is("Cluster") {
		return !c.ForEditor && !c.Quick && 2*len(members) > len(c.Users(cause))
	}
	return len(members) > 1
}

func asOne(members []located) located {
	group := members[0].Group
	one := locate(&rule.Issue{Rule: members[0].Rule, Severity: members[0].shownAs, At: group.At, Message: group.Message})
	one.builds = nil
	for _, l := range members {
		one.Related, one.merged = append(one.Related, rule.Note{At: l.At, Message: l.Group.Note}), append(one.merged, &rule.Issue{At: l.At})
		if one.clusters = append(one.clusters, l.clusters...); l.At.Object != group.At.Object && l.At.Object.Is("Cluster") {
			one.clusters = append(one.clusters, l.At.Object)
		}
	}
	one.Fixes = sync.OnceValue(func() []finding.Fix { return fixOfAll(members) })
	return one
}

// fixOfAll joins the first fixes of some findings, if each has the same one.
func fixOfAll(members []located) []finding.Fix {
	all, at := finding.Fix{}, map[string]int{}
	for _, l := range members {
		if l.Fixes == nil || l.Fixes() == nil || all.Title != "" && l.Fixes()[0].Title != all.Title {
			return nil
		}
		all.Title = l.Fixes()[0].Title
		for _, change := range l.Fixes()[0].Changes {
			if _, isKnown := at[change.File.Path]; !isKnown {
				at[change.File.Path], all.Changes = len(all.Changes), append(all.Changes, finding.Change{File: change.File})
			}
			edits := &all.Changes[at[change.File.Path]].Edits
			*edits = append(*edits, change.Edits...)
		}
	}
	for _, change := range all.Changes {
		if _, err := text.InOrder(change.Edits); err != nil {
			return nil
		}
	}
	all.Title += fmt.Sprintf(" in all %d places", len(members))
	return []finding.Fix{all}
}

func inOrder(all []located) []located {
	slices.SortStableFunc(all, func(a, b located) int {
		return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), a.Span.Start-b.Span.Start, cmp.Compare(a.id.Rule, b.id.Rule),
			cmp.Compare(a.Message, b.Message))
	})
	return all
}
