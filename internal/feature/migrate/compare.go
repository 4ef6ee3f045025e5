package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// difference is one way in which an object is not what it was. Its path is in v1beta2.
type difference struct {
	path manifest.Path
	text string
	// onlyOrder marks a list of arguments that has the same items.
	onlyOrder bool
}

// differ compares two v1beta2 values of a kind. A default against its absence is no difference.
func differ(kind string, before, after any, path manifest.Path) (found []difference) {
	_, move := model.ToV1Beta1(kind, path)
	changed := func(change model.Change) bool {
		return move != nil && move.Change == change && len(move.New) == len(path)
	}
	if changed(model.ToArgs) && manifest.JSON(before) != manifest.JSON(after) {
		if before, after = sortedArgs(before), sortedArgs(after); manifest.JSON(before) == manifest.JSON(after) {
			return []difference{{path, path.String() + " would be in another order", true}}
		}
	}
	if written, ok := before.(string); ok && changed(model.ToSeconds) { // a placeholder, with its unit
		before = strings.TrimSuffix(written, "s")
	}
	keys := maps.Clone(manifest.Map(before, nil))
	if keys == nil {
		keys = map[string]any{}
	}
	maps.Copy(keys, manifest.Map(after, nil))
	segments, isMap := manifest.Keys(keys), func(v any) bool { return v == nil || manifest.TypeName(v) == "object" }
	switch items := len(manifest.List(before, nil)); {
	case isMap(before) && isMap(after):
	case items > 0 && items == len(manifest.List(after, nil)):
		segments = manifest.Segments(before)
	case manifest.JSON(before) == manifest.JSON(after), before == nil && isDefault(kind, path, after):
		return nil
	case after == nil && reshape.IsEmpty(before) && path.Last() == "extraEnvs": // conversion keeps an empty list that v1beta2 refuses
		return nil
	default:
		return []difference{{path: path, text: fmt.Sprintf("%s would change from %s to %s", path, show(before), show(after))}}
	}
	for _, segment := range segments {
		was, _ := manifest.Get(before, manifest.Path{segment})
		is, _ := manifest.Get(after, manifest.Path{segment})
		found = append(found, differ(kind, was, is, path.Child(segment))...)
	}
	return found
}

// isDefault takes false too, since conversion turns a v1beta1 boolean that is false into one that is not set.
func isDefault(kind string, path manifest.Path, value any) bool {
	return value == any(false) || slices.ContainsFunc(reshape.Defaults(kind), func(d reshape.Default) bool {
		return path.Matches(d.Path) && d.Value == value
	})
}

func sortedArgs(args any) any {
	list, ok := args.([]any)
	if !ok {
		return args
	}
	return slices.SortedStableFunc(slices.Values(list), func(a, b any) int {
		return cmp.Compare(manifest.String(a, manifest.Path{"name"}), manifest.String(b, manifest.Path{"name"}))
	})
}

func show(value any) string {
	const limit = 200
	shown := []rune(manifest.JSON(value))
	switch {
	case value == nil:
		return "nothing"
	case len(shown) > limit:
		return string(shown[:limit]) + "…"
	}
	return string(shown)
}

// gainedFaults returns the faults of a v1beta2 object that its older self did not have.
func gainedFaults(kind string, before, after []admission.Fault) (found []difference) {
	for _, fault := range after {
		had := slices.ContainsFunc(before, func(old admission.Fault) bool {
			moved, _ := model.ToV1Beta2(kind, old.Path)
			return old.Path.Equal(fault.Path) || moved != nil && moved.Overlaps(fault.Path) && len(moved) > 2
		})
		if !had {
			found = append(found, difference{path: fault.Path, text: "v1beta2 would refuse it, since " + describe(fault)})
		}
	}
	return found
}
