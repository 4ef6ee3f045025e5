package gitops

import (
	"fmt"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

const fluxGroup = "kustomize.toolkit.fluxcd.io"

// bootstrapSource is the name that `flux bootstrap` gives to the repository that it is run on.
const bootstrapSource = "flux-system"

func readFlux(object map[string]any, at origin.Finder) *Deployment {
	spec := manifest.Map(object, manifest.P("spec"))
	field := func(dotted string) string { return manifest.String(spec, manifest.P(dotted)) }
	d := &Deployment{
		Tool: Flux, At: at, Path: field("path"), PostBuild: readPostBuild(spec, at.Under("spec", "postBuild")),
		isOwnRepository: field("sourceRef.kind") == "GitRepository" && field("sourceRef.name") == bootstrapSource,
	}
	d.Edits = kustomize.Edits{ListsFolder: true, IgnoreMissingComponents: manifest.Bool(spec, manifest.P("ignoreMissingComponents"))}
	d.Edits.Namespace, d.Edits.NamePrefix, d.Edits.NameSuffix = field("targetNamespace"), field("namePrefix"), field("nameSuffix")
	decode(spec, manifest.P("patches"), &d.Edits.Patches)
	decode(spec, manifest.P("components"), &d.Edits.Components)
	decode(spec, manifest.P("images"), &d.Edits.Images)
	d.Edits.At = func(path manifest.Path) origin.Origin {
		switch {
		case len(path) == 0:
			return at.At("spec", "path")
		case path[0] == "namespace":
			return at.At("spec", "targetNamespace")
		}
		return at.Under("spec")(path)
	}
	return d
}

// PostBuild is what a Flux Kustomization says about substitution.
type PostBuild struct {
	// From are the objects that hold variables. A later one wins, and inline wins over all.
	From   []Reference
	inline *KeyValues
	// isOpen marks an object with placeholders of its own, which shows that something that we do not see substitutes or patches it.
	isOpen bool
}

// Reference names a ConfigMap or a Secret in the namespace of a Flux Kustomization.
type Reference struct{ Kind, Name string }

func readPostBuild(spec map[string]any, at origin.Finder) *PostBuild {
	p := &PostBuild{inline: &KeyValues{values: map[string]string{}, at: at.Under("substitute")}}
	decode(spec, manifest.P("postBuild.substituteFrom"), &p.From)
	for name, value := range manifest.Map(spec, manifest.P("postBuild.substitute")) {
		if value != nil {
			p.inline.values[name] = fmt.Sprint(value)
		}
	}
	for key, value := range spec {
		// A patch's placeholders are for this object's own variables, if it has any.
		isOwn := key == "patches" && (p.From != nil || len(p.inline.values) > 0)
		p.isOpen = p.isOpen || !isOwn && strings.Contains(manifest.JSON(value), "${")
	}
	return p
}

// unknownIn makes stand-ins of the placeholders that something unseen will substitute in a value.
func unknownIn(value string) string {
	return placeholder.Expand(value, placeholder.Values{DistrustDefaults: true}).Text
}
