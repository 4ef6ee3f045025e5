package admission

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	corehooks "sigs.k8s.io/cluster-api/core/webhooks/admission"

	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/shape"
)

// Class is an admitted ClusterClass, with the status that its controller would give it.
type Class struct {
	Hub   *clusterv1.ClusterClass
	Model *model.Class

	validators map[string]*shape.Validator // by variable
}

// Reconcile returns the class as a Cluster's webhook needs to find it.
func Reconcile(admitted *Result, written *model.Class) *Class {
	return reconcile(admitted.Hub.(*clusterv1.ClusterClass), written)
}

func reconcile(hub *clusterv1.ClusterClass, written *model.Class) *Class {
	class := *hub
	class.Status = clusterv1.ClusterClassStatus{
		ObservedGeneration: class.Generation,
		Conditions:         []metav1.Condition{{Type: clusterv1.ClusterClassVariablesReadyCondition, Status: metav1.ConditionTrue}},
	}
	for _, variable := range class.Spec.Variables {
		class.Status.Variables = append(class.Status.Variables, statusVariable(variable))
	}
	validators := map[string]*shape.Validator{}
	for _, variable := range written.Variables {
		if variable.Schema != nil {
			validators[variable.Name] = shape.NewValidator(variable.Schema)
		}
	}
	return &Class{&class, written, validators}
}

// Default fills in a Cluster's variables from the class's defaults.
func (c *Class) Default(cluster *clusterv1.Cluster) error {
	return corehooks.DefaultVariables(cluster, c.Hub).ToAggregate()
}

func statusVariable(variable clusterv1.ClusterClassVariable) clusterv1.ClusterClassStatusVariable {
	return clusterv1.ClusterClassStatusVariable{Name: variable.Name, Definitions: []clusterv1.ClusterClassStatusVariableDefinition{
		{From: clusterv1.VariableDefinitionFromInline, Required: variable.Required, Schema: variable.Schema},
	}}
}

// admitting returns the class as it admits a Cluster that sets the named variables.
// Where an extension brings variables of its own, any undeclared name may be one of them.
func (c *Class) admitting(names []string) *clusterv1.ClusterClass {
	if !c.Model.DiscoversVariables() {
		return c.Hub
	}
	class := *c.Hub
	class.Status = *class.Status.DeepCopy()
	anything := clusterv1.VariableSchema{OpenAPIV3Schema: clusterv1.JSONSchemaProps{XPreserveUnknownFields: new(true)}}
	added := map[string]bool{}
	for _, name := range names {
		if c.Model.Variable(name) == nil && !added[name] {
			added[name] = true
			class.Status.Variables = append(class.Status.Variables,
				statusVariable(clusterv1.ClusterClassVariable{Name: name, Schema: anything}))
		}
	}
	return &class
}
