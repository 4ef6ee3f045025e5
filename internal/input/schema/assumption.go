package schema

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/crd"
)

// Assumption is the release that a built-in CRD is from, where the management cluster may run another.
type Assumption struct {
	// Provider is the name under which it is pinned.
	Provider, Release string
	// Stated is the other release that the cluster is said to run, or "" if nothing says which it runs.
	Stated string
	// IsUnfetched marks a provider that is pinned at a release whose CRD is not at hand.
	IsUnfetched bool
}

func (a Assumption) String() string { return a.Provider + " " + a.Release }

// Assumption returns nil for a kind whose CRD is taken to be the cluster's own, and for a nil Kind.
func (k *Kind) Assumption() *Assumption {
	if k == nil {
		return nil
	}
	return k.assumption
}

// BuiltinRelease returns the provider's release that the kind's CRD was packed from, or "" for any other CRD.
func (k *Kind) BuiltinRelease() string { return k.definition.Release }

// ProviderAt returns the built-in CRDs of the provider that a pin names, or nil if there are none. Unless they are those of the pinned
// release, they stand in for them under an assumption.
func ProviderAt(pin config.Provider) *Catalog {
	own := definitionsOf(pin)
	switch {
	case own == nil:
		return nil
	case KindsBuiltIn(pin) > 0:
		return NewCatalog(crd.Bundle{Definitions: own})
	}
	assumption := Assumption{Provider: own[0].Provider, Release: own[0].Release, Stated: pin.Version, IsUnfetched: true}
	return Assuming(NewCatalog(crd.Bundle{Definitions: own}), assumption)
}

// KindsBuiltIn counts the built-in CRDs of the very release that a pin names. A pin that has some needs no download.
func KindsBuiltIn(pin config.Provider) (count int) {
	is := func(release string) bool {
		return pin.Source == "" && strings.TrimPrefix(pin.Version, "v") == release[1:]
	}
	if own := definitionsOf(pin); own != nil && is(own[0].Release) {
		return len(own)
	}
	if core, err := Builtin(); err == nil && pin.IsClusterAPI() && is(crd.UpstreamVersion) {
		return len(core.kinds)
	}
	return 0
}

func definitionsOf(pin config.Provider) (own []*crd.Definition) {
	for _, kind := range Providers().kinds {
		// clusterctl also takes a provider's name after its type, as in infrastructure-aws.
		if kind.definition.Provider == strings.TrimPrefix(pin.Name, "infrastructure-") {
			own = append(own, kind.definition)
		}
	}
	return own
}

// Assuming returns a catalog with the same CRDs, each under an assumption.
func Assuming(catalog *Catalog, assumption Assumption) *Catalog {
	same := crd.Bundle{Mutated: catalog.mutated}
	for _, kind := range catalog.kinds {
		same.Definitions = append(same.Definitions, kind.definition)
	}
	assumed := NewCatalog(same)
	for _, kind := range assumed.kinds {
		kind.assumption = &assumption
	}
	return assumed
}
