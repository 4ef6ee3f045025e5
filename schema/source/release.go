package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	clusterctl "sigs.k8s.io/cluster-api/cmd/clusterctl/client/config"

	listed "github.com/capi-ls/capi-ls/internal/input/clusterctl"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/input/schema"
)

const latest = "latest"

// A version becomes part of a URL and of a path.
var versionPattern = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z._+-]*$`)

// repository is where a provider's releases are.
type repository interface {
	versions(ctx context.Context) ([]string, error)
	file(ctx context.Context, version, name string) (crd.Stream, error)
}

// component is the file that a provider of one type publishes with each release.
type component struct {
	repository
	clusterctl.Provider
	// home is equal for the components that are released together.
	home, defaultVersion, fileName, overrides string
}

// releasesNamed returns the pins to make for NAME[:VERSION].
func (f *fetcher) releasesNamed(what string) (pins []config.Provider, err error) {
	name, wanted, _ := strings.Cut(what, ":")
	components, err := f.components(name)
	switch {
	case err != nil:
		return nil, err
	case f.Name != "":
		return nil, errors.New("--name is for a URL, a file or a cluster; a release is pinned under its provider's name")
	case wanted != "" || releasedTogether(components):
		return []config.Provider{f.completing(config.Provider{Name: name, Version: wanted})}, nil
	}
	for _, c := range components {
		pins = append(pins, f.completing(config.Provider{Name: c.ManifestLabel()}))
	}
	return pins, nil
}

// completing returns, for a name without a version, the pin of that name that still waits for its first fetch, if there is one.
func (f *fetcher) completing(wanted config.Provider) config.Provider {
	if i := indexOf(f.pins.providers, wanted.Name); i >= 0 && wanted.Version == "" && f.pins.providers[i].Digest == "" {
		return f.pins.providers[i]
	}
	return wanted
}

// isBuiltIn reports whether a release needs no download. One that clusterctl's configuration takes from elsewhere may have other CRDs.
func (f *fetcher) isBuiltIn(wanted config.Provider) bool {
	if schema.KindsBuiltIn(wanted) == 0 {
		return false
	}
	components, err := f.components(wanted.Name)
	return err == nil && !slices.ContainsFunc(components, func(c component) bool {
		return c.overrides != "" || !slices.ContainsFunc(listed.Providers(), func(p listed.Provider) bool { return p.URL() == c.URL() })
	})
}

func releasedTogether(components []component) bool {
	return !slices.ContainsFunc(components, func(c component) bool { return c.home != components[0].home })
}

// components reads a name that several projects share, such as metal3, as the infrastructure provider's.
func (f *fetcher) components(name string) (components []component, err error) {
	settings, err := readClusterctlSettings(f.ClusterctlConfig)
	if err != nil {
		return nil, err
	}
	providers, err := settings.named(name)
	if err != nil {
		return nil, err
	}
	for _, provider := range providers {
		c, err := f.locate(provider, settings)
		if err != nil {
			return nil, err
		}
		components = append(components, c)
	}
	if i := slices.IndexFunc(components, func(c component) bool { return c.Type() == clusterctlv1.InfrastructureProviderType }); i >= 0 {
		home := components[i].home
		components = slices.DeleteFunc(components, func(c component) bool { return c.home != home })
	}
	return components, nil
}

var (
	githubLayout  = regexp.MustCompile(`^https://github\.com/([^/]+/[^/]+)/releases/(?:download/)?([^/]+)/(?:.*/)?([^/]+)$`)
	genericLayout = regexp.MustCompile(`^(.+)/([^/]+)/([^/]+)$`)
)

// locate reads a provider's URL, which in each of clusterctl's layouts ends with a version and a file.
func (f *fetcher) locate(provider clusterctl.Provider, settings *clusterctlSettings) (component, error) {
	c := component{Provider: provider, overrides: settings.overrides}
	parts := githubLayout.FindStringSubmatch(provider.URL())
	if parts != nil {
		c.repository, c.home = newGitHub(f, parts[1], settings.githubToken), parts[1]
	} else if parts = genericLayout.FindStringSubmatch(filepath.ToSlash(provider.URL())); parts == nil {
		return c, fmt.Errorf("the URL of %s in clusterctl's configuration must end with /VERSION/FILE", provider.ManifestLabel())
	} else if c.home = strings.TrimSuffix(parts[1], "/"+provider.ManifestLabel()); isURL(parts[1]) {
		c.repository = newWebFolder(f, parts[1], settings.gitlabToken)
	} else {
		c.repository = localFolder{f, localPath(parts[1])}
	}
	c.defaultVersion, c.fileName = parts[2], parts[3]
	return c, nil
}

func (f *fetcher) fetchRelease(ctx context.Context, provider *config.Provider) (streams []crd.Stream, err error) {
	components, err := f.components(provider.Name)
	if err != nil {
		return nil, err
	}
	if !releasedTogether(components) {
		var labels []string
		for _, c := range components {
			labels = append(labels, c.ManifestLabel()+":VERSION")
		}
		return nil, fmt.Errorf("the providers named %s are released apart; add each with its own version: %s", provider.Name,
			strings.Join(labels, " "))
	}
	if provider.Version = cmp.Or(provider.Version, components[0].defaultVersion); provider.Version == latest {
		provider.Version, streams, err = f.fetchNewest(ctx, components)
		return streams, err
	}
	return f.fetchVersion(ctx, components, provider.Version)
}

func (f *fetcher) fetchVersion(ctx context.Context, components []component, version string) (streams []crd.Stream, err error) {
	if !versionPattern.MatchString(version) {
		return nil, fmt.Errorf("%q is not a version, such as v1.2.3", version)
	}
	for _, c := range components {
		stream, err := crd.Stream{}, fs.ErrNotExist
		if c.overrides != "" {
			stream, err = localFolder{f, filepath.Join(localPath(c.overrides), c.ManifestLabel())}.file(ctx, version, c.fileName)
		}
		if errors.Is(err, fs.ErrNotExist) {
			stream, err = c.file(ctx, version, c.fileName)
		}
		if err != nil {
			return nil, err
		}
		streams = append(streams, stream)
	}
	return streams, nil
}
