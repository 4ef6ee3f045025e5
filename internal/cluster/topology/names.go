package topology

import (
	"cmp"
	"hash/fnv"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/exp/topology/scope"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Upstream ends names with five random characters. Here those come from a hash of the object's place, so every run gives the same names.
const (
	randomMark     = "0x0x0"
	randomAlphabet = "bcdfghjklmnpqrstvwxz2456789"
)

var randomField = regexp.MustCompile(`\$?\.random\b`)

// fixRandom makes a naming template, or the default one, print randomMark.
func fixRandom(template *string, worker model.TopologyPart) {
	switch {
	case *template != "":
		*template = randomField.ReplaceAllString(*template, `"`+randomMark+`"`)
	case worker == "":
		*template = "{{ .cluster.name }}-" + randomMark
	default:
		*template = "{{ .cluster.name }}-{{ ." + string(worker) + ".topologyName }}-" + randomMark
	}
}

// rename fixes the random part of an object's name, and returns the name. Only a name from a naming template may lack one.
func rename(object client.Object, fromTemplate bool, place ...string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(strings.Join(place, "/")))
	suffix := make([]byte, len(randomMark))
	for i, sum := 0, hash.Sum64(); i < len(suffix); i, sum = i+1, sum/uint64(len(randomAlphabet)) {
		suffix[i] = randomAlphabet[sum%uint64(len(randomAlphabet))]
	}
	name := object.GetName()
	if !fromTemplate || len(name) == validation.DNS1123LabelMaxLength {
		name = name[:len(name)-len(suffix)] + randomMark
	}
	object.SetName(strings.ReplaceAll(name, randomMark, string(suffix)))
	return object.GetName()
}

// HasRandomEnd reports whether a name ends as a generated one does by default.
func HasRandomEnd(name string) bool {
	end := name[strings.LastIndex(name, "-")+1:]
	return len(end) == len(randomMark) && strings.Trim(end, randomAlphabet) == ""
}

// WithUnknownEnd returns a generated name with a stand-in for the part that is random in a cluster.
func WithUnknownEnd(name string) string {
	return name[:max(0, len(name)-len(randomMark))] + placeholder.StandIn("<random>")
}

// partName is a part of a topology, with a name if it is a worker.
type partName struct {
	part model.TopologyPart
	name string
}

// fixNames gives the generated objects names that are the same in every run. The main object of an existing part keeps its own.
func fixNames(state *scope.ClusterState, existing map[partName]string) {
	cluster, plane := state.Cluster, state.ControlPlane
	nameMain := func(object client.Object, part partName, place ...string) string {
		object.SetName(cmp.Or(existing[part], rename(object, true, place...)))
		return object.GetName()
	}
	cluster.Spec.InfrastructureRef.Name = nameMain(state.InfrastructureCluster, partName{part: model.ClusterPart},
		cluster.Name, "infrastructure")
	cluster.Spec.ControlPlaneRef.Name = nameMain(plane.Object, partName{part: model.ControlPlanePart}, cluster.Name, "control plane")
	if plane.MachineHealthCheck != nil {
		plane.MachineHealthCheck.Name = plane.Object.GetName()
	}
	if machines := plane.InfrastructureMachineTemplate; machines != nil {
		before := machines.GetName()
		rename(machines, false, cluster.Name, "control plane machines")
		for _, pattern := range model.MachineRefPatterns {
			if path := manifest.P("spec." + pattern + ".name"); manifest.String(plane.Object.Object, path) == before {
				manifest.Set(plane.Object.Object, path, machines.GetName())
			}
		}
	}
	renameWorker := func(worker client.Object, spec *clusterv1.MachineSpec,
		bootstrap, infrastructure *unstructured.Unstructured, kind string, part partName) {
		nameMain(worker, part, cluster.Name, kind, part.name)
		spec.Bootstrap.ConfigRef.Name = rename(bootstrap, false, cluster.Name, kind, part.name, "bootstrap")
		spec.InfrastructureRef.Name = rename(infrastructure, false, cluster.Name, kind, part.name, "infrastructure")
	}
	for name, md := range state.MachineDeployments {
		renameWorker(md.Object, &md.Object.Spec.Template.Spec, md.BootstrapTemplate, md.InfrastructureMachineTemplate,
			"deployment", partName{model.DeploymentPart, name})
		if md.MachineHealthCheck != nil {
			md.MachineHealthCheck.Name = md.Object.Name
		}
	}
	for name, pool := range state.MachinePools {
		renameWorker(pool.Object, &pool.Object.Spec.Template.Spec, pool.BootstrapObject, pool.InfrastructureMachinePoolObject,
			"pool", partName{model.PoolPart, name})
	}
}
