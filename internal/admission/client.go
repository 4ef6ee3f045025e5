package admission

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	corehooks "sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/shape"
)

// Client answers the few reads that upstream's webhooks and generator make. Any other call panics.
type Client struct {
	client.Client
	// Classes are found by name; the first also answers to any other name.
	Classes []*clusterv1.ClusterClass
	// Clusters are those that use the class being updated.
	Clusters []clusterv1.Cluster
	// Contract and APIVersion are what every CRD's contract label says.
	Contract, APIVersion string
	// SettledVersion is the version that the control plane has finished upgrading to.
	SettledVersion string
}

// Get implements client.Reader.
func (c *Client) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	switch into := into.(type) {
	case *ipamv1.IPAddressClaim:
		if key.Name == "" || rest.IsValidPathSegmentName(key.Name) != nil {
			return fmt.Errorf("%q is not a name", key.Name) // a real client refuses to ask
		}
	case *clusterv1.ClusterClass:
		for i, class := range c.Classes {
			if i == 0 || class.Name == key.Name && c.Classes[0].Name != key.Name {
				*into = *class
			}
		}
		if len(c.Classes) > 0 {
			return nil
		}
	case *metav1.PartialObjectMetadata:
		into.Labels = map[string]string{clusterv1.GroupVersion.Group + "/" + c.Contract: c.APIVersion}
		return nil
	case *unstructured.Unstructured:
		into.Object["spec"] = map[string]any{"version": c.SettledVersion}
		into.Object["status"] = map[string]any{"version": c.SettledVersion}
		return nil
	}
	return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
}

// List implements client.Reader.
func (c *Client) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	if clusters, ok := into.(*clusterv1.ClusterList); ok {
		clusters.Items = c.Clusters
	}
	return nil
}

// Class is an admitted ClusterClass, with the status that its controller would give it.
type Class struct {
	Hub   *clusterv1.ClusterClass
	Model *model.Class

	validators map[string]*shape.Validator // by variable
}

// Reconcile returns the class as a Cluster's webhook needs to find it.
func Reconcile(hub *clusterv1.ClusterClass, written *model.Class) *Class {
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
			class.Status.Variables = append(class.Status.Variables, statusVariable(clusterv1.ClusterClassVariable{Name: name, Schema: anything}))
		}
	}
	return &class
}
