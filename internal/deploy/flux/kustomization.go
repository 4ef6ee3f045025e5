package flux

import (
	"strings"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// bootstrapSource is the name that `flux bootstrap` gives to the repository that it is run on.
const bootstrapSource = "flux-system"

func readKustomization(d *gitops.Deployer) {
	k, at := KustomizationOf(d), d.At.Under("spec")
	d.Source = referenceAt(specOf(d), "sourceRef", d.Namespace)
	edits := kustomize.Edits{IsFlux: true, IgnoreMissingComponents: k.Spec.IgnoreMissingComponents}
	edits.Namespace, edits.NamePrefix, edits.NameSuffix = k.Spec.TargetNamespace, k.Spec.NamePrefix, k.Spec.NameSuffix
	edits.Components = k.Spec.Components
	readPatches(specOf(d), &edits)
	edits.At = func(path manifest.Path) origin.Origin {
		switch {
		case len(path) == 0:
			return at.At("path")
		case path[0] == "namespace":
			return at.At("targetNamespace")
		}
		return at(path)
	}
	d.Deployments = []*gitops.Deployment{{
		Path: k.Spec.Path, Edits: edits, PostBuild: readPostBuild(k, specOf(d), at), Metadata: readMetadata(d),
		IsOwnRepository: d.Source.Kind == "GitRepository" && d.Source.Name == bootstrapSource,
	}}
}

func readPatches(fields map[string]any, into *kustomize.Edits) {
	gitops.Decode(fields, manifest.P("patches"), &into.Patches)
	gitops.Decode(fields, manifest.P("images"), &into.Images)
	for i := range into.Patches { // Flux's schema has neither
		into.Patches[i].Path, into.Patches[i].Options = "", nil
	}
}

func readPostBuild(k *kustomizev1.Kustomization, spec map[string]any, at origin.Finder) *gitops.PostBuild {
	inline := manifest.Map(spec, manifest.P("postBuild.substitute"))
	p := gitops.NewPostBuild(inline, at.Under("postBuild", "substitute"))
	p.Always = k.GetSubstituteStrategy() == kustomizev1.SubstituteStrategyAlways
	gitops.Decode(spec, manifest.P("postBuild.substituteFrom"), &p.From)
	for key, value := range spec {
		// A patch's placeholders are for this object's own variables, if it has any.
		isOwn := key == "patches" && (p.From != nil || len(inline) > 0 || p.Always)
		p.IsOpen = p.IsOpen || !isOwn && strings.Contains(manifest.JSON(value), "${")
	}
	return p
}
