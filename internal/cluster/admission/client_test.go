package admission

import (
	"context"
	"errors"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-ls/capi-ls/internal/input/schema"
)

func machineRun(t *testing.T) *run {
	t.Helper()
	catalog, err := schema.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	r := newRun(Request{Object: map[string]any{}, Version: catalog.Version(clusterv1.GroupVersion.String(), "Machine")}, likelyValues)
	r.Hub = &clusterv1.Machine{}
	return r
}

func TestAPanicInOurClientIsAnInternalError(t *testing.T) {
	for call, use := range map[string]func(context.Context, *Client) error{
		"Create": func(ctx context.Context, c *Client) error { return c.Create(ctx, &clusterv1.Machine{}) },
		// The client writes to the object's map, which this one lacks.
		"Get": func(ctx context.Context, c *Client) error {
			return c.Get(ctx, client.ObjectKey{}, &unstructured.Unstructured{})
		},
	} {
		r := machineRun(t)
		faults := r.callWebhook(func(ctx context.Context) error { return use(ctx, r.client) })
		var ours ClientError
		if len(faults) > 0 || !errors.As(r.Err, &ours) || ours.Call != call {
			t.Errorf("%s: got the faults %+v and the error %v", call, faults, r.Err)
		}
	}
}

func TestAPanicInAWebhookRefusesTheObject(t *testing.T) {
	r := machineRun(t)
	faults := r.callWebhook(func(context.Context) error { panic("index out of range") })
	if r.Err != nil || len(faults) != 1 || !strings.Contains(faults[0].Text, "index out of range") {
		t.Errorf("got the faults %+v and the error %v", faults, r.Err)
	}
}
