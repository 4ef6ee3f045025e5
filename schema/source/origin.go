package source

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/crd"
)

// A pin's source is empty for a release. Otherwise it is a URL, a path from the configuration's folder, or this and a context.
const clusterPrefix = "cluster:"

func isURL(source string) bool {
	return strings.HasPrefix(source, "https://") || strings.HasPrefix(source, "http://")
}

// interpret turns what the user typed into the pins to make. A provider's name beats a folder of the same name.
func (f *fetcher) interpret(what string) ([]config.Provider, error) {
	if isURL(what) {
		return []config.Provider{{Name: f.Name, Source: what}}, nil
	}
	local := what
	if !filepath.IsAbs(what) {
		local = filepath.Join(f.Dir, what)
	}
	if name, _, _ := strings.Cut(what, ":"); !filepath.IsAbs(what) && !strings.ContainsAny(name, `/\`) && !crd.IsManifestName(name) {
		releases, err := f.releasesNamed(what)
		if _, missing := os.Stat(local); !errors.Is(err, errUnknownProvider) || missing != nil || what == "" {
			return releases, err
		}
	}
	if relative, err := filepath.Rel(filepath.Dir(f.pins.path), local); err == nil && (filepath.IsLocal(relative) || !filepath.IsAbs(what)) {
		local = relative
	}
	return []config.Provider{{Name: f.Name, Source: filepath.ToSlash(local)}}, nil
}

// fetch fills in the version or the context, if the provider leaves that open.
func (f *fetcher) fetch(ctx context.Context, provider *config.Provider) ([]crd.Stream, error) {
	switch {
	case provider.Source == "":
		return f.fetchRelease(ctx, provider)
	case strings.HasPrefix(provider.Source, clusterPrefix):
		return f.fetchCluster(ctx, provider)
	case isURL(provider.Source):
		if address, err := url.Parse(provider.Source); err == nil && address.User != nil {
			return nil, fmt.Errorf("%s: a URL with credentials cannot be pinned; download the file, and add that",
				withoutSecrets(provider.Source))
		}
		stream, err := f.download(ctx, request{url: provider.Source})
		return []crd.Stream{stream}, err
	}
	return crd.Streams(f.pins.settings.Resolve(filepath.FromSlash(provider.Source)))
}

// arguments returns what follows `schemas add` to pin a provider again.
func arguments(provider config.Provider) string {
	if provider.Source == "" {
		return provider.Name + ":" + provider.Version
	}
	if name, ok := strings.CutPrefix(provider.Source, clusterPrefix); ok {
		return fmt.Sprintf("--name %s --from-cluster --context %s", provider.Name, name)
	}
	return fmt.Sprintf("--name %s %s", provider.Name, withoutSecrets(provider.Source))
}

// defaultName is the provider that the CRDs are labelled with, so that its next release replaces it, or else the file's name.
func (f *fetcher) defaultName(source string, bundle crd.Bundle) (string, error) {
	name := bundle.Definitions[0].Labels[clusterv1.ProviderNameLabel]
	if name != "" && !slices.ContainsFunc(bundle.Definitions,
		func(d *crd.Definition) bool { return d.Labels[clusterv1.ProviderNameLabel] != name }) {
		return name, nil
	}
	if name = path.Base(withoutSecrets(source)); crd.IsManifestName(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	if i := indexOf(f.pins.providers, name); i >= 0 && f.pins.providers[i].Source != source {
		return "", fmt.Errorf("%s already pins other schemas as %q; pass --name with another name to keep both, or with that one to "+
			"replace them", f.pins.path, name)
	}
	return name, nil
}

// withoutSecrets drops the parts of a URL that may hold a token.
func withoutSecrets(source string) string {
	if !isURL(source) {
		return source
	}
	address, err := url.Parse(source)
	if err != nil {
		return "the URL"
	}
	address.User, address.RawQuery, address.Fragment = nil, "", ""
	return address.String()
}
