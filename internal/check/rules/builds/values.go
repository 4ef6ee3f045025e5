package builds

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// exampleChart is the chart of this file's examples, up to the last line of its template.
const exampleChart = `
 # chart/Chart.yaml
 {apiVersion: v2, name: nodes, version: 1.0.0}
 ---
 # chart/values.yaml
 {names: [general], image: plain}
 ---
 # chart/templates/nodes.yaml
 {{- range .Values.names }}
 --- # one for each name
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata:
   name: {{ . }}
 spec:
   size: small
`

const exampleRelease = exampleChart + `   image: {{ $.Values.image }}
 {{- end }}
 ---
 # .capi-ls.yaml
 version: 1
`

var valueUnread = &rule.Rule{
	ID:       "value-unread",
	Severity: finding.Warning,
	Build:    eachBuildProblem(origin.Unread),
	Doc: rule.Doc{
		Summary: "A release's values have a key that no template of the chart or of its subcharts can read, in any branch.",
		Details: "Helm says nothing, and the cluster gets the default. A mapping that is printed whole, and a YAML anchor, count as read.",
		Example: exampleRelease + ` charts: [{path: chart, values: [prod.yaml]}]
 ---
 # prod.yaml
-imgae: hardened
+image: hardened
`,
	},
}

var valueNeverGiven = &rule.Rule{
	ID:       "value-never-given",
	Severity: finding.Warning,
	Build:    eachBuildProblem(origin.NeverGiven),
	Doc: rule.Doc{
		Summary: "A template reads a value that nothing has, and that is spelled almost as one which the chart declares.",
		Details: "The value is always empty, so what the chart's users set never reaches their clusters.",
		Example: exampleChart + `-  image: {{ $.Values.imgae | default "plain" }}
+  image: {{ $.Values.image | default "plain" }}
 {{- end }}
`,
	},
}

var valuesNotNamed = &rule.Rule{
	ID:        "values-not-named",
	Severity:  finding.Info,
	Workspace: checkUnnamedValues,
	Doc: rule.Doc{
		Summary: "A file has the keys of a chart's values, and no release names it, so it is not checked.",
		Details: "Name it under `charts` in `.capi-ls.yaml`. `capi-ls init` does so, except in the folders of tests.",
		Example: exampleRelease + `+charts: [{path: chart, values: [prod.yaml]}]
 ---
 # prod.yaml
 {names: [general], image: hardened}
`,
	},
}

func checkUnnamedValues(p *rule.WorkspacePass) {
	for _, file := range p.Reported {
		unit := p.ChartThatFits(file)
		if unit == nil {
			continue
		}
		chart := unit.Chart()
		at := origin.InFile(file)(nil)
		p.Report(rule.InText(at.File, at.KeySpan()),
			"these look like values for the chart %s, and no release names them, so they are not checked",
			chart.Name).Fix(rule.Unsafe, "Name a release of "+chart.Name+" with these values",
			p.EditConfig(file, func(settings *workspace.File) (string, error) {
				dir, errDir := filepath.Rel(filepath.Dir(settings.Path), chart.Dir)
				values, errValues := filepath.Rel(filepath.Dir(settings.Path), file.Path)
				after, err := config.Append(settings.Text, manifest.Path{"charts"},
					manifest.Fields{{Key: "path", Value: filepath.ToSlash(dir)}, {Key: "values", Value: []any{filepath.ToSlash(values)}}})
				return after, errors.Join(errDir, errValues, err)
			}))
	}
}

var renderedTwice = &rule.Rule{
	ID:       "rendered-twice",
	Severity: finding.Warning,
	Objects:  []rule.Check{checkRenderedTwice},
	Doc: rule.Doc{
		Summary: "A release prints two objects of one kind, namespace and name, as when a node group is copied and keeps its name.",
		Details: "A cluster can hold only one of them. Depending on the deployer, the release fails or the last one wins.",
		Example: exampleRelease + ` charts: [{path: chart, values: [prod.yaml]}]
 ---
 # prod.yaml
 names:
 - general
-- general
+- batch
`,
	},
}

func checkRenderedTwice(p *rule.Pass) {
	if p.Object.Twin == nil || !p.Object.Unit.IsRelease() || p.Object.Fragment || placeholder.IsUnknown(p.Object.Name) ||
		p.Object.Name == "" {
		return
	}
	// Templates that are named by their content are often printed once for each of their users.
	first := p.Object.Twin
	if p.Pin(first); first.Digest() != p.Object.Digest() || !strings.HasSuffix(first.Kind, "Template") {
		p.Report(rule.NameOf(p.Object), "the release prints %s %q twice, and a cluster can hold only one", p.Object.Kind, p.Object.Name).
			Relate(rule.NameOf(first), "the first gets its name here")
	}
}
