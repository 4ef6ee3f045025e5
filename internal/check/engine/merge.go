package engine

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// cause is an issue with those that were merged into it. It is a copy, since the rules' own issues are kept for later checks.
type cause struct {
	rule.Issue
	// clusters are those that an issue of a class or a template breaks.
	clusters []*build.Object
	// replaced are the warnings that a simulated error says better. Their fixes mend it too.
	replaced []*cause
	// builds are those that have the issue, and twins the same issue in all of them but the first.
	builds []*build.Unit
	twins  []*cause
}

// merge leaves one finding for each cause, in the reported files.
func (c *checker) merge(issues []*rule.Issue) []located {
	type identity struct {
		path, rule, message string
		span                text.Span
	}
	seen := map[identity]bool{}
	// Aliases and builds make one text serve several fields.
	repeats := func(l located) bool {
		id := identity{l.File.Path, l.Rule, l.Message, l.Span}
		if l.cause.Rule.OncePerFile {
			id.span = text.Span{}
		}
		repeated := seen[id]
		seen[id] = true
		return repeated
	}
	// What is not shown must not stand in for what is, unless its author has dismissed it, and with it all that it causes.
	issues = slices.DeleteFunc(slices.Clone(issues), func(i *rule.Issue) bool {
		return i.Cluster == nil && !c.excused[i] && !c.isShown(i.At)
	})
	causes := slices.DeleteFunc(withoutSuppressed(groupByCause(issues)), func(i *cause) bool {
		return !c.isShown(i.At) && !c.moveToCluster(i)
	})
	return slices.DeleteFunc(joinBuilds(parallel.Map(causes, locate)), repeats)
}

// isShown also holds for a fault in the base of a reported overlay, which must not pass.
func (c *checker) isShown(at rule.Place) bool {
	path := at.File().Path
	return c.reported[path] || c.built[at.Object] && !c.Config.Excludes(path)
}

// groupByCause joins the issues that several Clusters, or several objects of one, find at one place.
func groupByCause(issues []*rule.Issue) (causes []*cause) {
	type key struct {
		object   *build.Object
		scope    string
		severity finding.Severity
	}
	first := map[key]*cause{}
	for _, i := range issues {
		if i.Cluster == nil {
			causes = append(causes, &cause{Issue: *i})
			continue
		}
		k := key{i.At.Object, i.Scope.Pointer(), i.Severity}
		if first[k] == nil {
			first[k] = &cause{Issue: *i}
			causes = append(causes, first[k])
		}
		if known := first[k].clusters; known == nil || known[len(known)-1] != i.Cluster {
			first[k].clusters = append(known, i.Cluster)
		}
	}
	return causes
}

// withoutSuppressed drops the warnings that an error accounts for, and the suppressible issues that another says better.
func withoutSuppressed(causes []*cause) (kept []*cause) {
	byObject := map[*build.Object][]*cause{}
	slices.SortStableFunc(causes, func(a, b *cause) int { return a.precedence() - b.precedence() })
	for _, i := range causes {
		better := byObject[i.At.Object]
		if at := slices.IndexFunc(better, i.isSuppressedBy); at >= 0 {
			if better[at].clusters != nil && better[at].Scope.Equal(i.Scope) {
				better[at].replaced = append(better[at].replaced, i)
			}
			continue
		}
		kept = append(kept, i)
		if i.At.Object != nil && i.Severity != finding.Info {
			byObject[i.At.Object] = append(better, i)
		}
	}
	return kept
}

func (i *cause) precedence() int {
	rank := slices.Index([]finding.Severity{finding.Error, finding.Warning, finding.Info}, i.Severity) * 2
	if i.Suppressible {
		rank++
	}
	return rank
}

func (i *cause) isSuppressedBy(other *cause) bool {
	if i.Severity == finding.Warning && other.Severity == finding.Error {
		return i.Scope.Overlaps(other.Scope)
	}
	return i.Suppressible && i.Scope.Under(other.Scope)
}

// moveToCluster shows a fault of a class that is not being reported on a Cluster that is, so that the Cluster does not pass.
func (c *checker) moveToCluster(i *cause) bool {
	i.clusters = slices.DeleteFunc(i.clusters, func(cluster *build.Object) bool { return !c.isReported(cluster) })
	if len(i.clusters) == 0 {
		return false
	}
	i.Related = append([]rule.Note{{At: i.At, Message: "the cause is here"}}, i.Related...)
	i.Message = fmt.Sprintf("in %s %q: %s", i.At.Object.Kind, i.At.Object.Name, i.Message)
	i.At, i.Fixes, i.replaced = rule.ClassNameOf(i.clusters[0]), nil, nil
	return true
}
