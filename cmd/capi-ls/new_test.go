package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

// newCluster writes a new Cluster to a file, which must then check clean and in full.
func (u *user) newCluster(arguments string, wanted ...string) string {
	u.Helper()
	u.write("new.yaml", u.run("new cluster fresh --exclude new.yaml "+arguments, 0, wanted...))
	u.run("check --strict", 0)
	if report := u.run("check --fail-on error", 0); strings.Contains(report, "new.yaml:") && !strings.Contains(report, "deprecated") {
		u.Errorf("the new Cluster has findings:\n%s", report)
	}
	return u.read("new.yaml")
}

func TestNewCluster(t *testing.T) {
	u := withExamples(t)
	written := u.newCluster("--class standard", "version: v1.34.1\n", "    - name: region\n      value: north\n",
		"    # Keeps an audit log on the control plane.\n    # Optional: object.\n    # - name: audit\n")
	u.write("new.yaml", regexp.MustCompile(`# (- name|  )`).ReplaceAllString(written, "$1"))
	u.run("check --strict --fail-on warning", 0)
	u.run("render --cluster fresh", 0, "audit-log-maxage")

	u.run("new cluster a --class standard --kubernetes-version ${VERSION} --namespace fleet", 0, "version: ${VERSION}\n", "namespace: fleet")
	u.run("new cluster a --class standard --kubernetes-version latest", 1, "error: ", "latest")
	u.run("new cluster Not_A_Name --class standard", 2, "is not a valid name")
	u.run("new cluster a", 2, "needs --class")
}

func TestNewClusterHasTheVersionOfItsClass(t *testing.T) {
	u := newUser(t, map[string]string{
		"class.yaml": fixture.Base(t, "v1beta1/class.yaml"), "templates.yaml": fixture.Base(t, "v1beta1/templates.yaml"),
	})
	u.newCluster("--class old", "apiVersion: cluster.x-k8s.io/v1beta1\n", "    class: old\n")
}

func TestNewClusterFitsEachSchema(t *testing.T) {
	for schema, want := range map[string]string{
		`{type: string}`: "change-me", `{type: string, example: ours}`: "ours", `{type: string, default: "yes"}`: `"yes"`,
		`{type: string, maxLength: 3}`: "cha", `{type: string, minLength: 10}`: "change-mex", `{type: string, format: cidr}`: "192.0.2.0/24",
		`{type: string, pattern: "^ami-[0-9a-f]{4}$"}`: "ami-1111", `{type: string, pattern: "^(v\\d+\\.)+[A-Z]$"}`: "v1.X",
		`{type: string, format: password}`: "${DISK_NAME}",
		`{type: string, x-kubernetes-validations: [{rule: "self.endsWith('.io')"}], maxLength: 20}`: "${DISK_NAME}",
		`{type: integer, minimum: 10, exclusiveMinimum: true}`:                                      "11", `{type: integer, maximum: -2}`: "-2",
		`{type: boolean}`: "false", `{type: array, minItems: 2, items: {type: integer}}`: "\n      - 1\n      - 1",
		`{type: object, required: [a], properties: {a: {type: string, enum: [b]}, c: {type: string}}}`: "\n        a: b\n    #",
	} {
		t.Run(schema, func(t *testing.T) {
			u := withExamples(t)
			u.edit("class.yaml", "  - name: workerSize\n", "  - {name: diskName, required: true, schema: {openAPIV3Schema: "+schema+"}}\n"+
				"  - name: workerSize\n")
			u.write("cluster.yaml", "")
			if written := u.newCluster("--class standard"); !strings.Contains(strings.ReplaceAll(written, "value: ", "value:"), "value:"+want) {
				t.Errorf("want the value %s in:\n%s", want, written)
			}
		})
	}
}

func TestNewClusterGivesWhatThePatchesNeed(t *testing.T) {
	u := withExamples(t)
	u.write("cluster.yaml", "")
	u.edit("class.yaml", "        enum: [small, medium, large]\n        default: medium\n", "")
	u.edit("class.yaml", "{{ .builtin.cluster.name }}", "{{ index .builtin.cluster.network.pods 0 }}")
	u.newCluster("--class standard", "patches need it: string.\n    - name: workerSize\n      value: small\n", "    pods:\n      cidrBlocks:")

	u.edit("class.yaml", "/spec/template/spec/image", "/spec/template/spec/absent/image")
	u.run("new cluster a --class standard", 1, "kind: Cluster", "error: ", "absent")
}

func TestRenderMakesUpAClusterForAClassWithout(t *testing.T) {
	u := withExamples(t)
	u.run("render class.yaml", 0, "name: example", "kind: MachineDeployment\n", `ClusterClass "standard": rendered for the made-up Cluster`)
	if output := u.run("render --class standard", 0, "name: example"); strings.Contains(output, "production") {
		t.Errorf("--class renders a real Cluster:\n%s", output)
	}
	u.run("render class.yaml --cluster production", 2, "there is no Cluster with a topology")
}
