package migrate

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// sameBuilds checks that each build which reads a changed file still works, and gives objects that a cluster would take as the same.
// Defaults are left unknown, since Kustomize drops the quotes around them, and the text keeps them anyway.
func (m *migration) sameBuilds(texts map[string]string) []Remark {
	if len(m.built.Overlays()) == 0 {
		return nil
	}
	withoutDefaults := func(units *build.Units) *analysis.Analysis {
		var inputs []*workspace.File
		for _, unit := range units.Overlays() {
			for _, file := range unit.Inputs() {
				inputs = append(inputs, file.WithText())
			}
		}
		return m.On(units.WithoutDefaultsIn(inputs))
	}
	before := withoutDefaults(m.built)
	p := proof{newMigration(before, before.Units, m.Options), withoutDefaults(m.built.With(texts))}
	return slices.Concat(parallel.Map(before.Overlays(), func(unit *build.Unit) []Remark { return p.sameBuild(unit, texts) })...)
}

func (p proof) sameBuild(unit *build.Unit, texts map[string]string) (failures []Remark) {
	isChanged := func(file *workspace.File) bool {
		_, changed := texts[file.Path]
		return changed
	}
	inputs := unit.Inputs()
	first := slices.IndexFunc(inputs, isChanged)
	if first < 0 {
		return nil
	}
	// A failure must lie in a changed file, which it then holds back with those tied to it.
	fail := func(at origin.Origin, format string, args ...any) {
		remark := Remark{inputs[first].WithText(), text.Span{}, fmt.Sprintf("%s %q: ", unit.Noun, unit.Name) + fmt.Sprintf(format, args...)}
		if at.File != nil && isChanged(at.File) {
			remark.File, remark.Span = at.File, at.KeySpan()
		}
		failures = append(failures, remark)
	}
	migrated := p.after.SameBuild(unit)
	if problem := p.newProblem(unit, migrated); problem != "" {
		fail(origin.Origin{}, "it would no longer build as it does: %s; write that entry in a form that both versions take", problem)
		return failures
	}
	for i, object := range unit.Objects {
		for _, d := range p.compareBuilt(object, migrated.Objects[i]) {
			fail(object.KeyOrigin(writtenPath(object, d.path)), "in %s %q, %s; write what is meant there in a form that both versions take",
				object.Kind, object.Name, d.text)
		}
	}
	return failures
}

// newProblem returns the first thing that goes wrong in a build only after the migration, or "".
func (p proof) newProblem(unit, migrated *build.Unit) string {
	problemsOf := func(a *analysis.Analysis, unit *build.Unit) (messages []string) {
		for _, problem := range a.Problems() {
			if slices.Contains(problem.Units, unit) {
				messages = append(messages, problem.Message)
			}
		}
		return messages
	}
	known, found := problemsOf(p.Analysis, unit), problemsOf(p.after, migrated)
	if len(found) > len(known) {
		return found[max(slices.IndexFunc(found, func(message string) bool { return !slices.Contains(known, message) }), 0)]
	}
	if migrated == nil || len(migrated.Objects) != len(unit.Objects) {
		return "it would give other objects"
	}
	return ""
}

func (p proof) compareBuilt(was, is *build.Object) (differences []difference) {
	before, after := p.Admit(was).Result, p.after.Admit(is).Result
	switch {
	case was.Digest() == is.Digest():
	case before == nil || after == nil || p.newVersion(was.Group(), was.Kind) == nil || !p.needsMigration(was):
		differences = differ(was.Kind, was.Value, is.Value, nil)
	default:
		differences = p.compareAdmitted(was.Group(), was.Kind, before, after, p.meantToDiffer(was)...)
	}
	if differences != nil || !analysis.HasTopology(was) {
		return differences
	}
	simulated := p.after.Simulate(is)
	for _, change := range p.compare("", p.Simulate(was).Result, simulated.Result, simulated.Detail).changes {
		differences = append(differences, difference{path: manifest.P("spec.topology"), text: change.text})
	}
	return differences
}
