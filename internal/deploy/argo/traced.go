package argo

import (
	"maps"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// traced is a mapping, with what leads from its fields to the text that wrote them.
type traced struct {
	value map[string]any
	at    origin.Finder
}

func (t traced) under(keys ...string) traced {
	return traced{manifest.Map(t.value, keys), t.at.Under(keys...)}
}

func (t traced) text(dotted string) string { return manifest.String(t.value, manifest.P(dotted)) }

func (t traced) flag(dotted string) bool { return manifest.Bool(t.value, manifest.P(dotted)) }

// patched returns the mapping after a JSON merge patch: mappings are merged, a null removes, and a list replaces.
func (t traced) patched(patch traced) traced {
	if len(patch.value) == 0 {
		return t
	}
	return traced{merged(t.value, patch.value), func(path manifest.Path) origin.Origin {
		inPatch := manifest.Present(patch.value, path)
		if len(inPatch) > len(manifest.Present(t.value, path)) || len(inPatch) > 0 && manifest.Map(patch.value, inPatch) == nil ||
			crossesList(patch.value, inPatch) {
			return patch.at(path)
		}
		return t.at(path)
	}}
}

func crossesList(value map[string]any, path manifest.Path) bool {
	for i := range path {
		if manifest.List(value, path[:i]) != nil {
			return true
		}
	}
	return false
}

func merged(base, patch map[string]any) map[string]any {
	result := make(map[string]any, len(base)+len(patch))
	maps.Copy(result, base)
	for key, value := range patch {
		if fields := manifest.Map(value, nil); fields != nil {
			result[key] = merged(manifest.Map(base[key], nil), fields)
		} else if result[key] = value; value == nil {
			delete(result, key)
		}
	}
	return result
}

// withoutEmpty returns the mapping less the fields that Go takes for unset, which override nothing where Argo CD merges its own types.
func (t traced) withoutEmpty() traced {
	kept := map[string]any{}
	for key, value := range t.value {
		if manifest.Map(value, nil) != nil {
			kept[key] = t.under(key).withoutEmpty().value
		} else if value != nil && value != "" && value != false && (manifest.List(value, nil) == nil || len(manifest.List(value, nil)) > 0) {
			kept[key] = value
		}
	}
	return traced{kept, t.at}
}
