package main

import (
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

func TestANamedFileThatIsExcludedIsSkipped(t *testing.T) {
	u := newUser(t, map[string]string{".capi-ls.yaml": "version: 1\nexclude: [old]\n", "old/a.yaml": machine("a", "size: huge")})
	u.run("check old/a.yaml", 0, "Not checked: 1 excluded path (old/a.yaml)")
	u.run("check --strict old/a.yaml", 1)
	u.run("check --strict", 0)
}

func TestAWhollyEncryptedFileIsSkipped(t *testing.T) {
	for tool, content := range map[string]string{
		"git-crypt": "\x00GITCRYPT\x00\x9a\xff\x01",
		"SOPS":      "apiVersion: ENC[AES256_GCM,data:aa,type:str]\nkind: ENC[AES256_GCM,data:bb,type:str]\nsops: {mac: 'ENC[cc]'}\n",
	} {
		t.Run(tool, func(t *testing.T) {
			u := newUser(t, map[string]string{"site/a.yaml": machine("a", "size: small"), "site/locked.yaml": content})
			u.run("check", 0, "1 encrypted file (site/locked.yaml), since "+tool)
			u.run("check --strict", 1)
			u.write("site/kustomization.yaml", "resources: [a.yaml, locked.yaml]\n")
			u.run("check", 0, "0 errors and 0 warnings", "1 encrypted file")
		})
	}
}

func TestAFindingNamesTheCRDThatReplacesABuiltinOne(t *testing.T) {
	u := newUser(t, map[string]string{"cluster.yaml": fixture.Base(t, "cluster.yaml"), "a.yaml": machine("a", "size: huge")})
	const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusters.cluster.x-k8s.io}
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: {kind: Cluster, plural: clusters}
  versions:
  - {name: v1beta2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}}
`
	u.write("vendor/core.yaml", crd)
	if output := u.run("check --crds vendor", 1, `unknown field "topology"`); strings.Count(output, "(by the CRD in core.yaml)") != 1 {
		t.Errorf("want the file named on the Cluster's finding alone:\n%s", output)
	}
	u.write("vendor/core.yaml", strings.Replace(crd, "v1beta2", "v1beta1", 1))
	u.run("check --crds vendor", 1, "only in v1beta1 (by the CRD in core.yaml)")
}
