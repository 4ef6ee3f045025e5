package admission

import (
	"encoding/json"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// defaultFast fills in a Cluster's variables as its defaulting webhook would, if the fast validator accepts every value, and reports
// whether it did. Otherwise it changes nothing, and the webhook is left to judge. The webhook compiles each variable's schema again
// for each Cluster, which here is done once for the class. A property test checks that the two agree.
//
// BenchmarkCluster defends it: without it, a fleet whose classes have many variables takes over an eighth longer.
func (c *Class) defaultFast(cluster *clusterv1.Cluster, written map[string]any) bool {
	if !strings.HasPrefix(cluster.Spec.Topology.Version, "v") {
		return false
	}
	topology := cluster.Spec.Topology.DeepCopy()
	complete := c.defaultList(&topology.Variables, written, topologyPath.Child("variables"))
	overrides := func(list *[]clusterv1.ClusterVariable, part manifest.Path) {
		complete = complete && c.defaultList(list, written, part.Child("variables", "overrides"))
	}
	overrides(&topology.ControlPlane.Variables.Overrides, topologyPath.Child("controlPlane"))
	for i := range topology.Workers.MachineDeployments {
		overrides(&topology.Workers.MachineDeployments[i].Variables.Overrides, topologyPath.Child(model.DeploymentPart.List()...).Index(i))
	}
	for i := range topology.Workers.MachinePools {
		overrides(&topology.Workers.MachinePools[i].Variables.Overrides, topologyPath.Child(model.PoolPart.List()...).Index(i))
	}
	for _, variable := range c.Model.Variables {
		if slices.ContainsFunc(topology.Variables, func(v clusterv1.ClusterVariable) bool { return v.Name == variable.Name }) {
			continue
		}
		if variable.Schema == nil || variable.Schema.Default.Object != nil {
			encoded, valid := c.defaulted(variable.Name, nil)
			topology.Variables = append(topology.Variables, clusterv1.ClusterVariable{Name: variable.Name, Value: encoded})
			complete = complete && valid
		} else if variable.Required {
			return false
		}
	}
	if complete {
		cluster.Spec.Topology = *topology
	}
	return complete
}

var topologyPath = manifest.P("spec.topology")

func (c *Class) defaultList(list *[]clusterv1.ClusterVariable, written map[string]any, path manifest.Path) bool {
	entries := manifest.List(written, path)
	if len(entries) != len(*list) {
		return false
	}
	for i, variable := range *list {
		value, _ := manifest.Get(entries[i], manifest.Path{"value"})
		encoded, valid := c.defaulted(variable.Name, value)
		if value == nil || !valid || slices.ContainsFunc((*list)[:i], func(v clusterv1.ClusterVariable) bool {
			return v.Name == variable.Name
		}) {
			return false
		}
		(*list)[i].Value = encoded
	}
	return true
}

// defaulted takes nil for the variable's own default.
func (c *Class) defaulted(name string, value any) (encoded apiextensionsv1.JSON, valid bool) {
	validator := c.validators[name]
	if validator == nil {
		return encoded, false
	}
	if value == nil {
		value = c.Model.Variable(name).Schema.Default.Object
	}
	if value, valid = validator.AcceptsFast(value); !valid {
		return encoded, false
	}
	raw, err := json.Marshal(value)
	return apiextensionsv1.JSON{Raw: raw}, err == nil
}
