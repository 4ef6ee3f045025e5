package engine_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// edited makes one random change: to a value, to a name that references may use, to the layout alone, or to the set of files.
func edited(r fixture.Random, units, original *build.Units) *build.Units {
	path := fixture.Pick(r, original.Files()...).Path
	with := func(content string) *build.Units { return units.With(map[string]string{path: content}) }
	file := units.Read(path)
	switch change := r.IntN(8); {
	case units.File(path) == nil || change == 0:
		return with(original.Read(path).Text)
	case change == 1:
		return units.Next(units.Without(path))
	case change == 2:
		return with("# every line moves\n" + file.Text)
	case change == 3:
		copied := filepath.Join(filepath.Dir(path), fixture.Pick(r, ".", "other"), "copy.yaml")
		return units.With(map[string]string{copied: garble(r, file)})
	case change == 4 && len(file.Objects) > 0:
		name := fixture.Pick(r, file.Objects...).Name
		return with(strings.Replace(file.Text, "name: "+name, "name: "+name+fixture.Pick(r, "x", "\n  namespace: other"), 1))
	}
	return with(garble(r, file))
}

func everything(t *testing.T, units *build.Units, files []*workspace.File, options engine.Options) string {
	t.Helper()
	report, err := engine.Check(t.Context(), units, files, options)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	for _, f := range report.Findings {
		if f.File.Text != units.Read(f.File.Path).Text {
			t.Errorf("%s points into an old text of %s", f.Rule, f.File.Path)
		}
		fmt.Fprintln(&out, f.Rule, f.Severity, f.Span)
		describe(&out, f)
	}
	for _, s := range report.Skipped {
		fmt.Fprintln(&out, where(s.File, s.Span), s.Reason, s.Detail)
	}
	fmt.Fprintln(&out, report.Files, report.Objects, len(report.Skipped), report.Existing, report.Failures)
	return out.String()
}

func TestKeptResultsEqualAFreshCheck(t *testing.T) {
	fixture.Run(t, "testdata/*.txtar", func(t *testing.T, c *fixture.Case) {
		original := c.Units(t)
		for seed := range 3 {
			r, units, cache := fixture.Seeded(seed), original, new(engine.Cache)
			for step := range 15 {
				files := units.Files()
				if len(files) > 0 && r.OneIn(4) {
					files = []*workspace.File{fixture.Pick(r, files...)}
				}
				base := fixture.Pick(r, nil, nil, nil, original)
				kept := everything(t, units, files, engine.Options{Base: base, Cache: cache})
				fresh := everything(t, build.Of(units.Snapshot), files, engine.Options{Base: base})
				if diff := cmp.Diff(fresh, kept); diff != "" {
					t.Fatalf("seed %d, after %d edits (-fresh +kept):\n%s", seed, step, diff)
				}
				if r.OneIn(5) {
					cache.Sweep()
				}
				units = edited(r, units, original)
			}
		}
	})
}

func TestAnEditChecksOnlyWhatDependsOnIt(t *testing.T) {
	const clusters = 20
	dir := fixture.Dir(t, fixture.Fleet(t, clusters))
	units, cache := fixture.Units(t, dir), new(engine.Cache)
	checkedAfter := func(name, old, changed string) int {
		path := filepath.Join(dir, name)
		units = units.With(map[string]string{path: strings.Replace(units.File(path).Text, old, changed, 1)})
		before := cache.Computed()
		everything(t, units, units.Files(), engine.Options{Cache: cache})
		cache.Sweep()
		return cache.Computed() - before
	}
	if n := checkedAfter("class.yaml", "", ""); n <= clusters {
		t.Fatalf("the first check looked at only %d objects", n)
	}
	for _, edit := range []struct {
		name, old, changed string
		least, most        int
	}{
		{"clusters/cluster-3.yaml", "spec:", "spec: # a comment", 0, 0},
		{"class.yaml", "spec:", "spec: # a comment", 0, 0},
		{"clusters/cluster-3.yaml", "replicas: 3", "replicas: 5", 1, 2},
		{"class.yaml", "class: worker", "class: worker-2", clusters + 1, 2 * clusters},
	} {
		if n := checkedAfter(edit.name, edit.old, edit.changed); n < edit.least || n > edit.most {
			t.Errorf("%q in %s has %d objects checked again, want %d to %d", edit.changed, edit.name, n, edit.least, edit.most)
		}
	}
}
