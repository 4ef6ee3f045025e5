package flux_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	"github.com/fluxcd/pkg/sourceignore"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

func machine(r fixture.Random, name string) string {
	return "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: ToyMachine\nmetadata:\n  name: " + name + "\n" +
		fixture.Pick(r, "", "", "  namespace: own\n", "  labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}\n") +
		"spec:\n  size: " + fixture.Pick(r, "small", "${size}", `"${size:=medium}"`, "${size^^}", "$${size}") +
		"\n  diskGiB: " + fixture.Pick(r, "20", "20", "${disk:=30}", `"${disk:-40}"`, "1${disk}") +
		"\n  containers: [{image: " + fixture.Pick(r, "toy", "'toy:1'", "other") + "}]\n"
}

// randomRepository returns the files of a repository, the spec of a Kustomization of its folder site, and its source's patterns.
func randomRepository(r fixture.Random) (files map[string]string, spec, ignore string) {
	files = map[string]string{
		"site/a.yaml": machine(r, "a"), "site/b.yml": machine(r, "b") + "---\n" + machine(r, "b2"), "site/deep/c.yaml": machine(r, "c"),
		"site/deep/unlisted.yaml": machine(r, "unlisted"), "site/notes.json": `{"no": "manifest"}`,
		"part/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonAnnotations: {part: used}\n",
	}
	sometimes := func(n int, choices ...string) string {
		if r.OneIn(n) {
			return fixture.Pick(r, choices...) + "\n"
		}
		return ""
	}
	for _, optional := range [][2]string{
		{"site/kustomization.yaml", sometimes(3, "resources: [a.yaml, deep/c.yaml]",
			"{resources: [b.yml], namespace: listed, namePrefix: own-}",
			"{resources: [a.yaml], images: [{name: toy, newName: mirror}]}")},
		{"site/deep/kustomization.yaml", sometimes(3, "resources: [c.yaml]", "{resources: [c.yaml], nameSuffix: -deep}")},
		{"site/stray.yaml", sometimes(8, "just: values")},
		{".sourceignore", sometimes(4, "b.yml", "deep/", "stray*", "/site/a.yaml", "*.yml")},
		{"site/deep/.sourceignore", sometimes(6, "unlisted.yaml", "kustomization.yaml")},
	} {
		if optional[1] != "" {
			files[optional[0]] = optional[1]
		}
	}
	spec = "path: ./site\nsourceRef: {kind: GitRepository, name: flux-system}\n" + sometimes(2, "targetNamespace: target") +
		sometimes(4, "namePrefix: flux-") + sometimes(4, "nameSuffix: -flux") +
		sometimes(3, "components: [../part]", "components: [../absent, ../part]\nignoreMissingComponents: true", "components: [../absent]") +
		sometimes(3, "images: [{name: toy, newTag: '2'}]", "images: [{name: toy, newName: moved}]") +
		sometimes(2, `patches: [{target: {kind: ToyMachine}, patch: '[{"op": "add", "path": "/spec/image", "value": "${size:=none}"}]'}]`,
			`patches: [{target: {name: a}, patch: '{kind: ToyMachine, metadata: {name: any}, spec: {size: large}}'}]`,
			`patches: [{target: {name: c}, patch: '[{"op": "remove", "path": "/spec/absent"}]'}]`) +
		sometimes(1, "postBuild: {substitute: {size: large, disk: '50'}}", "postBuild: {substitute: {size: large}}",
			"postBuild: {substituteStrategy: Always}", "")
	if !strings.Contains(spec, "postBuild") { // we would take a variable in it for a sign of a parent that substitutes
		spec = strings.ReplaceAll(spec, "${size:=none}", "none")
	}
	return files, spec, sometimes(4, "a.yaml", "!b.yml", "/site/deep/", "stray.yaml")
}

// buildAsFlux packs the files as source-controller does, and builds them with kustomize-controller's library.
func buildAsFlux(t *testing.T, files map[string]string, object map[string]any, ignore string, strict bool) (built []string, err error) {
	dir := fixture.Dir(t, files)
	domain := strings.Split(dir, string(filepath.Separator))
	patterns, err := sourceignore.LoadIgnorePatterns(dir, domain)
	if err != nil {
		t.Fatal(err)
	}
	matcher := sourceignore.NewMatcher(append(patterns, sourceignore.ReadPatterns(strings.NewReader(ignore), domain)...))
	for name := range files {
		if path := filepath.Join(dir, name); matcher.Match(strings.Split(path, string(filepath.Separator)), false) && os.Remove(path) != nil {
			t.Fatal("cannot remove", path)
		}
	}
	kustomization, site := unstructured.Unstructured{Object: object}, filepath.Join(dir, "site")
	if _, err := fluxkustomize.NewGenerator(dir, kustomization).WriteFile(site); err != nil {
		return nil, err
	}
	resources, err := fluxkustomize.SecureBuild(dir, site, false)
	if err != nil {
		return nil, err
	}
	for _, resource := range resources.Resources() {
		always := manifest.String(object, manifest.P("spec.postBuild.substituteStrategy")) == "Always"
		if _, err := fluxkustomize.SubstituteVariables(t.Context(), nil, kustomization, resource, fluxkustomize.SubstituteWithStrict(strict),
			fluxkustomize.SubstituteWithAlways(always)); err != nil {
			return nil, err
		}
		value, _ := resource.Map()
		built = append(built, manifest.JSON(value))
	}
	return built, nil
}

func TestBuildsGiveWhatFluxDoes(t *testing.T) {
	failed, objects := 0, 0
	for seed := range 120 {
		r := fixture.Seeded(seed)
		files, spec, ignore := randomRepository(r)
		written := "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: site}\nspec:\n  " +
			strings.ReplaceAll(spec, "\n", "\n  ")
		object, strict := manifest.Parse(written, placeholder.Values{Verbatim: true}).Objects[0].Value, r.OneIn(2)
		want, err := buildAsFlux(t, files, object, ignore, strict)

		files["flux.yaml"] = fmt.Sprintf("# Flux Version: %s\n%s\n---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n"+
			"metadata: {name: flux-system}\nspec: {ignore: %q}\n", map[bool]string{false: "v2.8.8", true: "v2.9.0"}[strict], written, ignore)
		units := fixture.Units(t, fixture.Dir(t, files))
		var got []string
		for _, built := range units.Objects() {
			if units.Graph().OwnerOf(built.Unit) != nil {
				got = append(got, manifest.JSON(built.Value))
			}
		}
		slices.Sort(got)
		slices.Sort(want)
		outcome := units.Graph().Appliers[0].Outcome()
		if outcome.IsRefused() != (err != nil) || err == nil && !slices.Equal(got, want) {
			t.Errorf("seed %d: %v with\n%s\nbut Flux has %v with\n%s\nfor %q",
				seed, outcome, strings.Join(got, "\n"), err, strings.Join(want, "\n"), files)
		}
		if objects += len(want); err != nil {
			failed++
		}
	}
	t.Logf("%d builds fail, and the rest give %d objects", failed, objects)
	if failed < 10 || objects < 100 {
		t.Error("the seeds do not cover both")
	}
}
