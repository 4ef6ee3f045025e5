package engine_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// A change edits the texts of a sound workspace, by file name.
type change func(texts map[string]string)

func inCluster(old, changed string) change {
	return func(texts map[string]string) {
		texts["cluster.yaml"] = strings.Replace(texts["cluster.yaml"], old, changed, 1)
	}
}

func appending(name, more string) change {
	return func(texts map[string]string) { texts[name] += more }
}

// plants are errors in cluster.yaml that each need another stage, by the rule that finds them.
var plants = map[string]change{
	"wrong-type":           inCluster("\nspec:\n", "\nspec:\n  paused: maybe\n"),
	"invalid-version":      inCluster("v1.34.1", "v1.34"),
	"unknown-worker-class": inCluster("class: pool", "class: pol"),
	"generated-invalid":    inCluster("    workers:", "    controlPlane: {replicas: 2}\n    workers:"),
}

const optionalVariable = "  variables:\n  - name: odd\n    required: %s\n    schema:\n      openAPIV3Schema:\n        type: %s\n"

// harmless oddities have nothing to do with any of the plants, so the error must still be found.
var harmless = map[string]change{
	"an ignored error":          inCluster("\nspec:\n", "\nspec:\n  odd: 1 # capi-ls:ignore unknown-field\n"),
	"an ignored error in class": appending("class.yaml", "  odd: 1 # capi-ls:ignore unknown-field\n"),
	"a rule turned off": func(texts map[string]string) {
		texts[".capi-ls.yaml"] = "version: 1\nrules: {unknown-field: \"off\"}\n"
		texts["templates.yaml"] += "      odd: 1\n"
	},
	"an unknown requirement":   appending("class.yaml", fmt.Sprintf(optionalVariable, "${ODD}", "string")),
	"a defaulted type":         appending("class.yaml", fmt.Sprintf(optionalVariable, "false", "${ODD:=string}")),
	"a defaulted worker class": inCluster("class: worker", "class: ${ODD:=worker}"),
	"a defaulted line":         appending("cluster.yaml", "${ODD:=# none}\n"),
	"a failing name":           appending("class.yaml", "      naming: {template: '{{ slice .cluster.name 0 5 }}-{{ .random }}'}\n"),
	"a second class": func(texts map[string]string) {
		texts["copy.yaml"] = strings.Replace(texts["class.yaml"], "{name: base}\nspec", "{name: base, labels: {odd: x}}\nspec", 1)
	},
	"marks in a string": appending("cluster.yaml",
		"---\nkind: Odd\ntext: |\n  a: #@ data.values.a\n  {% if a %}{{ .Values.a }}\n---\na: b: c\n"),
	"a List": appending("odd.yaml", "kind: List\nitems:\n- apiVersion: cluster.x-k8s.io/v1beta2\n  a: b: c\n"),
}

// blinding oddities may hide a plant. The report must then say that cluster.yaml was not checked in full.
var blinding = map[string]change{
	"a near-miss group":      inCluster("cluster.x-k8s.io", "cluster.x-k8.io"),
	"no group":               inCluster("cluster.x-k8s.io/", ""),
	"a lower-case key":       inCluster("apiVersion", "apiversion"),
	"a no-break space":       inCluster("apiVersion: ", "apiVersion:\u00a0"),
	"an unknown line":        appending("cluster.yaml", "${ODD}\n"),
	"an unknown type":        appending("class.yaml", fmt.Sprintf(optionalVariable, "false", "${ODD}")),
	"a class with an error":  appending("class.yaml", "  odd: 1\n"),
	"a class that is absent": func(texts map[string]string) { delete(texts, "class.yaml") },
	"no templates":           func(texts map[string]string) { delete(texts, "templates.yaml") },
	"a Helm action":          appending("cluster.yaml", "{{- toYaml .Values.more }}\n"),
}

// Every error meets every oddity, with a seeded line ending and choice of reported files.
func TestAPlantedErrorIsFoundOrASkipIsStated(t *testing.T) {
	oddities := slices.Concat(manifest.Keys(harmless), manifest.Keys(blinding))
	for p, rule := range manifest.Keys(plants) {
		for o, oddity := range oddities {
			r, texts := fixture.Seeded(p*len(oddities)+o), map[string]string{}
			for _, name := range []string{"templates.yaml", "class.yaml", "cluster.yaml"} {
				texts[name] = fixture.Base(t, name)
			}
			plants[rule](texts)
			if harmless[oddity] != nil {
				harmless[oddity](texts)
			} else {
				blinding[oddity](texts)
			}
			texts["cluster.yaml"] = strings.ReplaceAll(texts["cluster.yaml"], "\n", fixture.Pick(r, "\n", "\r\n"))
			dir := fixture.Dir(t, texts)
			units, path := fixture.Units(t, dir), filepath.Join(dir, "cluster.yaml")
			files := fixture.Pick(r, units.Files(), []*workspace.File{units.File(path)})
			report, _ := engine.Check(t.Context(), units, files, engine.Options{})
			found := slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return f.Rule == rule && f.Severity == finding.Error })
			stated := slices.ContainsFunc(report.Skipped, func(s workspace.Gap) bool { return s.File.Path == path && s.Remedy != "" })
			if !found && (harmless[oddity] != nil || !stated) {
				t.Errorf("%s hides %s; a skip is stated: %v", oddity, rule, stated)
			}
		}
	}
}
