package main

import (
	"encoding/xml"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

func TestCheckExitCodes(t *testing.T) {
	u := newUser(t, map[string]string{
		"sound.yaml": machine("a", "size: small"), "wrong.yaml": machine("b", "size: tiny"), "warned.yaml": machine("c", "size: ${SIZE:=tiny}"),
		"bad-crds/crd.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: [\n",
	})
	u.run("check --crds crds sound.yaml", 0, "0 errors and 0 warnings in 1 file (1 object)")
	u.run("check wrong.yaml --verbose", 0, "wrong.yaml:2:7: info:", "1 unchecked")
	u.run("check wrong.yaml --fail-on info", 1)
	u.run("check crds wrong.yaml", 1, "wrong.yaml:5:9: error:", " 5 |   size: tiny\n   |         ^^^^\n", "[invalid-value]", "fix (unsafe)")
	u.run("check crds warned.yaml", 0, "the default of ${SIZE}")
	u.run("check crds warned.yaml --fail-on warning", 1)
	u.run("check crds warned.yaml --var SIZE=huge", 1, `"huge"`)
	u.env = []string{"SIZE=huge"}
	u.run("check crds warned.yaml", 0, "1 warning")
	u.run("check crds warned.yaml --env", 1, `"huge"`)

	u.run("check absent.yaml", 2, "absent.yaml: ")
	u.run("check --crds absent sound.yaml", 2, "--crds", "absent")
	u.run("check --crds bad-crds sound.yaml", 2, "crd.yaml")
	u.run("check --format yaml", 2, "it takes")
	u.run("check --var SIZE", 2, "NAME=VALUE")
}

func TestCheckStandardInput(t *testing.T) {
	u := newUser(t, map[string]string{
		".capi-ls.yaml": "version: 1\ncrds: [crds]\ncharts: [{path: chart}]\n", "chart/templates/a.yaml": machine("b", "size: huge"),
		"chart/Chart.yaml": "{apiVersion: v2, name: site, version: 1.0.0}\n",
	})
	u.stdin = "---\n# Source: chart/templates/a.yaml\napiVersion: v1\nkind: ConfigMap\n---\n" + machine("a", "size: tiny")
	u.run("check -", 1, "<stdin>:10:9: error:", "1 error and 0 warnings in 1 file (1 object)")
	u.run("check - --fix", 2, "standard input")
}

func TestCheckReportsOnlyThePathsGiven(t *testing.T) {
	u := newUser(t, map[string]string{
		".capi-ls.yaml": "version: 1\n", "classes/class.yaml": fixture.Example(t, "class.yaml"),
		"dev/mistakes.yaml": fixture.Example(t, "mistakes.yaml"), "prod/cluster.yaml": fixture.Example(t, "cluster.yaml"),
	})
	u.run("check prod", 0, "0 errors and 0 warnings in 1 file")
	u.run("check dev", 1, `declares no variable "regoin"`)
	u.edit("classes/class.yaml", "path: /spec/template/spec/image", "path: /spec/template/spec/boot/image")
	u.run("check prod", 1, "prod/cluster.yaml:9:13: error: in ClusterClass", "the cause is here")
}

func TestConfigurationMistakes(t *testing.T) {
	u := newUser(t, map[string]string{"a.yaml": machine("a", "size: ${SIZE}", "image: ${IMAGE}"), "a.env": "SIZE=tiny\n",
		"b.yml": "IMAGE: 1.30\n"})
	for content, want := range map[string]string{
		"version: 1\nexlude: [a]":               `.capi-ls.yaml:2:1: unknown setting "exlude"; did you mean "exclude"?`,
		"version: 1\nrules: {wrong-tpye: off}":  `did you mean "wrong-type"?`,
		"version: 1\nrules: {wrong-type: loud}": ".capi-ls.yaml:2:21: ",
		"version: 1\ncrds: [absent]":            ".capi-ls.yaml:2:8: ",
		"version: 1\nvariableFiles: [absent]":   "absent cannot be read",
		"version: 1\nexclude: ['[']":            "not a valid glob",
		"version: 1\nexclude: [a":               ".capi-ls.yaml:2:",
		"version: 2":                            "reads version 1",
		"crds: []":                              "needs `version: 1`",
	} {
		u.write(".capi-ls.yaml", content)
		u.run("check", 2, want)
	}
	u.write(".capi-ls.yaml", "\uFEFFversion: 1\r\nvariableFiles: [a.env, b.yml]\r\n")
	u.run("check", 1, `"tiny"`, "image must be a string", "2 errors")
}

// hostile is a file whose name and text would be markup, a command or a terminal's escape if they were not kept as text.
var hostile = map[string]string{"a,b%.yaml": machine("a", `size: "<b>[x](y){0}\e[2J\n::stop-commands::x"`, `"\n::error::k": 1`)}

func TestJSONFormat(t *testing.T) {
	u := newUser(t, map[string]string{"a.yaml": machine("é", "size: small", "spot: 'true'")})
	var compact strings.Builder
	for line := range strings.Lines(u.run("check --format json --crds crds a.yaml", 1)) {
		compact.WriteString(strings.TrimSpace(line))
	}
	for _, want := range []string{
		`{"version": 1,"diagnostics": [{"file": "a.yaml","start": {"line": 3,"column": 18},"end": {"line": 3,"column": 19},"severity": ` +
			`"error","rule": "invalid-metadata","message": `,
		`"related": [],"fixes": [{"title": "Remove the quotes","safe": true}]}],"summary": {"files": 1,"objects": 1,"unchecked": 0,` +
			`"errors": 2,"warnings": 0},"skipped": []}`,
	} {
		if !strings.Contains(compact.String(), want) {
			t.Errorf("want %s in\n%s", want, &compact)
		}
	}
}

func TestTextAndGitHubFormatsKeepTextAsText(t *testing.T) {
	u := newUser(t, hostile)
	if output := u.run("check", 1); strings.Contains(output, "\x1b") || strings.Contains(output, "\n::") {
		t.Errorf("control characters get through:\n%q", output)
	}
	lines := strings.Split(u.run("check --format github", 1), "\n")
	if len(lines) != 4 || !strings.HasPrefix(lines[0], "::error file=a%2Cb%25.yaml,line=5,endLine=5,col=9,") ||
		!strings.HasPrefix(lines[1], "::error file=") {
		t.Errorf("want two annotations and a summary:\n%q", lines)
	}
}

func TestSARIFFormat(t *testing.T) {
	u := newUser(t, hostile)
	u.write("dup.yaml", machine("b", "size: small", "size: small"))
	var log struct {
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []struct {
				RuleID, Level           string
				RuleIndex               int
				Message                 struct{ Text string }
				RelatedLocations, Fixes []any
			}
		}
	}
	output := u.run("check --format sarif", 1, `"uri": "a,b%25.yaml"`, `"insertedContent"`)
	u.decode(output, &log)
	results := log.Runs[0].Results
	if log.Version != "2.1.0" || len(results) != 3 || len(results[0].Fixes) != 3 || len(results[2].RelatedLocations) != 1 ||
		!strings.Contains(results[0].Message.Text, `[x\](y){{0}}`) {
		t.Errorf("the results are %+v", results)
	}
	for _, result := range results {
		if log.Runs[0].Tool.Driver.Rules[result.RuleIndex].ID != result.RuleID {
			t.Errorf("%s has the wrong index", result.RuleID)
		}
	}
}

func TestJUnitFormat(t *testing.T) {
	u := newUser(t, hostile)
	u.write("sound.yaml", machine("b", "size: small"))
	var suites struct {
		Tests    int      `xml:"tests,attr"`
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal([]byte(u.run("check --format junit", 1)), &suites); err != nil || suites.Tests != 3 ||
		len(suites.Failures) != 2 || !strings.Contains(suites.Failures[0], "<b>") {
		t.Errorf("%v: %+v", err, suites)
	}
}

func TestSecretsAreNeverPrinted(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nstringData:\n"
	u := newUser(t, map[string]string{"a.yaml": secret + "  a: hunter2: x\n---\n" + secret +
		"  a: hunter2\n  a: hunter2\n  b: ${hunter2-x}\n  c: |\n    ${hunter2}\n---\n" +
		"{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachine, metadata: {name: '${NAME}'}, spec: {size: small, spot: " +
		"'true'}}\n"})
	for _, flags := range []string{"--format text", "--format json", "--format sarif", "--format github", "--format junit",
		"--diff --unsafe"} {
		if output := u.run("check "+flags, 1); strings.Contains(output, "hunter2") {
			t.Errorf("%s prints the data:\n%s", flags, output)
		}
	}
}

func TestTroubleWithOneFileLeavesTheOthersChecked(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("symbolic links need a privilege")
	}
	u := newUser(t, map[string]string{
		"wrong.yaml": machine("a", "size: tiny"), "deep.yaml": machine("b", "size: "+strings.Repeat("[", 5000)+strings.Repeat("]", 5000)),
		"class.yaml": strings.Replace(fixture.Example(t, "class.yaml"), "toy-linux-",
			"{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}", 1),
	})
	u.edit("class.yaml", "template: {{ range", "template: a{{ range")
	for link, target := range map[string]string{"loop": ".", "self.yaml": "self.yaml", "dangling.yaml": "absent"} {
		if err := os.Symlink(target, u.path(link)); err != nil {
			t.Fatal(err)
		}
	}
	u.run("check", 1, "wrong.yaml:5:9: error:", "deep.yaml:5:", "nests more than", "class.yaml:", "was stopped", "2 errors")
	u.run("check dangling.yaml", 2, "dangling.yaml: no such file")
}

func TestExplainAndVersion(t *testing.T) {
	u := newUser(t, nil)
	u.run("explain", 0, "bootstrap-missing ")
	u.run("explain bootstrap-missing", 0, "Bad:", "Good:", "dataSecretName")
	u.run("explain bootstrap-mising", 2, `did you mean "bootstrap-missing"?`)
	u.run("version", 0, "Cluster API v1.14.2")
	u.run("__complete explain patch-p", 0, "patch-path")
}
