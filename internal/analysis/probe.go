package analysis

import (
	"encoding/json"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/shape"
	"github.com/capi-ls/capi-ls/internal/topology"
)

// Probe is a made-up Cluster of a class, with one worker of each class, and what it generates.
type Probe struct {
	// Setting says which variables it sets: "only the required variables set".
	Setting string
	*topology.Result
}

// MadeUp returns a sampler for the values of made-up Clusters. Its strings are stand-ins, so no rule objects to them.
func MadeUp(optional, booleans bool) shape.Sampler {
	return shape.Sampler{Text: placeholder.StandIn("<text>"), Number: 3, Bool: booleans, Optional: optional}
}

// Probes generates the class's made-up Clusters. A class that cannot generate objects has none.
func (a *Analysis) Probes(class *Class) []Probe {
	if class.Blueprint == nil {
		return nil
	}
	var probes []Probe
	seen := map[string]bool{}
	for _, variant := range []struct {
		setting string
		all     bool
		sampler shape.Sampler
	}{
		{"only the required variables set", false, MadeUp(false, false)},
		{"every variable set", true, MadeUp(true, true)},
		{"every variable set, but no optional property", true, MadeUp(false, true)},
	} {
		cluster := class.madeUpCluster(class.MadeUpValues(variant.all, variant.sampler))
		if err := class.Admitted.Default(cluster); err != nil {
			continue
		}
		if values := fmt.Sprintf("%s", cluster.Spec.Topology.Variables); !seen[values] {
			seen[values] = true
			if result, err := class.Blueprint.Generate(a.ctx, topology.Cluster{Hub: cluster, MadeUp: true}); err == nil {
				probes = append(probes, Probe{variant.setting, result})
			}
		}
	}
	return probes
}

// ProbeWith generates the made-up Cluster that gives a class's variables some values. The class must have a Blueprint.
func (a *Analysis) ProbeWith(class *Class, values map[string]any) (*topology.Result, error) {
	cluster := class.madeUpCluster(values)
	if err := class.Admitted.Default(cluster); err != nil {
		return nil, err
	}
	return class.Blueprint.Generate(a.ctx, topology.Cluster{Hub: cluster, MadeUp: true})
}

// MadeUpValues returns, by name, a sample of every variable, or of each that a Cluster must set.
func (c *Class) MadeUpValues(all bool, sampler shape.Sampler) map[string]any {
	values := map[string]any{}
	for _, variable := range c.Variables {
		if all || variable.Required && (variable.Schema == nil || variable.Schema.Default.Object == nil) {
			values[variable.Name] = sampler.Sample(variable.Schema)
		}
	}
	return values
}

func (c *Class) madeUpCluster(values map[string]any) *clusterv1.Cluster {
	hub, replicas := c.Admitted.Hub, new(int32(3))
	cluster := &clusterv1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Name: placeholder.StandIn("<cluster>"), Namespace: hub.Namespace},
		Spec: clusterv1.ClusterSpec{
			ClusterNetwork: clusterv1.ClusterNetwork{
				ServiceDomain: "cluster.local",
				Pods:          clusterv1.NetworkRanges{CIDRBlocks: []string{"192.168.0.0/16"}},
				Services:      clusterv1.NetworkRanges{CIDRBlocks: []string{"10.96.0.0/12"}},
			},
			Topology: clusterv1.Topology{ClassRef: clusterv1.ClusterClassRef{Name: hub.Name}, Version: placeholder.VersionStandIn("<version>")},
		},
	}
	spec := &cluster.Spec.Topology
	if versions := hub.Spec.KubernetesVersions; len(versions) > 0 {
		spec.Version = versions[len(versions)-1]
	}
	if c.Slot(model.ControlPlaneHolder, "", model.InfraMachine) != nil {
		spec.ControlPlane.Replicas = replicas
	}
	for i, name := range c.WorkerNames(model.DeploymentHolder) {
		spec.Workers.MachineDeployments = append(spec.Workers.MachineDeployments, clusterv1.MachineDeploymentTopology{Class: name, Name: fmt.Sprint("md-", i), Replicas: replicas})
	}
	for i, name := range c.WorkerNames(model.PoolHolder) {
		spec.Workers.MachinePools = append(spec.Workers.MachinePools, clusterv1.MachinePoolTopology{Class: name, Name: fmt.Sprint("mp-", i), Replicas: replicas})
	}
	for _, variable := range c.Variables {
		if value, set := values[variable.Name]; set {
			encoded, _ := json.Marshal(value) // samples are JSON values
			spec.Variables = append(spec.Variables, clusterv1.ClusterVariable{Name: variable.Name, Value: apiextensionsv1.JSON{Raw: encoded}})
		}
	}
	return cluster
}
