package setup

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/version"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	"github.com/capi-ls/capi-ls/internal/input/clusterctl"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file has what is known about providers without a network.

// usage counts objects by their API version, without its group.
type usage map[string]int

func (u usage) servedBy(r builtin.Release) (objects int) {
	for _, served := range r.Serves {
		objects += u[served]
	}
	return objects
}

// bestRelease returns the newest of the known releases that serve the most objects. Its version is empty if none serves any.
func bestRelease(pin string, used usage) (best builtin.Release) {
	for _, r := range builtin.Named(pin).Releases {
		if used.servedBy(r) > used.servedBy(best) {
			best = r
		}
	}
	return best
}

var knownProviders = sync.OnceValue(clusterctl.Providers)

func providerWith(label string) clusterctl.Provider {
	if i := slices.IndexFunc(knownProviders(), func(p clusterctl.Provider) bool { return p.ManifestLabel() == label }); i >= 0 {
		return knownProviders()[i]
	}
	return nil
}

// pinName returns the provider's name if that stands for it in `schemas add`, and otherwise its label.
func pinName(label string) string {
	provider := providerWith(label)
	if provider == nil {
		return label
	}
	isApart := func(other clusterctl.Provider) bool {
		return other.Name() == provider.Name() && repositoryOf(other.URL()) != repositoryOf(provider.URL())
	}
	if provider.Type() != clusterctlv1.InfrastructureProviderType && slices.ContainsFunc(knownProviders(), isApart) {
		return label
	}
	return provider.Name()
}

func isReleasedWithCore(pin string) bool {
	core := repositoryOf(providerWith(config.CoreProvider).URL())
	return slices.ContainsFunc(knownProviders(), func(p clusterctl.Provider) bool { return p.Name() == pin && repositoryOf(p.URL()) == core })
}

// labelAt returns the label of the provider that publishes a file, or "".
func labelAt(url string) string {
	for _, provider := range knownProviders() {
		if repositoryOf(provider.URL()) == repositoryOf(url) && path.Base(provider.URL()) == path.Base(url) {
			return provider.ManifestLabel()
		}
	}
	return ""
}

var gitHubURL = regexp.MustCompile(`^https://github\.com/([\w.-]+/[\w.-]+)/releases(?:/|$)`)

// repositoryOf returns the GitHub repository of a release's URL, or "".
func repositoryOf(url string) string {
	if parts := gitHubURL.FindStringSubmatch(url); parts != nil {
		return strings.ToLower(parts[1])
	}
	return ""
}

// versionIn returns the version of a URL in one of clusterctl's layouts, or "".
func versionIn(url string) string { return exactVersion(path.Base(path.Dir(url))) }

// exactVersion returns a text that names one release, or "".
func exactVersion(written string) string {
	if _, err := version.ParseSemantic(written); err != nil || placeholder.IsUnknown(written) || written != strings.TrimSpace(written) {
		return ""
	}
	return written
}

// downloadURL returns where the components are of a provider that is stated with a URL, or "" if that cannot be told or pinned.
func downloadURL(p providerStatement) string {
	file, repository := path.Base(p.url), repositoryOf(p.url)
	if path.Ext(file) != ".yaml" { // the Operator takes the page of releases, and the usual name for the provider's type
		providerType := regexp.MustCompile(`^(infrastructure|bootstrap|control-plane|ipam|addon)-`).FindString(p.label)
		file = cmp.Or(providerType, "core-") + "components.yaml"
	}
	switch {
	case placeholder.IsUnknown(p.url) || strings.ContainsAny(p.url, "@?"): // those may hold a credential
	case repository != "" && p.version != "":
		return "https://github.com/" + repository + "/releases/download/" + p.version + "/" + file
	case repository != "":
		return "https://github.com/" + repository + "/releases/latest/download/" + file
	case strings.HasPrefix(p.url, "https://") && path.Base(p.url) == file:
		return p.url
	}
	return ""
}
