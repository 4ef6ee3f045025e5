package main

import (
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

const writtenPlane = `apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: edge}
spec:
  version: v1.31.4
  machineTemplate: {spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: base}}}
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs: [{name: cloud-provider, value: external}]
`

func TestMovingWrittenObjects(t *testing.T) {
	u := newUser(t, map[string]string{
		".capi-ls.yaml": "version: 1\ncrds: [crds]\n", "plane.yaml": writtenPlane, "templates.yaml": fixture.Base(t, "templates.yaml"),
	})
	u.run("check", 0, "0 errors and 0 warnings")
	u.run("check --kubernetes-version v1.32", 0, "0 errors and 0 warnings")
	u.run("check --kubernetes-version 1.36.2", 1, "plane.yaml:10:28: warning: at v1.33: ", "0 errors and 1 warning")
	u.run("check --kubernetes-version v1.36 --fail-on error", 0, "1 warning")
	u.run("check --kubernetes-version v1.60 --fail-on error --strict", 1, "known only for Kubernetes 1.26 to ")
	u.run("check --kubernetes-version latest", 2, "such as v1.36")

	u.edit("plane.yaml", "v1.31.4", "${KUBERNETES_VERSION}")
	u.run("check", 0, "0 errors and 0 warnings")
	u.run("check --kubernetes-version v1.35", 1, "at v1.35: ")
}

const patchByVersion = `  patches:
  - name: cloud
    enabledIf: '{{ semverCompare "CONSTRAINT" .builtin.controlPlane.version }}'
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/-
        value: {name: cloud-provider, value: external}
`

func TestMovingATopology(t *testing.T) {
	u := newUser(t, map[string]string{
		".capi-ls.yaml": "version: 1\ncrds: [crds]\n", "templates.yaml": fixture.Base(t, "templates.yaml"),
		"class.yaml":   fixture.Base(t, "class.yaml") + strings.Replace(patchByVersion, "CONSTRAINT", "<1.33.0", 1),
		"cluster.yaml": strings.Replace(fixture.Base(t, "cluster.yaml"), "v1.34.1", "v1.31.4", 1),
	})
	u.run("check --kubernetes-version v1.36", 0, "0 errors and 0 warnings")

	// The mistake shows at one minor on the way, and neither at the start nor at the end.
	u.edit("class.yaml", "<1.33.0", "<=1.33.0")
	u.run("check", 0, "0 errors and 0 warnings")
	u.run("check --kubernetes-version v1.36", 1, "class.yaml:35:23: warning: at v1.33: ", "0 errors and 1 warning")

	u.edit("class.yaml", "<=1.33.0", ">=1.35.0")
	u.edit("class.yaml", "apiServer/extraArgs/-", "scheduler/extraArgs/-")
	u.run("check --kubernetes-version v1.34", 0, "0 errors and 0 warnings")
	u.run("check --kubernetes-version v1.36", 1, "error: at v1.35: ", "1 error")

	u.edit("class.yaml", "  patches:", "  kubernetesVersions: [v1.31.4, v1.32.3]\n  patches:")
	u.run("check --kubernetes-version v1.32", 0, "0 errors")
	u.run("check --kubernetes-version v1.33", 1, "cluster.yaml:7:14: error: at v1.33: ")
}

func TestMovingAClassWithoutClusters(t *testing.T) {
	u := newUser(t, map[string]string{
		".capi-ls.yaml": "version: 1\ncrds: [crds]\n", "templates.yaml": fixture.Base(t, "templates.yaml"),
		"class.yaml": fixture.Base(t, "class.yaml") + strings.Replace(patchByVersion, "CONSTRAINT", "<1.35.0", 1),
	})
	u.run("check", 0, "0 errors and 0 warnings")
	u.run("check --kubernetes-version v1.35", 0, "0 errors and 0 warnings")
	u.run("check --kubernetes-version v1.34", 1, "class.yaml:35:23: warning: at v1.34: kube-apiserver's flag", "1 warning")

	u.edit("templates.yaml", "{name: profiling,", "{name: cloud-config,")
	u.run("check --kubernetes-version v1.35", 1, "templates.yaml:", "warning: at v1.35: kube-apiserver's flag cloud-config", "1 warning")

	u.edit("class.yaml", "  patches:", "  kubernetesVersions: [v1.33.4, v1.34.1]\n  patches:")
	u.run("check", 0, "the Kubernetes version", "0 errors and 2 warnings")
}

func TestMovingSaysWhatItCannotRead(t *testing.T) {
	u := newUser(t, map[string]string{"crds/other.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: otherconfigs.bootstrap.cluster.x-k8s.io}
spec:
  group: bootstrap.cluster.x-k8s.io
  names: {kind: OtherConfig, plural: otherconfigs}
  scope: Namespaced
  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`, "other.yaml": "{apiVersion: bootstrap.cluster.x-k8s.io/v1, kind: OtherConfig, metadata: {name: a}, spec: {kubeletArgs: [v=2]}}\n"})
	u.run("check --crds crds other.yaml --strict", 0)
	u.run("check --crds crds other.yaml --strict --kubernetes-version v1.36", 1, "OtherConfig are not read")
}
