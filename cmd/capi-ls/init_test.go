package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

// asKubevirt renames Toy to a provider that clusterctl knows, and for which no release is built in.
var asKubevirt = strings.NewReplacer("Toy", "Kubevirt", "toy", "kubevirt").Replace

// kubevirtReleases answers as a GitHub on which only the older of two releases serves v1beta2.
func kubevirtReleases(t *testing.T) http.HandlerFunc {
	crds := asKubevirt(fixture.Read(t, fixture.CRDPath()))
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/releases"):
			_, _ = io.WriteString(w, `[{"tag_name": "v2.0.0"}, {"tag_name": "v1.0.0"}]`)
		case strings.Contains(r.URL.Path, "/v1.0.0/"):
			_, _ = io.WriteString(w, crds)
		default:
			_, _ = io.WriteString(w, strings.ReplaceAll(crds, "name: v1beta2", "name: v2"))
		}
	}
}

func newInitUser(t *testing.T, github http.HandlerFunc) *user {
	u := newSchemaUser(t, "", map[string]string{"deep/machine.yaml": asKubevirt(machine("a", "size: huge"))})
	server := httptest.NewServer(github)
	t.Cleanup(server.Close)
	u.env = append(u.env, "CAPI_LS_GITHUB_URL="+server.URL)
	return u
}

func TestInitUsesNoNetworkAndSaysWhatIsLeft(t *testing.T) {
	u := newInitUser(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was asked for", r.URL) })
	const written = "version: 1\nproviders:\n- name: kubevirt\n"
	if printed := u.run("init --dry-run", 0, "guessed since KubevirtMachine is in use"); printed != written {
		t.Errorf("--dry-run prints:\n%s", printed)
	}
	u.run("init", 0, "Wrote .capi-ls.yaml, with 1 setting.", "Next: `capi-ls init --fetch`")
	u.run("init deep", 0, "There is nothing to add to .capi-ls.yaml.")
	u.run("schemas list", 0, "not fetched yet")
	u.run("check --strict", 1, "1 object without a CRD")

	u.write("templates.yaml", fixture.Base(t, "templates.yaml"))
	u.write(".capi-ls.yaml", "version: 1\nproviders: [{name: cluster-api, version: v1.12.0}]\n")
	u.run("check --strict", 1, "the CRDs of Cluster API v1.12 are not at hand")
	u.write(".capi-ls.yaml", "version: 1\nproviders: [{name: kubeadm, version: v1.5.0}]\n")
	u.run("check", 2, "the schemas of kubeadm v1.5.0 are not in the cache")
	u.write(".capi-ls.yaml", "version: 1\nprovider: []\n")
	u.run("init", 2, ".capi-ls.yaml:2")
	u.run("init deep/machine.yaml", 2, "is not a folder")
	u.run("init --context a", 2, "go with --from-cluster")
}

func TestEachWayToFetchTakesTheReleaseThatServesTheFiles(t *testing.T) {
	for _, command := range []string{"init --fetch", "fetch", "schemas add", "schemas add kubevirt"} {
		t.Run(command, func(t *testing.T) {
			u := newInitUser(t, kubevirtReleases(t))
			if command != "init --fetch" {
				u.run("init", 0)
			}
			u.run(command, 0, "kubevirt v1.0.0: 10 kinds")
			u.run("check", 1, "huge")
			u.run("init", 0, "Next: `capi-ls check`.")
		})
	}
}

func TestInitWritesAlthoughTheFetchFails(t *testing.T) {
	u := newInitUser(t, http.NotFound)
	u.write(".capi-ls.yaml", "# Ours.\n")
	if err := os.Chmod(u.path(".capi-ls.yaml"), 0o600); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(u.path(".capi-ls.yaml"))
	u.run("init --fetch", 2, "Added 1 setting to .capi-ls.yaml.", "capi-ls: kubevirt: ")
	after, _ := os.Stat(u.path(".capi-ls.yaml"))
	if written := u.read(".capi-ls.yaml"); written != "# Ours.\nversion: 1\nproviders:\n- name: kubevirt\n" || after.Mode() != before.Mode() {
		t.Errorf("the file has the mode %s, and:\n%s", after.Mode(), written)
	}
}

func TestInitFetchesChartsFirstToLearnOfTheirProviders(t *testing.T) {
	charts := newChartHost(t, "")
	entry := charts.publish("machines", "1.0.0", packaged(t, map[string]string{
		"machines/Chart.yaml":       "apiVersion: v2\nname: machines\nversion: 1.0.0\n",
		"machines/templates/a.yaml": asKubevirt(machine("a", "size: huge")),
	}))
	charts.paths["/index.yaml"] = "apiVersion: v1\nentries:\n  machines:\n" + entry
	u := newInitUser(t, kubevirtReleases(t))
	u.env = append(u.env, "HELM_CONFIG_HOME="+t.TempDir(), "HELM_REPOSITORY_CONFIG=", "HELM_REGISTRY_CONFIG=")
	u.write("deep/machine.yaml", helmRelease(charts.URL, "machines", "1.0.0"))
	u.run("init --fetch", 0, "providers: kubevirt", "kubevirt v1.0.0: 10 kinds")
	u.run("check", 1, "huge")
}

func TestTheSubstitutionDecidesWhatIsAPlaceholder(t *testing.T) {
	u := newUser(t, map[string]string{"a.yaml": machine("a", "size: $SIZE")})
	u.run("check", 0, "warning", "$SIZE", "substitution: envsubst")
	u.write(".capi-ls.yaml", "version: 1\nsubstitution: clusterctl\n")
	u.run("check", 1, "$SIZE")
	u.write(".capi-ls.yaml", "version: 1\n")
	u.run("init", 0, "substitution: envsubst")
	u.run("check", 0)
	u.run("check --var SIZE=huge", 1, "a.yaml:5:9", "huge")
}
