package reshape

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// Default is a field that means the same as its absence, for where v1beta2 insists on one.
type Default struct {
	Path  manifest.Path
	Value any
	// Needed is the value that must not be empty, or nil if the field is required beside its siblings.
	Needed manifest.Path
}

// Defaults returns all that a migration may add to a kind.
func Defaults(kind string) (defaults []Default) {
	if spec := model.KubeadmSpec(kind); spec != nil {
		needed := manifest.P("spec")
		if spec.Under(manifest.P("spec.template")) {
			needed = manifest.P("spec.template.spec")
		}
		defaults = append(defaults, Default{spec.Child("format"), "cloud-config", needed})
	}
	for _, move := range model.Moves(kind) {
		if move.New.Last() == "strategy" {
			defaults = append(defaults, Default{Path: move.New.Child("type"), Value: "RollingUpdate"})
		}
	}
	switch kind {
	case "Cluster":
		defaults = append(defaults, Default{manifest.P("spec.paused"), false, manifest.P("spec")})
	case "ClusterClass":
		defaults = append(defaults, Default{Path: manifest.P("spec.variables.*.required"), Value: false})
	}
	return defaults
}

// Complete adds the defaults that v1beta2 needs at or below a path.
func Complete(kind string, root *yamledit.Node, below manifest.Path) {
	for _, d := range Defaults(kind) {
		if d.Needed != nil {
			if value, _ := manifest.Get(root.Value(), d.Needed); len(below) == 0 && IsEmpty(value) {
				if parent := root.Make(d.Path.Parent()); parent != nil {
					parent.Append(d.Path.Last(), yamledit.New(d.Value))
				}
			}
			continue
		}
		for _, path := range manifest.Expand(root.Value(), d.Path.Parent()) {
			value, _ := manifest.Get(root.Value(), path)
			if path.Under(below) && !IsEmpty(value) && !manifest.Has(value, manifest.Path{d.Path.Last()}) {
				root.At(path).Insert(0, d.Path.Last(), yamledit.New(d.Value))
			}
		}
	}
}

// IsEmpty reports whether a value is null, or a list or a mapping of nothing.
func IsEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		for _, child := range value {
			if child != nil {
				return false
			}
		}
		return true
	}
	return value == nil
}

// IsZero reports whether a value is empty, false, 0 or "".
func IsZero(value any) bool {
	return IsEmpty(value) || value == any("") || value == any(false) || value == any(int64(0))
}

// IsRefusedZero reports whether a value stood for "not set" in v1beta1, and is refused by its v1beta2 schema.
func IsRefusedZero(node *yamledit.Node, s *shape.Schema) bool {
	limits, value := shape.Constraints(s), node.Value()
	switch {
	case node.Substituted || value == nil || !IsZero(value):
		return false
	case value == any(int64(0)):
		return limits.Minimum != nil && *limits.Minimum > 0
	}
	positive := func(bound *int64) bool { return bound != nil && *bound > 0 }
	return slices.ContainsFunc([]*int64{limits.MinLength, limits.MinItems, limits.MinProperties}, positive) ||
		len(limits.Required) > 0 || value == any("") && len(limits.Enum) > 0 && !slices.Contains(shape.Enum(s), value)
}

// Prune removes the zero values inside a node that v1beta2 refuses, and the zero scalars that omitted, if given, reports.
func Prune(node *yamledit.Node, s *shape.Schema, path manifest.Path, omitted func(manifest.Path) bool) {
	prunable := func(child *yamledit.Node, name string) bool {
		inner, _ := shape.Child(s, name)
		Prune(child, inner, path.Child(name), omitted)
		scalar := child.Kind == manifest.Scalar && !child.Substituted && child.Value() != nil
		if contract.TemplateSpec.Under(path.Child(name)) {
			return false // Complete fills it
		}
		return IsRefusedZero(child, inner) ||
			scalar && IsZero(child.Value()) && !shape.Requires(s, name) && omitted != nil && omitted(path.Child(name))
	}
	if node.Kind == manifest.Sequence {
		for i, item := range node.Children {
			prunable(item.Value, manifest.Path{}.Index(i).Last())
		}
		return
	}
	node.UnmergeIf(func(merged *yamledit.Child) bool {
		trial := merged.Value.Copy()
		return prunable(trial, merged.Name) || manifest.JSON(trial.Value()) != manifest.JSON(merged.Value.Value())
	})
	removeIf(node, func(child *yamledit.Child) bool { return !child.IsMerge() && prunable(child.Value, child.Name) })
}
