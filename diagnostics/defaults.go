package diagnostics

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// softenDefaults makes a warning of each error that depends on a placeholder's default:
// those that are gone when the files are checked again with every default unknown.
func (c *checker) softenDefaults(all []located) []located {
	eligible := func(l located) bool { return l.Severity == finding.Error && !slices.Contains(updateRules, l.Rule) }
	if !slices.ContainsFunc(all, eligible) || c.WithoutDefaults() == c.Snapshot {
		return all
	}
	type spot struct {
		path  string
		start int
	}
	var files []*workspace.File
	listed := map[*workspace.File]bool{}
	for _, l := range all {
		if eligible(l) && !listed[l.File] {
			listed[l.File], files = true, append(files, c.WithoutDefaults().File(l.File.Path))
		}
	}
	again := newChecker(c.Context(), c.WithoutDefaults(), files, Options{Quick: c.Quick})
	certain := map[spot]bool{}
	for _, l := range again.locateAll(again.findIssues()) {
		at := spot{l.File.Path, l.Span.Start}
		certain[at] = certain[at] || l.Severity == finding.Error
	}
	for i, l := range all {
		if eligible(l) && !certain[spot{l.File.Path, l.Span.Start}] {
			all[i].Severity, all[i].Message = finding.Warning, l.Message+"; this depends on the default of "+defaultsBehind(l)
		}
	}
	return all
}

// defaultsBehind names the defaulted variables nearest to a finding: at its places, or else in their documents.
func defaultsBehind(l located) string {
	places := append([]finding.Related{{File: l.File, Span: l.Span}}, l.Related...)
	for _, widen := range []func(finding.Related) text.Span{
		func(r finding.Related) text.Span { return r.Span },
		func(r finding.Related) text.Span { return r.File.DocumentAt(r.Span.Start).Span },
	} {
		var names []string
		for _, r := range places {
			for _, use := range r.File.Expansion.UsesIn(widen(r)) {
				if name := "${" + use.Name + "}"; use.State == placeholder.Defaulted && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
		if names != nil {
			return strings.Join(names, " or ")
		}
	}
	return "a placeholder"
}
