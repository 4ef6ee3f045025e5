package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

func said(result rules.Result) (lines []string) {
	for _, i := range result.Issues {
		lines = append(lines, fmt.Sprint(i.Rule.ID, i.Severity, i.At.Locate().Span, i.Message, i.Scope, len(i.Related), len(i.Fixes())))
	}
	return lines
}

// A rule that read another's findings, or changed what they share, would differ in one of the two ways of running it.
func TestNoRuleDependsOnAnother(t *testing.T) {
	fixture.Run(t, "../engine/testdata/*.txtar", func(t *testing.T, c *fixture.Case) {
		a, shuffled := analysis.New(c.Units(t)), slices.Clone(rules.All())
		for seed, object := range a.Objects() {
			want := rules.All().CheckObject(a, object)
			fixture.Seeded(seed).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
			if diff := cmp.Diff(said(want), said(shuffled.CheckObject(a, object))); diff != "" {
				t.Errorf("%s %q (-in order +shuffled):\n%s", object.Kind, object.Name, diff)
			}
			for _, i := range want.Issues {
				own := slices.DeleteFunc(slices.Clone(want.Issues), func(other *rules.Issue) bool { return other.Rule != i.Rule })
				if diff := cmp.Diff(said(rules.Result{Issues: own}), said(rules.Set{i.Rule}.CheckObject(a, object))); diff != "" {
					t.Errorf("%s %q (-with the others +alone):\n%s", object.Kind, object.Name, diff)
				}
			}
		}
	})
}

func TestAPanicCostsOneRule(t *testing.T) {
	a := analysis.New(fixture.Units(t, "../../../diagnostics/testdata/example"))
	result := slices.Concat(rules.Set{rules.Panicking("broken")}, rules.All()).CheckObject(a, a.Objects()[0])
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
