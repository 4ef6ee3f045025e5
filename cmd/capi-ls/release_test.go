package main

import (
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

// olderFiles are a v1beta1 class with its templates and a Cluster.
func olderFiles(t *testing.T, class string) map[string]string {
	return map[string]string{
		"templates.yaml": fixture.Base(t, "v1beta1/templates.yaml"),
		"class.yaml":     fixture.Base(t, "v1beta1/class.yaml") + class,
		"cluster.yaml":   fixture.Base(t, "v1beta1/cluster.yaml") + "  clusterNetwork: {pods: {cidrBlocks: [\"fd00::/64\"]}}\n",
	}
}

const familyPatch = `  patches:
  - name: family
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: ToyMachineTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - {op: add, path: /spec/template/spec/image, valueFrom: {variable: builtin.cluster.network.ipFamily}}
`

func TestTheReleaseIsChosenByTheFlagAndThenTheSetting(t *testing.T) {
	const removed = "was removed in Cluster API v1.11"
	u := newUser(t, olderFiles(t, familyPatch))
	u.run("check", 1, removed)
	u.run("check --capi-version 1.10", 0)
	u.write(".capi-ls.yaml", "version: 1\nclusterAPI: 1.10\n") // YAML reads this as the number 1.1
	u.run("check", 0)
	u.run("check --capi-version v1.11.3", 1, removed)
}

func TestAnUnknownReleaseIsAnErrorAndAnOlderOneANote(t *testing.T) {
	u := newUser(t, olderFiles(t, familyPatch))
	u.run("check --capi-version v1.99", 2, `"v1.99" is not a release`, "v1.10 to v1.14")
	u.run("check --capi-version latest", 2, `"latest" is not a release`)
	u.run("check --capi-version v1.7", 0, "v1.7 is treated as v1.10")
	u.write(".capi-ls.yaml", "version: 1\nclusterAPI: v2.0\n")
	u.run("check", 2, ".capi-ls.yaml:2:", `"v2.0" is not a release`)
}

func TestItIsSaidWhenTheCRDsOfTheReleaseAreNotAtHand(t *testing.T) {
	u := newUser(t, olderFiles(t, ""))
	u.run("check --strict", 0)
	u.run("check --strict --capi-version v1.12", 1, "the CRDs of Cluster API v1.12 are not at hand", "schemas add cluster-api:v1.12")
}

func TestAReleaseWithoutV1Beta2GeneratesV1Beta1(t *testing.T) {
	u := newUser(t, olderFiles(t, familyPatch))
	rendered := u.run("render --capi-version v1.10", 0, "apiVersion: cluster.x-k8s.io/v1beta1\nkind: MachineDeployment", "image: IPv6")
	if strings.Contains(rendered, "apiVersion: cluster.x-k8s.io/v1beta2") {
		t.Errorf("an object is v1beta2:\n%s", rendered)
	}
}

func TestMaxInFlightIsPartOfTheStrategyBeforeV1Beta2(t *testing.T) {
	const strategy = "strategy: {type: OnDelete, remediation: {maxInFlight: 2}}\n"
	files := olderFiles(t, "      "+strategy)
	u := newUser(t, files)
	u.run("render", 0, "kind: MachineHealthCheck")
	if rendered := u.run("render --capi-version v1.10", 0, "maxInFlight: 2"); strings.Contains(rendered, "MachineHealthCheck") {
		t.Errorf("the class's maxInFlight makes a health check:\n%s", rendered)
	}

	u.write("class.yaml", files["class.yaml"]+"      machineHealthCheck: {nodeStartupTimeout: 7m}\n")
	u.write("cluster.yaml", fixture.Base(t, "v1beta1/cluster.yaml")+"        strategy: {remediation: {maxInFlight: 3}}\n")
	u.run("check", 0, "with maxInFlight alone the class's checks are dropped")
	u.run("check --capi-version v1.10", 0, "0 warnings")
	rendered := u.run("render --capi-version v1.10", 0, "maxInFlight: 3", "nodeStartupTimeout: 7m")
	if strings.Contains(rendered, "OnDelete") {
		t.Errorf("a part of the class's strategy is kept:\n%s", rendered)
	}
}

func TestMigrateRefusesAReleaseWithoutV1Beta2(t *testing.T) {
	u := newUser(t, map[string]string{"node.yaml": oldConfig})
	u.run("migrate --write --capi-version v1.10", 2, "v1.10, which does not serve v1beta2")
	if u.read("node.yaml") != oldConfig {
		t.Error("the file has changed")
	}
	u.run("migrate --write --capi-version v1.11", 0, "migrated 1 file")
}
