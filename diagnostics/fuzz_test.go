package diagnostics_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/diagnostics"
	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/fixture"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// garble gives one value of a file another shape, or takes out one of its lines.
func garble(r fixture.Random, file *workspace.File) string {
	var spans []text.Span
	for _, document := range file.Documents {
		if root := document.Root(); root != nil {
			root.Walk(nil, func(_ manifest.Path, node *manifest.Node, _ bool) { spans = append(spans, node.Span) })
		}
	}
	if spans == nil {
		return file.Text
	}
	edit := text.Edit{
		Span: fixture.Pick(r, spans...),
		Text: fixture.Pick(r, "", `""`, "{}", "[]", "[null]", "[{}]", "0", "-1", "true", "x", "/", "'*'", "${X}", "${X:=}", "'{{ . }}'",
			"{a: b}"),
	}
	if r.OneIn(4) {
		edit = text.Edit{Span: text.Span{Start: text.LineStart(file.Text, edit.Span.Start), End: text.NextLine(file.Text, edit.Span.Start)}}
	}
	garbled, _ := text.Apply(file.Text, []text.Edit{edit})
	return garbled
}

// survives holds that no rule panics, whatever the text, and that each finding and fix lies inside it.
func survives(t *testing.T, units *build.Units, seed int) {
	r, original := fixture.Seeded(seed), units
	file := fixture.Pick(r, units.Files()...)
	for range 1 + r.IntN(2) {
		units = units.With(map[string]string{file.Path: garble(r, units.Read(file.Path))})
	}
	report, _ := diagnostics.Check(t.Context(), units, units.Files(), diagnostics.Options{Base: fixture.Pick(r, nil, nil, original)})
	for _, failure := range report.Failures {
		if strings.Contains(failure, "internal error") {
			t.Errorf("seed %d: %s", seed, failure)
		}
	}
	for _, f := range report.Findings {
		if f.Span.Start > f.Span.End || f.Span.End > len(f.File.Text) {
			t.Errorf("seed %d: %s lies outside the text", seed, f.Rule)
		}
		for _, fix := range f.Fixes {
			applied(t, units, fmt.Sprintf("seed %d: %s: the fix %q", seed, where(f.File, f.Span), fix.Title), fix)
		}
	}
}

func FuzzCheck(f *testing.F) {
	var workspaces []*build.Units
	sources, _ := filepath.Glob("testdata/*.txtar")
	for i, source := range sources {
		workspaces = append(workspaces, fixture.Open(f, source).Units(f))
		for seed := range 15 {
			f.Add(uint8(i), seed)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, seed int) { survives(t, workspaces[int(which)%len(workspaces)], seed) })
}
