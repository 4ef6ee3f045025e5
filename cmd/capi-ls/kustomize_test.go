package main

import (
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

// newOverlayUser has a Cluster in a base, under the overlays dev and prod, and has committed them.
func newOverlayUser(t *testing.T) *user {
	texts := map[string]string{
		"base/kustomization.yaml": "resources: [templates.yaml, class.yaml, cluster.yaml]\n",
		"dev/kustomization.yaml":  "namespace: dev\nresources: [../base]\n",
		"prod/kustomization.yaml": "namespace: prod\nresources: [../base]\npatches:\n- path: version.yaml\n" +
			"- target: {kind: ToyMachineTemplate}\n  patch: |\n    - {op: replace, path: /spec/template/spec/size, value: large}\n",
		"prod/version.yaml": "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: dev}\n" +
			"spec: {topology: {version: v1.34.2}}\n",
	}
	for _, name := range []string{"templates.yaml", "class.yaml", "cluster.yaml"} {
		texts["base/"+name] = fixture.Base(t, name)
	}
	u := newUser(t, texts)
	u.commit()
	return u
}

func TestAnOverlayAloneIsCheckedWithItsBase(t *testing.T) {
	u := newOverlayUser(t)
	u.run("check", 0, "14 objects")
	u.edit("base/cluster.yaml", "class: worker", "class: wroker")
	u.run("check", 1, `(in overlays "dev" and "prod")`, "1 error")
	u.run("check prod", 1, "base/cluster.yaml:12:")
	u.run("check prod/version.yaml", 1, "base/cluster.yaml:12:")
}

func TestUpdatesOfOverlays(t *testing.T) {
	u := newOverlayUser(t)
	u.edit("prod/version.yaml", "v1.34.2", "v1.32.0")
	u.run("check --base HEAD", 1, "prod/version.yaml:4:", "[version-change]", "1 error")
	u.edit("prod/version.yaml", "v1.32.0", "v1.35.0")
	if out := u.run("diff --base HEAD", 0, "prod/dev", "v1.35.0"); strings.Contains(out, "dev/dev") {
		t.Errorf("the other overlay has not changed:\n%s", out)
	}
	u.run("diff --base HEAD prod/version.yaml", 0, "v1.35.0")
}

func TestWhatLeavesABuildIsDeleted(t *testing.T) {
	u := newOverlayUser(t)
	u.edit("base/kustomization.yaml", ", cluster.yaml", "")
	u.edit("prod/kustomization.yaml", "- path: version.yaml\n", "")
	if out := u.run("diff --base HEAD --format json", 0); strings.Count(out, `"effect": "deleted"`) != 2 || strings.Contains(out, "created") {
		t.Errorf("want two Clusters deleted and none created:\n%s", out)
	}
	u.git("checkout", "--quiet", ".")
	u.git("rm", "--quiet", "-r", "dev", "prod")
	if out := u.run("diff --base HEAD --format json", 0); strings.Count(out, `"effect": "deleted"`) != 2 || strings.Contains(out, "created") {
		t.Errorf("a base without overlays is not deployed:\n%s", out)
	}
}

func TestRenderNamesTheOverlay(t *testing.T) {
	u := newOverlayUser(t)
	u.run("render --explain prod", 0, `# Cluster "dev" of overlay "prod"`, `size: large # overlay "prod" (kustomization.yaml:7)`)
	u.edit("prod/kustomization.yaml", "version.yaml", "gone.yaml")
	u.run("render", 1, "prod/kustomization.yaml:4: this entry does not build")
}

func TestNoCredentialOfABuildIsPrinted(t *testing.T) {
	u := newUser(t, map[string]string{
		"machine.yaml": machine("node", "size: FROM_SECRET"),
		"secret.yaml":  "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {size: hunter2}\n",
		"broken.yaml":  "apiVersion: v1\nkind: Secret\nmetadata: {name: b}\nstringData: {size: \"hunter2}\n",
		"kustomization.yaml": `resources: [machine.yaml, secret.yaml, broken.yaml]
components: ["https://me:hunter2@example.org/part", "https://example.org/part?token=hunter2"]
secretGenerator: [{name: c, literals: [size=hunter2, size=hunter2]}]
patches:
- target: {kind: Secret}
  patch: '[{"op": "add", "path": "/data/no/where", "value": "hunter2"}]'
replacements:
- source: {name: a, fieldPath: stringData.size}
  targets: [{select: {kind: ToyMachine}, fieldPaths: [spec.size]}]
`})
	for _, format := range []string{"text", "json", "sarif", "github"} {
		if out := u.run("check --format "+format, 1, "broken.yaml", "example.org/part"); strings.Contains(out, "hunter2") {
			t.Errorf("%s shows it:\n%s", format, out)
		}
	}
}
