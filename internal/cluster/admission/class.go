package admission

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	corehooks "sigs.k8s.io/cluster-api/core/webhooks/admission"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Class is an admitted ClusterClass, with the status that its controller would give it.
type Class struct {
	Hub   *clusterv1.ClusterClass
	Model *model.Class
	// Unknowns are the parts of the class that no Cluster can be held against.
	Unknowns model.Unknowns

	validators map[string]*shape.Validator // by variable
}

// Reconcile returns the class as a Cluster's webhook needs to find it.
func Reconcile(admitted *Result, written *model.Class, unknowns model.Unknowns) *Class {
	class := reconcile(admitted.Hub.(*clusterv1.ClusterClass), written)
	class.Unknowns = unknowns
	return class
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
	return &Class{Hub: &class, Model: written, validators: validators}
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

// hides reports whether a fault in the variables of a Cluster rests on a part of the class that is unknown.
func (c *Class) hides(cluster map[string]any, fault Fault) bool {
	switch entry := model.VariableEntry(fault.Path); {
	case fault.Stage != Webhook:
		return false
	case fault.Code == VariableRequired:
		return c.Unknowns.HidesRequired(fault.Args[0])
	case entry != nil:
		return c.Unknowns.HidesLimits(manifest.String(cluster, entry.Child("name")))
	}
	return c.Unknowns.Variables && fault.Path.Last() == "variables"
}

// admitting returns the class with any value allowed for those of some variables that it does not declare.
func (c *Class) admitting(names []string) *clusterv1.ClusterClass {
	if names == nil {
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
