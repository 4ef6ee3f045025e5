// Package provider does what a provider's webhooks would do to an object, by running the defaults and the rules of its pack.
// It also finds what the provider's controllers would lack, by the pack's needs and references.
//
// A rule that reads an unknown value says nothing. The package knows nothing of files, or of any one provider.
package provider

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"weak"

	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Packs is what is known about a management cluster's providers. A nil *Packs has the built-in packs alone.
type Packs struct {
	// Own are the team's packs, which add to the built-in ones.
	Own []*pack.Pack
	// Releases has the release of each provider that the configuration pins, by the name of the pin.
	Releases map[string]string

	// controllers holds the results of controlled, which every step of a need asks for.
	controllers sync.Map
}

// Kinds returns what each pack knows about a kind.
func (p *Packs) Kinds(group, name string) (kinds []*pack.Kind) {
	if kind := builtin.Of(name).Pack().Kind(group, name); kind != nil {
		kinds = append(kinds, kind)
	}
	if p != nil {
		for _, own := range p.Own {
			if kind := own.Kind(group, name); kind != nil {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}

// Object is an object as a webhook gets it.
type Object struct {
	// Value is not changed.
	Value   map[string]any
	Version *schema.Version
	// Unknown lists the fields whose value cannot be told. A string with a placeholder in it need not be listed.
	Unknown []manifest.Path
}

// Webhook stands for all the providers' webhooks that get one version of one kind.
type Webhook struct {
	parts []part
	// types and root describe the provider's Go types. They are nil if no proven pack has the version.
	types    *pack.Types
	root     *pack.Type
	isProven bool
	// isConverted and emptyDiffers are as in pack.TypedKind and pack.Kind.
	isConverted, emptyDiffers bool
}

// part is one pack's share of a webhook.
type part struct {
	*pack.Kind
	// caveat says why the pack may be wrong about the cluster's release of the provider, or is "".
	caveat string
	// release is the cluster's release of the provider, or failing that the one that the pack was written for, or "".
	release string
}

// Webhook returns the webhook for a served version or an open one, or nil if no pack knows the kind.
func (p *Packs) Webhook(version *schema.Version) *Webhook {
	if version == nil {
		return nil
	}
	kinds := p.Kinds(version.Kind.Group, version.Kind.Name)
	if kinds == nil {
		return nil
	}
	w := &Webhook{}
	for _, kind := range kinds {
		share, from := part{Kind: kind, release: cmp.Or(p.pinned(kind.Name), version.Kind.BuiltinRelease())}, kind.Pack
		switch {
		case version.IsOpen():
			share.caveat = "that is unless its CRD, which is not known, has a default that mends it"
			if from.IsBuiltin {
				share.caveat = fmt.Sprintf("that is by the source of the %s provider at %s", from.Name, cmp.Or(from.ReadAt, from.ProvenOn))
			}
		case from.ProvenOn != "":
			w.prove(&share, version)
		case from.ReadAt != "":
			share.caveat = fmt.Sprintf("that is by the source of the %s provider at %s", from.Name, from.ReadAt)
		}
		share.release = cmp.Or(share.release, from.ProvenOn, from.ReadAt)
		w.parts = append(w.parts, share)
	}
	return w
}

// prove works out how far a proven pack can be trusted. Its rules hold for the releases that they were compared with. Without a pin,
// only a CRD with the fields of the proven release shows that the cluster runs one of those.
func (w *Webhook) prove(share *part, version *schema.Version) {
	from := share.Pack
	typed := from.Types.Kinds[version.APIVersion()+" "+share.Name]
	w.types, w.root = from.Types, from.Types.Types[typed.Root]
	w.isConverted, w.emptyDiffers = typed.Converted, share.EmptyDiffers
	hasSameFields := typed.Outline == outlineOf(version)
	isCovered := from.HoldsFor.Has(share.release) || share.release == "" && hasSameFields
	switch w.isProven = isCovered && hasSameFields; {
	case isCovered:
	case share.release == "":
		share.caveat = fmt.Sprintf("that is so in %s of the %s provider, and your CRD is another release's, which a pin can name",
			from.ProvenOn, from.Name)
	default:
		share.caveat = fmt.Sprintf("that is so in %s of the %s provider, and your %s has not been compared with it",
			from.ProvenOn, from.Name, share.release)
	}
}

// pinned returns the release at which the provider of a kind is pinned, or "".
func (p *Packs) pinned(kind string) string {
	if p == nil || len(p.Releases) == 0 {
		return ""
	}
	provider := builtin.Of(kind)
	release := p.Releases[provider.Name]
	for _, label := range provider.Labels {
		release = cmp.Or(release, p.Releases[label])
	}
	return release
}

// outlines is keyed weakly, so that it keeps no CRD alive that a server has replaced.
var outlines sync.Map

func outlineOf(version *schema.Version) string {
	outline, known := outlines.Load(weak.Make(version))
	if !known {
		outline, _ = outlines.LoadOrStore(weak.Make(version), pack.Outline(version.Schema()))
	}
	return outline.(string)
}

// IsProven reports whether the kind's defaults and rules are known to be those of the cluster's release of its provider.
func (w *Webhook) IsProven() bool { return w != nil && w.isProven }

// Mutates reports whether the provider changes objects of the kind before they are stored.
func (w *Webhook) Mutates() bool {
	return w != nil && slices.ContainsFunc(w.parts, func(p part) bool { return p.Mutated })
}
