// Package chartfetch downloads charts into the cache with Helm's own clients, and with the credentials that Helm has.
//
// It knows nothing of workspaces, or of what is in a chart.
package chartfetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/getter"
	"helm.sh/helm/v4/pkg/helmpath"
	"helm.sh/helm/v4/pkg/registry"
	repo "helm.sh/helm/v4/pkg/repo/v1"

	"github.com/capi-ls/capi-ls/internal/input/chartcache"
)

// Fetcher downloads charts one after another. It reads each repository's index once.
type Fetcher struct {
	// Timeout bounds the work for one chart.
	Timeout time.Duration
	// PlainHTTP speaks to OCI registries without TLS.
	PlainHTTP bool
	// Progress is called as bytes arrive. Their total is not known.
	Progress func(name string, done, total int64)

	indexes map[string]*repo.IndexFile
}

// The limits on what is downloaded. The indexes of the largest public repositories are tens of MiB.
const (
	maxIndexSize = 200 << 20
	maxChartSize = 32 << 20
)

// Result is a chart in the cache.
type Result struct {
	Digest string
	// WasCached says that nothing was downloaded.
	WasCached bool
}

// isExact reports whether a version names one chart for good. What a range or a tag such as latest stands for may change.
func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil || isDigest(version)
}

func isRange(version string) bool {
	_, err := semver.NewConstraint(version)
	return version == "" || err == nil && !isExact(version)
}

func isDigest(version string) bool { return strings.HasPrefix(version, "sha256:") }

// Fetch puts a chart in the cache, unless its exact version is there.
func (f *Fetcher) Fetch(ctx context.Context, r chartcache.Reference) (Result, error) {
	if digest := chartcache.Lookup(r); digest != "" && isExact(r.Version) {
		if _, err := chartcache.Archive(digest); err == nil {
			return Result{digest, true}, nil
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, f.Timeout, fmt.Errorf("it takes more than %v; --timeout allows more", f.Timeout))
	defer cancel()
	data, err := f.download(ctx, r)
	if err == nil {
		_, err = archive.LoadArchiveFiles(bytes.NewReader(data))
	}
	if err != nil {
		cause := cmp.Or(context.Cause(ctx), err)
		return Result{}, fmt.Errorf("%s: %s", r, chartcache.WithoutCredentials(cause.Error()))
	}
	digest, err := chartcache.Store(r, data)
	return Result{Digest: digest}, err
}

func (f *Fetcher) download(ctx context.Context, r chartcache.Reference) ([]byte, error) {
	if registry.IsOCI(r.Repository) {
		return f.fromRegistry(ctx, r)
	}
	entry, err := entryFor(r.Repository)
	if err != nil {
		return nil, err
	}
	index, err := f.indexOf(ctx, entry)
	if err != nil {
		return nil, err
	}
	listed, err := index.Get(r.Name, r.Version)
	if err != nil || len(listed.URLs) == 0 {
		return nil, errors.New("the repository has no such chart, or not in that version")
	}
	url, err := repo.ResolveReferenceURL(entry.URL, listed.URLs[0])
	if err != nil {
		return nil, err
	}
	if registry.IsOCI(url) {
		return f.pull(ctx, r, func(*registry.Client) (string, error) { return strings.TrimPrefix(url, "oci://"), nil })
	}
	data, err := f.get(ctx, entry, url, r.String(), maxChartSize)
	if err == nil && listed.Digest != "" && strings.TrimPrefix(listed.Digest, "sha256:") != chartcache.Digest(data) {
		return nil, errors.New("the archive does not have the digest that the repository's index gives")
	}
	return data, err
}

// entryFor returns what `helm repo add` has recorded of a repository, which is named by its URL or as @NAME.
func entryFor(repository string) (*repo.Entry, error) {
	name, isNamed := strings.CutPrefix(strings.Replace(repository, "alias:", "@", 1), "@")
	if known, err := repo.LoadFile(cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))); err == nil {
		at := slices.IndexFunc(known.Repositories, func(e *repo.Entry) bool {
			return e != nil && (isNamed && e.Name == name || strings.TrimRight(e.URL, "/") == strings.TrimRight(repository, "/"))
		})
		if at >= 0 {
			return known.Repositories[at], nil
		}
	}
	if isNamed {
		return nil, errors.New("no repository has that name; add it with `helm repo add`")
	}
	return &repo.Entry{URL: repository}, nil
}

func (f *Fetcher) indexOf(ctx context.Context, entry *repo.Entry) (*repo.IndexFile, error) {
	if index := f.indexes[entry.URL]; index != nil {
		return index, nil
	}
	url, err := repo.ResolveReferenceURL(entry.URL, "index.yaml")
	if err != nil {
		return nil, err
	}
	data, err := f.get(ctx, entry, url, chartcache.WithoutCredentials(url), maxIndexSize)
	if err != nil {
		return nil, err
	}
	// Helm reads an index only from a file.
	dir, err := os.MkdirTemp("", "capi-ls-index")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "index.yaml")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		return nil, err
	}
	index, err := repo.LoadIndexFile(path)
	if err != nil {
		return nil, errors.New("its index.yaml is not that of a Helm repository")
	}
	if f.indexes == nil {
		f.indexes = map[string]*repo.IndexFile{}
	}
	f.indexes[entry.URL] = index
	return index, nil
}

func (f *Fetcher) get(ctx context.Context, entry *repo.Entry, url, name string, limit int64) ([]byte, error) {
	transport := f.newTransport(ctx, name, limit)
	defer transport.CloseIdleConnections()
	var err error
	if transport.TLSClientConfig, err = tlsConfigOf(entry); err != nil {
		return nil, err
	}
	// The getter sends the credentials only to the repository's own host, unless the entry says otherwise.
	client, err := getter.NewHTTPGetter(getter.WithURL(entry.URL), getter.WithTransport(transport),
		getter.WithBasicAuth(entry.Username, entry.Password), getter.WithPassCredentialsAll(entry.PassCredentialsAll))
	if err != nil {
		return nil, err
	}
	data, err := client.Get(url)
	if err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

func (f *Fetcher) fromRegistry(ctx context.Context, r chartcache.Reference) ([]byte, error) {
	name := strings.TrimRight(strings.TrimPrefix(r.Repository, "oci://"), "/") + "/" + r.Name
	return f.pull(ctx, r, func(client *registry.Client) (string, error) {
		if isDigest(r.Version) {
			return name + "@" + r.Version, nil
		}
		if !isRange(r.Version) {
			return name + ":" + r.Version, nil
		}
		tags, err := client.Tags(name)
		if err != nil {
			return "", err
		}
		tag, err := registry.GetTagMatchingVersionOrConstraint(tags, r.Version)
		return name + ":" + tag, err
	})
}

// pull leaves it to Helm's client to hold each part to its digest.
func (f *Fetcher) pull(ctx context.Context, r chartcache.Reference, choose func(*registry.Client) (string, error)) ([]byte, error) {
	transport := f.newTransport(ctx, r.String(), maxChartSize)
	defer transport.CloseIdleConnections()
	options := []registry.ClientOption{
		registry.ClientOptHTTPClient(&http.Client{Transport: transport}), registry.ClientOptEnableCache(true),
		registry.ClientOptCredentialsFile(os.Getenv("HELM_REGISTRY_CONFIG")),
	}
	if f.PlainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	client, err := registry.NewClient(options...)
	if err != nil {
		return nil, err
	}
	chosen, err := choose(client)
	if err != nil {
		return nil, err
	}
	pulled, err := client.Pull(chosen)
	if err != nil {
		return nil, err
	}
	return pulled.Chart.Data, nil
}
