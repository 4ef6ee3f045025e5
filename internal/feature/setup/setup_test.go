package setup_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/feature/setup"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

type files = map[string]string

// survey is a workspace, the settings that it must get below the version, and some words of their explanation.
type survey struct {
	files    files
	settings string
	says     []string
}

func object(apiVersion, kind, name, spec string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata:\n  name: %s\nspec: %s\n", apiVersion, kind, name, spec)
}

func infra(version, kind string) string {
	return object("infrastructure.cluster.x-k8s.io/"+version, kind, "a", "{}")
}

func operator(kind, name, spec string) string {
	return object("operator.cluster.x-k8s.io/v1alpha2", kind, name, spec)
}

func turtles(name, spec string) string {
	return object("turtles-capi.cattle.io/v1alpha1", "CAPIProvider", name, spec)
}

func cluster(name string) string {
	return object("cluster.x-k8s.io/v1beta2", "Cluster", name, "{paused: true}")
}

// pins writes NAME, or NAME VERSION, as entries of the configuration.
func pins(entries ...string) string {
	written := "providers:\n"
	for _, entry := range entries {
		written += "- name: " + strings.Replace(entry, " ", "\n  version: ", 1) + "\n"
	}
	return written
}

// run holds each survey to its settings, as it is written and with a BOM and CRLF. A second run must add nothing.
func run(t *testing.T, surveys map[string]survey) {
	fixture.NeedProviders(t)
	t.Setenv("CAPI_LS_CACHE", t.TempDir())
	for name, c := range surveys {
		t.Run(name, func(t *testing.T) {
			restyled := maps.Clone(c.files)
			for name, content := range restyled {
				if restyled[name] = strings.ReplaceAll(content, "\n", "\r\n"); !strings.Contains(name, "templates/") {
					restyled[name] = text.BOM + restyled[name]
				}
			}
			for _, texts := range []files{c.files, restyled} {
				dir := fixture.Dir(t, texts)
				plan := initialize(t, dir)
				written := strings.ReplaceAll(strings.TrimPrefix(fixture.Read(t, filepath.Join(dir, config.FileName)), text.BOM), "\r\n", "\n")
				explanation := strings.Join(plan.Explanation(), "\n")
				if want := "version: 1\n" + c.settings; written != want {
					t.Fatalf("got\n%swant\n%s%s", written, want, explanation)
				}
				for _, words := range c.says {
					if !strings.Contains(explanation, words) {
						t.Errorf("want %q in:\n%s", words, explanation)
					}
				}
				if again := initialize(t, dir); again.Settings != nil {
					t.Errorf("a second run adds %v", again.Settings)
				}
			}
		})
	}
}

func initialize(t *testing.T, dir string) setup.Plan {
	t.Helper()
	plan, err := setup.Init(t.Context(), dir, workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestProvidersInUse(t *testing.T) {
	run(t, map[string]survey{
		"none": {files{"a.yaml": "a: b\n"}, "", nil},
		"a release that serves the version": {
			files{"a.yaml": infra("v1alpha7", "OpenStackCluster")}, pins("openstack v0.11.8"),
			[]string{"guessed since OpenStackCluster is in use", "serves v1alpha7"},
		},
		"a release that serves both versions": {
			files{"a.yaml": infra("v1alpha6", "OpenStackCluster") + infra("v1beta1", "OpenStackMachine")}, pins("openstack v0.10.8"), nil,
		},
		"left to the fetch": {files{"a.yaml": infra("v1beta1", "MaasCluster")}, pins("maas"), []string{"the fetch takes"}},
		"built in":          {files{"a.yaml": infra("v1beta2", "AWSCluster")}, "", []string{"the built-in v2.11.1 is assumed"}},
		"released apart": {
			files{"a.yaml": object("controlplane.cluster.x-k8s.io/v1alpha3", "TalosControlPlane", "a", "{}")},
			pins("control-plane-talos v0.5.12"), nil,
		},
		"only named by a class": {
			files{"a.yaml": object("cluster.x-k8s.io/v1beta2", "ClusterClass", "a",
				"{infrastructure: {templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: OCIClusterTemplate, name: a}}}")},
			pins("oci v0.24.0"), nil,
		},
		"CRDs at hand": {
			files{"a.yaml": infra("v1beta2", "AWSCluster"), "crds.yaml": strings.NewReplacer("Toy", "AWS", "toy", "aws").Replace(toyCRDs(t))},
			"", []string{"aws needs no pin"},
		},
		"a syntax error": {files{"a.yaml": infra("v1beta2", "AWSCluster") + "\ta: b\n"}, "", []string{`"a.yaml" could not be read in full`}},
		"not known":      {files{"a.yaml": infra("v1", "ToyCluster")}, "", []string{`the provider of "ToyCluster" is not known`}},
		"too old for the built-in CRDs": {
			files{"a.yaml": object("cluster.x-k8s.io/v1alpha4", "Cluster", "a", "{}")}, pins("cluster-api v1.5.8", "kubeadm v1.5.8"), nil,
		},
	})
}

func toyCRDs(t *testing.T) string { return fixture.Read(t, fixture.CRDPath()) }

func TestStatedProviders(t *testing.T) {
	aws := infra("v1beta2", "AWSCluster")
	clusterctl := "providers:\n- name: aws\n  type: InfrastructureProvider\n" +
		"  url: https://github.com/kubernetes-sigs/cluster-api-provider-aws/releases/v2.8.0/infrastructure-components.yaml\n"
	run(t, map[string]survey{
		"the Operator": {
			files{"a.yaml": operator("CoreProvider", "cluster-api", "{version: v1.11.2}") +
				operator("InfrastructureProvider", "gcp", "\n  version: v1.9.0")},
			"clusterAPI: v1.11\n" + pins("cluster-api v1.11.2", "kubeadm v1.11.2", "gcp v1.9.0"),
			[]string{"gcp v1.9.0, since a.yaml:13 says so"},
		},
		"a broken clusterctl.yaml": {
			files{"clusterctl.yaml": clusterctl + "\tversion: v1\n"}, "", []string{"clusterctl.yaml:5 is not valid YAML"},
		},
		"a fork": {
			files{"a.yaml": turtles("toy", "{type: infrastructure, version: v1.0.0, fetchConfig: {url: 'https://github.com/our/toy/releases'}}")},
			pins("infrastructure-toy v1.0.0") +
				"  source: https://github.com/our/toy/releases/download/v1.0.0/infrastructure-components.yaml\n", nil,
		},
		"a URL with a credential": {
			files{"a.yaml": turtles("toy", "{type: infrastructure, fetchConfig: {url: 'https://me:secret@example.com/v1.0.0/components.yaml'}}")},
			"", []string{"but not where to fetch it"},
		},
		"Turtles": {
			files{"a.yaml": turtles("ours", "{name: aws, type: infrastructure, version: v2.9.1}")}, pins("aws v2.9.1"), nil,
		},
		"clusterctl.yaml": {
			files{"a.yaml": aws, "clusterctl.yaml": clusterctl}, pins("aws v2.8.0"), []string{"guessed since clusterctl.yaml:4"},
		},
		"clusterctl.yaml, unused": {files{"clusterctl.yaml": clusterctl}, "", nil},
		"what is installed beats what is offered": {
			files{"a.yaml": aws + turtles("aws", "{type: infrastructure, version: v2.7.0}"), "clusterctl.yaml": clusterctl},
			pins("aws v2.7.0"), []string{`other places say "v2.8.0"`},
		},
		"the highest of two": {
			files{
				"a.yaml": turtles("aws", "{type: infrastructure, version: v2.10.0}"),
				"b.yaml": turtles("aws", "{type: infrastructure, version: v2.9.0}"),
			},
			pins("aws v2.10.0"), nil,
		},
		"a test's input says nothing": {
			files{"a.yaml": aws, "test/e2e/a.yaml": turtles("aws", "{type: infrastructure, version: v1.0.0}")}, "", nil,
		},
		"a script": {
			files{"a.yaml": aws, "up.sh": "clusterctl init --core cluster-api:v1.12.1 \\\n  --infrastructure aws:v2.9.0,gcp\n"},
			"clusterAPI: v1.12\n" + pins("cluster-api v1.12.1", "kubeadm v1.12.1", "aws v2.9.0"), nil,
		},
		"a kustomization's URL": {
			files{
				"kustomization.yaml": "resources:\n" +
					"- https://github.com/kubernetes-sigs/cluster-api/releases/download/v1.14.0/core-components.yaml\n",
			},
			"clusterAPI: v1.14\n", nil,
		},
		"docker follows the core": {
			files{"a.yaml": infra("v1beta1", "DockerCluster") + turtles("cluster-api", "{type: core, version: v1.10.4}")},
			"clusterAPI: v1.10\n" + pins("cluster-api v1.10.4", "kubeadm v1.10.4", "docker v1.10.4"), nil,
		},
		"a release that is too new": {files{"a.yaml": turtles("cluster-api", "{type: core, version: v1.99.0}")}, "", []string{"not known"}},
		"vendored components": {
			files{"a.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: capi
  labels: {cluster.x-k8s.io/provider: cluster-api}
spec:
  template:
    spec:
      containers:
      - name: manager
        image: example.com:5000/controller:v1.14.1
        args: ["--feature-gates=MachinePool=false,RuntimeSDK=${EXP_RUNTIME_SDK:=false}"]
`},
			"clusterAPI: v1.14\nfeatureGates:\n  MachinePool: false\n", nil,
		},
		"the Operator's chart, in texts": {
			operatorRelease("{core: 'capi:cluster-api:v1.14.2', infrastructure: 'aws:v2.8.1;gcp', " +
				"manager: {featureGates: {core: {RuntimeSDK: true}}}}"),
			"clusterAPI: v1.14\n" + pins("aws v2.8.1", "gcp") + "featureGates:\n  RuntimeSDK: true\n", nil,
		},
		"the Operator's chart, in mappings": {
			operatorRelease("{core: {cluster-api: {manager: {featureGates: {MachinePool: false}}}}, infrastructure: {aws: {version: v2.8.1}}}"),
			pins("aws v2.8.1") + "featureGates:\n  MachinePool: false\n", []string{"1 chart from a repository must be fetched"},
		},
	})
}

func operatorRelease(values string) files {
	return files{"a.yaml": object("source.toolkit.fluxcd.io/v1", "HelmRepository", "charts", "{url: 'https://charts.example'}") +
		object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "operator",
			"\n  chart: {spec: {chart: cluster-api-operator, sourceRef: {kind: HelmRepository, name: charts}}}\n  values: "+values)}
}

func TestGates(t *testing.T) {
	topology := object("cluster.x-k8s.io/v1beta2", "Cluster", "a", "{topology: {classRef: {name: a}, version: v1.34.0}}")
	run(t, map[string]survey{
		"variables": {
			files{"clusterctl.yaml": "CLUSTER_TOPOLOGY: \"false\"\nEXP_RUNTIME_SDK: true\n"},
			"featureGates:\n  ClusterTopology: false\n  RuntimeSDK: true\n", nil,
		},
		"off, and yet needed": {files{"clusterctl.yaml": "CLUSTER_TOPOLOGY: false\n", "a.yaml": topology}, "", []string{"so it is left on"}},
		"on in one of two": {
			files{
				"a/clusterctl.yaml": "EXP_MACHINE_POOL: false\n",
				"b.yaml":            turtles("cluster-api", "{type: core, features: {machinePool: true}}"),
			},
			"featureGates:\n  MachinePool: true\n", nil,
		},
	})
}

func TestSubstitution(t *testing.T) {
	const script, envsubst = "envsubst < a.yaml | kubectl apply -f -\n", "substitution: envsubst\n"
	flux := object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "a", "\n  path: ./clusters\n  postBuild:\n    substitute: {NAME: a}\n"+
		"  sourceRef: {kind: GitRepository, name: flux-system}")
	run(t, map[string]survey{
		"no placeholder": {files{"a.yaml": cluster("a"), "up.sh": script}, "", nil},
		"no sign":        {files{"a.yaml": cluster("${NAME}")}, "", []string{"taken to be clusterctl's"}},
		"a script":       {files{"a.yaml": cluster("${NAME}"), "up.sh": script}, envsubst, []string{"guessed since up.sh runs it"}},
		"no braces":      {files{"a.yaml": cluster("$NAME")}, envsubst, nil},
		"a default":      {files{"a.yaml": cluster("${NAME:=a}"), "up.sh": script}, "", nil},
		"clusterctl's name": {
			files{"cluster-template.yaml": cluster("${NAME}"), "up.sh": script}, "", []string{"named as its templates are"},
		},
		"clusterctl's envsubst": {
			files{"a.yaml": cluster("${NAME}"), "Makefile": "go install github.com/drone/envsubst/v2\n" + script}, "", nil,
		},
		"Flux": {files{"clusters/a.yaml": cluster("${NAME}"), "flux.yaml": flux}, "substitution: flux\n", nil},
	})
}

func TestCharts(t *testing.T) {
	withChart := func(more files) files {
		more["chart/Chart.yaml"], more["chart/values.yaml"] = "apiVersion: v2\nname: fleet\nversion: 1.0.0\n", "paused: true\nzone: a\n"
		more["chart/templates/a.yaml"] = object("cluster.x-k8s.io/v1beta2", "Cluster", "{{ .Release.Name }}",
			"\n  paused: {{ .Values.paused }}\n  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyCluster, name: a}")
		return more
	}
	run(t, map[string]survey{
		"layers": {
			withChart(files{"env/common.yaml": "paused: false\nzone: b\n", "env/values-prod.yaml": "zone: c\n", "other.yaml": "a: b\nzone: c\n"}),
			"charts:\n- path: chart\n  release: prod\n  values:\n  - env/common.yaml\n  - env/values-prod.yaml\n", []string{"guessed"},
		},
		"values that draw errors": {
			withChart(files{"values-prod.yaml": "paused: 7\n"}),
			"charts:\n- path: chart\n  release: prod\n  values:\n  - values-prod.yaml\n",
			[]string{`errors with the values in "values-prod.yaml"`},
		},
		"a helmfile": {
			withChart(files{
				"helmfile.yaml": "releases:\n- {name: one, namespace: fleet, chart: ./chart, values: [a.yaml]}\n",
				"a.yaml":        "paused: 7\n",
			}),
			"charts:\n- path: chart\n  release: one\n  namespace: fleet\n  values:\n  - a.yaml\n", []string{"since helmfile.yaml:2 says so"},
		},
	})
}

func TestWhatIsWrittenStays(t *testing.T) {
	const written = "# Ours.\nclusterAPI: v1.12 # for now\nproviders:\n  - {name: aws, version: v2.7.0}\n"
	run(t, map[string]survey{
		"settings and comments": {
			files{
				config.FileName: "version: 1\n" + written,
				"a.yaml": turtles("cluster-api", "{type: core, version: v1.13.0}") + turtles("aws", "{type: infrastructure, version: v2.9.0}") +
					infra("v1beta1", "HetznerCluster"),
			},
			written + "  - name: hetzner\n    version: v1.1.8\n", []string{"the release is left at v1.12", "aws is left at v2.7.0"},
		},
		"another workspace inside": {
			files{"a.yaml": infra("v1beta1", "HetznerCluster"), "0/" + config.FileName: "version: 1\n",
				"0/a.yaml": infra("v1beta2", "OCICluster")},
			pins("hetzner v1.1.8"), nil,
		},
	})
}
