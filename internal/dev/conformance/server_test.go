//go:build conformance

package conformance

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// server is a kube-apiserver and etcd, with the CRDs of Cluster API and Toy, and Cluster API's webhook configurations.
type server struct {
	*envtest.Environment
	client client.Client
	raw    *kubernetes.Clientset
}

// component is one of Cluster API's three managers.
type component struct {
	name, source string
	webhookPort  int
}

func components() []component {
	source := filepath.Join(managersFolder(), "source")
	core := filepath.Join(source, "core")
	if _, err := os.Stat(core); err != nil { // before v1.14 it is the module's root
		core = source
	}
	return []component{
		{"core", core, 9443},
		{"bootstrap", filepath.Join(source, "bootstrap", "kubeadm"), 9444},
		{"controlplane", filepath.Join(source, "controlplane", "kubeadm"), 9445},
	}
}

func (c component) crdFolder() string { return filepath.Join(c.source, "config", "crd", "bases") }

func (c component) url(path string) *string {
	return new(fmt.Sprintf("https://127.0.0.1:%d%s", c.webhookPort, path))
}

func program(t *testing.T, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%v; docs/dev/conformance.md says what to install", err)
	}
	return path
}

func startServer(t *testing.T) *server {
	t.Setenv("GOGC", "400") // the servers spend much of their time collecting garbage, and live only for minutes
	s := &server{Environment: &envtest.Environment{
		UseExistingCluster: new(false), ControlPlaneStartTimeout: 3 * time.Minute, ControlPlaneStopTimeout: 3 * time.Minute,
	}}
	s.ControlPlane.Etcd = &envtest.Etcd{Path: program(t, "etcd")}
	s.ControlPlane.GetAPIServer().Path = program(t, "kube-apiserver")
	// Whether a namespace exists is the cluster's state, which no file shows.
	s.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").
		Set("enable-priority-and-fairness", "false").Append("disable-admission-plugins", "NamespaceLifecycle")
	s.WebhookInstallOptions.LocalServingHost = "127.0.0.1"
	t.Cleanup(func() { check(t, s.Stop()) })
	_, err := s.Start()
	check(t, err)
	s.Config.WarningHandlerWithContext = ignoreWarnings{}
	s.client, s.raw = must(client.New(s.Config, client.Options{})), must(kubernetes.NewForConfig(s.Config))
	definitions := readCRDs(t, fixture.CRDPath(), model.V1Beta2)
	for _, c := range components() {
		s.addWebhooks(t, c)
		for _, definition := range readCRDs(t, c.crdFolder(), running().APIVersion()) {
			definition.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
				Strategy: apiextensionsv1.WebhookConverter,
				Webhook: &apiextensionsv1.WebhookConversion{
					ConversionReviewVersions: []string{"v1"},
					ClientConfig:             &apiextensionsv1.WebhookClientConfig{URL: c.url("/convert"), CABundle: s.certificate()},
				},
			}
			definitions = append(definitions, definition)
		}
	}
	_, err = envtest.InstallCRDs(s.Config, envtest.CRDInstallOptions{CRDs: definitions, MaxTime: 3 * time.Minute})
	check(t, err)
	return s
}

func (s *server) certificate() []byte { return s.WebhookInstallOptions.LocalServingCAData }

// readCRDs adds the label that says which of a kind's versions follows the release's contract. A release gets it from kustomize.
func readCRDs(t *testing.T, path, version string) []*apiextensionsv1.CustomResourceDefinition {
	options := envtest.CRDInstallOptions{Paths: []string{path}, ErrorIfPathMissing: true}
	check(t, envtest.ReadCRDFiles(&options))
	for _, definition := range options.CRDs {
		definition.Labels = map[string]string{"cluster.x-k8s.io/" + running().APIVersion(): version}
		if running().Has(release.V1Beta2) && !strings.HasPrefix(definition.Name, "toy") {
			definition.Labels["cluster.x-k8s.io/"+model.V1Beta1] = model.V1Beta1
		}
	}
	return options.CRDs
}

type ignoreWarnings struct{}

func (ignoreWarnings) HandleWarningHeaderWithContext(context.Context, int, string, string) {}

// addWebhooks renames the configurations, since those of the three components share a name until kustomize has run.
func (s *server) addWebhooks(t *testing.T, c component) {
	stream := fixture.Read(t, filepath.Join(c.source, "config", "webhook", "manifests.yaml"))
	for _, object := range manifest.Parse(stream, placeholder.Values{}).Objects {
		for _, hook := range manifest.List(object.Value, manifest.P("webhooks")) {
			address := c.url(manifest.String(hook, manifest.P("clientConfig.service.path")))
			manifest.Set(hook, manifest.P("clientConfig"), admissionregistrationv1.WebhookClientConfig{URL: address, CABundle: s.certificate()})
			manifest.Set(hook, manifest.P("timeoutSeconds"), 30)
		}
		object.Value["metadata"] = map[string]any{"name": c.name}
		check(t, s.client.Create(t.Context(), &unstructured.Unstructured{Object: object.Value}))
	}
}

// patience is how long the servers may take for one step, on a machine that is busy with other work.
const patience = 3 * time.Minute

// eventually repeats an attempt until it gives no error, and returns the last error if it never does.
func eventually(ctx context.Context, attempt func() error) (last error) {
	delay := wait.Backoff{Duration: 300 * time.Millisecond, Factor: 1.5, Cap: 3 * time.Second, Steps: 100}.DelayFunc()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = delay.Until(ctx, true, true, func(context.Context) (bool, error) {
		last = attempt()
		return last == nil, nil
	})
	return last
}
