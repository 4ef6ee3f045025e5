package model

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/shape"
)

// dataKeywords hold values in a variable's schema, and do not change what it accepts.
var dataKeywords = []string{"default", "example", "description", "x-metadata", "metadata", "deprecatedV1Beta1Metadata"}

// IsStructureUnknown reports whether placeholders hide the class's structure: its parts, what a selector takes, or what a variable accepts.
// Nothing can then be held against the class. root is the schema of ClusterClass.
func (c *Class) IsStructureUnknown(root *shape.Schema) (unknown bool) {
	spec := manifest.P("spec")
	written, _ := manifest.Get(c.View.Value, spec)
	manifest.WalkUnknown(written, spec, func(path manifest.Path, _ string) {
		switch s := shape.At(root, path); {
		case path.Under(manifest.P("spec.variables.*")):
			unknown = unknown || !slices.ContainsFunc(path, func(segment string) bool { return slices.Contains(dataKeywords, segment) })
		case s != nil && !slices.Contains(path, "value"):
			unknown = unknown || s.Type == "object" || s.Type == "array" || s.Type == "boolean"
		}
	})
	return unknown || slices.ContainsFunc(c.Slots, func(slot *Slot) bool {
		return placeholder.IsUnknown(slot.Group+slot.Kind) ||
			slot.Group == "" && placeholder.IsUnknown(slot.APIVersion) || c.maySelect(slot)
	})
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
