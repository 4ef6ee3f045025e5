package main

import (
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

const awsTemplate = `apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSMachineTemplate
metadata: {name: nodes}
spec:
  template:
    spec:
      instanceType: m5.large
      tenancy: default
      rootVolume: {size: 20, type: gp3, throughput: 130}
`

func newProviderUser(t *testing.T) *user {
	fixture.NeedProviders(t)
	u := newUser(t, map[string]string{"aws.yaml": awsTemplate})
	u.env = append(u.env, "CAPI_LS_CACHE="+t.TempDir(), "XDG_CONFIG_HOME="+t.TempDir(), "HOME="+t.TempDir())
	return u
}

func (u *user) pin(pins string) { u.write(".capi-ls.yaml", "version: 1\nproviders: ["+pins+"]\n") }

func TestAnAssumedReleaseDoubtsOnlyWhatAnotherMayHave(t *testing.T) {
	u := newProviderUser(t)
	u.run("check --strict", 0, "assumed: aws v2.11.1")
	u.run("check --format json", 0, `"aws v2.11.1"`)
	for _, c := range []struct {
		old, replacement string
		isSlip           bool
	}{
		{"tenancy", "tenacny", true}, {"default", "defualt", true}, {"size: 20", "size: big", true}, {"v1beta2", "v1beat2", true},
		{"gp3", "gp2", true}, {"{name: nodes}", "{name: nodes, colour: red}", true},
		{"tenancy", "mascot", false}, {"default", "orbital", false}, {"v1beta2", "v1beta3", false},
	} {
		u.write("aws.yaml", strings.Replace(awsTemplate, c.old, c.replacement, 1))
		if u.pin(""); c.isSlip {
			u.run("check", 1)
			continue
		}
		u.run("check", 0, "warning", "in the assumed aws v2.11.1")
		u.pin("{name: aws, version: v2.12.0}")
		u.run("check", 0, "your v2.12.0 may have it")
		u.pin("{name: aws, version: v2.11.1}")
		u.run("check", 1)
	}
}

func TestTheUsersReleaseWins(t *testing.T) {
	u := newProviderUser(t)
	u.run("schemas add aws:v2.11.1", 0, "aws v2.11.1: 2")
	u.run("schemas add", 0, "aws v2.11.1: 2")
	if printed := u.run("check --strict", 0); strings.Contains(printed, "assumed") {
		t.Errorf("a pinned release is called assumed: %s", printed)
	}
	u.pin("{name: cluster-api, version: v1.14.2}, {name: infrastructure-aws, version: v2.11.1, digest: 'sha256:" + strings.Repeat("0", 64) +
		"'}")
	u.run("check --strict", 0)

	u.pin("{name: aws, version: v2.10.1}")
	u.edit("aws.yaml", "130", "100")
	u.run("check --strict", 1, "0 errors", "stand in for those of the pinned release", "capi-ls init --fetch")
	u.pin("{name: aws, version: v2.10.2}")
	u.run("check", 1, "between 125 and 2000")

	u.pin("")
	u.write("crds/aws.yaml", strings.NewReplacer("Toy", "AWS", "toy", "aws").Replace(u.read("crds/toy.yaml")))
	u.run("check", 1, `error: unknown field "tenancy"`)
}

func TestAPackRunsWithoutItsCRD(t *testing.T) {
	u := newUser(t, map[string]string{"a.yaml": "apiVersion: controlplane.cluster.x-k8s.io/v1beta2\nkind: RKE2ControlPlane\n" +
		"metadata: {name: a}\nspec: {registrationMethod: address, machineTemplate: {spec: {infrastructureRef: {}}}}\n"})
	u.run("check", 0, "needs a registrationAddress", "1 object without a CRD (RKE2ControlPlane): run `capi-ls init --fetch`")
}

func TestANewerClusterAPI(t *testing.T) {
	u := newProviderUser(t)
	for _, name := range []string{"templates.yaml", "class.yaml", "cluster.yaml"} {
		u.write(name, fixture.Base(t, name))
	}
	u.edit("cluster.yaml", "  topology:", "  mascot: crab\n  topology:")
	u.run("check", 1, "mascot")
	u.run("check --strict --capi-version v1.15", 0, "your v1.15 may have it", "assumed: aws v2.11.1, cluster-api v1.14.2")

	u.write("cluster.yaml", fixture.Base(t, "v1beta1/cluster.yaml"))
	u.run("check --capi-version v1.15", 0)
	u.run("check --capi-version v1.16", 1, "Cluster must move to v1beta2", "the assumed aws v2.11.1 follows only the v1beta1 contract")
	u.pin("{name: vsphere, version: v1.15.3}, {name: metal3, version: v1.13.2}")
	if printed := u.run("check --capi-version v1.16 aws.yaml", 1, ".capi-ls.yaml:2:38", "upgrade it to v1.16.0"); strings.Contains(printed,
		"metal3 v") {
		t.Errorf("a release that follows v1beta2 is listed: %s", printed)
	}
}

func TestADeadRuleFailsAStrictCheckOfAnyFile(t *testing.T) {
	u := newUser(t, map[string]string{
		".capi-ls.yaml": "version: 1\npacks: [pack.yaml]\n", "a.yaml": machine("a", "size: small"),
		"pack.yaml": "\uFEFFversion: 1\r\ngroup: infrastructure.cluster.x-k8s.io\r\nkinds:\r\n- kind: ToyMachine\r\n  rules:\r\n" +
			"  - {at: spec.sise, message: no}\r\n",
	})
	u.run("check --strict a.yaml", 1, `pack.yaml:6:15: warning: no ToyMachine can have spec.sise; did you mean "size"?`,
		"1 mistake in a rule pack")
}

func TestAMisnamedConfigurationStopsTheCheck(t *testing.T) {
	u := newUser(t, map[string]string{".capi-ls.yml": "version: 1\n", "deep/a.yaml": machine("a", "size: small")})
	for _, command := range []string{"check", "check deep/a.yaml", "init"} {
		u.run(command, 2, ".capi-ls.yml: settings are read only from a file named .capi-ls.yaml")
	}
	u.run("check --exclude .capi-ls.yml", 0)
}

func TestAFileIsHeldToTheNeedsOfItsNeighbours(t *testing.T) {
	u := newProviderUser(t)
	u.write(".capi-ls.yaml", "version: 1\n")
	u.write("cluster.yaml", `apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: dev}
spec:
  clusterNetwork: {apiServerPort: 443}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AWSCluster, name: dev}
`)
	u.write("network.yaml", `apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSCluster
metadata: {name: dev}
spec:
  controlPlaneLoadBalancer: {loadBalancerType: nlb}
`)
	u.run("check cluster.yaml", 0, "cluster.yaml:5:35: warning: a load balancer of type nlb", "network.yaml:5")
	u.run("check network.yaml", 0, "0 warnings")
}
