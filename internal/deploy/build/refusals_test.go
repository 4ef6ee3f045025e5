package build_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

const (
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata: {a: b}\n"
	labeller  = "apiVersion: builtin\nkind: LabelTransformer\nmetadata: {name: l}\nlabels: {a: b}\n" +
		"fieldSpecs: [{path: metadata/labels, create: true}]\n"
)

// besideOurs are entries of a kustomization that has a sound object of ours. other.yaml has the text after "|".
var besideOurs = map[bool][]string{
	true: { // refused
		"secretGenerator: [{name: s, literals: ['password: hunter2']}]",
		"secretGenerator: [{name: s, literals: [password: hunter2]}]",
		"secretGenerator: [{name: s, literals: ['=hunter2']}]",
		"secretGenerator: [{name: s, literals: [a=hunter2, a=hunter2]}]",
		"secretGenerator: [{name: s, literals: [a=hunter2}]",
		"secretGenerator: [{name: s, literal: [a=hunter2]}]",
		"secretGenerator: [{literals: [a=hunter2]}]",
		"secretGenerator: [{name: s, literals: [a=hunter2], behavior: merge}]",
		"secretGenerator: [{name: s, literals: [a=hunter2]}, {name: s, literals: [b=hunter2]}]",
		"secretGenerator: [{name: s, literals: [a=hunter2], files: [absent]}]",
		"secretGenerator: [{name: s, literals: [a=hunter2], envs: [absent]}]",
		"secretGenerator: [{name: s, envs: [other.yaml]}]|a=hunter2\na=hunter2\n",
		"secretGenerator: [{name: s, files: [a=b=other.yaml]}]",
		"generators: [other.yaml]|{apiVersion: builtin, kind: SecretGenerator, metadata: {name: s}, literals: [hunter2]}",
		"configMapGenerator: [{name: c, literals: [a]}]",
		"configMapGenerator: [{name: c, files: [=other.yaml]}]",
		"configMapGenerator: [{name: app, literals: [a=b]}]\nbases: [other.yaml]|" + configMap,
		"bases: [other.yaml]|" + configMap + "---\n" + configMap,
		"bases: [other.yaml, other.yaml]|" + configMap,
		"bases: [other.yaml]|" + configMap + "data: {}\n",
		"bases: [other.yaml]|" + configMap + " b: [\n",
		"bases: [other.yaml]|apiVersion: v1\nkind: ConfigMap\n",
		"bases: [other.yaml]|replicas: 3\n",
		"bases: [other.yaml]|apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: a\nspec:\n  a: [\n",
		"bases: [other.yaml]\nlabels: [{pairs: {a: b}}]|apiVersion: v1\nkind: Service\nmetadata: {name: a, labels: [a]}\n",
		"patches: [{path: other.yaml}]|" + configMap,
		"patches: [{patch: '[{\"op\": \"add\", \"pth\": \"/a\", \"value\": 1}]', target: {kind: ToyMachine}}]",
		"patches: [{patch: '- {op: remove, path: /spec}', target: {name: '('}}]",
		"replicas: [{name: absent, count: 2}]",
		"replacements: [{source: {kind: Service}, targets: [{select: {kind: Pod}}]}]",
		"vars: [{name: A, objref: {apiVersion: v1, kind: Service, name: absent}}]",
		"vars: [{name: A, objref: {apiVersion: v1, kind: ConfigMap, name: app}, fieldref: {fieldPath: data.c}}]\n" +
			"bases: [other.yaml]|" + configMap,
		"vars: [&v {name: A, objref: {apiVersion: v1, kind: ConfigMap, name: app}}, *v]\nbases: [other.yaml]|" + configMap,
		"transformers: [other.yaml]|" + labeller + "---\n" + labeller,
		"generators: [other.yaml]|" + labeller,
		"transformers: [other.yaml]|{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: c}}",
		"sortOptions: {order: random}", "sortOptions: {order: fifo, legacySortOptions: {}}", "openapi: {version: v0.1.0}",
		"namespace: [a]", "images: [{name: a, newTag: 1.2}]", "commonLabels: {a: 1}", "kind: Kustomisation",
		"components: [other.yaml]|" + configMap, "crds: [absent]", "configurations: [other.yaml]|nameRefrence: []\n",
	},
	false: {
		"secretGenerator: [{name: s, literals: [a=hunter2=], envs: [other.yaml]}]|# a comment\nb=hunter2\n",
		"vars: [{name: A, objref: {apiVersion: v1, kind: ConfigMap, name: app}, fieldref: {fieldPath: data.a}}]\nnamePrefix: x-\n" +
			"bases: [other.yaml]|" + configMap,
		"transformers: [other.yaml]|" + labeller, "sortOptions: {order: fifo}", "bases: [other.yaml]|# nothing yet\n",
		"patches: [{path: other.yaml}]|# nothing yet\n",
	},
}

func hasFailed(problem build.Problem) bool { return problem.Kind == origin.Failed }

func TestWhatKustomizeRefusesIsReported(t *testing.T) {
	_, lacksCommand := exec.LookPath("kustomize")
	for isRefused, cases := range besideOurs {
		for _, c := range cases {
			entries, other, _ := strings.Cut(c, "|")
			dir := fixture.Dir(t, map[string]string{
				"kustomization.yaml": "resources: [machine.yaml]\n" + entries + "\n", "machine.yaml": machine, "other.yaml": other,
			})
			problems := fixture.Units(t, dir).Problems()
			if slices.ContainsFunc(problems, hasFailed) != isRefused || len(problems) > 1 {
				t.Errorf("%q: want refused to be %t, got %d problems", c, isRefused, len(problems))
			}
			for _, p := range problems {
				if strings.Contains(p.Message, "hunter2") || strings.Contains(p.At.File.Text, "hunter2") && !p.Sensitive {
					t.Errorf("%q: the literal is in the message, or its line is not hidden: %s", c, p.Message)
				}
			}
			if lacksCommand == nil && (exec.Command("kustomize", "build", dir).Run() != nil) != isRefused {
				t.Errorf("%q: the command disagrees", c)
			}
		}
	}
}

func TestAKustomizationThatListsNothingIsReported(t *testing.T) {
	for _, content := range []string{"", "# later\n", "---\n", "kind: Kustomization\n", "resource: [../base]\n"} {
		texts := sites(1)
		texts["new/kustomization.yaml"] = content
		problems := fixture.Units(t, fixture.Dir(t, texts)).Problems()
		if len(problems) != 1 || !hasFailed(problems[0]) || filepath.Base(filepath.Dir(problems[0].At.File.Path)) != "new" {
			t.Errorf("%q: got %d problems", content, len(problems))
		}
	}
}

// diamond returns levels of kustomizations, each of which includes the next through two others.
func diamond(levels int, renames bool) map[string]string {
	texts := map[string]string{"level-0/kustomization.yaml": "resources: [machine.yaml]\n", "level-0/machine.yaml": machine}
	for i := 1; i <= levels; i++ {
		texts[fmt.Sprintf("level-%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../a-%d, ../b-%[1]d]\n", i)
		for _, side := range []string{"a", "b"} {
			name := fmt.Sprintf("%s-%d/kustomization.yaml", side, i)
			if texts[name] = fmt.Sprintf("resources: [../level-%d]\n", i-1); renames {
				texts[name] += "namePrefix: " + side + "\n"
			}
		}
	}
	return texts
}

func TestDiamonds(t *testing.T) {
	for _, c := range []struct {
		levels            int
		renames           bool
		objects, problems int
		says              string
	}{
		{6, true, 64, 0, ""}, {6, false, 1, 6, "a second time"}, {10, true, 0, 1, "more often than the limit"},
		{40, false, 0, 1, "more often than the limit"},
	} {
		units := fixture.Units(t, fixture.Dir(t, diamond(c.levels, c.renames)))
		problems, objects := units.Problems(), units.Builds()[0].Objects
		if len(objects) != c.objects || len(problems) != c.problems || problems != nil && !strings.Contains(problems[0].Message, c.says) {
			t.Errorf("%v: got %d objects and %d problems", c, len(objects), len(problems))
		}
	}
}

func TestABrokenBaseFailsOnceForAllItsUsers(t *testing.T) {
	texts := fleet(110)
	texts["base/kustomization.yaml"] += "replicas: [{name: absent, count: 1}]\n"
	units := fixture.Units(t, fixture.Dir(t, texts))
	if len(units.Objects()) != 110 || len(units.Problems()) != 1 {
		t.Errorf("got %d objects and %d problems", len(units.Objects()), len(units.Problems()))
	}
}
