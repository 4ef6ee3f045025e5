//go:build conformance

package conformance

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/crd"
	"github.com/capi-ls/capi-ls/internal/fixture"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/target/gates"
)

// server is a kube-apiserver and etcd on loopback, with the CRDs of Cluster API and Toy, and Cluster API's webhook configurations.
type server struct {
	*envtest.Environment
	client client.Client
	raw    *kubernetes.Clientset
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func program(t *testing.T, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%v; docs/conformance.md says what to install", err)
	}
	return path
}

func startServer(t *testing.T) *server {
	// The server's webhooks run in this process, and read the gates that were last put in force.
	release := gates.Set{}.Hold()
	release()
	s := &server{Environment: &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: 2 * time.Minute}}
	s.ControlPlane.Etcd = &envtest.Etcd{Path: program(t, "etcd")}
	s.ControlPlane.GetAPIServer().Path = program(t, "kube-apiserver")
	// Whether a namespace exists is the cluster's state, which no file shows.
	s.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").
		Append("disable-admission-plugins", "NamespaceLifecycle")
	s.WebhookInstallOptions = envtest.WebhookInstallOptions{LocalServingHost: "127.0.0.1", IgnoreSchemeConvertible: true}
	s.CRDInstallOptions = envtest.CRDInstallOptions{Paths: crd.UpstreamFolders(), ErrorIfPathMissing: true, MaxTime: 2 * time.Minute}
	check(t, envtest.ReadCRDFiles(&s.CRDInstallOptions))
	s.CRDInstallOptions.Paths = nil
	for _, definition := range s.CRDInstallOptions.CRDs { // a release gets these labels from kustomize
		definition.Labels = map[string]string{"cluster.x-k8s.io/v1beta1": "v1beta1", "cluster.x-k8s.io/v1beta2": "v1beta2"}
	}
	for i, folder := range crd.UpstreamFolders() {
		s.addWebhooks(t, fmt.Sprint("cluster-api-", i), filepath.Join(folder, "..", "..", "webhook", "manifests.yaml"))
	}
	t.Cleanup(func() { check(t, s.Stop()) })
	_, err := s.Start()
	check(t, err)
	_, err = envtest.InstallCRDs(s.Config,
		envtest.CRDInstallOptions{Paths: []string{fixture.CRDPath()}, ErrorIfPathMissing: true, MaxTime: time.Minute})
	check(t, err)
	s.Config.WarningHandlerWithContext = ignoreWarnings{}
	s.client, s.raw = must(client.New(s.Config, client.Options{Scheme: scheme()})), must(kubernetes.NewForConfig(s.Config))
	return s
}

type ignoreWarnings struct{}

func (ignoreWarnings) HandleWarningHeaderWithContext(context.Context, int, string, string) {}

// addWebhooks renames the configurations, since those of the three components share a name until kustomize has run.
func (s *server) addWebhooks(t *testing.T, name, path string) {
	stream, options := fixture.Read(t, path), &s.WebhookInstallOptions
	for _, span := range manifest.Split(stream) {
		mutating, validating := &admissionregistrationv1.MutatingWebhookConfiguration{},
			&admissionregistrationv1.ValidatingWebhookConfiguration{}
		check(t, yaml.Unmarshal([]byte(span.In(stream)), mutating))
		check(t, yaml.Unmarshal([]byte(span.In(stream)), validating))
		mutating.Name, validating.Name = name, name
		switch mutating.Kind {
		case "MutatingWebhookConfiguration":
			options.MutatingWebhooks = append(options.MutatingWebhooks, mutating)
		case "ValidatingWebhookConfiguration":
			options.ValidatingWebhooks = append(options.ValidatingWebhooks, validating)
		}
	}
}
