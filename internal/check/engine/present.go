package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// finding words an issue that is to be shown. Fixes are worked out only now, since each edit is proven by parsing its result.
func (l located) finding() finding.Finding {
	clusters := distinct(l.clusters, func(cluster *build.Object) [2]string { return [2]string{cluster.Namespace, cluster.Name} })
	if !l.affectsOthers() {
		clusters = nil
	}
	f := finding.Finding{
		Rule: l.id.Rule, Severity: l.shownAs, File: l.File, Span: l.Span, Provider: l.Provider, Migratable: l.Migratable,
		Message:   placeholder.Restore(l.Message + l.clustersAffected(clusters) + l.buildsAffected()),
		Related:   l.related(clusters),
		Sensitive: l.isSensitive || isSensitive(l.File, l.Span),
	}
	if l.Fixes == nil || f.Sensitive && l.At.Object == nil { // the diff of a fix would show a Secret's data
		return f
	}
	f.Fixes = l.Fixes()
	for _, consequence := range l.consequences {
		if f.Fixes == nil && consequence.Fixes != nil {
			f.Fixes = consequence.Fixes()
		}
	}
	return f
}

func (l located) related(clusters []*build.Object) (related []finding.Related) {
	add := func(note rule.Note) {
		at := note.At.Locate()
		related = append(related, finding.Related{File: at.File, Span: at.Span, Message: placeholder.Restore(note.Message)})
	}
	for _, note := range l.Related {
		add(note)
	}
	for _, cluster := range clusters[:min(len(clusters), rule.MostClustersNamed)] {
		if !slices.ContainsFunc(l.Related, func(note rule.Note) bool { return note.At.Object == cluster }) {
			add(rule.Note{At: rule.NameOf(cluster), Message: fmt.Sprintf("Cluster %q is affected", cluster.Name)})
		}
	}
	for _, other := range l.Others {
		related = append(related, finding.Related(other))
	}
	for _, twin := range l.merged[:min(len(l.merged), 2*rule.MostClustersNamed)] {
		for _, note := range twin.Related {
			at := note.At.Locate()
			isListed := func(r finding.Related) bool { return r.File.Path == at.File.Path && r.Span == at.Span }
			if len(related) < 2*rule.MostClustersNamed && !slices.ContainsFunc(related, isListed) {
				add(note)
			}
		}
	}
	return related
}

// affectsOthers reports whether the issue was found through Clusters other than the object that it is on.
func (l located) affectsOthers() bool {
	return slices.ContainsFunc(l.clusters, func(cluster *build.Object) bool { return cluster != l.At.Object })
}

func (l located) clustersAffected(clusters []*build.Object) string {
	if clusters == nil {
		return ""
	}
	var names []string
	for _, cluster := range clusters {
		names = append(names, cluster.Name)
	}
	verb, noun := "affects", "Cluster"
	if l.Severity == finding.Error && l.Doubt == "" {
		verb = "breaks"
	}
	if names = distinct(names, func(name string) string { return name }); len(names) > 1 {
		noun = "Clusters"
	}
	return fmt.Sprintf(" (%s %s %s)", verb, noun, text.List(names, rule.MostClustersNamed))
}

// buildsAffected names the builds that have a finding, unless its place makes that plain.
func (l located) buildsAffected() string {
	builds := distinct(l.builds, func(unit *build.Unit) *build.Unit { return unit })
	if builds == nil || l.Severity == finding.Info || len(builds) == 1 && !builds[0].IsShared(l.File) {
		return ""
	}
	var names []string
	noun := builds[0].Noun
	for _, unit := range builds {
		if names = append(names, unit.Name); unit.Noun != noun {
			noun = "build"
		}
	}
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > 1 {
		noun += "s"
	}
	return fmt.Sprintf(" (in %s %s)", cmp.Or(noun, "build"), text.List(names, rule.MostClustersNamed))
}

// distinct returns the first item with each key.
func distinct[T any, K comparable](items []T, keyOf func(T) K) (kept []T) {
	seen := map[K]bool{}
	for _, item := range items {
		if !seen[keyOf(item)] {
			seen[keyOf(item)], kept = true, append(kept, item)
		}
	}
	return kept
}

// urlCredential is a URL with a user, or with a query other than a git reference.
var urlCredential = regexp.MustCompile(`://[^/\s]*@|://\S*[?&](\w*[Tt]oken|\w*[Kk]ey|\w*[Ss]ig\w*)=`)

// isSensitive reports whether the line of a finding may show a Secret's data, or a credential in a kustomization.
func isSensitive(file *workspace.File, span text.Span) bool {
	if rule.HoldsSecret(origin.Parsed(file).DocumentAt(span.Start)) {
		return true
	}
	line := file.Text[text.LineStart(file.Text, span.Start):text.LineEnd(file.Text, span.Start)]
	mayBeLiteral := strings.Contains(line, "=") && strings.Contains(file.Text, "ecretGenerator")
	return !file.IsParsed() && (urlCredential.MatchString(line) || mayBeLiteral)
}
