package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

func run(some rule.Set, a *analysis.Analysis, object *build.Object) rule.Result {
	return some.CheckObject(rule.NewPass(a.Reader(object), object), subject.AccountOf)
}

func said(result rule.Result) (lines []string) {
	for _, i := range result.Issues {
		lines = append(lines, fmt.Sprint(i.Rule.ID, i.Severity, i.At.Locate().Span, i.Message, i.Scope, len(i.Related), len(i.Fixes())))
	}
	return lines
}

// A rule that read another's findings, or changed what they share, would differ in one of the two ways of running it.
func TestNoRuleDependsOnAnother(t *testing.T) {
	fixture.Run(t, "testdata/*.txtar", func(t *testing.T, c *fixture.Case) {
		a, shuffled := analysis.New(c.Units(t)), slices.Clone(rules.All())
		for seed, object := range a.Objects() {
			want := run(rules.All(), a, object)
			fixture.Seeded(seed).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
			if diff := cmp.Diff(said(want), said(run(shuffled, a, object))); diff != "" {
				t.Errorf("%s %q (-in order +shuffled):\n%s", object.Kind, object.Name, diff)
			}
			for _, i := range want.Issues {
				own := slices.DeleteFunc(slices.Clone(want.Issues), func(other *rule.Issue) bool { return other.Rule != i.Rule })
				if diff := cmp.Diff(said(rule.Result{Issues: own}), said(run(rule.Set{i.Rule}, a, object))); diff != "" {
					t.Errorf("%s %q (-with the others +alone):\n%s", object.Kind, object.Name, diff)
				}
			}
		}
	})
}

func TestAPanicCostsOneRule(t *testing.T) {
	a := analysis.New(fixture.Units(t, "../../../diagnostics/testdata/example"))
	broken := &rule.Rule{ID: "broken", Objects: []rule.Check{func(*rule.Pass) { panic("on purpose") }}}
	result := run(append(rule.Set{broken}, rules.All()...), a, a.Objects()[0])
	if len(result.Failures) != 1 || !strings.Contains(result.Failures[0], `internal error in rule "broken": on purpose`) {
		t.Errorf("the failures are %q", result.Failures)
	}
	if len(result.Issues) != 1 || result.Issues[0].Rule.ID != "unknown-field" {
		t.Errorf("the other rules found %q", said(result))
	}
}

func TestIDsAreDistinct(t *testing.T) {
	if ids := rules.All().IDs(); len(rules.Summaries()) != len(ids) {
		t.Errorf("an ID is repeated among %v", ids)
	}
}
