package main

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Each password holds a telltale, which no output may show.
const telltale = "73916284"

var awkwardPasswords = map[string]string{
	"plain": "hunter" + telltale, "number": telltale, "long": telltale + strings.Repeat("-and-more", 40),
	"escaped": `a"b\c<é>` + telltale, "mapping": "x" + telltale + ": y", "alias": "*x" + telltale, "list": "[" + telltale + ", b]",
}

func (u *user) requireHidden(extra ...string) {
	u.Helper()
	for format := range report.Formats {
		cmd := u.command(clitest.Binary(u), append([]string{"check", "--format", format}, extra...)...)
		output, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 1 {
			u.Fatalf("exit code %d:\n%s", cmd.ProcessState.ExitCode(), output)
		}
		if strings.Contains(string(output), telltale) {
			u.Errorf("%s shows the password:\n%s", format, output)
		}
	}
}

func TestAPlaceholdersCredentialIsHidden(t *testing.T) {
	for name, password := range awkwardPasswords {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, map[string]string{"a.yaml": machine("a", "size: ${DB_PASSWORD}")})
			u.requireHidden("--var", "DB_PASSWORD="+password)
		})
	}
}

func TestOtherPlaceholdersAreShown(t *testing.T) {
	u := newUser(t, map[string]string{"a.yaml": machine("a", "size: ${SIZE}")})
	u.run("check --var SIZE=x"+telltale, 1, telltale)
}

func TestACredentialsDefaultIsHidden(t *testing.T) {
	u := newUser(t, map[string]string{"a.yaml": machine("a", "size: ${DB_PASS:=x"+telltale+"}")})
	u.requireHidden("--fail-on", "warning")
}

func TestFluxsCredentialIsHidden(t *testing.T) {
	u := newUser(t, map[string]string{
		"site/a.yaml": machine("a", "size: ${API_TOKEN}"),
		"flux.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: site}\nspec:\n  path: ./site\n" +
			"  postBuild:\n    substitute:\n      API_TOKEN: x" + telltale + "\n",
	})
	u.requireHidden()
}

// withPassword returns a class whose password has some more schema and is written to a size, and a Cluster that sets it.
func withPassword(t *testing.T, schema, valueFrom, password string) map[string]string {
	return map[string]string{
		"templates.yaml": fixture.Base(t, "templates.yaml"),
		"class.yaml": fixture.Base(t, "class.yaml") + `  variables:
  - name: word
    required: true
    schema:
      openAPIV3Schema: {type: string, format: password` + schema + `}
  patches:
  - name: word
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: ToyMachineTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - {op: add, path: /spec/template/spec/size, valueFrom: ` + valueFrom + "}\n",
		"cluster.yaml": fixture.Base(t, "cluster.yaml") + "    variables:\n    - name: word\n      value: " + manifest.JSON(password) + "\n",
	}
}

func TestAPasswordByItsSchemaIsHidden(t *testing.T) {
	for name, password := range awkwardPasswords {
		t.Run("refused "+name, func(t *testing.T) {
			newUser(t, withPassword(t, ", pattern: ^z$", "{variable: word}", password)).requireHidden()
		})
		t.Run("patched "+name, func(t *testing.T) {
			newUser(t, withPassword(t, "", "{variable: word}", password)).requireHidden()
		})
	}
}

func TestAPasswordThatAPatchEncodesIsHidden(t *testing.T) {
	password := awkwardPasswords["plain"]
	u := newUser(t, withPassword(t, "", "{template: '{{ .word | b64enc }}'}", password))
	if output := u.run("check", 1, "<hidden>"); strings.Contains(output, base64.StdEncoding.EncodeToString([]byte(password))[:12]) {
		t.Errorf("the encoded password is shown:\n%s", output)
	}
}

func TestAnOldPasswordIsHidden(t *testing.T) {
	immutable := ", maxLength: 99, x-kubernetes-validations: [{rule: self == oldSelf, messageExpression: \"'was ' + oldSelf\"}]"
	u := newUser(t, withPassword(t, immutable, "{template: small}", "old"+telltale))
	u.commit()
	u.edit("cluster.yaml", "old"+telltale, "another")
	u.requireHidden("--base", "main")
}

func TestTheDiffOfAFixHidesAPassword(t *testing.T) {
	u := newUser(t, withPassword(t, "", "{template: small}", "x"+telltale))
	u.edit("cluster.yaml", "name: general", "name: general\n        replicsa: 1")
	if output := u.run("check --diff --unsafe", 1, "+        replicas: 1"); strings.Contains(output, telltale) {
		t.Errorf("the context shows the password:\n%s", output)
	}
	u.edit("cluster.yaml", "- name: word\n      value: \"x"+telltale+`"`, `- {naem: word, value: x`+telltale+`}`)
	if output := u.run("check --diff --unsafe", 1, "cannot be applied as a patch"); strings.Contains(output, telltale) {
		t.Errorf("a changed line shows the password:\n%s", output)
	}
}
