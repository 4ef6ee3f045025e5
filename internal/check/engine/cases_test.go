package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rewrite"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// TestCases holds each archive's findings to its @error, @warning and @info markers, their words and fixes to @findings,
// and what was not checked to @skipped. v1beta1's deprecation needs no marker.
func TestCases(t *testing.T) {
	fixture.Run(t, "testdata/*.txtar", func(t *testing.T, c *fixture.Case) {
		units := c.Units(t)
		base := c.Before(units)
		report := reportOn(t, units, base)
		findings := report.Findings
		unmet := slices.Clone(c.Markers)
		var golden strings.Builder
		for _, f := range findings {
			if at := slices.IndexFunc(unmet, func(m fixture.Marker) bool { return marks(m, f) }); at >= 0 {
				unmet = slices.Delete(unmet, at, at+1)
			} else if f.Rule == "deprecated-version" {
				continue
			} else {
				t.Errorf("%s: unmarked @%s(%q, %s): %s", where(f.File, f.Span), f.Severity, firstLine(f).In(f.File.Text), f.Rule, f.Message)
			}
			describe(&golden, f)
			for _, fix := range f.Fixes {
				proveFix(t, units, base, findings, f, fix)
			}
		}
		for _, m := range unmet {
			t.Errorf("%s: nothing is reported as @%s(%q, %s)", where(units.Read(m.Path), m.Span), m.Name, m.Span.In(units.Read(m.Path).Text),
				m.Args[0])
		}
		c.Golden(t, "findings", golden.String())
		golden.Reset()
		for _, s := range report.Skipped {
			fmt.Fprintf(&golden, "%s: %s: %s; %s\n", where(s.File, s.Span), s.Reason, s.Detail, s.Remedy)
		}
		c.Golden(t, "skipped", golden.String())
		proveFixesSettle(t, units, base)
	})
}

func check(t testing.TB, units, base *build.Units) []finding.Finding {
	t.Helper()
	return reportOn(t, units, base).Findings
}

func reportOn(t testing.TB, units, base *build.Units) finding.Report {
	t.Helper()
	report, err := engine.Check(t.Context(), units, units.Files(), engine.Options{Base: base})
	if err != nil || report.Failures != nil {
		t.Fatalf("the check failed: %v %v", err, report.Failures)
	}
	return report
}

func firstLine(f finding.Finding) text.Span {
	return text.Span{Start: f.Span.Start, End: min(f.Span.End, text.LineEnd(f.File.Text, f.Span.Start))}
}

func marks(m fixture.Marker, f finding.Finding) bool {
	return m.Name == string(f.Severity) && m.Args[0] == f.Rule && m.Path == f.File.Path && m.Span == firstLine(f)
}

func where(file *workspace.File, span text.Span) string {
	return fmt.Sprintf("%s:%d", file.Path[strings.LastIndexAny(file.Path, `/\`)+1:], file.Lines().Position(span.Start).Line)
}

func describe(out *strings.Builder, f finding.Finding) {
	fmt.Fprintf(out, "%s: %s\n", where(f.File, f.Span), f.Message)
	for _, r := range f.Related {
		fmt.Fprintf(out, "  see %s: %s\n", where(r.File, r.Span), r.Message)
	}
	for _, fix := range f.Fixes {
		fmt.Fprintf(out, "  %s fix: %s\n", map[bool]string{true: "safe", false: "unsafe"}[fix.Safe], fix.Title)
		for _, change := range fix.Changes {
			after, _ := text.Apply(change.File.Text, change.Edits)
			diff, _ := udiff.ToUnified("", "", change.File.Text, udiff.Lines(change.File.Text, after), 0)
			for _, line := range slices.Collect(strings.Lines(diff))[2:] {
				if line[0] != '@' {
					out.WriteString("    " + line)
				}
			}
		}
	}
}

// proveFix checks that the fixed file parses, that the finding is gone, and that no comment is lost.
func proveFix(t *testing.T, units, base *build.Units, all []finding.Finding, f finding.Finding, fix finding.Fix) {
	t.Helper()
	name := fmt.Sprintf("%s: the fix %q", where(f.File, f.Span), fix.Title)
	fixed := applied(t, units, name, fix)
	alike := func(findings []finding.Finding) int {
		return len(slices.DeleteFunc(slices.Clone(findings),
			func(o finding.Finding) bool { return o.Rule != f.Rule || o.Message != f.Message }))
	}
	// Settings are read when a workspace is loaded, so the tests of the command line follow the fixes that write them.
	if !config.IsPath(fix.Changes[0].File.Path) && alike(check(t, fixed, base)) >= alike(all) {
		t.Errorf("%s leaves the finding", name)
	}
	for _, change := range fix.Changes {
		for _, comment := range comments(change.File.File) {
			if !strings.Contains(fixed.Read(change.File.Path).Text, comment) && f.Rule != "stale-ignore" {
				t.Errorf("%s loses the comment %q", name, comment)
			}
		}
	}
}

// applied returns the workspace after a fix, and checks that each changed file still parses.
func applied(t *testing.T, units *build.Units, name string, fix finding.Fix) *build.Units {
	t.Helper()
	for _, change := range fix.Changes {
		after, err := text.Apply(change.File.Text, change.Edits)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		units = units.With(map[string]string{change.File.Path: after})
		// A file is not parsed until it mentions Cluster API, so a corrected apiVersion can bring out errors that it already had.
		before := max(len(change.File.Problems), len(manifest.Parse(change.File.Text, placeholder.Values{}).Problems))
		if file := units.File(change.File.Path); len(file.Problems) > before {
			t.Errorf("%s breaks the YAML: %v", name, file.Problems)
		}
	}
	return units
}

func comments(file *manifest.File) (all []string) {
	for _, document := range file.Documents {
		for _, comment := range document.Comments() {
			all = append(all, comment.In(file.Text))
		}
	}
	return all
}

func proveFixesSettle(t *testing.T, units, base *build.Units) {
	t.Helper()
	for range 8 {
		texts, fixed := rewrite.Fixed(check(t, units, base), true)
		if maps.DeleteFunc(texts, func(path, _ string) bool { return config.IsPath(path) }); fixed == 0 || len(texts) == 0 {
			return
		}
		units = units.With(texts)
	}
	t.Errorf("repeated fixing does not settle: %v", check(t, units, base)[0].Message)
}
