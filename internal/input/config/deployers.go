package config

import (
	"regexp"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

var toolRelease = regexp.MustCompile(`^v?\d{1,3}\.\d{1,3}(\.\d{1,3})?$`)

func (c *Config) checkDeployers() {
	for i, release := range []string{c.Flux, c.ArgoCD} {
		if key := []string{"flux", "argoCD"}[i]; release != "" && !toolRelease.MatchString(release) {
			c.Reportf(manifest.Path{key}, "%s takes a release, such as v2.9 or v3.4.1, not %q", key, release)
		}
	}
}
