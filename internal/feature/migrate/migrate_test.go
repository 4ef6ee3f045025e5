package migrate_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/go-cmp/cmp"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/feature/migrate"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

func planAll(t testing.TB, units *build.Units) *migrate.Result {
	t.Helper()
	result, err := migrate.Plan(t.Context(), analysis.New(units), units.Files())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func list(remarks []migrate.Remark) string {
	var out strings.Builder
	for _, r := range remarks {
		fmt.Fprintf(&out, "%s:%d: %s\n", r.File.Path, r.File.Lines().Position(r.Span.Start).Line, r.Message)
	}
	return out.String()
}

func errorsIn(t testing.TB, units *build.Units, options engine.Options) (messages []string) {
	t.Helper()
	report, err := engine.Check(t.Context(), units, units.Files(), options)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range report.Findings {
		if f.Severity == finding.Error {
			messages = append(messages, f.Message)
		}
	}
	return messages
}

// checkPromises holds a migration to what it promises of any input.
func checkPromises(t testing.TB, before *build.Units, result *migrate.Result) {
	t.Helper()
	after := before.With(result.Texts)
	if again := planAll(t, after); len(again.Texts) > 0 {
		t.Errorf("a second run changes %v", manifest.Keys(again.Texts))
	}
	// As an update too, since a cluster that holds the old objects refuses any change to an immutable template.
	gained := slices.Concat(errorsIn(t, after, engine.Options{}), errorsIn(t, after, engine.Options{Base: before}))
	if len(gained) > 0 && len(errorsIn(t, before, engine.Options{})) == 0 {
		t.Errorf("sound files gain errors: %q", gained)
	}
	for _, leftover := range result.Leftovers {
		if _, changed := result.Texts[leftover.File.Path]; changed {
			t.Errorf("%s is changed although something is left: %s", leftover.File.Path, leftover.Message)
		}
	}
}

func TestCases(t *testing.T) {
	fixture.Run(t, "testdata/*.txtar", func(t *testing.T, c *fixture.Case) {
		units := c.Units(t)
		result := planAll(t, units)
		var diff strings.Builder
		for _, path := range manifest.Keys(result.Texts) {
			before := units.Read(path).Text
			// The patch cases share these changes, which class.txtar shows.
			if base := c.Name(path); strings.HasPrefix(t.Name(), "TestCases/patch-") && strings.HasPrefix(base, "v1beta1/") {
				if _, patches, found := strings.Cut(result.Texts[path], "\n  patches:\n"); found {
					c.Golden(t, "patches", patches)
				}
				continue
			}
			diff.WriteString(udiff.Unified(path, path, before, result.Texts[path]))
		}
		c.Golden(t, "diff", diff.String())
		c.Golden(t, "left", list(result.Leftovers))
		c.Golden(t, "notes", list(result.Notes))
		if wantsLeft := strings.HasPrefix(t.Name(), "TestCases/left-"); wantsLeft != (len(result.Leftovers) > 0) {
			t.Errorf("only the cases named left-* have leftovers; got:\n%s", list(result.Leftovers))
		}
		checkPromises(t, units, result)
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	styles := map[string]func(string) string{
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":               func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"a BOM":            func(s string) string { return text.BOM + s },
		"a closing marker": func(s string) string { return s + "---\n# the end\n" },
	}
	fixture.Run(t, "testdata/*.txtar", func(t *testing.T, c *fixture.Case) {
		clean := c.Units(t)
		migrated := planAll(t, clean).Texts
		for name, restyle := range styles {
			texts, want := map[string]string{}, map[string]string{}
			for _, file := range clean.Files() {
				texts[file.Path] = restyle(clean.Read(file.Path).Text)
			}
			for path, content := range migrated {
				want[path] = restyle(content)
			}
			if diff := cmp.Diff(want, planAll(t, clean.With(texts)).Texts); diff != "" {
				t.Errorf("with %s (-want +got):\n%s", name, diff)
			}
		}
	})
}

func TestCommentsAnywhere(t *testing.T) {
	fixture.Run(t, "testdata/*.txtar", func(t *testing.T, c *fixture.Case) {
		clean := c.Units(t)
		texts := map[string]string{}
		for _, file := range clean.Files() {
			if file = clean.Read(file.Path); strings.Contains(file.Text, ": |\n") || strings.Contains(file.Text, ": >-\n") {
				continue // in a block scalar they would be content
			}
			for i, line := range strings.Split(file.Text, "\n") {
				texts[file.Path] += fmt.Sprintf("%*s# above %d.\n%s # beside %d.\n", i%7, "", i, line, i)
			}
		}
		want, got := planAll(t, clean), planAll(t, clean.With(texts))
		if diff := cmp.Diff(manifest.Keys(want.Texts), manifest.Keys(got.Texts)); diff != "" {
			t.Fatalf("other files migrate (-want +got):\n%s%s", diff, list(got.Leftovers))
		}
		for path, migrated := range got.Texts {
			if before, commented := texts[path]; commented && strings.Count(migrated, "# ") != strings.Count(before, "# ") {
				t.Errorf("a comment is lost or doubled in:\n%s", migrated)
			}
		}
	})
}

func TestAClassMovesOnlyWithItsTemplates(t *testing.T) {
	c := fixture.Open(t, "testdata/class.txtar")
	units := c.Units(t)
	class, templates := units.File(c.Path("v1beta1/class.yaml")), units.File(c.Path("v1beta1/templates.yaml"))
	for _, file := range []*workspace.File{class, templates} {
		if got := migrate.Companions(analysis.New(units), file); !slices.Equal(got, []*workspace.File{class, templates}) {
			t.Errorf("%s has %d companions, want the class and its templates", file.Path, len(got))
		}
		result, err := migrate.Plan(t.Context(), analysis.New(units), []*workspace.File{file})
		if err != nil || len(result.Texts) > 0 || !strings.Contains(list(result.Leftovers), "name that file too") {
			t.Errorf("%s alone: %v, changes %v, leaves:\n%s", file.Path, err, manifest.Keys(result.Texts), list(result.Leftovers))
		}
	}
}

func TestPatchesOfAnUnseenTemplate(t *testing.T) {
	c := fixture.Open(t, "testdata/patch-args.txtar")
	result := planAll(t, build.Of(c.Load(t).Without(c.Path("v1beta1/templates.yaml"))))
	if left := list(result.Leftovers); len(result.Texts) > 0 || !strings.Contains(left, "it is not in the workspace") {
		t.Errorf("changes %v, leaves:\n%s", manifest.Keys(result.Texts), left)
	}
}

func TestExtensionsReady(t *testing.T) {
	c := fixture.Open(t, "testdata/left-extension.txtar")
	units := c.Units(t)
	result, err := migrate.Options{ExtensionsReady: true}.Plan(t.Context(), analysis.New(units), units.Files())
	class := result.Texts[c.Path("v1beta1/class.yaml")]
	if err != nil || !strings.Contains(class, "{generatePatchesExtension: generate.example}") {
		t.Errorf("%v, leaves:\n%s\nclass:\n%s", err, list(result.Leftovers), class)
	}
}

func TestCancelledPlanIsAnError(t *testing.T) {
	units := fixture.Open(t, "testdata/class.txtar").Units(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := migrate.Plan(ctx, analysis.New(units), units.Files()); err == nil {
		t.Error("an unproven plan came back without an error")
	}
}
