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

// siteLayouts give each site a file of its own.
var siteLayouts = []struct{ name, site, top string }{
	{"HelmReleases", siteRelease, ""},
	{"HelmReleasesOfAKustomization", siteRelease, sitesSync},
	{"GeneratedApplications", "name: site-{N}\nregion: north\n", siteSet},
}

func eachSiteLayout(b *testing.B, measure func(b *testing.B, dir string)) {
	for _, layout := range siteLayouts {
		for _, size := range []int{30, 300} {
			b.Run(fmt.Sprint(layout.name, "/", size), func(b *testing.B) {
				texts := map[string]string{"top.yaml": layout.top}
				for i := range size {
					texts[fmt.Sprintf("sites/%d.yaml", i)] = strings.ReplaceAll(layout.site, "{N}", fmt.Sprint(i))
				}
				dir := fixture.Dir(b, texts)
				if err := os.CopyFS(filepath.Join(dir, "chart"), os.DirFS("testdata/charts/fleet")); err != nil {
					b.Fatal(err)
				}
				measure(b, dir)
			})
		}
	}
}

// At ten times the size, a whole check should take about ten times as long.
func BenchmarkSites(b *testing.B) {
	eachSiteLayout(b, func(b *testing.B, dir string) {
		for b.Loop() {
			units := fixture.Units(b, dir)
			if report, err := engine.Check(b.Context(), units, units.Files(), engine.Options{}); err != nil || report.Objects < 100 {
				b.Fatal(report.Objects, err)
			}
		}
	})
}

// A keystroke in one site should take about as long among 300 as among 30.
func BenchmarkKeystrokeInASite(b *testing.B) {
	eachSiteLayout(b, func(b *testing.B, dir string) {
		units, path := fixture.Units(b, dir), filepath.Join(dir, "sites", "7.yaml")
		options := engine.Options{Quick: true, Cache: new(engine.Cache)}
		written, count := units.Read(path).Text, 0
		keystroke := func() {
			count++
			units = units.With(map[string]string{path: strings.Replace(written, "region: north", fmt.Sprint("region: north", count), 1)})
			report, err := engine.Check(b.Context(), units, []*workspace.File{units.File(path)}, options)
			if err != nil || report.Objects == 0 || report.Objects > 10 || report.Findings == nil {
				b.Fatal(report.Objects, report.Findings, err)
			}
		}
		for keystroke(); b.Loop(); {
			keystroke()
		}
	})
}

func TestAnEditRendersOnlyItsOwnRelease(t *testing.T) {
	for _, layout := range siteLayouts {
		dir := fixture.Dir(t, map[string]string{
			"top.yaml": layout.top, "sites/1.yaml": strings.ReplaceAll(layout.site, "{N}", "1"),
			"sites/2.yaml": strings.ReplaceAll(layout.site, "{N}", "2"),
		})
		if err := os.CopyFS(filepath.Join(dir, "chart"), os.DirFS("testdata/charts/fleet")); err != nil {
			t.Fatal(err)
		}
		before, path := fixture.Units(t, dir), filepath.Join(dir, "sites", "2.yaml")
		releases := before.Releases()
		var again []string
		for _, unit := range before.With(map[string]string{path: strings.Replace(before.Read(path).Text, "north", "south", 1)}).Releases() {
			if !slices.Contains(releases, unit) {
				again = append(again, unit.Name)
			}
		}
		if !slices.Equal(again, []string{"site-2"}) {
			t.Errorf("%s: %v are rendered again", layout.name, again)
		}
	}
}
