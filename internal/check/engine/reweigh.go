package engine

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// reweigh returns the issues of a new object as they hold for the update. An error that only a new object would meet becomes a warning.
func reweigh(u rule.Update, issues []*rule.Issue) []*rule.Issue {
	isLenient := func(i *rule.Issue) bool { return i.OnlyOnCreate }
	if slices.ContainsFunc(issues, isLenient) && subject.WasStored(u) {
		issues = softened(issues, isLenient, "; the provider lets that through in an update, but not in a new object")
	}
	if !analysis.HasTopology(u.Object) || !analysis.HasTopology(u.Old) {
		return issues
	}
	isAboutNames := func(i *rule.Issue) bool { return i.IsAboutNewNames }
	if slices.ContainsFunc(issues, isAboutNames) {
		if before := u.Base.Simulate(u.Old); before.IsChecked() && u.Now.SimulateChange(u.Object, before.Result).IsChecked() {
			issues = softened(issues, isAboutNames, "; that holds for a new Cluster, while the workers that exist keep their names")
		}
	}
	return withStoredDefaults(u, issues)
}

// softened copies the errors that it makes warnings of, since the issues are kept for later checks.
func softened(issues []*rule.Issue, isChosen func(*rule.Issue) bool, addition string) []*rule.Issue {
	issues = slices.Clone(issues)
	for n, i := range issues {
		if i.Severity == finding.Error && isChosen(i) {
			lighter := *i
			issues[n] = lighter.As(finding.Warning).Adding("%s", addition)
		}
	}
	return issues
}

// withStoredDefaults checks a Cluster again with the old defaults that it keeps, which may prevent an error or bring one about.
func withStoredDefaults(u rule.Update, issues []*rule.Issue) []*rule.Issue {
	stored, names := u.Now.AsStored(u.Object, u.Base, u.Old)
	if names == nil || !u.Base.Admit(u.Old).IsChecked() || u.Now.Admit(stored).Faults() != nil { // checkStoredDefaults says why
		return issues
	}
	again := new(Cache).CheckObject(u.Now, stored).Issues
	for _, i := range again {
		if i.At.Object == stored {
			i.At.Object = u.Object
		}
	}
	isIn := func(others []*rule.Issue, i *rule.Issue) bool {
		return slices.ContainsFunc(others, func(other *rule.Issue) bool {
			return other.Severity == finding.Error && other.At.Object == i.At.Object && other.At.Path.Equal(i.At.Path)
		})
	}
	kept := "has the old default of " + text.List(names, len(names)) + " stored"
	isGone := func(i *rule.Issue) bool { return !isIn(again, i) }
	reweighed := softened(issues, isGone, "; that holds for a new Cluster, while one that exists "+kept)
	for _, i := range again {
		if i.Severity == finding.Error && i.Cluster != nil && !isIn(issues, i) {
			i.Cluster, i.Related = u.Object, slices.DeleteFunc(i.Related, func(n rule.Note) bool { return n.At.Object == stored })
			i.Fixes = func() []finding.Fix { return nil }
			reweighed = append(reweighed, i.Adding("; the Cluster %s", kept))
		}
	}
	return reweighed
}
