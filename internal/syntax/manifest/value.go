package manifest

import (
	"maps"
	"slices"
	"strconv"

	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// The values in this file are JSON as Kubernetes decodes it: map[string]any, []any, string, bool, int64, float64 and nil.

// Get returns the value at path, and whether it is present. A null is present.
func Get(root any, path Path) (any, bool) {
	for _, segment := range path {
		switch parent := root.(type) {
		case map[string]any:
			child, ok := parent[segment]
			if !ok {
				return nil, false
			}
			root = child
		case []any:
			i, err := strconv.Atoi(segment)
			if err != nil || i < 0 || i >= len(parent) {
				return nil, false
			}
			root = parent[i]
		default:
			return nil, false
		}
	}
	return root, true
}

func typed[T any](root any, path Path) T {
	value, _ := Get(root, path)
	result, _ := value.(T)
	return result
}

// String returns the string at path, or "".
func String(root any, path Path) string { return typed[string](root, path) }

// Bool returns the boolean at path, or false.
func Bool(root any, path Path) bool { return typed[bool](root, path) }

// Map returns the map at path, or nil.
func Map(root any, path Path) map[string]any { return typed[map[string]any](root, path) }

// List returns the list at path, or nil.
func List(root any, path Path) []any { return typed[[]any](root, path) }

// Has reports whether path holds a value other than null.
func Has(root any, path Path) bool {
	value, _ := Get(root, path)
	return value != nil
}

// Present returns the longest prefix of path that root holds.
func Present(root any, path Path) Path {
	for i := range path {
		var ok bool
		if root, ok = Get(root, path[i:i+1]); !ok {
			return path[:i]
		}
	}
	return path
}

// Set stores value at path, and makes the maps above it that are missing.
func Set(root any, path Path, value any) {
	if len(path) > 1 && !Has(root, path.Parent()) {
		Set(root, path.Parent(), map[string]any{})
	}
	switch parent, _ := Get(root, path.Parent()); parent := parent.(type) {
	case map[string]any:
		parent[path.Last()] = value
	case []any:
		if i, err := strconv.Atoi(path.Last()); err == nil && i >= 0 && i < len(parent) {
			parent[i] = value
		}
	}
}

// Delete removes the key at path. A list's item becomes null, so that its siblings keep their indexes.
func Delete(root any, path Path) {
	if fields := Map(root, path.Parent()); fields != nil {
		delete(fields, path.Last())
	} else if Has(root, path) {
		Set(root, path, nil)
	}
}

// Keys returns a map's keys in order.
func Keys[V any](fields map[string]V) []string { return slices.Sorted(maps.Keys(fields)) }

// Segments returns the keys of a map or the indexes of a list, in order.
func Segments(value any) []string {
	if fields, ok := value.(map[string]any); ok {
		return Keys(fields)
	}
	indexes := make([]string, len(List(value, nil)))
	for i := range indexes {
		indexes[i] = strconv.Itoa(i)
	}
	return indexes
}

// Walk visits value and everything in it, parents first and keys in order.
// The path is reused between calls: clone it to keep it.
func Walk(value any, path Path, visit func(path Path, value any)) {
	visit(path, value)
	switch value := value.(type) {
	case map[string]any:
		for _, key := range Keys(value) {
			Walk(value[key], append(path, key), visit)
		}
	case []any:
		for i, item := range value {
			Walk(item, append(path, strconv.Itoa(i)), visit)
		}
	}
}

// Expand returns the paths in root that match pattern, where "*" stands for each item of a list or value of a map.
func Expand(root any, pattern Path) []Path {
	star := slices.Index(pattern, "*")
	if star < 0 {
		if Has(root, pattern) {
			return []Path{pattern}
		}
		return nil
	}
	var found []Path
	parent, _ := Get(root, pattern[:star])
	for _, segment := range Segments(parent) {
		child, _ := Get(parent, Path{segment})
		for _, rest := range Expand(child, pattern[star+1:]) {
			found = append(found, slices.Concat(pattern[:star], Path{segment}, rest))
		}
	}
	return found
}

// HoldsUnknown reports whether a key or a string anywhere in value holds a placeholder's stand-in.
func HoldsUnknown(value any) bool {
	switch value := value.(type) {
	case string:
		return placeholder.IsUnknown(value)
	case []any:
		return slices.ContainsFunc(value, HoldsUnknown)
	case map[string]any:
		for key, child := range value {
			if placeholder.IsUnknown(key) || HoldsUnknown(child) {
				return true
			}
		}
	}
	return false
}

// WalkUnknown visits, in no order, the strings in value that hold a stand-in. The path is reused between calls.
func WalkUnknown(value any, path Path, visit func(path Path, written string)) {
	switch value := value.(type) {
	case string:
		if placeholder.IsUnknown(value) {
			visit(path, value)
		}
	case map[string]any:
		for key, child := range value {
			WalkUnknown(child, append(path, key), visit)
		}
	case []any:
		for i, item := range value {
			WalkUnknown(item, append(path, strconv.Itoa(i)), visit)
		}
	}
}

// Exceeds reports whether a value holds more than some number of values.
func Exceeds(value any, most int) bool { return roomLeft(value, most) < 0 }

func roomLeft(value any, room int) int {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			room = roomLeft(item, room)
		}
	case map[string]any:
		for _, child := range value {
			room = roomLeft(child, room)
		}
	}
	return room - 1
}

// TypeName returns the OpenAPI name of a value's type.
func TypeName(value any) string {
	switch value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case int64:
		return "integer"
	case float64:
		return "number"
	}
	return "null"
}
