package main

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

const oldConfig = `apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata: {name: node}
spec:
  joinConfiguration: {discovery: {timeout: 2m}} # déjà vu
`

func TestMigratePrintsADiffWithoutSecrets(t *testing.T) {
	source := oldConfig + "---\ndata: {password: aHVudGVyMg==}\napiVersion: v1\nkind: Secret\n"
	u := newUser(t, map[string]string{"node.yaml": source})
	if diff := u.run("migrate", 0, "+  joinConfiguration: {timeouts: {tlsBootstrapSeconds: 120}} # déjà vu\n"); strings.Contains(diff,
		"aHVudGVyMg") {
		t.Errorf("the diff shows a Secret:\n%s", diff)
	}
	if u.read("node.yaml") != source {
		t.Error("the file changed without --write")
	}
}

func TestMigrateWriteKeepsEncodingAndMode(t *testing.T) {
	asSaved := func(s string) string { return text.BOM + strings.ReplaceAll(s, "\n", "\r\n") }
	u := newUser(t, map[string]string{"node.yaml": asSaved(oldConfig)})
	if err := os.Chmod(u.path("node.yaml"), 0o600); err != nil {
		t.Fatal(err)
	}
	u.run("migrate --write", 0, "migrated 1 file\n")
	want := asSaved(strings.NewReplacer("v1beta1", "v1beta2", "discovery: {timeout: 2m}",
		"timeouts: {tlsBootstrapSeconds: 120}").Replace(oldConfig))
	if got := u.read("node.yaml"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if info, err := os.Stat(u.path("node.yaml")); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the mode is lost: %v, %v", info, err)
	}
	u.run("migrate --write", 0, "nothing to migrate")
}

func TestMigrateListsWhatIsLeft(t *testing.T) {
	unsure := strings.Replace(oldConfig, "2m", `"${WAIT}"`, 1)
	u := newUser(t, map[string]string{"sure.yaml": oldConfig, "unsure.yaml": unsure})
	u.run("migrate --write", 1, "unsure.yaml:5:35: not migrated: ", "migrated 1 file; 1 file left unchanged")
	if u.read("unsure.yaml") != unsure {
		t.Error("a file with something left was changed")
	}
}

func TestMigrateWritesNoFileIfOneCannotBeWritten(t *testing.T) {
	templates := fixture.Base(t, "v1beta1/templates.yaml")
	u := newUser(t, map[string]string{"old/a.yaml": templates, "old/b.yaml": fixture.Base(t, "v1beta1/class.yaml") + "# Latin-1: \xe9\n"})
	u.run("migrate --write", 2, "b.yaml was not written")
	if entries, _ := os.ReadDir(u.path("old")); len(entries) != 2 || u.read("old/a.yaml") != templates {
		t.Errorf("the templates moved without their class, or a temporary file is left: %v", entries)
	}
}

func TestMigrateStandardInput(t *testing.T) {
	u := newUser(t, nil)
	u.stdin = oldConfig
	u.run("migrate -", 0, "+apiVersion: bootstrap.cluster.x-k8s.io/v1beta2")
	u.run("migrate --write -", 2, "standard input")
}
