package config

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Release is a minor release of Cluster API, by its number: 10 is v1.10.
type Release int

// The releases whose behaviour is known. The newest is the one that is linked.
const (
	OldestRelease Release = 10
	NewestRelease Release = 14
)

func (r Release) String() string { return fmt.Sprintf("v1.%d", int(r)) }

// Known returns the nearest release whose behaviour is known.
func (r Release) Known() Release { return min(max(r, OldestRelease), NewestRelease) }

// KnownReleases names the releases whose behaviour is known, the oldest first.
func KnownReleases() (names []string) {
	for r := OldestRelease; r <= NewestRelease; r++ {
		names = append(names, r.String())
	}
	return names
}

// farthestAhead is how many releases may be newer than this program. A version past that is likelier one of Kubernetes.
const farthestAhead = 10

// ParseRelease reads v1.10, 1.10 or v1.10.3. The release may be older or newer than those whose behaviour is known.
func ParseRelease(written string) (Release, error) {
	release, isVersion := releaseOf(written)
	if !isVersion || release > NewestRelease+farthestAhead {
		return 0, fmt.Errorf("%q is not a release of Cluster API, such as %s; this capi-ls knows %s to %s, and takes newer ones up to %s",
			written, NewestRelease, OldestRelease, NewestRelease, NewestRelease+farthestAhead)
	}
	return release, nil
}

func releaseOf(written string) (Release, bool) {
	parsed, err := version.ParseGeneric(written)
	if err != nil || parsed.Major() != 1 {
		return 0, false
	}
	return Release(parsed.Minor()), true
}

// CoreProvider is clusterctl's name for Cluster API itself.
const CoreProvider = "cluster-api"

// Release returns the release that the management cluster is said to run: by ClusterAPI, or else by a pin of the core provider.
func (c *Config) Release() (release Release, isStated bool) {
	if c.ClusterAPI != "" {
		return releaseOf(c.ClusterAPI)
	}
	if i := slices.IndexFunc(c.Providers, func(p Provider) bool { return p.Name == CoreProvider }); i >= 0 {
		return releaseOf(c.Providers[i].Version)
	}
	return 0, false
}

// readRelease takes the release as the text that was written, since YAML reads 1.10 as the number 1.1.
func (c *Config) readRelease(document *manifest.Document) {
	path := manifest.P("clusterAPI")
	if value, _ := manifest.Get(document.Value, path); value == nil {
		return
	}
	written := document.Locate(path).Node.Resolved().Text
	if _, err := ParseRelease(written); err != nil {
		c.Reportf(path, "clusterAPI: %v", err)
		return
	}
	c.ClusterAPI = written
}
