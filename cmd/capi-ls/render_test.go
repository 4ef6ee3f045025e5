package main

import (
	"strings"
	"testing"
)

func TestRender(t *testing.T) {
	u := withExamples(t)
	rendered := u.run("render", 0, "kind: KubeadmControlPlane\n", "kind: MachineHealthCheck\n", "image: toy-linux-v1.34.1\n")
	if u.run("render --cluster production", 0) != rendered {
		t.Error("a second run prints other bytes")
	}
	u.stdin = rendered
	u.run("check --crds crds -", 0, "0 errors and 0 warnings", "7 objects")
	u.run("render --explain", 0, `region: west # patch "region" (class.yaml:70)`)
	u.run("render --cluster prod", 2, `there is "production"`)

	u.edit("cluster.yaml", "value: west", "value: ${REGION}")
	u.edit("cluster.yaml", "replicas: 5", "replicas: ${WORKERS}")
	u.edit("cluster.yaml", "v1.34.1", "${VERSION}")
	u.run("render", 0, "region: ${REGION}\n", "replicas: ${WORKERS}\n", "image: toy-linux-${VERSION}\n")

	u.edit("class.yaml", "op: add\n        path: /spec/template/spec/tags", "op: replace\n        path: /spec/template/spec/tags")
	if output := u.run("render", 1, `patch "region" (class.yaml:74) is not applied`, "kind: MachineDeployment\n"); strings.Contains(output,
		"not applied") {
		t.Error("notes belong on standard error")
	}
	u.run("render cluster.yaml", 1, `its ClusterClass "standard" is not in the workspace`)
}
