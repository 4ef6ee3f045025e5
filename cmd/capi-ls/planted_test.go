package main

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// route is a way by which a credential reaches a node's configuration. Its files have SECRET where the credential is written.
type route map[string]string

const plantedCommand = `  patches:
  - name: login
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/`

// waysToANode has one for each source of a credential. A template prints it through the pipeline.
func waysToANode(t *testing.T, pipeline string) map[string]route {
	class := func(variable, operation, value string) route {
		return route{
			"templates.yaml": fixture.Base(t, "templates.yaml"),
			"class.yaml":     fixture.Base(t, "class.yaml") + "  variables:\n  - " + variable + "\n" + plantedCommand + operation + "\n",
			"cluster.yaml":   fixture.Base(t, "cluster.yaml") + "    variables: [" + value + "]\n",
		}
	}
	variable := func(name, more string) string {
		return "{name: " + name + ", required: false, schema: {openAPIV3Schema: {type: string" + more + "}}}"
	}
	command := func(expression string) string {
		return "preKubeadmCommands/-\n        valueFrom: {template: 'login /etc/default {{ " + expression + pipeline + " }} done'}"
	}
	chart := func(release string) route {
		return route{
			"chart/Chart.yaml": "apiVersion: v2\nname: site\nversion: 1.0.0\n",
			"chart/templates/all.yaml": fixture.Base(t, "templates.yaml") + "---\n" + fixture.Base(t, "cluster.yaml") + "---\n" +
				strings.Replace(fixture.Base(t, "class.yaml"), "\nspec:\n", "\nspec:\n"+plantedCommand+
					"preKubeadmCommands/-\n        value: login /etc/default {{ or .Values.word .Values.password"+pipeline+" }} done\n", 1),
			"site/release.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: site, namespace: default}\nspec:\n" +
				"  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}}\n  upgrade: {}\n  values:\n    " +
				release + "\n",
			"flux.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: site}\nspec:\n  path: ./site\n" +
				"  postBuild:\n    substitute:\n      API_TOKEN: SECRET\n",
		}
	}
	return map[string]route{
		"format":          class(variable("word", ", format: password"), command(".word"), "{name: word, value: SECRET}"),
		"variable's name": class(variable("rootPassword", ""), command(".rootPassword"), "{name: rootPassword, value: SECRET}"),
		"default":         class(variable("word", ", format: password, default: SECRET"), command(".word"), ""),
		"placeholder":     class(variable("word", ""), command(".word"), "{name: word, value: '${DB_PASS:=SECRET}'}"),
		"in a template":   class(variable("word", ""), command(`"${DB_PASS:=SECRET}"`), "{name: word, value: a}"),
		"password's hash": class(variable("word", ""), "users\n        value: [{name: /etc/default, passwd: SECRET}]",
			"{name: word, value: a}"),
		"in a URL":         class(variable("word", ""), command(".word"), "{name: word, value: 'https://me:SECRET@proxy'}"),
		"chart's value":    chart("password: SECRET"),
		"Flux, in a chart": chart("word: ${API_TOKEN}"),
	}
}

func TestAPlantedCredentialAppearsInNoOutput(t *testing.T) {
	pipelines := []string{"", " | b64enc", " | upper"}
	for n, name := range manifest.Keys(waysToANode(t, "")) {
		t.Run(name, func(t *testing.T) {
			pipeline := pipelines[n%len(pipelines)]
			words := []string{fmt.Sprintf("old-%x", n*7919+104729), fmt.Sprintf("new-%x", n*6007+130363)}
			files := waysToANode(t, pipeline)[name]
			u := newUser(t, nil)
			for i, word := range words {
				for path, content := range files {
					u.write(path, strings.ReplaceAll(content, "SECRET", word))
				}
				if i == 0 {
					u.commit()
				}
			}
			output := u.outputOf("render", "diff --base main --format json", "diff --base main", "check --base main", "describe base")
			for _, word := range words {
				encoded := base64.StdEncoding.EncodeToString([]byte(word))[:10]
				if strings.Contains(strings.ToLower(output), word) || strings.Contains(output, encoded) {
					t.Errorf("%s is shown:\n%s", word, output)
				}
			}
			if !strings.Contains(output, "/etc/default") || !strings.Contains(output, "--show-secrets gives") {
				t.Errorf("more than the credential is hidden, or nothing says so:\n%s", output)
			}
			if shown := u.outputOf("render --show-secrets"); strings.Contains(shown, "<hidden>") {
				t.Errorf("--show-secrets hides something:\n%s", shown)
			}
		})
	}
}

func (u *user) outputOf(commands ...string) (all string) {
	for _, arguments := range commands {
		output, _ := u.command(clitest.Binary(u), strings.Fields(arguments)...).CombinedOutput()
		all += string(output)
	}
	return all
}
