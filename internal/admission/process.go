package admission

import (
	"context"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-base/featuregate"
	controlplaneconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	"sigs.k8s.io/cluster-api/core/webhooks/conversion"
	"sigs.k8s.io/cluster-api/feature"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/capi-ls/capi-ls/internal/config"
)

// Upstream keeps its logger, its feature gates and its version lookup in process globals.
func init() {
	log.SetLogger(logr.Discard())
	conversion.SetAPIVersionGetter(AnyVersion)
	controlplaneconversion.SetAPIVersionGetter(AnyVersion)
	SetFeatureGates(nil)
}

// AnyVersion gives a reference the version that v1beta2 has lost. It cannot make an object invalid, so any will do on the way back.
func AnyVersion(_ context.Context, kind schema.GroupKind) (string, error) {
	return kind.WithVersion(v1beta1).GroupVersion().String(), nil
}

// SetFeatureGates turns on every gate that gates does not turn off, for the whole process.
func SetFeatureGates(gates map[string]bool) {
	changes := map[string]bool{}
	for _, name := range config.FeatureGates {
		if on, given := gates[name]; (on || !given) != feature.Gates.Enabled(featuregate.Feature(name)) {
			changes[name] = on || !given
		}
	}
	if len(changes) == 0 {
		return
	}
	if err := feature.MutableGates.SetFromMap(changes); err != nil {
		panic(err) // the names are upstream's own
	}
}
