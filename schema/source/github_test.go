package source_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/schema/source"
)

const (
	awsRepository = "kubernetes-sigs/cluster-api-provider-aws"
	awsAPI        = "/api/v3/repos/" + awsRepository + "/releases"
	awsDownload   = "/" + awsRepository + "/releases/download/v2.0.0/infrastructure-components.yaml"
	token         = "not-a-real-token"
)

// gitHub answers as GitHub does: files are on another host, behind a signed redirect, and all else is 404.
type gitHub struct {
	*http.ServeMux
	storage  *http.ServeMux
	files    string
	requests atomic.Int32
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func newGitHub(t *testing.T) *gitHub {
	g := &gitHub{ServeMux: http.NewServeMux(), storage: http.NewServeMux()}
	g.files = serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("the storage host got a token for %s", r.URL)
		}
		g.storage.ServeHTTP(w, r)
	})
	t.Setenv("CAPI_LS_GITHUB_URL", serve(t, func(w http.ResponseWriter, r *http.Request) {
		g.requests.Add(1)
		g.ServeHTTP(w, r)
	}))
	return g
}

func body(content string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, content) }
}

func status(code int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(code)
	}
}

// store returns the handler that redirects to a file.
func (g *gitHub) store(path string, file http.Handler) http.Handler {
	g.storage.Handle(path, file)
	return http.RedirectHandler(g.files+path+"?signature="+token, http.StatusFound)
}

func (g *gitHub) publish(repository, tag, name, content string) {
	path := fmt.Sprintf("/%s/releases/download/%s/%s", repository, tag, name)
	g.Handle(path, g.store(path, body(content)))
}

func TestReleaseIsFetchedCachedAndPinned(t *testing.T) {
	options, g := isolate(t), newGitHub(t)
	content := definition("Widget")
	g.publish(awsRepository, "v2.0.0", "infrastructure-components.yaml", content)
	var done, total int64
	options.Progress = func(_ string, d, t int64) { done, total = d, t }
	add(t, options, "aws:v2.0.0")
	wantConfig(t, options, "version: 1\nproviders:\n- name: aws\n  version: v2.0.0\n  digest: "+digestOf(content)+"\n")
	wantKinds(t, options, "Widget")
	if size := int64(len(content)); done != size || total != size {
		t.Errorf("progress ended at %d of %d, want %d", done, total, size)
	}
}

func TestWithoutAVersionTheHighestStableReleaseIsPinned(t *testing.T) {
	options, g := isolate(t), newGitHub(t)
	g.Handle(awsAPI, body(`[{"tag_name": "v2.9.9"}, {"tag_name": "v3.0.0-rc.1"}, {"tag_name": "v4.0.0", "draft": true}, {"tag_name": `+
		`"v2.10.0"}, {"tag_name": "nightly"}]`))
	g.publish(awsRepository, "v2.10.0", "infrastructure-components.yaml", definition("Widget"))
	if pins := add(t, options, "aws"); pins[0].Version != "v2.10.0" {
		t.Errorf("pinned %+v", pins)
	}
}

func TestAReleaseWhoseFileIsNotThereYetIsPassedOver(t *testing.T) {
	options, g := isolate(t), newGitHub(t)
	g.Handle(awsAPI, body(`[{"tag_name": "v2.1.0"}, {"tag_name": "v2.0.0"}]`))
	g.Handle(awsAPI+"/tags/", body(`{"assets": []}`))
	_, err := source.Add(t.Context(), "aws", options)
	wantError(t, err, "release v2.1.0 of "+awsRepository+" has no file")
	g.publish(awsRepository, "v2.0.0", "infrastructure-components.yaml", definition("Widget"))
	if pins := add(t, options, "aws"); pins[0].Version != "v2.0.0" {
		t.Errorf("pinned %+v", pins)
	}
	_, err = source.Add(t.Context(), "aws:v2.1.0", options)
	wantError(t, err, "has no file")
}

func TestProviderNames(t *testing.T) {
	for _, c := range []struct{ what, pins, kinds string }{
		{"rke2:v1.0.0", "rke2", "Boot Plane"},
		{"bootstrap-rke2:v1.0.0", "bootstrap-rke2", "Boot"},
		{"metal3:v1.0.0", "metal3", "Metal"},
		{"talos", "bootstrap-talos control-plane-talos", "TalosBoot TalosPlane"},
	} {
		t.Run(c.what, func(t *testing.T) {
			options, g := isolate(t), newGitHub(t)
			g.Handle("/api/v3/repos/siderolabs/{name}/releases", body(`[{"tag_name": "v1.0.0"}]`))
			g.publish("rancher/cluster-api-provider-rke2", "v1.0.0", "bootstrap-components.yaml", definition("Boot"))
			g.publish("rancher/cluster-api-provider-rke2", "v1.0.0", "control-plane-components.yaml", definition("Plane"))
			g.publish("metal3-io/cluster-api-provider-metal3", "v1.0.0", "infrastructure-components.yaml", definition("Metal"))
			g.publish("siderolabs/cluster-api-bootstrap-provider-talos", "v1.0.0", "bootstrap-components.yaml", definition("TalosBoot"))
			g.publish("siderolabs/cluster-api-control-plane-provider-talos", "v1.0.0", "control-plane-components.yaml", definition("TalosPlane"))
			var names []string
			for _, pin := range add(t, options, c.what) {
				names = append(names, pin.Name)
			}
			if got := strings.Join(names, " "); got != c.pins {
				t.Errorf("pinned %s, want %s", got, c.pins)
			}
			wantKinds(t, options, c.kinds)
		})
	}
}

func TestPrivateReleaseGetsTheTokenAndItsStorageDoesNot(t *testing.T) {
	options, g := isolate(t), newGitHub(t)
	t.Setenv("GITHUB_TOKEN", token)
	private := func(accept string, next http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+token || r.Header.Get("Accept") != accept {
				http.NotFound(w, r)
				return
			}
			next.ServeHTTP(w, r)
		}
	}
	g.Handle(awsAPI+"/tags/v2.0.0", private("application/vnd.github+json",
		body(`{"assets": [{"id": 6, "name": "metadata.yaml"}, {"id": 7, "name": "infrastructure-components.yaml"}]}`)))
	g.Handle(awsAPI+"/assets/7", private("application/octet-stream", g.store("/7", body(definition("Widget")))))
	add(t, options, "aws:v2.0.0")
	wantKinds(t, options, "Widget")
}

func TestFailedDownloadSaysWhyAndWritesNothing(t *testing.T) {
	const byTag = awsAPI + "/tags/v2.0.0"
	type routes map[string]http.Handler
	cut := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "9000")
		_, _ = io.WriteString(w, definition("Widget"))
	}
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for name, c := range map[string]struct {
		api     routes
		file    http.HandlerFunc
		token   string
		timeout time.Duration
		want    string
	}{
		"no release":    {api: routes{awsAPI: body(`[{"tag_name": "v2.0.1"}]`)}, want: "has no release v2.0.0; its last releases are v2.0.1"},
		"no repository": {want: "if the repository is private, set GITHUB_TOKEN"},
		"no asset":      {api: routes{byTag: body(`{"assets": []}`)}, want: "has no file infrastructure-components.yaml"},
		"rate limit": {api: routes{byTag: status(403, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", "3660")},
			want: "the rate limit is used up until 01:01 UTC; set GITHUB_TOKEN"},
		"secondary rate limit": {api: routes{byTag: status(429, "Retry-After", "90")}, token: token, want: "used up for 1m30s"},
		"bad token":            {api: routes{byTag: status(401)}, token: token, want: "GITHUB_TOKEN was refused"},
		"outage":               {api: routes{byTag: status(503)}, file: status(502), want: "502 Bad Gateway"},
		"login page":           {api: routes{byTag: body("<html>")}, want: "not the JSON expected"},
		"redirect loop":        {api: routes{awsDownload: http.RedirectHandler(awsDownload, http.StatusFound)}, want: "more than 10 redirects"},
		"cut":                  {file: cut, want: "the download was cut short"},
		"hang-up":              {file: hangUp, want: "infrastructure-components.yaml: EOF"},
		"too large":            {file: status(200, "Content-Length", strconv.Itoa(crd.MaxSize+1)), want: "larger than the limit"},
		"no CRDs":              {file: body("<html>"), want: "aws v2.0.0 holds no CustomResourceDefinition"},
		"silence": {file: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, timeout: time.Millisecond,
			want: "gave up after 1ms"},
	} {
		t.Run(name, func(t *testing.T) {
			options, g := isolate(t), newGitHub(t)
			t.Setenv("GITHUB_TOKEN", c.token)
			for path, handler := range c.api {
				g.Handle(path, handler)
			}
			if options.Timeout = c.timeout; c.file != nil {
				g.Handle(awsDownload, g.store("/file", c.file))
			}
			_, err := source.Add(t.Context(), "aws:v2.0.0", options)
			wantError(t, err, c.want)
			wantNothingWritten(t, options)
		})
	}
}

func TestRestoreFetchesOnlyWhatIsMissingAndHoldsItToItsDigest(t *testing.T) {
	options, g := isolate(t), newGitHub(t)
	var content atomic.Value
	content.Store(definition("Widget"))
	g.HandleFunc(awsDownload, func(w http.ResponseWriter, r *http.Request) { body(content.Load().(string))(w, r) })
	add(t, options, "aws:v2.0.0")
	pinned := readConfig(t, options)

	restore(t, options)
	if n := g.requests.Load(); n != 1 {
		t.Errorf("%d requests, want only the first download", n)
	}
	t.Setenv("CAPI_LS_CACHE", t.TempDir())
	restore(t, options)
	wantKinds(t, options, "Widget")

	t.Setenv("CAPI_LS_CACHE", t.TempDir())
	content.Store(definition("Other"))
	_, err := source.Restore(t.Context(), options)
	wantError(t, err, "to accept the change, run `capi-ls schemas add aws:v2.0.0`")
	wantConfig(t, options, pinned)
	if pins, _ := source.List(options.Dir); pins[0].Kinds != 0 {
		t.Errorf("the changed release was cached: %+v", pins)
	}
}

func TestURL(t *testing.T) {
	options := isolate(t)
	t.Setenv("GITHUB_TOKEN", token)
	g := newGitHub(t)
	g.storage.Handle("/a/crds.yaml", body(definition("First")))
	g.storage.Handle("/b/crds.yaml", body(definition("Second")))
	add(t, options, g.files+"/a/crds.yaml")
	wantConfig(t, options, fmt.Sprintf("version: 1\nproviders:\n- name: crds\n  source: %s/a/crds.yaml\n  digest: %s\n", g.files,
		digestOf(definition("First"))))

	_, err := source.Add(t.Context(), g.files+"/b/crds.yaml", options)
	wantError(t, err, `already pins other schemas as "crds"; pass --name`)
	_, err = source.Add(t.Context(), g.files+"/c/crds.yaml?token="+token, options)
	wantError(t, err, "/c/crds.yaml: 404 Not Found")
	_, err = source.Add(t.Context(), strings.Replace(g.files, "//", "//user:"+token+"@", 1)+"/a/crds.yaml", options)
	wantError(t, err, "a URL with credentials cannot be pinned")

	options.Name = "second"
	add(t, options, g.files+"/b/crds.yaml")
	wantKinds(t, options, "First Second")
}
