package setup

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// need is what the objects of a workspace ask of one provider.
type need struct {
	usage
	// lacking are the kinds in use whose CRDs are not at hand, in the API version that is used.
	lacking []string
	// assumed is the built-in release that stands in for the cluster's, or "".
	assumed string
}

// needs returns the needs by the name of a pin. That of the kinds whose provider is not known is under "".
func (s *survey) needs() map[string]*need {
	needs := map[string]*need{}
	for _, used := range typesIn(s.units) {
		name := pinFor(used.Group, used.Kind)
		if needs[name] == nil {
			needs[name] = &need{usage: usage{}}
		}
		n := needs[name]
		n.usage[used.Version]++
		kind := s.units.Catalog().Kind(used.Group, used.Kind)
		isLacking := kind == nil
		if assumption := kind.Assumption(); assumption != nil {
			n.assumed, isLacking = assumption.Release, s.units.Catalog().Version(used.GroupVersion().String(), used.Kind) == nil
		}
		if isLacking && !slices.Contains(n.lacking, used.Kind) {
			n.lacking = append(n.lacking, used.Kind)
		}
	}
	return needs
}

func pinFor(group, kind string) string {
	if model.IsUpstream(group, kind) {
		return config.CoreProvider
	}
	return builtin.ProviderOf(kind)
}

// newest returns the best statement of a pin, and a remark on those with other versions. isStated is false if there is none.
func (s *survey) newest(pin string) (chosen providerStatement, remark string, isStated bool) {
	stated := slices.DeleteFunc(slices.Clone(s.stated.providers), func(p providerStatement) bool { return pinName(p.label) != pin })
	if len(stated) == 0 {
		return chosen, "", false
	}
	chosen = slices.MaxFunc(stated, compareStatements)
	var others []string
	for _, p := range stated {
		if p.version != "" && p.version != chosen.version && !slices.Contains(others, p.version) {
			others = append(others, p.version)
		}
	}
	if others != nil {
		remark = ", although other places say " + text.List(others, 3)
	}
	return chosen, remark, true
}

// compareStatements prefers one with a version, then one of what is installed, and then the higher version.
func compareStatements(a, b providerStatement) int {
	rank := func(p providerStatement) (rank int) {
		if p.version != "" {
			rank += 2
		}
		if !p.isOffer {
			rank++
		}
		return rank
	}
	if rank(a) != rank(b) || a.version == "" {
		return rank(a) - rank(b)
	}
	order, _ := version.MustParseSemantic(a.version).Compare(b.version) // only exact versions are stated
	return order
}

func (s *survey) addProviders() {
	needs := s.needs()
	for _, p := range s.stated.providers {
		// A provider that clusterctl does not know may be that of the kinds whose provider is not known.
		isWanted := !p.isOffer || providerWith(p.label) == nil && needs[""] != nil && needs[""].lacking != nil
		if name := pinName(p.label); needs[name] == nil && isWanted {
			needs[name] = &need{}
		}
	}
	for _, name := range manifest.Keys(needs) {
		if name != "" && name != config.CoreProvider && name != config.KubeadmProvider {
			s.addProvider(name, needs[name])
		}
	}
	if unknown := needs[""]; unknown != nil && unknown.lacking != nil {
		s.note("the provider of %s is not known; if none above defines them, give `capi-ls schemas add` the URL or the path of their CRDs",
			text.List(slices.Sorted(slices.Values(unknown.lacking)), 6))
	}
}

func (s *survey) addProvider(name string, n *need) {
	stated, remark, isStated := s.newest(name)
	if i := slices.IndexFunc(s.written.Providers, func(p config.Provider) bool { return pinName(p.Name) == name }); i >= 0 {
		if pinned := s.written.Providers[i].Version; stated.version != "" && pinned != "" && pinned != stated.version {
			s.note("%s is left at %s, although %s says %s", name, pinned, stated.place, stated.version)
		}
		return
	}
	provider, setting := config.Provider{Name: name, Version: stated.version}, Setting{Reason: stated.place + " says so" + remark}
	known := providerWith(stated.label)
	if isStated && (known == nil || stated.url != "" && repositoryOf(stated.url) != repositoryOf(known.URL())) {
		if provider.Source = downloadURL(stated); provider.Source == "" && known == nil {
			if n.usage == nil || n.lacking != nil {
				s.note("%s names the provider %s, but not where to fetch it; give `capi-ls schemas add` the URL or the path of its CRDs",
					stated.place, placeholder.Restore(stated.label))
			}
			return
		}
	}
	core, _, _ := s.newest(config.CoreProvider)
	switch setting.IsGuess = remark != "" || stated.isOffer; {
	case provider.Version != "":
	case n.usage != nil && n.lacking == nil && n.assumed == "":
		s.note("%s needs no pin, since the CRDs of its kinds are at hand", name)
		return
	case provider.Source == "" && core.version != "" && isReleasedWithCore(name):
		provider.Version = core.version
		setting = Setting{Reason: "it is released with Cluster API, for which " + core.place + " says so", IsGuess: true}
	case provider.Source == "" && n.usage != nil && n.lacking == nil:
		// A pin would turn a guess into a fact, and with it each field of another release into an error.
		s.note("no file states the release of %s, so the built-in %s is assumed; `capi-ls schemas add %[1]s:VERSION` pins yours",
			name, n.assumed)
		return
	case provider.Source == "":
		provider.Version, setting = guessVersion(name, n, stated.place)
	}
	s.pin(provider, setting)
}

// guessVersion returns "" for a version that is left to the fetch.
func guessVersion(name string, n *need, place string) (string, Setting) {
	if n.usage == nil {
		return "", Setting{Reason: place + " names it without a version; the fetch takes the newest"}
	}
	best, versions := bestRelease(name, n.usage), strings.Join(manifest.Keys(n.usage), " and ")
	reason := fmt.Sprintf("%s is in use; ", slices.Min(n.lacking))
	if best.Version == "" {
		return "", Setting{Reason: reason + "the fetch takes the newest release that serves " + versions, IsGuess: true}
	}
	served := slices.DeleteFunc(slices.Clone(best.Serves), func(v string) bool { return n.usage[v] == 0 })
	reason += "this is the newest known release that serves " + strings.Join(served, " and ")
	return best.Version, Setting{Reason: reason, IsGuess: true}
}

func (s *survey) pin(provider config.Provider, setting Setting) {
	if slices.ContainsFunc(s.written.Providers, func(p config.Provider) bool { return p.Name == provider.Name }) {
		return
	}
	fields := manifest.Fields{
		{Key: "name", Value: provider.Name}, {Key: "version", Value: provider.Version}, {Key: "source", Value: provider.Source},
	}
	setting.Key, setting.Value = "providers", strings.TrimSpace(provider.Name+" "+provider.Version)
	if provider.Source != "" {
		setting.Value += " from " + provider.Source
	}
	s.append(setting, slices.DeleteFunc(fields, func(field manifest.Field) bool { return field.Value == "" }))
}
