package helm_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

const chartHeader = "apiVersion: v2\nname: demo\nversion: 1.0.0\n"

// refusals each add one file to a sound chart. `helm template` prints what only an installation refuses.
var refusals = []struct {
	file, content, says string
	onlyOnInstall       bool
}{
	{file: "templates/b.yaml", content: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\n"},
	{file: "templates/b.yaml", content: "---apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\n---\n# none\n"},
	{file: "templates/b.yaml", content: "  apiVersion: v1\nkind: List\nitems: []\n"},
	{file: "templates/b-NOTES.txt", content: "a: b: c"},
	{file: "templates/b.yaml", content: "  apiVersion: v1\n  kind: ConfigMap\n", says: "valid YAML"},
	{file: "templates/b.yaml", content: "apiVersion: v1\nkind: ConfigMap\ndata: [\n", says: "valid YAML"},
	{file: "templates/b.yaml", content: "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: [\n", says: "valid YAML"},
	{file: "templates/README.md", content: "Some words.\n", says: "no mapping"},
	{file: "templates/b.yaml", content: "- a\n", says: "no mapping"},
	{file: "templates/b.yaml", content: "data: {a: b}\n", says: "no apiVersion and no kind", onlyOnInstall: true},
	{file: "templates/b.yaml", content: "apiVersion: v1\nmetadata: {name: b}\n", says: "no kind", onlyOnInstall: true},
	{file: "templates/b.yaml", content: "kind: ConfigMap\nmetadata: {name: b}\n", says: "no apiVersion", onlyOnInstall: true},
	{file: "templates/b.yaml", content: "apiVersion: v1\nkind: ConfigMap\n", says: "has no name", onlyOnInstall: true},
	{file: "templates/b.yaml", content: "apiVersion: v1\nkind: Pod\nmetadata: {name: b, labels: {a: 1}}",
		says: "quotes", onlyOnInstall: true},
	{file: "templates/b.yaml", content: `{{ fail "no" }}`, says: "fails on this template"},
	{file: "templates/NOTES.txt", content: "{{ .Values.a.b }}", says: "fails on this template"},
	{file: "templates/_b.tpl", content: "{{ if }}", says: "cannot parse"},
	{file: "values.yaml", content: "- a", says: "must be a YAML mapping"},
	{file: "values.schema.json", content: "{", says: "is no schema"},
	{file: "Chart.lock", content: "- a", says: "Chart.lock"},
	{file: "Chart.yaml", content: "apiVersion: v2\nname: demo\n", says: "version is required"},
	{file: "Chart.yaml", content: "apiVersion: v2\nname: demo\nversion: latest\n", says: "is invalid"},
	{file: "Chart.yaml", content: "apiVersion: v2\nname: demo\nversion: ${VERSION}\n", says: "is a placeholder"},
	{file: "Chart.yaml", content: "apiVersion: v7\nname: demo\nversion: 1.0.0\n", says: "v1 or v2"},
	{file: "Chart.yaml", content: chartHeader + "type: library\n", says: "library chart"},
	{file: "Chart.yaml", content: chartHeader + "kubeVersion: '>= 1.10.0-0'\n"},
	{file: "Chart.yaml", content: chartHeader + "kubeVersion: '< 1.10'\n", says: "is for Kubernetes"},
	{file: "Chart.yaml", content: chartHeader + "kubeVersion: recent\n", says: "no range"},
	{file: "Chart.yaml", content: chartHeader + "dependencies: [{name: b, version: 1.0.0, enabled: false, tags: [b]}]\n",
		says: "not under charts/"},
	{file: "charts/b/Chart.yaml", content: "apiVersion: v2\nname: b\n", says: "version is required"},
	{file: "charts/README.md", content: "Some words.", says: "is no chart"},
	{file: "charts/b/values.yaml", content: "a: b", says: "is no chart"},
	{file: "charts/_notes.md", content: "Some words."},
	{file: ".helmignore", content: "**/a\n", says: "does not parse"},
	{file: "templates/b.yaml", content: strings.Repeat("#", 6<<20), says: "larger than 5 MiB"},
	{file: "charts/b.tgz", content: "no archive", says: "is no chart"},
}

func TestWhatHelmRefusesDrawsAProblem(t *testing.T) {
	_, err := exec.LookPath("helm")
	for _, c := range refusals {
		dir := t.TempDir()
		r := render(t, dir, map[string]string{"templates/a.yaml": header, c.file: c.content})
		problems := slices.Concat(r.Problems, r.Refusals(func(o *manifest.Object) bool { return o.Kind == "Cluster" }))
		if c.says == "" && len(problems) > 0 || c.says != "" && (len(problems) != 1 || !strings.Contains(problems[0].Message, c.says)) {
			t.Errorf("%s with %.80q has the problems %v", c.file, c.content, problems)
		}
		if err != nil {
			continue
		}
		output, refusal := exec.Command("helm", "template", "prod", dir).CombinedOutput()
		if (refusal != nil) != (c.says != "" && !c.onlyOnInstall) {
			t.Errorf("of %s with %.80q, helm says %s", c.file, c.content, output)
		}
	}
}
