package admission

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ClientError is a failure of the stand-in client. It is capi-ls's own fault, and says nothing about the user's object.
type ClientError struct{ Call, Cause string }

func (e ClientError) Error() string {
	return fmt.Sprintf("the stand-in for the cluster's client failed in %s: %s", e.Call, e.Cause)
}

// blameClient, when deferred in a method of the client, marks a panic as the client's.
func blameClient(call string) {
	if cause := recover(); cause != nil {
		panic(ClientError{call, fmt.Sprint(cause)})
	}
}

// unsupported has the methods of a client that Cluster API's code is not known to call. They panic rather than return an error,
// which that code would pass on as a refusal of the user's object.
type unsupported struct{}

func notImplemented(call string) ClientError { return ClientError{call, "it is not implemented"} }

func (unsupported) Apply(context.Context, runtime.ApplyConfiguration, ...client.ApplyOption) error {
	panic(notImplemented("Apply"))
}

func (unsupported) Create(context.Context, client.Object, ...client.CreateOption) error {
	panic(notImplemented("Create"))
}

func (unsupported) Delete(context.Context, client.Object, ...client.DeleteOption) error {
	panic(notImplemented("Delete"))
}

func (unsupported) Update(context.Context, client.Object, ...client.UpdateOption) error {
	panic(notImplemented("Update"))
}

func (unsupported) Patch(context.Context, client.Object, client.Patch, ...client.PatchOption) error {
	panic(notImplemented("Patch"))
}

func (unsupported) DeleteAllOf(context.Context, client.Object, ...client.DeleteAllOfOption) error {
	panic(notImplemented("DeleteAllOf"))
}

func (unsupported) GroupVersionKindFor(runtime.Object) (schema.GroupVersionKind, error) {
	panic(notImplemented("GroupVersionKindFor"))
}

func (unsupported) IsObjectNamespaced(runtime.Object) (bool, error) {
	panic(notImplemented("IsObjectNamespaced"))
}
func (unsupported) Status() client.SubResourceWriter            { panic(notImplemented("Status")) }
func (unsupported) SubResource(string) client.SubResourceClient { panic(notImplemented("SubResource")) }
func (unsupported) Scheme() *runtime.Scheme                     { panic(notImplemented("Scheme")) }
func (unsupported) RESTMapper() meta.RESTMapper                 { panic(notImplemented("RESTMapper")) }
