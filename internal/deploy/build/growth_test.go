package build_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

// each returns a text once for each number below a count, which stands for {N} in it.
func each(count int, template string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.ReplaceAll(template, "{N}", fmt.Sprint(i)))
	}
	return all.String()
}

// repeated returns some files, with those of a template once for each number below a count.
func repeated(count int, template, once map[string]string) map[string]string {
	texts := map[string]string{"mgmt/machine.yaml": machine}
	for i := range count {
		for name, content := range template {
			number := strings.NewReplacer("{N}", fmt.Sprint(i))
			texts[number.Replace(name)] = number.Replace(content)
		}
	}
	maps.Copy(texts, once)
	return texts
}

const (
	app      = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: app-{N}}\n"
	copiesTo = "replacements: [{source: {kind: ToyMachine}, " +
		"targets: [{select: %s, fieldPaths: [metadata.labels.of], options: {create: true}}]}]\n"
	listsApp  = "resources: [app.yaml]\n"
	fluxChart = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a{N}}\n" +
		"spec: {chart: {spec: {chart: %s, version: 1.0.0, sourceRef: {kind: %s, name: a{N}}}}, values: {name: a{N}}}\n"
	fluxSource = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: a{N}}\n" +
		"spec: {url: 'https://example.org/{N}'}\n"
)

// fleet returns one kustomization that lists many sites of one base.
func fleet(count int) map[string]string {
	texts := sites(count)
	texts["kustomization.yaml"] = "resources:\n" + each(count, "- site-{N}\n")
	return texts
}

// shapes are ordinary repositories, by their size.
var shapes = map[string]func(int) map[string]string{
	"FleetWithReplacements": func(n int) map[string]string {
		texts := fleet(n)
		texts["base/kustomization.yaml"] += fmt.Sprintf(copiesTo, "{kind: ToyMachine}")
		return texts
	},
	"AppsWithReplacement": func(n int) map[string]string {
		return repeated(n, map[string]string{"a{N}/kustomization.yaml": listsApp, "a{N}/app.yaml": app}, map[string]string{
			"kustomization.yaml": "resources:\n- mgmt/machine.yaml\n" + each(n, "- a{N}\n") + fmt.Sprintf(copiesTo, "{kind: Deployment}"),
		})
	},
	"PatchForEachObject": func(n int) map[string]string {
		return map[string]string{
			"all.yaml": each(n, "---\n"+strings.Replace(machine, "node", "node-{N}", 1)),
			"kustomization.yaml": "resources: [all.yaml]\npatches:\n" +
				each(n, "- {target: {name: 'node-{N}'}, patch: '- {op: replace, path: /spec/size, value: large}'}\n"),
		}
	},
	"UnusedComponents": func(n int) map[string]string {
		return repeated(n, map[string]string{
			"a{N}/kustomization.yaml": "kind: Component\nresources: [../e{N}]\n", "e{N}/kustomization.yaml": listsApp, "e{N}/app.yaml": app,
		}, nil)
	},
	"AbsentEntries": func(n int) map[string]string {
		return repeated(n, map[string]string{"apps/a{N}/kustomization.yaml": "resources: [../../generated/a{N}]\n"}, nil)
	},
	"RemoteCharts": func(n int) map[string]string {
		return repeated(n, map[string]string{
			"a{N}/kustomization.yaml": listsApp, "a{N}/app.yaml": fmt.Sprintf(fluxChart, "toy", "HelmRepository") + "---\n" + fluxSource,
		}, nil)
	},
}

// At ten times the size, each shape should take about ten times as long.
func BenchmarkGrowth(b *testing.B) {
	for name, shape := range shapes {
		for _, size := range []int{200, 2000} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				dir := fixture.Dir(b, shape(size))
				for b.Loop() {
					units := fixture.Units(b, dir)
					if units.Releases(); len(units.Objects()) == 0 || len(units.Problems()) > 0 && name != "RemoteCharts" {
						b.Fatalf("%d objects and %d problems", len(units.Objects()), len(units.Problems()))
					}
				}
			})
		}
	}
}
