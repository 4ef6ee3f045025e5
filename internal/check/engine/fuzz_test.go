package engine_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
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

// survives checks a workspace after one of its files is garbled.
func survives(t *testing.T, units *build.Units, seed int) {
	r, original := fixture.Seeded(seed), units
	file := fixture.Pick(r, units.Files()...)
	for range 1 + r.IntN(2) {
		units = units.With(map[string]string{file.Path: garble(r, units.Read(file.Path))})
	}
	isChecked(t, units, fixture.Pick(r, nil, nil, original))
}

// isChecked holds that no rule panics, and that each finding and fix lies inside its text.
func isChecked(t *testing.T, units, base *build.Units) {
	report, _ := engine.Check(t.Context(), units, units.Files(), engine.Options{Base: base})
	for _, failure := range report.Failures {
		if strings.Contains(failure, "internal error") {
			t.Error(failure)
		}
	}
	for _, f := range report.Findings {
		if f.Span.Start > f.Span.End || f.Span.End > len(f.File.Text) {
			t.Errorf("%s lies outside the text", f.Rule)
		}
		for _, fix := range f.Fixes {
			applied(t, units, fmt.Sprintf("%s: the fix %q", where(f.File, f.Span), fix.Title), fix)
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

// fuzzFiles puts the fuzzer's text in place of each file of some archives whose name is chosen.
func fuzzFiles(f *testing.F, pattern string, isChosen func(name string) bool,
	try func(t *testing.T, c *fixture.Case, name, content string)) {
	type file struct {
		*fixture.Case
		name string
	}
	var files []file
	sources, _ := filepath.Glob(pattern)
	for _, source := range sources {
		c := fixture.Open(f, source)
		for _, name := range manifest.Keys(c.Texts) {
			if isChosen(name) {
				f.Add(uint8(len(files)), c.Texts[name])
				files = append(files, file{c, name})
			}
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, content string) {
		chosen := files[int(which)%len(files)]
		try(t, chosen.Case, chosen.name, content)
	})
}

// hasOrigins holds that every field of every built object leads to a place inside a file.
func hasOrigins(t *testing.T, c *fixture.Case, name, content string) {
	units := c.Units(t).With(map[string]string{c.Path(name): content})
	for _, object := range units.AppliedFrom(units.Files()...) {
		manifest.Walk(object.Value, nil, func(path manifest.Path, _ any) {
			key, value := object.KeyOrigin(path), object.Origin(path)
			for file, span := range map[*workspace.File]text.Span{key.File: key.KeySpan(), value.File: value.ValueSpan()} {
				if span.Start > span.End || span.End > len(file.WithText().Text) {
					t.Errorf("the origin of %s in %s %q lies outside %s", path, object.Kind, object.Name, file.Path)
				}
			}
		})
	}
	isChecked(t, units, nil)
}

func FuzzKustomizeOrigins(f *testing.F) {
	fuzzFiles(f, "testdata/kustomize-[ot]*.txtar", func(name string) bool { return strings.Contains(name, "/") }, hasOrigins)
}

// FuzzChartOrigins tries the tags that lead from a rendered key to its line.
func FuzzChartOrigins(f *testing.F) {
	fuzzFiles(f, "testdata/helm-origins.txtar", func(name string) bool { return strings.Contains(name, "/") }, hasOrigins)
}

func FuzzPacks(f *testing.F) {
	isPack := func(name string) bool { return strings.HasPrefix(name, "packs/") }
	fuzzFiles(f, "testdata/packs*.txtar", isPack, func(t *testing.T, c *fixture.Case, name, content string) {
		if _, err := pack.Parse(name, content); err != nil {
			return
		}
		fixture.Write(t, c.Dir, map[string]string{name: content})
		units := c.Units(t)
		isChecked(t, units, c.Before(units))
	})
}
