package impact

import (
	"maps"
	"reflect"
	"slices"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// field is a value that differs. Either side is nil where it is absent.
type field struct {
	path          manifest.Path
	before, after any
}

// changedFields returns the innermost values that differ. A mapping that is absent on one side counts as empty.
func changedFields(path manifest.Path, before, after any) (fields []field) {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	oldFields, newFields := manifest.Map(before, nil), manifest.Map(after, nil)
	oldItems, newItems := manifest.List(before, nil), manifest.List(after, nil)
	switch {
	case (oldFields != nil || before == nil) && (newFields != nil || after == nil):
		keys := map[string]any{}
		maps.Copy(keys, oldFields)
		maps.Copy(keys, newFields)
		for _, key := range manifest.Keys(keys) {
			fields = append(fields, changedFields(path.Child(key), oldFields[key], newFields[key])...)
		}
	case oldItems != nil && newItems != nil:
		fields = changedItems(path, oldItems, newItems)
	}
	if fields == nil {
		return []field{{path, before, after}}
	}
	return fields
}

// changedItems pairs items by position where the lengths are equal, and otherwise names those that come and go.
func changedItems(path manifest.Path, before, after []any) (fields []field) {
	if len(before) == len(after) {
		for i := range after {
			fields = append(fields, changedFields(path.Index(i), before[i], after[i])...)
		}
		return fields
	}
	lacks := func(items []any, item any) bool {
		return !slices.ContainsFunc(items, func(other any) bool { return reflect.DeepEqual(item, other) })
	}
	for i, item := range before {
		if lacks(after, item) {
			fields = append(fields, field{path.Index(i), item, nil})
		}
	}
	for i, item := range after {
		if lacks(before, item) {
			fields = append(fields, field{path.Index(i), nil, item})
		}
	}
	return fields
}
