package model

import (
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Referents returns the objects that a provider's reference may name, of which the first that exists counts.
// For a Secret those are the objects after which a controller would name it.
func Referents(link provider.Link) (wanted []build.Referent) {
	switch {
	case link.Name == "":
	case link.Maker != nil:
		for _, kind := range link.Maker.Kinds {
			wanted = append(wanted, build.Referent{Group: link.Maker.Group, Kind: kind, Name: link.MakerName(), Namespace: link.Namespace})
		}
	case !link.IsSecret():
		wanted = append(wanted, build.Referent{Group: link.Group, Kind: link.Kind, Name: link.Name, Namespace: link.Namespace})
	}
	return wanted
}

var labelsPath = manifest.P("metadata.labels")

// MayMatch reports whether an object may have all the labels that a selector's matchLabels asks for.
func MayMatch(matchLabels map[string]any, object *build.Object) bool {
	labels := manifest.Map(object.Value, labelsPath)
	if !object.IsWholeAt(labelsPath) || manifest.HoldsUnknown(matchLabels) || manifest.HoldsUnknown(labels) ||
		placeholder.IsUnknown(manifest.String(object.Value, labelsPath)) {
		return true
	}
	for key, value := range matchLabels {
		if written, has := labels[key]; !has || manifest.String(written, nil) != manifest.String(value, nil) {
			return false
		}
	}
	return true
}
