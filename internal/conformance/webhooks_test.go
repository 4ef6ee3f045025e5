//go:build conformance

package conformance

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	addonsv1beta1 "sigs.k8s.io/cluster-api/api/addons/v1beta1"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ipamv1alpha1 "sigs.k8s.io/cluster-api/api/ipam/v1alpha1"
	ipamv1beta1 "sigs.k8s.io/cluster-api/api/ipam/v1beta1"
	ipamv1 "sigs.k8s.io/cluster-api/api/ipam/v1beta2"
	runtimev1alpha1 "sigs.k8s.io/cluster-api/api/runtime/v1alpha1"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	bootstraphooks "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/admission"
	controlplanehooks "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/admission"
	controlplaneconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	"sigs.k8s.io/cluster-api/core/reconcilers/clusterclass"
	corehooks "sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/cluster-api/core/webhooks/conversion"
	"sigs.k8s.io/cluster-api/util/conditions"
	"sigs.k8s.io/cluster-api/util/contract"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/capi-ls/capi-ls/internal/target/admission"
)

func scheme() *runtime.Scheme {
	all, builder := runtime.NewScheme(), runtime.NewSchemeBuilder(
		clientscheme.AddToScheme, apiextensionsv1.AddToScheme, clusterv1.AddToScheme, clusterv1beta1.AddToScheme,
		addonsv1.AddToScheme, addonsv1beta1.AddToScheme, ipamv1.AddToScheme, ipamv1beta1.AddToScheme, ipamv1alpha1.AddToScheme,
		runtimev1.AddToScheme, runtimev1alpha1.AddToScheme, bootstrapv1.AddToScheme, bootstrapv1beta1.AddToScheme,
		controlplanev1.AddToScheme, controlplanev1beta1.AddToScheme,
	)
	return must(all, builder.AddToScheme(all))
}

// serveWebhooks registers the webhooks as upstream's three managers do. It shares no wiring with the engine, which is what is tested.
func (s *server) serveWebhooks(t *testing.T) {
	serving := s.WebhookInstallOptions
	m := must(manager.New(s.Config, manager.Options{
		Scheme: s.client.Scheme(), Metrics: metrics.Options{BindAddress: "0"},
		WebhookServer: webhook.NewServer(webhook.Options{
			Host: serving.LocalServingHost, Port: serving.LocalServingPort, CertDir: serving.LocalServingCertDir,
		}),
	}))
	for _, hook := range []interface{ SetupWebhookWithManager(manager.Manager) error }{
		&corehooks.Cluster{Client: m.GetClient()}, &corehooks.ClusterClass{Client: m.GetClient()},
		&corehooks.Machine{}, &corehooks.MachineSet{},
		&corehooks.MachineDeployment{}, &corehooks.MachinePool{}, &corehooks.MachineHealthCheck{}, &corehooks.MachineDrainRule{},
		&corehooks.ClusterResourceSet{}, &corehooks.ClusterResourceSetBinding{}, &corehooks.ExtensionConfig{},
		&corehooks.IPAddress{Client: m.GetAPIReader()}, &corehooks.IPAddressClaim{},
		&bootstraphooks.KubeadmConfig{}, &bootstraphooks.KubeadmConfigTemplate{},
		&controlplanehooks.KubeadmControlPlane{}, &controlplanehooks.KubeadmControlPlaneTemplate{},
	} {
		check(t, hook.SetupWebhookWithManager(m))
	}
	conversion.SetAPIVersionGetter(installedVersion(m.GetClient()))
	controlplaneconversion.SetAPIVersionGetter(installedVersion(m.GetClient()))
	stopped := make(chan error)
	go func() { stopped <- m.Start(t.Context()) }()
	t.Cleanup(func() { check(t, <-stopped) })
	eventually(t, func() error { return m.GetWebhookServer().StartedChecker()(nil) })
}

// installedVersion finds a kind's version in its CRD's contract label, for which upstream's own function is internal.
// The lookup is a process global, so the engine's calls come here too, and are passed back.
func installedVersion(reader client.Reader) func(context.Context, runtimeschema.GroupKind) (string, error) {
	return func(ctx context.Context, kind runtimeschema.GroupKind) (string, error) {
		if ctx.Value(http.ServerContextKey) == nil {
			return admission.AnyVersion(ctx, kind)
		}
		definition := &metav1.PartialObjectMetadata{}
		definition.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
		if err := reader.Get(ctx, client.ObjectKey{Name: contract.CalculateCRDName(kind.Group, kind.Kind)}, definition); err != nil {
			return "", fmt.Errorf("%s: %w", notInstalled, err)
		}
		versions := strings.Split(definition.Labels[clusterv1.GroupVersion.String()], "_")
		return kind.WithVersion(versions[len(versions)-1]).GroupVersion().String(), nil
	}
}

const notInstalled = "the referenced kind is not installed"

// reconcileClass runs upstream's controller, since the Cluster webhook reads a class's variables from its status.
func (s *server) reconcileClass(t *testing.T, key client.ObjectKey) {
	eventually(t, func() error {
		_, err := (&clusterclass.Reconciler{Client: s.client}).Reconcile(t.Context(), reconcile.Request{NamespacedName: key})
		if err != nil {
			return err
		}
		class := &clusterv1.ClusterClass{}
		err = s.client.Get(t.Context(), key, class)
		if err != nil || conditions.IsTrue(class, clusterv1.ClusterClassVariablesReadyCondition) {
			return err
		}
		return fmt.Errorf("the variables of %s are not ready: %v", key, class.Status.Conditions)
	})
}

func eventually(t *testing.T, attempt func() error) {
	t.Helper()
	var last error
	_ = wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		last = attempt()
		return last == nil, nil
	})
	check(t, last)
}
