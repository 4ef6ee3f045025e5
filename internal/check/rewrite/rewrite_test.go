package rewrite_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rewrite"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

func TestFixesThatTouchWaitInAllOfTheirFiles(t *testing.T) {
	file := func(path string) *workspace.File {
		return &workspace.File{Path: path, File: manifest.Unparsed("0123456789")}
	}
	a, b := file("a"), file("b")
	change := func(file *workspace.File, start, end int) finding.Change {
		return finding.Change{File: file, Edits: []text.Edit{{Span: text.Span{Start: start, End: end}, Text: "x"}}}
	}
	fix := func(safe bool, changes ...finding.Change) finding.Finding {
		return finding.Finding{Fixes: []finding.Fix{{Safe: safe, Changes: changes}}}
	}
	findings := []finding.Finding{
		fix(true, change(a, 4, 6), change(b, 0, 1)),
		fix(true, change(b, 8, 9), change(a, 6, 7)), // starts where the first ends
		fix(true, change(a, 2, 4)),                  // ends where the first starts
		fix(true, change(a, 0, 1)),
		fix(false, change(b, 5, 6)),
		{},
	}
	for unsafe, want := range map[bool]map[string]string{
		false: {"a": "x123x6789", "b": "x123456789"},
		true:  {"a": "x123x6789", "b": "x1234x6789"},
	} {
		texts, fixed := rewrite.Fixed(findings, unsafe)
		if diff := cmp.Diff(want, texts); diff != "" || fixed != map[bool]int{false: 2, true: 3}[unsafe] {
			t.Errorf("with unsafe %v, %d are fixed (-want +got):\n%s", unsafe, fixed, diff)
		}
	}
}

const healthCheck = `apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata: {name: %s}
spec:
  clusterName: dev
  selector: {matchLabels: {a: b}}
  %s
---
`

func TestAGuessIsNeitherStackedNorKeptIfItBringsMoreErrors(t *testing.T) {
	documents := func(settings ...string) (all string) {
		for i, setting := range settings {
			all += fmt.Sprintf(healthCheck, fmt.Sprint("check-", i), setting)
		}
		return all
	}
	const twoInside = "chekcs: {frist: 1, secnod: 2}"
	dir := fixture.Dir(t, map[string]string{"a.yaml": documents(
		"Checks: {NodeStartupTimeoutSeconds: 60}", // safe, and uncovers a safe fix
		"chekcs: {NodeStartupTimeoutSeconds: 60}", // a guess that uncovers a safe fix
		"chekcs: {nodeStartupTimeoutSecnods: 60}", // a guess that uncovers a guess
		twoInside,
	)})
	check := func(units *build.Units) (finding.Report, error) {
		return engine.Check(t.Context(), units, units.Files(), engine.Options{})
	}
	result, err := rewrite.FixAll(fixture.Units(t, dir), check, true)
	if err != nil || len(result.Changes) != 1 {
		t.Fatal(result.Changes, err)
	}
	const sound = "checks: {nodeStartupTimeoutSeconds: 60}"
	if diff := cmp.Diff(documents(sound, sound, "checks: {nodeStartupTimeoutSecnods: 60}", twoInside), result.Changes[0].After); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	got := []int{result.Fixed, result.Withdrawn, len(result.Before.Findings), len(result.After.Findings)}
	if !slices.Equal(got, []int{5, 1, 4, 2}) {
		t.Errorf("the counts of fixed, withdrawn, earlier and later findings are %v", got)
	}
}
