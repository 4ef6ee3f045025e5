package source_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/schema/source"
)

// These tests hold what a real API server will not readily do. The conformance package has the test against one.

func useCluster(t *testing.T, handler http.HandlerFunc) {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	kubeconfig := fmt.Sprintf(`{current-context: mine, contexts: [{name: mine, context: {cluster: c, user: u}}],
  clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}], users: [{name: u, user: {token: %s}}]}`, server.URL, token)
	content, err := yaml.YAMLToJSON([]byte(kubeconfig))
	if err == nil {
		err = os.WriteFile(os.Getenv("KUBECONFIG"), content, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestClusterIsReadPageByPageWithoutTheRightToListWebhooks(t *testing.T) {
	options := isolate(t)
	page := func(next, content string) http.HandlerFunc {
		item, err := yaml.YAMLToJSON([]byte(content))
		if err != nil {
			t.Fatal(err)
		}
		return body(fmt.Sprintf(`{"metadata": {"continue": %q}, "items": [%s]}`, next, item))
	}
	pages := map[string]http.HandlerFunc{
		"":  page("2", definition("First")),
		"2": page("3", strings.ReplaceAll(definition("Foreign"), "cluster.x-k8s.io", "example.com")),
		"3": page("", definition("Last")),
	}
	useCluster(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/customresourcedefinitions") || r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		pages[r.URL.Query().Get("continue")](w, r)
	})
	if pins, err := source.AddFromCluster(t.Context(), options); err != nil || pins[0].Source != "cluster:mine" {
		t.Fatal(pins, err)
	}
	wantKinds(t, options, "First Last")
}

func TestAClustersFeatureGatesAreWritten(t *testing.T) {
	options := isolate(t)
	item, err := yaml.YAMLToJSON([]byte(definition("Widget")))
	if err != nil {
		t.Fatal(err)
	}
	controller := func(label, gates string) string {
		return fmt.Sprintf(`{"metadata": {"labels": {"cluster.x-k8s.io/provider": %q}},
			"spec": {"template": {"spec": {"containers": [{"args": ["--feature-gates=%s"]}]}}}}`, label, gates)
	}
	items := map[string]string{
		"customresourcedefinitions": string(item),
		"deployments": controller("cluster-api", "ClusterTopology=true,MachinePool=false,Other=true") + "," +
			controller("bootstrap-kubeadm", "KubeadmBootstrapFormatIgnition=true"),
	}
	useCluster(t, func(w http.ResponseWriter, r *http.Request) {
		body(`{"items": [`+items[path.Base(r.URL.Path)]+`]}`)(w, r)
	})
	pins, err := source.AddFromCluster(t.Context(), options)
	if err != nil || !strings.HasSuffix(pins[0].String(), "off: MachinePool, MachineTaintPropagation, RuntimeSDK") {
		t.Fatal(pins, err)
	}
	if gates := loadSettings(t, options).Config.FeatureGates; len(gates) != 6 || gates["MachinePool"] || !gates["ClusterTopology"] {
		t.Errorf("the gates are %v", gates)
	}
}

func TestClusterFailures(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		`customresourcedefinitions in the cluster of context "mine": 401 Unauthorized`: status(401),
		"has no Cluster API CRDs":             body(`{"items": []}`),
		"redirects to an address without TLS": http.RedirectHandler(serve(t, status(200)), http.StatusFound).ServeHTTP,
		"must not get the cluster's credentials": http.RedirectHandler(strings.Replace(serve(t, status(200)), "http", "https", 1),
			http.StatusFound).ServeHTTP,
		"no cluster is selected": nil,
	} {
		options := isolate(t)
		if handler != nil {
			useCluster(t, handler)
		}
		_, err := source.AddFromCluster(t.Context(), options)
		wantError(t, err, want)
		wantNothingWritten(t, options)
	}
}
