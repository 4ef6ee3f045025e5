package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/clitest"
	"github.com/capi-ls/capi-ls/internal/fixture"
	"github.com/capi-ls/capi-ls/internal/text"
)

const oldConfig = `apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfig
metadata: {name: node}
spec:
  joinConfiguration: {discovery: {timeout: 2m}} # déjà vu
`

func runMigrate(t *testing.T, dir string, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, errs bytes.Buffer
	cmd := exec.Command(clitest.Binary(t), append([]string{"migrate"}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, strings.NewReader(oldConfig), &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func TestMigratePrintsADiffWithoutSecrets(t *testing.T) {
	source := oldConfig + "---\ndata: {password: aHVudGVyMg==}\napiVersion: v1\nkind: Secret\n"
	dir := fixture.Dir(t, map[string]string{"node.yaml": source})
	stdout, stderr, code := runMigrate(t, dir)
	if code != 0 || !strings.Contains(stdout, "+  joinConfiguration: {timeouts: {tlsBootstrapSeconds: 120}} # déjà vu\n") || strings.Contains(stdout, "aHVudGVyMg") {
		t.Errorf("exit %d\n%s%s", code, stdout, stderr)
	}
	if fixture.Read(t, filepath.Join(dir, "node.yaml")) != source {
		t.Error("the file changed without --write")
	}
}

func TestMigrateWriteKeepsEncodingAndMode(t *testing.T) {
	asSaved := func(s string) string { return text.BOM + strings.ReplaceAll(s, "\n", "\r\n") }
	dir := fixture.Dir(t, map[string]string{"node.yaml": asSaved(oldConfig)})
	path := filepath.Join(dir, "node.yaml")
	if err := os.Chmod(path, 0o600); err != nil {
		t.Fatal(err)
	}
	if stdout, stderr, code := runMigrate(t, dir, "--write"); code != 0 || stdout != "" || stderr != "migrated 1 file\n" {
		t.Errorf("exit %d\n%s%s", code, stdout, stderr)
	}
	want := asSaved(strings.NewReplacer("v1beta1", "v1beta2", "discovery: {timeout: 2m}", "timeouts: {tlsBootstrapSeconds: 120}").Replace(oldConfig))
	if got := fixture.Read(t, path); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the mode is lost: %v, %v", info, err)
	}
	if _, stderr, code := runMigrate(t, dir, "--write"); code != 0 || stderr != "nothing to migrate\n" {
		t.Errorf("second run: exit %d\n%s", code, stderr)
	}
}

func TestMigrateListsWhatIsLeft(t *testing.T) {
	unsure := strings.Replace(oldConfig, "2m", `"${WAIT}"`, 1)
	dir := fixture.Dir(t, map[string]string{"sure.yaml": oldConfig, "unsure.yaml": unsure})
	_, stderr, code := runMigrate(t, dir, "--write")
	if code != 1 || !strings.HasPrefix(stderr, "unsure.yaml:5:35: not migrated: ") || !strings.HasSuffix(stderr, "migrated 1 file; 1 file left unchanged\n") {
		t.Errorf("exit %d\n%s", code, stderr)
	}
	if fixture.Read(t, filepath.Join(dir, "unsure.yaml")) != unsure {
		t.Error("a file with something left was changed")
	}
}

func TestMigrateWritesNoFileIfOneCannotBeWritten(t *testing.T) {
	templates := fixture.Base(t, "v1beta1/templates.yaml")
	dir := fixture.Dir(t, map[string]string{"a.yaml": templates, "b.yaml": fixture.Base(t, "v1beta1/class.yaml") + "# Latin-1: \xe9\n"})
	_, stderr, code := runMigrate(t, dir, "--write")
	if code != 2 || !strings.Contains(stderr, "b.yaml was not written") {
		t.Errorf("exit %d\n%s", code, stderr)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 || fixture.Read(t, filepath.Join(dir, "a.yaml")) != templates {
		t.Errorf("the templates moved without their class, or a temporary file is left: %v", entries)
	}
}

func TestMigrateStandardInput(t *testing.T) {
	if stdout, stderr, code := runMigrate(t, t.TempDir(), "-"); code != 0 || !strings.Contains(stdout, "+apiVersion: bootstrap.cluster.x-k8s.io/v1beta2") {
		t.Errorf("exit %d\n%s%s", code, stdout, stderr)
	}
	if _, stderr, code := runMigrate(t, t.TempDir(), "--write", "-"); code != 2 || !strings.Contains(stderr, "standard input") {
		t.Errorf("with --write: exit %d\n%s", code, stderr)
	}
}
