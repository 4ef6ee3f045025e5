package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

func withExampleTest(t *testing.T) *user {
	u := newUser(t, nil)
	u.write("crds/toy.yaml", "")
	for _, name := range []string{"class.yaml", "cluster.yaml", "toy-provider.yaml", "standard.capi-test.yaml"} {
		u.write(name, fixture.Read(t, filepath.Join(clitest.Root(), "examples", name)))
	}
	return u
}

func TestAFailedClassTestShowsTheValueAndItsPatch(t *testing.T) {
	u := withExampleTest(t)
	u.run("test standard.capi-test.yaml", 0, "3 tests passed and 0 failed")
	u.edit("class.yaml", "default: medium", "default: small")
	u.run("test", 1, "FAIL workers are of medium size", `spec.template.spec.size is "small"`, `patch "workers" writes it`)
	u.run("test --format junit", 1, `failures="1"`, `name="only the four regions will do"`)
}

func TestAClassTestThatCannotHoldFails(t *testing.T) {
	for _, c := range []struct {
		old, replacement, words string
		code                    int
	}{
		{"kind: ToyMachineTemplate", "kind: ToyMachine", "the Cluster generates no ToyMachine", 1},
		{"workerClass: worker", "workerClass: gpu", `no worker of the class "gpu"`, 1},
		{"size == 'medium'", "size", "not true or false", 1},
		{"region: moon", "region: west", "the Cluster draws no error", 1},
		{"refused: region", "refused: size", "refused for another reason", 1},
		{"workerSize: large", "workerSize: huge", "the Cluster draws an error", 1},
		{"  refused:", "  cluster: none.yaml\n  refused:", "none.yaml is no file", 1},
		{"refused:", "refuse:", `did you mean "refused"`, 2},
		{"version: 1", "version: 2", "reads version 1", 2},
		{"class: standard", "class: other", "other", 2},
	} {
		t.Run(c.replacement, func(t *testing.T) {
			u := withExampleTest(t)
			u.edit("standard.capi-test.yaml", c.old, c.replacement)
			u.run("test", c.code, c.words)
		})
	}
}

func TestAClassTestStartsFromARealCluster(t *testing.T) {
	u := withExampleTest(t)
	u.write("standard.capi-test.yaml", "\uFEFFversion: 1\r\nclass: standard\r\ntests:\r\n- name: région\r\n  cluster: cluster.yaml\r\n"+
		"  kubernetesVersion: v1.35.0\r\n  expect:\r\n  - {kind: ToyCluster, that: object.spec.region == 'west'}\r\n"+
		"  - {kind: KubeadmControlPlane, that: object.spec.version == 'v1.35.0'}\r\n")
	u.run("test --coverage", 0, "1 test passed", `nothing sets the variable "workerSize"`, `the condition of the patch "audit" false`)
}

func TestOneLineOfAClassGivesOneFinding(t *testing.T) {
	u := withExampleTest(t)
	for _, name := range []string{"north", "south"} {
		u.write(name+".yaml", strings.Replace(u.read("cluster.yaml"), "name: production", "name: "+name, 1))
	}
	u.write("class.yaml", strings.NewReplacer("- name: audit\n    required", "- name: audits\n    required", ".audit",
		".audits").Replace(u.read("class.yaml")))
	u.run("check", 1, "1 error and", "class.yaml:", `in Cluster "north"`, "breaks Clusters")
	u.run("check --fix --unsafe", 0)
}
