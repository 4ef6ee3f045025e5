package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

const (
	siteRelease = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: site-{N}, namespace: fleet}\n" +
		"spec:\n  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}}\n  values: {region: north}\n"
	siteSet = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: sites}\nspec:\n  goTemplate: true\n" +
		"  generators: [{git: {files: [{path: sites/*.yaml}]}}]\n  template:\n    metadata: {name: '{{ .name }}'}\n" +
		"    spec: {source: {path: chart, helm: {values: 'region: {{ .region }}'}}}\n"
	sitesSync = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: sites}\nspec: {path: ./sites}\n"
)

// siteLayouts give each site a file of its own, unless their name says otherwise.
var siteLayouts = []struct{ name, site, top string }{
	{"HelmReleases", siteRelease, ""},
	{"HelmReleasesOfAKustomization", siteRelease, sitesSync},
	{"HelmReleasesInOneFile", siteRelease, ""},
	{"GeneratedApplications", "name: site-{N}\nregion: north\n", siteSet},
}

// writeSites returns the workspace, and the file in which the first site is the first.
func writeSites(t testing.TB, layout, site, top string, count int) (dir, first string) {
	texts := map[string]string{"top.yaml": top}
	for i := range count {
		if written := strings.ReplaceAll(site, "{N}", fmt.Sprint(i)); strings.HasSuffix(layout, "InOneFile") {
			texts["sites/0.yaml"] += "---\n" + written
		} else {
			texts[fmt.Sprintf("sites/%d.yaml", i)] = written
		}
	}
	dir = fixture.Dir(t, texts)
	if err := os.CopyFS(filepath.Join(dir, "chart"), os.DirFS("testdata/charts/fleet")); err != nil {
		t.Fatal(err)
	}
	return dir, filepath.Join(dir, "sites", "0.yaml")
}

func eachSiteLayout(b *testing.B, measure func(b *testing.B, dir, edited string)) {
	for _, layout := range siteLayouts {
		for _, size := range []int{30, 300} {
			b.Run(fmt.Sprint(layout.name, "/", size), func(b *testing.B) {
				dir, edited := writeSites(b, layout.name, layout.site, layout.top, size)
				measure(b, dir, edited)
			})
		}
	}
}

// At ten times the size, a whole check should take about ten times as long.
func BenchmarkSites(b *testing.B) {
	eachSiteLayout(b, func(b *testing.B, dir, _ string) {
		for b.Loop() {
			units := fixture.Units(b, dir)
			if report, err := engine.Check(b.Context(), units, units.Files(), engine.Options{}); err != nil || report.Objects < 100 {
				b.Fatal(report.Objects, err)
			}
		}
	})
}

// A keystroke in one site renders that site alone, and is followed by a check of its file.
func BenchmarkKeystrokeInASite(b *testing.B) { benchmarkEdits(b, false) }

// After a pause, the editor checks the whole workspace with the results that it has kept.
func BenchmarkPauseAfterAKeystroke(b *testing.B) { benchmarkEdits(b, true) }

func benchmarkEdits(b *testing.B, checksAll bool) {
	eachSiteLayout(b, func(b *testing.B, dir, edited string) {
		units, options := fixture.Units(b, dir), engine.Options{Quick: !checksAll, ForEditor: true, Cache: new(engine.Cache)}
		written, count := units.Read(edited).Text, 0
		keystroke := func() {
			count++
			units = units.With(map[string]string{edited: strings.Replace(written, "region: north", fmt.Sprint("region: north", count), 1)})
			files := []*workspace.File{units.File(edited)}
			if checksAll {
				files = units.Files()
			}
			if report, err := engine.Check(b.Context(), units, files, options); err != nil || report.Findings == nil {
				b.Fatal("the mistake is not found", err)
			}
		}
		for keystroke(); b.Loop(); {
			keystroke()
		}
	})
}

func TestAnEditRendersOnlyItsOwnRelease(t *testing.T) {
	for _, layout := range siteLayouts {
		if layout.name == "HelmReleasesInOneFile" { // each has new places in its file, and only Helm's work is kept
			continue
		}
		dir, path := writeSites(t, layout.name, layout.site, layout.top, 2)
		before := fixture.Units(t, dir)
		releases := before.Releases()
		var again []string
		for _, unit := range before.With(map[string]string{path: strings.Replace(before.Read(path).Text, "north", "south", 1)}).Releases() {
			if !slices.Contains(releases, unit) {
				again = append(again, unit.Name)
			}
		}
		if !slices.Equal(again, []string{"site-0"}) {
			t.Errorf("%s: %v are rendered again", layout.name, again)
		}
	}
}
