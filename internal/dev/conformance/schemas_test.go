//go:build conformance

package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

func TestSchemasFromCluster(t *testing.T) {
	if !running().IsLinked() {
		t.Skip("the objects in testdata are those of the newest release")
	}
	s := startServer(t)
	dir := fixture.Dir(t, map[string]string{
		"kubeconfig": string(s.KubeConfig),
		"toy.yaml": "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: ToyCluster\n" +
			"metadata: {name: dev}\nspec: {region: nowhere}\n",
	})
	expect := func(code int, want string, arguments ...string) {
		t.Helper()
		cmd := exec.Command(clitest.Binary(t), arguments...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code || !strings.Contains(string(output), want) {
			t.Fatalf("capi-ls %v: %v; want exit code %d and %q in:\n%s", arguments, err, code, want, output)
		}
	}
	t.Setenv("KUBECONFIG", filepath.Join(dir, "absent"))
	t.Setenv("CAPI_LS_CACHE", t.TempDir())
	expect(0, "capi-ls schemas add", "check")
	expect(0, "cluster: 27 kinds", "schemas", "add", "--from-cluster", "--kubeconfig", "kubeconfig")
	expect(1, "nowhere", "check")

	check(t, os.RemoveAll(os.Getenv("CAPI_LS_CACHE")))
	expect(0, "cluster: 27 kinds", "schemas", "add", "--kubeconfig", "kubeconfig")
	check(t, os.Remove(filepath.Join(dir, "toy.yaml")))
	check(t, os.CopyFS(dir, os.DirFS("testdata/objects")))
	expect(0, "0 errors", "check")

	catalog := must(workspace.LoadSettings(filepath.Join(dir, ".capi-ls.yaml"), workspace.Options{})).Supplied
	for kind, want := range map[string]bool{"Machine": true, "ClusterClass": false} {
		if got := catalog.IsMutated(catalog.Kind(workspace.CoreGroup, kind)); got != want {
			t.Errorf("%s has a mutating webhook: got %v, want %v", kind, got, want)
		}
	}
}
