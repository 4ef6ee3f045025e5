package build_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

func TestObjectsEqualThoseOfTheCommand(t *testing.T) {
	if _, err := exec.LookPath("kustomize"); err != nil {
		t.Skip("the kustomize command is not installed")
	}
	for seed := range 120 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			overlays := fixture.RandomOverlays(fixture.Seeded(seed), "base64")
			dir := fixture.Dir(t, overlays.Texts)
			printed, err := exec.Command("kustomize", "build", filepath.Join(dir, overlays.Top)).Output()
			if err != nil {
				t.Fatalf("%v: %v", err, overlays.Texts)
			}
			want, got := map[string]map[string]any{}, map[string]map[string]any{}
			for _, object := range manifest.Parse(string(printed), placeholder.Values{}).Objects {
				if classify.IsClusterAPIGroup(object.Group()) {
					want[object.Kind] = object.Value
				}
			}
			units := fixture.Units(t, dir)
			for _, object := range units.Objects() {
				got[object.Kind] = object.Value
			}
			if diff := cmp.Diff(want, got); diff != "" || len(units.Objects()) != 2 || units.Problems() != nil {
				t.Errorf("%d objects, problems %v, and (-command +ours):\n%s", len(units.Objects()), units.Problems(), diff)
			}
		})
	}
}

const machine = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: ToyMachine\nmetadata: {name: node}\nspec: {size: small}\n"

func TestNoEntryReachesTheNetworkOrAProgram(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	builtin := "'{apiVersion: builtin, metadata: {name: x}, "
	for _, entry := range []string{
		"bases: [URL]", "components: [URL]", "crds: [URL]", "configurations: [URL]", "openapi: {path: URL}", "patches: [{path: URL}]",
		"patchesStrategicMerge: [URL]", "patchesJson6902: [{path: URL, target: {name: x}}]", "replacements: [{path: URL}]",
		"transformers: [URL]", "generators: [URL]", "validators: [URL]", "Bases: [git::URL]", "configMapGenerator: [{name: x, envs: [URL]}]",
		"configMapGenerator: [{name: x, files: [key=URL]}]", "configMapGenerator: [{name: x, env: URL}]", "helmCharts: [{name: x, repo: URL}]",
		"transformers: [" + builtin + "kind: PatchTransformer, path: URL}']",
		"transformers: [" + builtin + "kind: PatchStrategicMergeTransformer, paths: [URL]}']",
		"transformers: [" + builtin + "kind: ReplacementTransformer, replacements: [{path: URL}]}']",
		"generators: [" + builtin + "kind: ConfigMapGenerator, files: [URL]}']",
		"generators: [" + builtin + "kind: HelmChartInflationGenerator, name: x, repo: URL}']",
		"generators: ['{apiVersion: example.org/v1, kind: Exec, metadata: {name: x, annotations: {config.kubernetes.io/function: exec}}}']",
	} {
		kustomization := "resources: [machine.yaml]\n" + strings.ReplaceAll(entry, "URL", server.URL+"/org/repo")
		units := fixture.Units(t, fixture.Dir(t, map[string]string{"kustomization.yaml": kustomization, "machine.yaml": machine}))
		problems := units.Problems()
		if len(problems) != 1 || problems[0].Kind != origin.LeftOut || len(units.Builds()[0].Objects) != 1 {
			t.Errorf("%s: want the machine built and the entry left out, got %v", entry, problems)
		}
	}
	if requests.Load() > 0 {
		t.Errorf("%d requests were made", requests.Load())
	}
}

func TestNothingOutsideTheRepositoryIsRead(t *testing.T) {
	dir := fixture.Dir(t, map[string]string{
		"private.yaml": machine, "repo/.git/HEAD": "", "repo/own.yaml": strings.Replace(machine, "node", "own", 1),
		"repo/kustomization.yaml": "resources: [own.yaml, ../private.yaml]\n",
	})
	units := fixture.Units(t, filepath.Join(dir, "repo"))
	if problems := units.Problems(); len(units.Objects()) != 1 || len(problems) != 1 || !strings.Contains(problems[0].Message, "outside") {
		t.Errorf("got %d objects and %v", len(units.Objects()), problems)
	}
}

func TestBadInputEndsInAProblem(t *testing.T) {
	bomb := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for c := 'b'; c <= 'l'; c++ {
		bomb += fmt.Sprintf("%c: &%[1]c [%s]\n", c, strings.Repeat(fmt.Sprintf("*%c, ", c-1), 9))
	}
	doubling := ""
	for i := range 60 {
		doubling += fmt.Sprintf("- {op: copy, from: /spec, path: /spec/copy%d}\n", i)
	}
	header := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: x}\n"
	for _, content := range []string{bomb, header + bomb, header + "data: &loop {a: *loop}\n", "just words\n", "- [\n", doubling,
		"- {op: add}\n"} {
		for _, entry := range []string{
			"bases: [bad.yaml]", "patches: [{path: bad.yaml, target: {kind: ToyMachine}}]", "configurations: [bad.yaml]",
			"transformers: [bad.yaml]", "replacements: [{path: bad.yaml}]",
		} {
			texts := map[string]string{"kustomization.yaml": "resources: [machine.yaml]\n" + entry, "machine.yaml": machine, "bad.yaml": content}
			if units := fixture.Units(t, fixture.Dir(t, texts)); units.Problems() == nil || len(units.Objects()) != 1 {
				t.Errorf("%s with %.30q: got %d objects and %v", entry, content, len(units.Objects()), units.Problems())
			}
		}
	}
}

func sites(count int) map[string]string {
	texts := map[string]string{"base/kustomization.yaml": "resources: [machine.yaml]\n", "base/machine.yaml": machine}
	for i := range count {
		texts[fmt.Sprintf("site-%d/kustomization.yaml",
			i)] = fmt.Sprintf("namespace: site-%d\nresources: [../base]\npatches: [{path: p.yaml}]\n", i)
		texts[fmt.Sprintf("site-%d/p.yaml", i)] = strings.Replace(machine, "small", "large", 1)
	}
	return texts
}

func TestOnlyChangedBuildsAreMadeAgain(t *testing.T) {
	texts := sites(2)
	texts["flux.yaml"] = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\n" +
		"spec: {path: ./site-0, postBuild: {substituteFrom: [{kind: ConfigMap, name: values}]}}\n"
	texts["values.yaml"], texts["other.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: values}\ndata: {a: b}\n", "a: b\n"
	dir := fixture.Dir(t, texts)
	before := fixture.Units(t, dir)
	for name, want := range map[string][]string{
		"other.yaml": nil, "site-1/p.yaml": {"site-1"}, "site-0/kustomization.yaml": {"a"}, "flux.yaml": {"a"}, "values.yaml": {"a"},
		"base/machine.yaml": {"a", "site-1"},
	} {
		known := before.Builds()
		var rebuilt []string
		for i, unit := range before.With(map[string]string{filepath.Join(dir, name): "# a comment\n" + texts[name]}).Builds() {
			if unit != known[i] {
				rebuilt = append(rebuilt, unit.Name)
			}
			if unit.Objects[0].ID() != known[i].Objects[0].ID() {
				t.Errorf("a comment in %s changes an object's ID", name)
			}
		}
		if !slices.Equal(rebuilt, want) {
			t.Errorf("a comment in %s builds %q again, want %q", name, rebuilt, want)
		}
	}
}

func TestRoots(t *testing.T) {
	const deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: app}\n"
	for name, c := range map[string]struct {
		more map[string]string
		want []string
	}{
		"discovered": {nil, []string{"site-0", "site-1"}},
		"not ours": {map[string]string{"app/kustomization.yaml": "resources: [d.yaml, gone]", "app/d.yaml": deployment},
			[]string{"site-0", "site-1"}},
		"under a top":  {map[string]string{"all/kustomization.yaml": "resources: [../site-0, ../site-1]"}, []string{"all"}},
		"in a cycle":   {map[string]string{"base/kustomization.yaml": "resources: [machine.yaml, ../site-0, ../site-1]"}, []string{"base"}},
		"configured":   {map[string]string{".capi-ls.yaml": "version: 1\nkustomizations: [base, '*-1']"}, []string{"base", "site-1"}},
		"misspelled":   {map[string]string{"typo/kustomization.yaml": "resources: [../bsae]"}, []string{"site-0", "site-1", "typo"}},
		"unused parts": {map[string]string{"part/kustomization.yaml": "kind: Component\nresources: [../base]"}, []string{"site-0", "site-1"}},
	} {
		dir := fixture.Dir(t, sites(2))
		fixture.Write(t, dir, c.more)
		if got := parallel.Map(fixture.Units(t, dir).Builds(), func(u *build.Unit) string { return u.Name }); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// The library keeps its schemas in a process global, which one build must not leave to another.
func TestSchemasStayWithTheirBuild(t *testing.T) {
	config := "apiVersion: bootstrap.cluster.x-k8s.io/v1beta2\nkind: KubeadmConfig\nmetadata: {name: node}\nspec:\n  files:\n" +
		"  - {path: /%s}\n"
	texts := map[string]string{"base/kustomization.yaml": "resources: [c.yaml]", "base/c.yaml": fmt.Sprintf(config, "base")}
	for i := range 12 {
		dir := fmt.Sprintf("site-%02d/", i)
		texts[dir+"kustomization.yaml"], texts[dir+"p.yaml"] = "resources: [../base]\npatches: [{path: p.yaml}]\n", fmt.Sprintf(config, "patch")
		if i%3 == 0 {
			texts[dir+"kustomization.yaml"] += "openapi: {path: schema.json}\n"
			texts[dir+"schema.json"] = `{"definitions": {"c": {"x-kubernetes-group-version-kind": [{"group": "bootstrap.cluster.x-k8s.io",
				"version": "v1beta2", "kind": "KubeadmConfig"}], "properties": {"spec": {"properties": {"files": {"type": "array",
				"items": {"type": "object"}, "x-kubernetes-patch-merge-key": "path", "x-kubernetes-patch-strategy": "merge"}}}}}}}`
		}
	}
	for i, object := range fixture.Units(t, fixture.Dir(t, texts)).Objects() {
		var writers []string
		for _, path := range manifest.Expand(object.Value, manifest.P("spec.files.*.path")) {
			at := object.Origin(path)
			writers = append(writers, filepath.Base(at.File.Path)+" "+at.ValueSpan().In(at.File.Text))
		}
		if want := []string{"p.yaml /patch", "c.yaml /base"}; !slices.Equal(writers, want[:1+max(1-i%3, 0)]) {
			t.Errorf("%s: got %q", object.Unit.Name, writers)
		}
	}
}

func TestLargeBuildIsWhole(t *testing.T) {
	const count = 150
	texts := map[string]string{"kustomization.yaml": "namePrefix: x-\npatches: [{path: p.yaml}]\nresources:\n"}
	texts["p.yaml"] = strings.NewReplacer("node", "node-77", "small", "large").Replace(machine)
	for i := range count {
		name := fmt.Sprint("node-", i)
		texts[name+".yaml"] = strings.Replace(machine, "node", name, 1)
		texts["kustomization.yaml"] += "- " + name + ".yaml\n"
	}
	dir := fixture.Dir(t, texts)
	units := fixture.Units(t, dir)
	for i, object := range units.Objects() {
		if isLarge := manifest.String(object.Value, manifest.P("spec.size")) == "large"; object.Name != fmt.Sprint("x-node-", i) ||
			isLarge != (i == 77) {
			t.Errorf("object %d is %v", i, object.Value)
		}
	}
	twice := units.With(map[string]string{filepath.Join(dir, "node-149.yaml"): texts["node-0.yaml"]}).Problems()
	if len(units.Objects()) != count || len(twice) != 1 || !strings.Contains(twice[0].Message, "a second ToyMachine") {
		t.Errorf("got %d objects, and for one that is there twice %v", len(units.Objects()), twice)
	}
}

func BenchmarkFiftyOverlays(b *testing.B) {
	dir := fixture.Dir(b, sites(50))
	for b.Loop() {
		if builds := fixture.Units(b, dir).Builds(); len(builds) != 50 {
			b.Fatalf("%d builds", len(builds))
		}
	}
}
