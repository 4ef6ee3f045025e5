package diagnostics

import (
	"maps"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/parallel"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// softenDefaults makes a warning of each error that depends on a placeholder's default:
// those that are gone when the files are checked again with every default unknown.
func (c *checker) softenDefaults(all []located) []located {
	eligible := func(l located) bool { return l.Severity == finding.Error && !slices.Contains(updateRules, l.Rule) }
	sources := map[*workspace.File]bool{}
	for _, l := range all {
		if eligible(l) {
			c.addSources(sources, l)
		}
	}
	distrusted := c.WithoutDefaultsIn(slices.Collect(maps.Keys(sources)))
	if distrusted == c.Snapshot {
		return all
	}
	type spot struct {
		path  string
		start int
	}
	again := newChecker(c.Context(), distrusted, nil, Options{})
	var issues []*issue
	var objects []*workspace.Object
	queued := map[*workspace.Object]bool{}
	for _, l := range all {
		if !eligible(l) {
			continue
		}
		if file := again.File(l.File.Path); !again.reported[file] {
			again.reported[file], issues = true, append(issues, checkText(file)...)
		}
		for _, involved := range append([]*workspace.Object{l.issue.at.object}, l.issue.clusters...) {
			if twin := again.twinOf(involved); twin != nil && !queued[twin] {
				queued[twin], objects = true, append(objects, twin)
			}
		}
	}
	for _, checked := range parallel.Map(objects, again.checkObject) {
		issues = append(issues, checked.issues...)
	}
	certain := map[spot]bool{}
	for _, l := range again.locateAll(issues) {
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

// addSources notes the files that a finding can depend on: its own, and those of the objects that its objects lead to.
func (c *checker) addSources(files map[*workspace.File]bool, l located) {
	files[l.File] = true
	queue := append([]*workspace.Object{l.issue.at.object}, l.issue.clusters...)
	for seen := map[*workspace.Object]bool{nil: true}; len(queue) > 0; queue = queue[1:] {
		if object := queue[0]; !seen[object] {
			seen[object], files[object.File] = true, true
			for _, ref := range c.Refs(object) {
				queue = append(queue, c.Resolve(object.File, ref.Target).Object)
			}
		}
	}
}

// twinOf returns the object that is written at the same place in the checker's own snapshot, or nil.
func (c *checker) twinOf(object *workspace.Object) *workspace.Object {
	if object == nil {
		return nil
	}
	inDocument := func(file *workspace.File) []*workspace.Object {
		return slices.DeleteFunc(slices.Clone(file.Objects), func(o *workspace.Object) bool { return o.Document.Span != object.Document.Span })
	}
	if twins, i := inDocument(c.File(object.File.Path)), slices.Index(inDocument(object.File), object); i < len(twins) {
		return twins[i]
	}
	return nil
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
