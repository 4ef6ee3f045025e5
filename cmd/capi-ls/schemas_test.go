package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/capi-ls/capi-ls/internal/clitest"
	"github.com/capi-ls/capi-ls/internal/fixture"
)

// schemaUser runs the binary with a home of its own, and a GitHub on which every release holds the same CRDs.
type schemaUser struct {
	t                 *testing.T
	dir, home, gitHub string
}

func newSchemaUser(t *testing.T, crds string, files map[string]string) *schemaUser {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, crds) }))
	t.Cleanup(server.Close)
	return &schemaUser{t, fixture.Dir(t, files), t.TempDir(), server.URL}
}

func (u *schemaUser) expect(arguments string, code int, want string) {
	u.t.Helper()
	cmd := exec.Command(clitest.Binary(u.t), strings.Fields(arguments)...)
	cmd.Dir, cmd.Env = u.dir, append(os.Environ(), "CAPI_LS_GITHUB_URL="+u.gitHub, "GITHUB_TOKEN=")
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "CAPI_LS_CACHE"} {
		cmd.Env = append(cmd.Env, name+"="+u.home)
	}
	cmd.Env = append(cmd.Env, "KUBECONFIG="+filepath.Join(u.home, "kubeconfig"))
	if output, err := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code || !strings.Contains(string(output), want) {
		u.t.Errorf("capi-ls %s: %v; want exit code %d and %q in:\n%s", arguments, err, code, want, output)
	}
}

func TestSchemasFromAddToRemove(t *testing.T) {
	u := newSchemaUser(t, fixture.Read(t, fixture.CRDPath()), map[string]string{
		"aws/cluster.yaml": "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: ToyCluster\nmetadata: {name: dev}\nspec: {region: nowhere}\n",
	})
	u.expect("schemas list", 0, "No schemas are pinned")
	u.expect("check", 0, "capi-ls schemas add")
	u.expect("schemas add aws:v2.0.0", 0, "/v2.0.0/infrastructure-components.yaml\naws v2.0.0: 10 kinds, pinned in ")
	u.expect("check", 1, "nowhere")
	u.expect("schemas list", 0, "aws   v2.0.0   release  10 kinds")

	u.home = t.TempDir()
	u.expect("schemas list", 0, "missing or damaged")
	u.expect("check", 2, "run `capi-ls schemas add`")
	u.expect("schemas add", 0, "aws v2.0.0: 10 kinds")
	u.expect("check", 1, "nowhere")

	u.expect("__complete schemas remove a", 0, "aws\n")
	u.expect("schemas remove aws", 0, "aws is no longer pinned")
	u.expect("check", 0, "capi-ls schemas add")
}

func TestSchemasMisuse(t *testing.T) {
	u := newSchemaUser(t, "", nil)
	u.expect("schemas ad", 2, `unknown command "ad"`)
	u.expect("schemas add --from-cluster aws", 2, "--from-cluster takes no argument")
	u.expect("schemas add --context prod aws", 2, "go with --from-cluster")
	u.expect("schemas add --name both a.yaml b.yaml", 2, "--name needs exactly one")
	u.expect("schemas add --name mine aws", 2, "a release is pinned under its provider's name")
	u.expect("schemas add --timeout 0 aws", 2, "--timeout must be more than zero")
	u.expect("schemas remove aws", 2, `"aws" is not pinned`)
}

func TestSchemasOfAnOlderClusterAPIRuleTheSchemaStage(t *testing.T) {
	const older = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: cluster.x-k8s.io
  names: {kind: Cluster, plural: clusters}
  versions:
  - name: v1beta1
    served: true
    schema:
      openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {paused: {type: boolean}}}}}
`
	u := newSchemaUser(t, older, map[string]string{
		"field.yaml":   "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: a}\nspec: {availabilityGates: [{conditionType: Ready}]}\n",
		"version.yaml": "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: b}\nspec: {infrastructureRef: {apiGroup: example.com, kind: Toy, name: b}}\n",
	})
	u.expect("check version.yaml", 0, "0 errors")
	u.expect("schemas add cluster-api:v1.7.0", 0, "/v1.7.0/core-components.yaml")
	u.expect("check field.yaml", 1, `"availabilityGates"`)
	u.expect("check version.yaml", 1, "v1beta2")
}

func TestSchemasAddedByManyProcessesAtOnceAreAllPinned(t *testing.T) {
	u := newSchemaUser(t, fixture.Read(t, fixture.CRDPath()), nil)
	names := []string{"aws", "azure", "docker", "gcp", "oci", "vsphere"}
	clitest.Binary(t)
	var group sync.WaitGroup
	for _, name := range names {
		group.Go(func() { u.expect("schemas add "+name+":v1.0.0", 0, "10 kinds") })
	}
	group.Wait()
	for _, name := range names {
		u.expect("schemas list", 0, "\n"+name+" ")
	}
	if entries, err := os.ReadDir(filepath.Join(u.home, "schemas")); err != nil || len(entries) != 1 {
		t.Errorf("the cache holds %v, want one pack; %v", entries, err)
	}
}
