package model

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// HubPath is the path of a field in v1beta2, which Cluster API calls the hub version, whatever version its object was written in.
// It is a type of its own so that it cannot be looked up in the author's object by mistake. View.Path says where it is there.
type HubPath []string

// Hub makes a path from keys joined by dots.
func Hub(dotted string) HubPath { return HubPath(manifest.P(dotted)) }

// InHub returns the path for use on a value that is v1beta2, such as a converted or a generated object.
func (p HubPath) InHub() manifest.Path { return manifest.Path(p) }

// Child returns a new path with segments added.
func (p HubPath) Child(segments ...string) HubPath { return slices.Concat(p, segments) }

// Dot returns a new path with keys added that are joined by dots.
func (p HubPath) Dot(dotted string) HubPath { return p.Child(manifest.P(dotted)...) }

// Index returns the path of a list's item.
func (p HubPath) Index(i int) HubPath { return HubPath(p.InHub().Index(i)) }

// Parent returns the path without its last segment.
func (p HubPath) Parent() HubPath { return HubPath(p.InHub().Parent()) }

// Last returns the last segment, or "" for the root.
func (p HubPath) Last() string { return p.InHub().Last() }

// Under reports whether p is prefix or lies below it. "*" in prefix matches any segment.
func (p HubPath) Under(prefix HubPath) bool { return p.InHub().Under(prefix.InHub()) }

// Matches reports whether p is pattern, in which "*" matches any segment.
func (p HubPath) Matches(pattern HubPath) bool { return p.InHub().Matches(pattern.InHub()) }

// UnderAny reports whether p lies under one of some prefixes.
func (p HubPath) UnderAny(prefixes []HubPath) bool { return slices.ContainsFunc(prefixes, p.Under) }

// hubPaths returns some dotted fields under one prefix.
func hubPaths(prefix string, fields ...string) (paths []HubPath) {
	for _, field := range fields {
		paths = append(paths, Hub(prefix).Dot(field))
	}
	return paths
}

// View reads an object of either API version by v1beta2 paths, so that a rule is written once.
type View struct {
	Value map[string]any
	Kind  string
	Old   bool // whether the object is v1beta1
}

// ViewOf returns a view of an object's value.
func ViewOf(value map[string]any) View {
	_, version := manifest.SplitAPIVersion(manifest.String(value, manifest.Path{"apiVersion"}))
	return View{value, manifest.String(value, manifest.Path{"kind"}), version != V1Beta2}
}

// Path returns where a v1beta2 path is in this object.
func (v View) Path(hub HubPath) manifest.Path {
	if !v.Old {
		return hub.InHub()
	}
	path, _ := ToV1Beta1(v.Kind, hub.InHub())
	return path
}

// Hub returns where a path of this object is in v1beta2, or nil for a field that v1beta2 does not have.
func (v View) Hub(path manifest.Path) HubPath {
	if v.Old {
		path, _ = ToV1Beta2(v.Kind, path)
	}
	return HubPath(path)
}

// Get returns the value at a v1beta2 path, or nil.
func (v View) Get(hub HubPath) any {
	value, _ := manifest.Get(v.Value, v.Path(hub))
	return value
}

// Has reports whether there is a value at a v1beta2 path.
func (v View) Has(hub HubPath) bool { return v.Get(hub) != nil }

// String returns the string at a v1beta2 path, or "".
func (v View) String(hub HubPath) string { return manifest.String(v.Get(hub), nil) }

// Each returns the v1beta2 paths of the values that match a pattern, in which "*" stands for each item.
func (v View) Each(pattern HubPath) (found []HubPath) {
	for _, path := range manifest.Expand(v.Value, v.Path(pattern)) {
		found = append(found, v.Hub(path))
	}
	return found
}
