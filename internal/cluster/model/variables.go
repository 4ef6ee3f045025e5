package model

import (
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// VariablePlaces are the patterns, in a Cluster, of the lists that give variables values.
var VariablePlaces = []string{
	"spec.topology.variables", "spec.topology.controlPlane.variables.overrides",
	"spec.topology." + deployments + ".variables.overrides", "spec.topology." + pools + ".variables.overrides",
}

var entryPatterns = func() (patterns []manifest.Path) {
	for _, place := range VariablePlaces {
		patterns = append(patterns, manifest.P(place+".*"))
	}
	return patterns
}()

// VariableEntries returns the path of each name and value pair in a Cluster, overrides included.
func VariableEntries(cluster map[string]any) (entries []manifest.Path) {
	for _, pattern := range entryPatterns {
		entries = append(entries, manifest.Expand(cluster, pattern)...)
	}
	return entries
}

// VariableEntry returns the name and value pair of a Cluster that a path lies in, or nil.
func VariableEntry(path manifest.Path) manifest.Path {
	for _, entry := range entryPatterns {
		if path.Under(entry) {
			return path[:len(entry)]
		}
	}
	return nil
}

// IsVariableValue reports whether a path of a Cluster lies in a variable's value.
func IsVariableValue(path manifest.Path) bool {
	entry := VariableEntry(path)
	return entry != nil && path.Under(entry.Child("value"))
}

// ValueSchema returns the schema at a path that lies in a variable's value in a Cluster, or nil.
func (c *Class) ValueSchema(cluster map[string]any, path manifest.Path) *shape.Schema {
	entry := VariableEntry(path)
	if variable := c.Variable(manifest.String(cluster, entry.Child("name"))); variable != nil {
		return shape.At(variable.Schema, path[len(entry)+1:])
	}
	return nil
}
