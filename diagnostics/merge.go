package diagnostics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/config"
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/parallel"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// located is a finding, and the issue that it came from.
type located struct {
	finding.Finding
	issue *issue
}

// maxClustersNamed bounds the Clusters in a message and among its related places.
const maxClustersNamed = 5

// locateAll leaves one finding for each cause, in the reported files.
func (c *checker) locateAll(issues []*issue) []located {
	type identity struct {
		file *workspace.File
		span text.Span
		said string
	}
	seen := map[identity]bool{}
	repeats := func(id identity) bool {
		repeated := seen[id]
		seen[id] = true
		return repeated
	}
	issues = slices.DeleteFunc(withoutSilenced(groupByCause(issues)), func(i *issue) bool {
		onceInFile := i.rule == noSchema || i.rule == deprecatedVersion
		return !c.reported[i.at.file] && !c.moveToCluster(i) || onceInFile && repeats(identity{file: i.at.file, said: i.message})
	})
	// Aliases make one text serve several paths.
	return slices.DeleteFunc(parallel.Map(issues, locate), func(l located) bool { return repeats(identity{l.File, l.Span, l.Rule + l.Message}) })
}

// groupByCause joins the issues that several Clusters, or several objects of one, find at one place.
func groupByCause(issues []*issue) (grouped []*issue) {
	type cause struct {
		object   *workspace.Object
		scope    string
		severity finding.Severity
	}
	first := map[cause]*issue{}
	for _, i := range issues {
		key := cause{i.at.object, i.scope.Pointer(), i.severity}
		if earlier := first[key]; earlier == nil || i.clusters == nil {
			if grouped = append(grouped, i); i.clusters != nil {
				first[key] = i
			}
		} else if earlier.clusters[len(earlier.clusters)-1] != i.clusters[0] {
			earlier.clusters = append(earlier.clusters, i.clusters[0])
		}
	}
	return grouped
}

func withoutSilenced(issues []*issue) (kept []*issue) {
	byObject := map[*workspace.Object][]*issue{}
	slices.SortStableFunc(issues, func(a, b *issue) int { return cmp.Compare(a.precedence(), b.precedence()) })
	for _, i := range issues {
		better := byObject[i.at.object]
		if at := slices.IndexFunc(better, i.yieldsTo); at >= 0 {
			better[at].inherit(i)
			continue
		}
		if kept = append(kept, i); i.at.object != nil && i.severity != finding.Info {
			byObject[i.at.object] = append(better, i)
		}
	}
	return kept
}

func (i *issue) precedence() int {
	rank := slices.Index([]finding.Severity{finding.Error, finding.Warning, finding.Info}, i.severity) * 2
	if i.yields {
		rank++
	}
	return rank
}

func (i *issue) yieldsTo(other *issue) bool {
	if i.severity == finding.Warning && other.severity == finding.Error {
		return i.scope.Overlaps(other.scope)
	}
	return i.yields && i.scope.Under(other.scope)
}

// inherit keeps the fixes of the warning that a simulated error replaces.
func (i *issue) inherit(replaced *issue) {
	if i.clusters != nil && i.fixes == nil && i.scope.Equal(replaced.scope) {
		i.fixes = replaced.fixes
	}
}

// moveToCluster shows a fault of a class that is not being reported on a Cluster that is, so that the Cluster does not pass.
func (c *checker) moveToCluster(i *issue) bool {
	i.clusters = slices.DeleteFunc(i.clusters, func(cluster *workspace.Object) bool { return !c.reported[cluster.File] })
	if len(i.clusters) == 0 {
		return false
	}
	i.related = append([]note{{i.at, "the cause is here"}}, i.related...)
	i.message = fmt.Sprintf("in %s %q: %s", i.at.object.Kind, i.at.object.Name, i.message)
	i.at, i.fixes = valueOf(i.clusters[0], classNamePath(i.clusters[0])), nil
	return true
}

func locate(i *issue) located {
	f := finding.Finding{Rule: i.rule, Severity: i.severity, File: i.at.file, Span: i.at.locate(), Message: i.message, Provider: i.provider}
	related := i.related
	if others := len(i.clusters) > 1 || len(i.clusters) == 1 && i.clusters[0] != i.at.object; others {
		var names []string
		for n, cluster := range i.clusters {
			names = append(names, cluster.Name)
			if n < maxClustersNamed && !slices.ContainsFunc(related, func(r note) bool { return r.at.object == cluster }) {
				related = append(related, note{nameOf(cluster), fmt.Sprintf("Cluster %q is affected", cluster.Name)})
			}
		}
		verb, noun := "affects", "Cluster"
		if i.severity == finding.Error {
			verb = "breaks"
		}
		if len(names) > 1 {
			noun = "Clusters"
		}
		f.Message += fmt.Sprintf(" (%s %s %s)", verb, noun, text.List(names, maxClustersNamed))
	}
	f.Message = placeholder.Restore(f.Message)
	for _, r := range related {
		f.Related = append(f.Related, finding.Related{File: r.at.file, Span: r.at.locate(), Message: placeholder.Restore(r.message)})
	}
	for _, fix := range i.fixes {
		fix.Title = placeholder.Restore(fix.Title)
		f.Fixes = append(f.Fixes, fix)
	}
	if f.Sensitive = holdsSecret(f.File.DocumentAt(f.Span.Start)); f.Sensitive && i.at.object == nil {
		f.Fixes = nil // their diffs would show the data
	}
	return located{f, i}
}

func holdsSecret(document *manifest.Document) bool { return document != nil && document.HoldsSecret() }

// withSeverities applies the configuration.
func (c *checker) withSeverities(all []located) (kept []located) {
	byFile := map[*workspace.File]map[string]string{}
	for _, l := range all {
		if byFile[l.File] == nil {
			byFile[l.File] = c.Config.Severities(l.File.Path)
		}
		if configured := byFile[l.File][l.Rule]; configured != config.Off {
			l.Severity = cmp.Or(finding.Severity(configured), l.Severity)
			kept = append(kept, l)
		}
	}
	return kept
}

func order(all []located) []located {
	slices.SortStableFunc(all, func(a, b located) int {
		return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), a.Span.Start-b.Span.Start, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return all
}
