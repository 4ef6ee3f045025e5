package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/input/schema"
)

// builtinFor returns the CRDs that come with capi-ls, as they stand to the releases that a configuration states.
func (l *settingsLoader) builtinFor(core *schema.Catalog, c *config.Config) *crdSource {
	var newer schema.Assumption
	if stated, isStated := c.Release(); isStated && stated > config.NewestRelease {
		newer = schema.Assumption{Provider: config.CoreProvider, Release: crd.UpstreamVersion, Stated: stated.String()}
		newer.IsUnfetched = slices.ContainsFunc(c.Providers, config.Provider.IsClusterAPI)
	}
	name := fmt.Sprint("built in ", newer.Stated, c.Providers)
	if l.sources[name] == nil {
		if newer.Stated != "" {
			core = schema.Assuming(core, newer)
		}
		layers := []*schema.Catalog{schema.Providers()}
		for _, pin := range c.Providers {
			if own := schema.ProviderAt(pin); own != nil {
				layers = append(layers, own)
			}
		}
		l.sources[name] = &crdSource{name: name, catalog: core.With(layers...)}
	}
	return l.sources[name]
}

// pinned returns the CRDs of a pin: from the cache, or failing that the built-in ones if they are of that release.
func (l *settingsLoader) pinned(pin config.Provider) *crdSource {
	name := strings.TrimSpace(pin.Name + " " + pin.Version)
	source := l.source(name+" "+pin.Source+" "+pin.Digest, func() (crd.Bundle, error) {
		return crd.Stored(name+" in the cache (`capi-ls schemas add` repairs it)", pin.Digest)
	})
	if source.err != nil && schema.KindsBuiltIn(pin) > 0 {
		source.catalog, source.err = cmp.Or(schema.ProviderAt(pin), schema.NewCatalog(crd.Bundle{})), nil
	}
	return source
}
