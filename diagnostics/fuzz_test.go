package diagnostics_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/diagnostics"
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
	edit := text.Edit{Span: fixture.Pick(r, spans...), Text: fixture.Pick(r, "", `""`, "{}", "[]", "[null]", "[{}]", "0", "-1", "true", "x", "/", "'*'", "${X}", "${X:=}", "'{{ . }}'", "{a: b}")}
	if r.OneIn(4) {
		edit = text.Edit{Span: text.Span{Start: text.LineStart(file.Text, edit.Span.Start), End: text.NextLine(file.Text, edit.Span.Start)}}
	}
	garbled, _ := text.Apply(file.Text, []text.Edit{edit})
	return garbled
}

// survives holds that no rule panics, whatever the text, and that each finding and fix lies inside it.
func survives(t *testing.T, snapshot *workspace.Snapshot, seed int) {
	r, original := fixture.Seeded(seed), snapshot
	file := fixture.Pick(r, snapshot.Files()...)
	for range 1 + r.IntN(2) {
		snapshot = snapshot.With(map[string]string{file.Path: garble(r, snapshot.File(file.Path))})
	}
	report, _ := diagnostics.Check(t.Context(), snapshot, snapshot.Files(), diagnostics.Options{Base: fixture.Pick(r, nil, nil, original)})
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
			after, err := text.Apply(f.File.Text, fix.Edits)
			if fixed := snapshot.With(map[string]string{f.File.Path: after}).File(f.File.Path); err != nil || len(fixed.Problems) > len(f.File.Problems) {
				t.Errorf("seed %d: %s: the fix %q breaks the file: %v %v", seed, where(f.File, f.Span), fix.Title, err, fixed.Problems)
			}
		}
	}
}

func FuzzCheck(f *testing.F) {
	var snapshots []*workspace.Snapshot
	sources, _ := filepath.Glob("testdata/*.txtar")
	for i, source := range sources {
		snapshots = append(snapshots, fixture.Open(f, source).Load(f).Snapshot)
		for seed := range 15 {
			f.Add(uint8(i), seed)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, seed int) { survives(t, snapshots[int(which)%len(snapshots)], seed) })
}
