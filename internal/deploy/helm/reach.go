package helm

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/helm/explore"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Field is a place in a printed object.
type Field struct {
	Object *manifest.Object
	Path   manifest.Path
}

// probeWord is what a value is changed to, or gets as a key, to see where it is printed.
const probeWord = "capilsprobe"

// printedWith returns the objects of the release with another value at a path.
func (r *Rendering) printedWith(path manifest.Path, value any) (objects []*manifest.Object) {
	if r.values == nil {
		return nil
	}
	changed := r.with(explore.Plan{Changes: []explore.Change{{Path: path, Value: value}}}.Apply(r.topValues()))
	printed, _ := changed.run(&run{mutes: func(name string) bool { return r.failed[name] }}) // one that fails shows nothing
	for _, name := range manifest.Keys(printed) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			objects = append(objects, parseOutput(printed[name]).Objects...)
		}
	}
	return objects
}

// PrintedWhole returns the mappings that get every key of the value at a path, as with toYaml.
func (r *Rendering) PrintedWhole(path manifest.Path) (fields []Field) {
	if !r.Chart.Usage().isWhole(path) {
		return nil
	}
	for _, object := range r.printedWith(FirstItems(path).Child(probeWord), probeWord) {
		manifest.Walk(object.Value, nil, func(at manifest.Path, _ any) {
			if at.Last() == probeWord {
				fields = append(fields, Field{object, slices.Clone(at.Parent())})
			}
		})
	}
	return fields
}

// FieldsSetBy returns the scalars that change with the value at a path, or that come with it, in the objects that stay.
func (r *Rendering) FieldsSetBy(path manifest.Path) (fields []Field) {
	if r.values == nil {
		return nil
	}
	path = FirstItems(path)
	value, isSet := manifest.Get(r.topValues(), path)
	if !isSet {
		if fallback, _ := r.Chart.Usage().DefaultAt(path); fallback.Value != nil {
			value = fallback.Value
		} else {
			value = probeWord
		}
	}
	before, after := r.printedWith(path, value), r.printedWith(path, another(copyOf(value)))
	for i, object := range after {
		if len(before) == len(after) {
			fields = append(fields, differing(object, before[i].Value, object.Value, nil)...)
		}
	}
	return fields
}

func differing(object *manifest.Object, before, after any, path manifest.Path) (fields []Field) {
	if isEqual(before, after) {
		return nil
	}
	if manifest.Map(before, nil) == nil || manifest.Map(after, nil) == nil {
		return []Field{{object, path}}
	}
	for _, key := range manifest.Segments(after) {
		if key == "another" { // what function another adds to a mapping
			return []Field{{object, path}}
		}
		fields = append(fields, differing(object, valueAt(before, manifest.Path{key}), valueAt(after, manifest.Path{key}), path.Child(key))...)
	}
	return fields
}
