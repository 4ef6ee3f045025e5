package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
)

// chartHost is a Helm repository and an OCI registry on the loopback interface.
type chartHost struct {
	*httptest.Server
	paths    map[string]string
	requests atomic.Int32
	// password is asked of every request if it is set.
	password string
}

const ociManifest = "application/vnd.oci.image.manifest.v1+json"

func newChartHost(t *testing.T, password string) *chartHost {
	h := &chartHost{paths: map[string]string{}, password: password}
	index := "apiVersion: v1\nentries:\n  fleet:\n"
	for version, command := range map[string]string{"1.2.0": "swapoff -a", "1.3.0": "swapoff -va"} {
		files := fleetChart(t, "fleet/")
		files["fleet/Chart.yaml"] = strings.Replace(files["fleet/Chart.yaml"], "1.2.0", version, 1)
		files["fleet/templates/_helpers.tpl"] = strings.Replace(files["fleet/templates/_helpers.tpl"], "swapoff -a", command, 1)
		index += h.publish("fleet", version, packaged(t, files))
	}
	index += "  other:\n" + h.publish("other", "1.0.0", packaged(t, map[string]string{"other/Chart.yaml": "name: other\nversion: 1.0.0"}))
	h.paths["/index.yaml"], h.paths["/v2/charts/fleet/tags/list"] = index, `{"tags": ["1.2.0", "1.3.0"]}`
	h.Server = httptest.NewServer(h)
	t.Cleanup(h.Close)
	return h
}

// publish returns the chart's entry in the index.
func (h *chartHost) publish(name, version string, archive []byte) string {
	h.paths["/"+name+"-"+version+".tgz"] = string(archive)
	describe := func(mediaType, content string) string {
		digest := "sha256:" + chartcache.Digest([]byte(content))
		h.paths["/v2/charts/"+name+"/blobs/"+digest] = content
		return fmt.Sprintf(`{"mediaType": "application/vnd.cncf.helm.%s", "digest": %q, "size": %d}`, mediaType, digest, len(content))
	}
	manifest := fmt.Sprintf(`{"schemaVersion": 2, "mediaType": %q, "config": %s, "layers": [%s]}`, ociManifest,
		describe("config.v1+json", fmt.Sprintf(`{"name": %q, "version": %q}`, name, version)),
		describe("chart.content.v1.tar+gzip", string(archive)))
	for _, reference := range []string{version, "sha256:" + chartcache.Digest([]byte(manifest))} {
		h.paths["/v2/charts/"+name+"/manifests/"+reference] = manifest
	}
	return fmt.Sprintf("  - {apiVersion: v2, name: %s, version: %s, urls: [%[1]s-%[2]s.tgz], digest: '%s'}\n",
		name, version, chartcache.Digest(archive))
}

func (h *chartHost) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.requests.Add(1)
	content, found := h.paths[r.URL.Path]
	if _, password, _ := r.BasicAuth(); password != h.password {
		w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if !found {
		http.NotFound(w, r)
		return
	}
	if strings.Contains(r.URL.Path, "/manifests/") {
		w.Header().Set("Content-Type", ociManifest)
		w.Header().Set("Docker-Content-Digest", "sha256:"+chartcache.Digest([]byte(content)))
	}
	w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	_, _ = w.Write([]byte(content))
}

func (h *chartHost) registry() string { return strings.Replace(h.URL, "http:", "oci:", 1) + "/charts" }

// newFetchingUser has a cache and a Helm configuration of its own.
func newFetchingUser(t *testing.T, files map[string]string) (u *user, home string) {
	u, home = newUser(t, files), t.TempDir()
	u.env = append(u.env, "CAPI_LS_CACHE="+home, "HELM_CONFIG_HOME="+home, "DOCKER_CONFIG="+home,
		"HELM_REPOSITORY_CONFIG=", "HELM_REGISTRY_CONFIG=")
	return u, home
}

func helmRelease(repository, chart, version string) string {
	return fmt.Sprintf(`apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: prod}
spec:
  chart:
    spec: {chart: %s, version: %q, sourceRef: {kind: HelmRepository, name: %[1]s}}
  values:
    controlPlane: {replicas: 3}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: %[1]s}
spec: {url: %[3]q}
`, chart, version, repository)
}

func TestFetchedChartsAreCheckedAndCompared(t *testing.T) {
	for _, kind := range []string{"repository", "registry"} {
		t.Run(kind, func(t *testing.T) {
			host := newChartHost(t, "")
			url := map[string]string{"repository": host.URL, "registry": host.registry()}[kind]
			u, _ := newFetchingUser(t, map[string]string{
				"prod.yaml": helmRelease(url, "fleet", "1.2.0"), "other.yaml": helmRelease(url, "other", "1.0.0"),
			})
			u.commit()
			u.edit("prod.yaml", "1.2.0", "1.3.0")
			u.run("check --strict", 1, "2 remote resources not fetched")
			u.run("diff --base main --fail-on not-compared", 1, "prod.yaml", "capi-ls fetch")
			if host.requests.Load() != 0 {
				t.Fatal("checking has used the network")
			}

			u.run("fetch --plain-http", 0, "fleet 1.3.0 from "+url+": fetched, sha256:")
			u.run("check --strict", 0, "(6 objects)")
			if output := u.run("diff --base main", 0, "with --base"); strings.Contains(output, "is created") {
				t.Errorf("a release whose old chart is not fetched is taken for new:\n%s", output)
			}
			u.run("fetch --plain-http --base main", 0, "fleet 1.3.0 from "+url+": in the cache", "fleet 1.2.0 from "+url+": fetched")
			u.edit("other.yaml", "replicas: 3", "replicas: 4")
			u.run("diff --base main --fail-on not-compared", 0, "KubeadmControlPlane prod rolls")
			u.edit("prod.yaml", "replicas: 3", "replicas: 4")
			u.run("check", 1, "prod.yaml:8:30: error")

			u.edit("prod.yaml", `"1.3.0"`, `"~1.2"`)
			u.run("fetch --plain-http", 0, "fleet ~1.2 from "+url+": fetched")
			u.run("render", 0, "swapoff -a")
		})
	}
}

func TestFetchUsesHelmsCredentialsAndShowsNone(t *testing.T) {
	host := newChartHost(t, "hunter2")
	u, home := newFetchingUser(t, map[string]string{
		".capi-ls.yaml":   fmt.Sprintf("version: 1\ncharts: [{repository: %q, name: fleet, version: 1.3.0}]", host.registry()),
		"site/Chart.yaml": "apiVersion: v2\nname: site\nversion: 1.0.0\ndependencies: [{name: fleet, version: ^1.0.0, repository: '@ours'}]",
		"site/Chart.lock": "dependencies: [{name: fleet, version: 1.2.0, repository: '@ours'}]",
	})
	u.run("fetch --plain-http", 2, "helm repo add", "fleet 1.3.0 from oci:")
	fixture.Write(t, home, map[string]string{
		"repositories.yaml":    fmt.Sprintf("repositories: [{name: ours, url: %q, username: me, password: hunter2}]", host.URL),
		"registry/config.json": fmt.Sprintf(`{"auths": {%q: {"auth": "bWU6aHVudGVyMg=="}}}`, strings.TrimPrefix(host.URL, "http://")),
	})
	u.run("fetch --plain-http", 0, "fleet 1.2.0 from @ours: fetched")
	u.run("check --strict", 0, "(12 objects)")

	u.write("prod.yaml", helmRelease(strings.Replace(host.URL, "//", "//me:wrong-word@", 1), "fleet", "1.2.0"))
	for _, command := range []string{"fetch", "check"} {
		output, _ := u.command(clitest.Binary(t), command).CombinedOutput()
		if strings.Contains(string(output), "wrong-word") || !strings.Contains(string(output), "fleet 1.2.0 from http://127") {
			t.Errorf("%s says:\n%s", command, output)
		}
	}
}

func TestFetchRefusesWhatIsNotTheChart(t *testing.T) {
	host := newChartHost(t, "")
	host.paths["/fleet-1.3.0.tgz"] = host.paths["/fleet-1.2.0.tgz"]
	host.paths["/other-1.0.0.tgz"] = strings.Repeat("x", 33<<20)
	u, home := newFetchingUser(t, map[string]string{
		"a.yaml": helmRelease(host.URL, "fleet", "1.3.0"), "b.yaml": helmRelease(host.URL, "other", "1.0.0"),
		"c.yaml": helmRelease(host.URL, "absent", "1.0.0"),
	})
	u.run("fetch", 2, "does not have the digest", "larger than 32 MiB", "has no such chart")

	u.edit("a.yaml", "1.3.0", "1.2.0")
	u.run("fetch a.yaml", 0)
	archives, _ := filepath.Glob(filepath.Join(home, "charts", "v1", "archives", "*.tgz"))
	if len(archives) != 1 || os.WriteFile(archives[0], []byte("damaged"), 0o644) != nil {
		t.Fatalf("the cache holds %v", archives)
	}
	u.run("check --crds crds a.yaml", 0, "its copy in the cache is damaged")
	u.run("fetch a.yaml", 0, "fetched")
	u.run("check --strict --crds crds a.yaml", 0, "(6 objects)")
}

func TestFetchGivesUpOnASilentHost(t *testing.T) {
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(silent.Close)
	u, _ := newFetchingUser(t, map[string]string{"a.yaml": helmRelease(silent.URL, "fleet", "1.2.0")})
	u.run("fetch --timeout 200ms", 2, "--timeout allows more")
}
