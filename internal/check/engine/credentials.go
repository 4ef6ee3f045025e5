package engine

import (
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// credentialsOf returns those that a message about an object could show, before the change too.
func (c *checker) credentialsOf(object *build.Object) *credential.Set {
	find, _ := c.credentials.LoadOrStore(object, sync.OnceValue(func() *credential.Set {
		found := &credential.Set{}
		if object.Is("Cluster") {
			for _, class := range c.ResolveClass(object).Candidates {
				found.AddSet(c.credentialsOf(class))
			}
		}
		addCredentials(found, c.Analysis, object)
		if c.base == nil {
			return found
		}
		if old := c.base.Counterpart(object, c.Units); old != nil {
			addCredentials(found, c.base, old)
		}
		return found
	}))
	return find.(func() *credential.Set)()
}

// credentialsBehind returns those of every object that a finding's words were made from.
func (c *checker) credentialsBehind(l located) *credential.Set {
	found := &credential.Set{}
	for _, i := range append([]*rule.Issue{&l.Issue}, l.merged[:min(len(l.merged), 2*rule.MostClustersNamed)]...) {
		objects := append([]*build.Object{i.At.Object, i.Cluster}, l.clusters[:min(len(l.clusters), rule.MostClustersNamed)]...)
		for _, note := range i.Related {
			objects = append(objects, note.At.Object)
		}
		for _, object := range objects {
			if object != nil {
				found.AddSet(c.credentialsOf(object))
			}
		}
	}
	if parsed := origin.Parsed(l.File); l.At.Object == nil && len(parsed.Expansion.Uses) > 0 {
		found.AddDocument(parsed.DocumentAt(l.Span.Start))
	}
	for _, unit := range l.builds[:min(len(l.builds), rule.MostClustersNamed)] {
		if l.At.Object == nil { // Helm's failure may quote a value
			found.AddTexts(unit.Credentials())
		}
	}
	return found
}

// withoutCredentials hides them in a finding's words, and marks it if its line or a fix would show one.
func (c *checker) withoutCredentials(l located, f finding.Finding) finding.Finding {
	hidden := c.credentialsBehind(l)
	line := f.File.Text[text.LineStart(f.File.Text, f.Span.Start):text.LineEnd(f.File.Text, f.Span.Start)]
	f.Sensitive = f.Sensitive || hidden.IsOnLine(line)
	isAboutOne := f.Sensitive || credential.IsNamedOn(line)
	f.Message = hidden.InMessage(f.Message, isAboutOne)
	f.Related, f.Fixes = slices.Clone(f.Related), slices.Clone(f.Fixes) // the fixes are kept for later checks
	for i, related := range f.Related {
		f.Related[i].Message = hidden.InMessage(related.Message, false)
	}
	for i, fix := range f.Fixes {
		f.Fixes[i].Title = hidden.InMessage(fix.Title, isAboutOne)
		for _, change := range fix.Changes {
			f.Sensitive = f.Sensitive || slices.ContainsFunc(change.Edits, func(edit text.Edit) bool { return hidden.IsOnLine(edit.Text) })
		}
	}
	return f
}

func addCredentials(found *credential.Set, side *analysis.Analysis, object *build.Object) {
	if !object.Is("Cluster") {
		found.Add(side, object)
	} else if found.AddOwn(side, object); analysis.HasTopology(object) && found.MayReachPatches() {
		simulation := side.Simulate(object)
		found.AddGenerated(simulation.Class, simulation.Result)
	}
}
