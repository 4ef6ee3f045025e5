package migrate_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// FuzzMigrate takes any text. It may be left as it is, but must not crash the planner or come out worse.
func FuzzMigrate(f *testing.F) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, archive := range archives {
		c := fixture.Open(f, archive)
		var documents []string
		for _, name := range manifest.Keys(c.Texts) {
			documents = append(documents, c.Texts[name])
		}
		f.Add(strings.Join(documents, "---\n"))
	}
	dir := f.TempDir()
	empty := fixture.Units(f, fixture.Dir(f, map[string]string{"none.yaml": ""}))
	f.Fuzz(func(t *testing.T, source string) {
		before := empty.With(map[string]string{filepath.Join(dir, "fuzz.yaml"): source})
		checkPromises(t, before, planAll(t, before))
	})
}

// FuzzPatches takes the seed of a class whose patches add arguments and fields under conditions. All such classes must migrate.
func FuzzPatches(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(seed)
	}
	dir := fixture.Dir(f, map[string]string{"templates.yaml": fixture.Base(f, "v1beta1/templates.yaml")})
	templates := fixture.Units(f, dir)
	f.Fuzz(func(t *testing.T, seed uint64) {
		class := fixture.Base(t, "v1beta1/class.yaml") + randomPatches(rand.New(rand.NewPCG(seed, 0)))
		before := templates.With(map[string]string{filepath.Join(dir, "class.yaml"): class})
		result := planAll(t, before)
		if len(result.Texts) != 2 {
			t.Fatalf("not migrated:\n%s\n%s", list(result.Leftovers), class)
		}
		checkPromises(t, before, result)
	})
}

func randomPatches(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	out := `  variables:
  - {name: a, required: false, schema: {openAPIV3Schema: {type: boolean}}}
  - {name: b, required: false, schema: {openAPIV3Schema: {type: boolean}}}
  - {name: tier, required: true, schema: {openAPIV3Schema: {type: string, enum: [dev, prod]}}}
  patches:
`
	for i := range 1 + random.IntN(4) {
		out += fmt.Sprintf(`  - name: p%d%s
    definitions:
    - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
      jsonPatches:
`, i, pick("", "", "\n    enabledIf: '{{ .a }}'", "\n    enabledIf: '{{ if .b }}true{{ end }}'",
			"\n    enabledIf: '{{ eq .tier \"dev\" }}'", "\n    enabledIf: '{{ ne .tier \"dev\" }}'"))
		for range 1 + random.IntN(3) {
			path := pick("apiServer/extraArgs/v", "apiServer/extraArgs/profiling",
				"apiServer/extraArgs/x", "dns/imageRepository", "imageRepository", "clusterName")
			write := pick(fmt.Sprintf("value: v%d", i), "valueFrom: {variable: tier}", `valueFrom: {template: "{{ .tier }}-x"}`)
			if random.IntN(3) == 0 {
				path, write = pick("scheduler/extraArgs", "controllerManager/extraArgs"),
					pick(`value: {v: "1"}`, `valueFrom: {template: "v: {{ .tier }}"}`)
			}
			out += fmt.Sprintf("      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/%s, %s}\n", path, write)
		}
	}
	return out
}
