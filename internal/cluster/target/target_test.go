package target_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/target"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

func newTarget(t *testing.T, featureGates map[string]bool) target.Target {
	t.Helper()
	catalog, err := schema.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	return target.New(release.Release{}, catalog, featureGates)
}

// request returns a v1beta2 object of one of Cluster API's own kinds.
func request(t *testing.T, cluster target.Target, kind, spec string) admission.Request {
	t.Helper()
	apiVersion := "cluster.x-k8s.io/v1beta2"
	if kind == "KubeadmControlPlane" {
		apiVersion = "controlplane." + apiVersion
	}
	value, err := manifest.ParseValue("{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: a}, spec: {" + spec + "}}")
	if err != nil {
		t.Fatal(err)
	}
	return admission.Request{Object: manifest.Map(value, nil), Version: cluster.Catalog.Version(apiVersion, kind)}
}

const (
	infrastructureRef = "infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: a}"
	machine           = "bootstrap: {dataSecretName: a}, " + infrastructureRef
	workers           = "clusterName: a, template: {metadata: {labels: {x: z}}, spec: {clusterName: a, " + machine + "}}"
	controlPlane      = "version: v1.34.1, machineTemplate: {spec: {" + infrastructureRef + "}}"
)

func TestFaultsHaveCodes(t *testing.T) {
	cluster := newTarget(t, nil)
	for name, c := range map[string]struct {
		kind, spec string
		code       admission.Code
		path       string
		args       []string
	}{
		"wrong type": {"Cluster", "paused: 3", admission.WrongType, "spec.paused", []string{"boolean"}},
		"no keys":    {"Cluster", "clusterNetwork: {}", admission.TooFewKeys, "spec.clusterNetwork", []string{"1"}},
		"no version": {"Machine", "clusterName: a, version: latest, " + machine, admission.NotAVersion, "spec.version", nil},
		"labels miss the selector": {
			"MachineDeployment", workers + ", selector: {matchLabels: {x: other}}",
			admission.LabelsMissSelector, "spec.template.metadata.labels", nil,
		},
		// Upstream says "same value" in both of these messages.
		"cluster names differ": {
			"MachineDeployment", strings.Replace(workers, "clusterName: a", "clusterName: b", 1) + ", selector: {matchLabels: {x: z}}",
			admission.ClusterNamesDiffer, "spec.clusterName", nil,
		},
		"timeouts differ": {
			"KubeadmControlPlane", controlPlane + `, kubeadmConfigSpec: {
				initConfiguration: {timeouts: {controlPlaneComponentHealthCheckSeconds: 10}},
				joinConfiguration: {timeouts: {controlPlaneComponentHealthCheckSeconds: 20}}}`,
			admission.TimeoutsDiffer, "spec.kubeadmConfigSpec.initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds", nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			faults := cluster.Create(request(t, cluster, c.kind, strings.ReplaceAll(c.spec, "\t", " "))).Faults
			if len(faults) != 1 || faults[0].Code != c.code || faults[0].Path.String() != c.path || !slices.Equal(faults[0].Args, c.args) {
				t.Errorf("got %+v, want code %d at %s with %q", faults, c.code, c.path, c.args)
			}
		})
	}
}

func TestAnUpdateHasCodesToo(t *testing.T) {
	cluster := newTarget(t, nil)
	stored := cluster.Create(request(t, cluster, "Machine", "clusterName: a, "+machine))
	faults := cluster.Update(request(t, cluster, "Machine", "clusterName: b, "+machine), admission.Previous{Object: stored}).Faults
	if len(faults) != 1 || faults[0].Code != admission.Immutable || faults[0].Path.String() != "spec.clusterName" {
		t.Errorf("got %+v, want spec.clusterName to be immutable", faults)
	}
}

func TestAnUnrecognisedMessageIsPassedOn(t *testing.T) {
	cluster := newTarget(t, nil)
	faults := cluster.Create(request(t, cluster, "KubeadmControlPlane", controlPlane+", replicas: 2")).Faults
	const upstreams = "cannot be an even number when etcd is stacked"
	if len(faults) != 1 || faults[0].Code != admission.Unrecognised || faults[0].Text != upstreams {
		t.Errorf("got %+v, want no code and the text %q", faults, upstreams)
	}
}

func TestTargetsWithDifferentGatesAreUsedAtOnce(t *testing.T) {
	var group sync.WaitGroup
	for i := range 8 {
		enabled := i%2 == 0
		cluster := newTarget(t, map[string]bool{"MachinePool": enabled})
		pool := request(t, cluster, "MachinePool", workers)
		group.Go(func() {
			for range 100 {
				faults := cluster.Create(pool).Faults
				disabled := len(faults) == 1 && faults[0].Code == admission.FeatureDisabled
				if enabled && len(faults) > 0 || !enabled && !disabled {
					t.Errorf("with MachinePool set to %t: %+v", enabled, faults)
					return
				}
			}
		})
	}
	group.Wait()
}
