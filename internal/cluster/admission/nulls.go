package admission

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// AppliedNulls returns a fault for each null at a path of an object, or below it, that a server-side apply refuses.
// A plain request drops such a null. The topology controller applies, and the null then reaches validation.
func AppliedNulls(root *shape.Schema, object map[string]any, path manifest.Path) (faults []Fault) {
	value, isSet := manifest.Get(object, path)
	if !isSet {
		return nil
	}
	manifest.Walk(value, slices.Clone(path), func(at manifest.Path, leaf any) {
		if leaf != nil {
			return
		}
		if wanted := typeThatRefusesNull(root, at); wanted != "" {
			faults = append(faults, Fault{
				Stage: Schema, Code: WrongType, Type: field.ErrorTypeTypeInvalid, Args: []string{wanted}, Path: slices.Clone(at),
			})
		}
	})
	return faults
}

func typeThatRefusesNull(root *shape.Schema, at manifest.Path) string {
	if IsOwnMetadataMap(at) {
		return "object"
	}
	s := shape.At(root, at)
	if !at.Under(manifest.Path{"spec"}) || s == nil || s.Nullable || s.Default.Object != nil || s.Type == "" && !s.XIntOrString {
		return ""
	}
	return cmp.Or(s.Type, "integer,string")
}

// IsOwnMetadataMap reports whether a path is that of an object's labels or annotations. After patching, the controller puts its
// own keys back into those, and stops at a null before any request is sent.
func IsOwnMetadataMap(path manifest.Path) bool {
	return len(path) == 2 && path[0] == "metadata" && (path[1] == "labels" || path[1] == "annotations")
}

// DropsNull reports whether Cluster API's mutating webhook takes away a null at a path, or writes a value there.
// A list's item is not counted.
func (r *Result) DropsNull(path manifest.Path) bool {
	switch k := kindOf(r.version); {
	case k == nil || r.Hub == nil || manifest.IsIndex(path.Last()) || IsOwnMetadataMap(path):
		return false
	case r.isUnconverted:
		return r.isRewritten
	case r.isConvertedBack:
		return true
	default:
		hub := model.ViewOf(r.Value).Hub(path)
		return k.mutates && hub != nil && manifest.Has(Value(r.Hub), hub.InHub())
	}
}
