package admission

import (
	"context"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"
	controlplaneconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	"sigs.k8s.io/cluster-api/core/webhooks/conversion"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Upstream keeps its logger and its version lookup in process globals.
func init() {
	log.SetLogger(logr.Discard())
	conversion.SetAPIVersionGetter(AnyVersion)
	controlplaneconversion.SetAPIVersionGetter(AnyVersion)
}

// AnyVersion gives a reference the version that v1beta2 has lost. It cannot make an object invalid, so any will do on the way back.
func AnyVersion(_ context.Context, kind schema.GroupKind) (string, error) {
	return kind.WithVersion(v1beta1).GroupVersion().String(), nil
}
