package model

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// dataKeywords hold values in a variable's schema, and do not change what it accepts.
var dataKeywords = []string{"default", "example", "description", "x-metadata", "metadata", "deprecatedV1Beta1Metadata"}

// Unknowns says which parts of a class's structure placeholders hide. Nothing can be held against those parts.
type Unknowns struct {
	// Parts marks a class whose references or sections are hidden, and Patches one whose selectors or operations are.
	Parts, Patches bool
	// Variables marks a class in which a variable's name or type, or a whole section of a schema, is hidden.
	Variables bool
	// required and limits hold the variables for which only that is hidden: whether they must be set, and which values they take.
	required, limits map[string]bool
}

// HidesRequired reports whether it is not known if a Cluster must set a variable.
func (u Unknowns) HidesRequired(variable string) bool { return u.Variables || u.required[variable] }

// HidesLimits reports whether it is not known which values a variable takes.
func (u Unknowns) HidesLimits(variable string) bool { return u.Variables || u.limits[variable] }

var anyVariable = manifest.P("spec.variables.*")

// VariableAt returns the name of the variable whose declaration a path of the class lies in, or "".
func (c *Class) VariableAt(path manifest.Path) string {
	if !path.Under(anyVariable) {
		return ""
	}
	return manifest.String(c.View.Value, path[:len(anyVariable)].Child("name"))
}

// FindUnknowns returns what placeholders hide in the class. root is the schema of ClusterClass.
func (c *Class) FindUnknowns(root *shape.Schema) Unknowns {
	u, spec := Unknowns{required: map[string]bool{}, limits: map[string]bool{}}, manifest.P("spec")
	written, _ := manifest.Get(c.View.Value, spec)
	manifest.WalkUnknown(written, spec, func(path manifest.Path, _ string) {
		s := shape.At(root, path)
		isSection := s != nil && (s.Type == "object" || s.Type == "array")
		switch {
		case path.Under(anyVariable):
			u.addVariable(c.VariableAt(path), path[len(anyVariable):])
		case s == nil || slices.Contains(path, "value") || !isSection && s.Type != "boolean":
		case path.Under(anyVariable.Parent()):
			u.Variables = true
		case path.Under(manifest.P("spec.patches")):
			u.Patches = true
		default:
			u.Parts = true
		}
	})
	for _, slot := range c.Slots {
		u.Parts = u.Parts || placeholder.IsUnknown(slot.Group+slot.Kind) || slot.Group == "" && placeholder.IsUnknown(slot.APIVersion)
		u.Patches = u.Patches || c.maySelect(slot)
	}
	return u
}

// limitKeywords narrow the values of a variable's type, and change neither its shape nor its defaults.
var limitKeywords = []string{
	"enum", "pattern", "format", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength",
	"minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties", "required", "rule", "message",
}

// addVariable notes a placeholder at a path inside a variable's declaration.
func (u *Unknowns) addVariable(name string, path manifest.Path) {
	switch {
	case slices.ContainsFunc(path, func(segment string) bool { return slices.Contains(dataKeywords, segment) }):
	case path.Equal(manifest.P("required")):
		u.required[name] = true
	case len(path) > 1 && slices.Contains(limitKeywords, path.Field()) && path.Parent().Last() != "properties":
		u.limits[name] = true
	default:
		u.Variables = true
	}
}

// maySelect reports whether only a placeholder's value decides that some selector takes a slot.
func (c *Class) maySelect(slot *Slot) bool {
	open := func(a, b string) bool { return a != b && placeholder.MayEqual(a, b) }
	for _, patch := range c.Patches {
		for _, definition := range patch.Definitions {
			if !placeholder.MayEqual(definition.APIVersion, slot.APIVersion) || !placeholder.MayEqual(definition.Kind, slot.Kind) {
				continue
			}
			names := manifest.List(c.View.Value,
				definition.Path.Child("selector", "matchResources", string(slot.TopologyPart)+"Class", "names"))
			if open(definition.APIVersion, slot.APIVersion) || open(definition.Kind, slot.Kind) ||
				slices.ContainsFunc(names, func(name any) bool {
					pattern := manifest.String(name, nil)
					return !MatchesWorker(pattern, slot.Worker) &&
						(open(pattern, slot.Worker) || strings.Contains(pattern, "*") && placeholder.IsUnknown(pattern+slot.Worker))
				}) {
				return true
			}
		}
	}
	return false
}
