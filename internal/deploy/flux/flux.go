// Package flux reads Flux's Kustomizations, HelmReleases and sources, through Flux's own API types.
//
// It builds nothing, and reads no file.
package flux

import (
	"cmp"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

const sourceGroup = "source.toolkit.fluxcd.io"

// Deploys reports whether objects of a kind are deployers of Flux's.
func Deploys(group, kind string) bool {
	return group == kustomizev1.GroupVersion.Group && kind == gitops.Kustomization ||
		group == helmv2.GroupVersion.Group && kind == gitops.HelmRelease
}

// IsSource reports whether a group is that of Flux's sources.
func IsSource(group string) bool { return group == sourceGroup }

// Read returns the deployer that an object is, or nil if it is only a patch of one.
// Its value must have its placeholders as Flux would find them.
func Read(object *manifest.Object, at origin.Finder) *gitops.Deployer {
	d := &gitops.Deployer{Tool: gitops.Flux, Kind: object.Kind, Name: object.Name, Namespace: object.Namespace, Value: object.Value, At: at}
	if d.Kind == gitops.Kustomization {
		readKustomization(d)
	} else if !readHelmRelease(d) {
		return nil
	}
	d.Unseen = Fields[d.Kind].Others(specOf(d), "its spec.")
	return d
}

func specOf(d *gitops.Deployer) map[string]any { return manifest.Map(d.Value, manifest.Path{"spec"}) }

// decodeSpec goes field by field, so that a placeholder in one, such as a duration, does not hide the rest.
func decodeSpec[T any](d *gitops.Deployer, into *T) {
	for key, value := range specOf(d) {
		if key != "values" {
			gitops.Decode(map[string]any{key: value}, nil, into)
		}
	}
}

// KustomizationOf returns a deployer of that kind in Flux's own type.
func KustomizationOf(d *gitops.Deployer) *kustomizev1.Kustomization {
	k := &kustomizev1.Kustomization{}
	k.Name, k.Namespace = d.Name, d.Namespace
	decodeSpec(d, &k.Spec)
	return k
}

// HelmReleaseOf returns a deployer of that kind in Flux's own type, without its values.
func HelmReleaseOf(d *gitops.Deployer) *helmv2.HelmRelease {
	r := &helmv2.HelmRelease{}
	r.Name, r.Namespace = d.Name, d.Namespace
	decodeSpec(d, &r.Spec)
	return r
}

func readMetadata(d *gitops.Deployer) gitops.Metadata {
	m := gitops.Metadata{At: d.At.Under("spec", "commonMetadata")}
	gitops.Decode(specOf(d), manifest.P("commonMetadata.labels"), &m.Labels)
	gitops.Decode(specOf(d), manifest.P("commonMetadata.annotations"), &m.Annotations)
	return m
}

func referenceAt(spec map[string]any, key, namespace string) gitops.SourceReference {
	field := gitops.StringsOf(manifest.Map(spec, manifest.Path{key}))
	return gitops.SourceReference{Kind: field("kind"), Name: field("name"), Namespace: cmp.Or(field("namespace"), namespace)}
}
