package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

// newSchemaUser has no CRDs yet, and a GitHub on which every release holds the same ones.
func newSchemaUser(t *testing.T, crds string, files map[string]string) *user {
	u := newUser(t, files)
	if err := os.RemoveAll(u.path("crds")); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, crds) }))
	t.Cleanup(server.Close)
	u.env = append(u.env, "CAPI_LS_GITHUB_URL="+server.URL, "GITHUB_TOKEN=")
	u.moveHome()
	return u
}

// moveHome gives the user an empty home folder, which is also the cache.
func (u *user) moveHome() (home string) {
	home = u.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "CAPI_LS_CACHE"} {
		u.env = append(u.env, name+"="+home)
	}
	u.env = append(u.env, "KUBECONFIG="+filepath.Join(home, "kubeconfig"))
	return home
}

func TestSchemasFromAddToRemove(t *testing.T) {
	u := newSchemaUser(t, fixture.Read(t, fixture.CRDPath()), map[string]string{
		"aws/cluster.yaml": "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: ToyCluster\nmetadata: {name: dev}\n" +
			"spec: {region: nowhere}\n",
	})
	u.run("schemas list", 0, "No schemas are pinned")
	u.run("check", 0, "capi-ls schemas add")
	u.run("schemas add aws:v2.0.0", 0, "/v2.0.0/infrastructure-components.yaml", "aws v2.0.0: 10 kinds, pinned in ")
	u.run("check", 1, "nowhere")
	u.run("schemas list", 0, "aws   v2.0.0   release  10 kinds")

	u.moveHome()
	u.run("schemas list", 0, "missing or damaged")
	u.run("check", 2, "run `capi-ls schemas add`")
	u.run("schemas add", 0, "aws v2.0.0: 10 kinds")
	u.run("check", 1, "nowhere")

	u.run("__complete schemas remove a", 0, "aws\n")
	u.run("schemas remove aws", 0, "aws is no longer pinned")
	u.run("check", 0, "capi-ls schemas add")
}

func TestSchemasMisuse(t *testing.T) {
	u := newSchemaUser(t, "", nil)
	u.run("schemas ad", 2, `unknown command "ad"`)
	u.run("schemas add --from-cluster aws", 2, "--from-cluster takes no argument")
	u.run("schemas add --context prod aws", 2, "go with --from-cluster")
	u.run("schemas add --name both a.yaml b.yaml", 2, "--name needs exactly one")
	u.run("schemas add --name mine aws", 2, "a release is pinned under its provider's name")
	u.run("schemas add --timeout 0 aws", 2, "--timeout must be more than zero")
	u.run("schemas remove aws", 2, `"aws" is not pinned`)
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
		"field.yaml": "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: a}\n" +
			"spec: {availabilityGates: [{conditionType: Ready}]}\n",
		"version.yaml": "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: b}\n" +
			"spec: {infrastructureRef: {apiGroup: example.com, kind: Toy, name: b}}\n",
	})
	u.run("check version.yaml", 0, "0 errors")
	u.run("schemas add cluster-api:v1.7.0", 0, "/v1.7.0/core-components.yaml")
	u.run("check field.yaml", 1, `"availabilityGates"`)
	u.run("check version.yaml", 1, "v1beta2")
}

func TestSchemasAddedByManyProcessesAtOnceAreAllPinned(t *testing.T) {
	u := newSchemaUser(t, fixture.Read(t, fixture.CRDPath()), nil)
	names := []string{"aws", "azure", "docker", "gcp", "oci", "vsphere"}
	cache := u.moveHome()
	var group sync.WaitGroup
	for _, name := range names {
		group.Go(func() { u.run("schemas add "+name+":v1.0.0", 0, "10 kinds") })
	}
	group.Wait()
	for _, name := range names {
		u.run("schemas list", 0, "\n"+name+" ")
	}
	if entries, err := os.ReadDir(filepath.Join(cache, "schemas")); err != nil || len(entries) != 1 {
		t.Errorf("the cache holds %v, want one pack; %v", entries, err)
	}
}
