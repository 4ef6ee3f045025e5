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
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Client answers the few reads that upstream's webhooks and generator make. Any other call is a ClientError.
type Client struct {
	unsupported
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
	defer blameClient("Get")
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
	defer blameClient("List")
	if clusters, ok := into.(*clusterv1.ClusterList); ok {
		clusters.Items = c.Clusters
	}
	return nil
}
