package topology

import (
	"encoding/json"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// MadeUp returns a Cluster of the class with one worker of each worker class, and with values for some variables, by name.
// Its error is that of a value which the class refuses.
func (b *Blueprint) MadeUp(values map[string]any) (Cluster, error) {
	c, hub, replicas := b.Class.Model, b.Class.Hub, new(int32(3))
	cluster := &clusterv1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Name: placeholder.StandIn("<cluster>"), Namespace: hub.Namespace},
		Spec: clusterv1.ClusterSpec{
			ClusterNetwork: clusterv1.ClusterNetwork{
				ServiceDomain: "cluster.local",
				Pods:          clusterv1.NetworkRanges{CIDRBlocks: []string{"192.168.0.0/16"}},
				Services:      clusterv1.NetworkRanges{CIDRBlocks: []string{"10.96.0.0/12"}},
			},
			Topology: clusterv1.Topology{
				ClassRef: clusterv1.ClusterClassRef{Name: hub.Name}, Version: placeholder.VersionStandIn("<version>"),
			},
		},
	}
	spec := &cluster.Spec.Topology
	if versions := hub.Spec.KubernetesVersions; len(versions) > 0 {
		spec.Version = versions[len(versions)-1]
	}
	if c.Slot(model.ControlPlanePart, "", model.InfraMachine) != nil {
		spec.ControlPlane.Replicas = replicas
	}
	for i, name := range c.WorkerNames(model.DeploymentPart) {
		spec.Workers.MachineDeployments = append(spec.Workers.MachineDeployments,
			clusterv1.MachineDeploymentTopology{Class: name, Name: fmt.Sprint("md-", i), Replicas: replicas})
	}
	for i, name := range c.WorkerNames(model.PoolPart) {
		spec.Workers.MachinePools = append(spec.Workers.MachinePools,
			clusterv1.MachinePoolTopology{Class: name, Name: fmt.Sprint("mp-", i), Replicas: replicas})
	}
	for _, variable := range c.Variables {
		if value, set := values[variable.Name]; set {
			encoded, _ := json.Marshal(value) // samples are JSON values
			spec.Variables = append(spec.Variables,
				clusterv1.ClusterVariable{Name: variable.Name, Value: apiextensionsv1.JSON{Raw: encoded}})
		}
	}
	return Cluster{Hub: cluster, MadeUp: true, HasNetwork: true}, b.Class.Default(cluster)
}

// Variables returns a text that is equal for two Clusters if they have the same values, defaults included.
func (c Cluster) Variables() string { return fmt.Sprintf("%s", c.Hub.Spec.Topology.Variables) }
