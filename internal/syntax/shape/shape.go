// Package shape works with structural OpenAPI schemas, whether of a kind, of a variable or of the configuration file.
//
// It knows nothing of CRDs or of Cluster API.
package shape

import (
	"slices"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Schema is the schema of one value. A nil *Schema means that nothing is known.
type Schema = structuralschema.Structural

// Properties are the fields of an object's schema.
type Properties = map[string]Schema

// Scalar returns the schema of a string, an integer or a boolean.
func Scalar(typeName, description string) Schema {
	return Schema{Generic: structuralschema.Generic{Type: typeName, Description: description}}
}

// Object returns the schema of a mapping with fixed keys.
func Object(description string, properties Properties, required ...string) Schema {
	object := Scalar("object", description)
	object.Properties, object.ValueValidation = properties, &structuralschema.ValueValidation{Required: required}
	return object
}

// MapOf returns the schema of a mapping with any keys.
func MapOf(description string, value Schema) Schema {
	mapping := Scalar("object", description)
	mapping.AdditionalProperties = &structuralschema.StructuralOrBool{Structural: &value, Bool: true}
	return mapping
}

// ListOf returns the schema of a list.
func ListOf(description string, item Schema) Schema {
	list := Scalar("array", description)
	list.Items = &item
	return list
}

// OneOf returns the schema of a string with fixed values.
func OneOf(description string, values ...string) Schema {
	choice := Scalar("string", description)
	choice.ValueValidation = &structuralschema.ValueValidation{}
	for _, value := range values {
		choice.ValueValidation.Enum = append(choice.ValueValidation.Enum, structuralschema.JSON{Object: value})
	}
	return choice
}

// Anything returns a schema that accepts every value.
func Anything(description string) Schema {
	anything := Scalar("", description)
	anything.XPreserveUnknownFields = true
	return anything
}

// Element is the path segment for any item of a list or any value of a map.
const Element = "*"

// Child returns the schema one segment down, and whether the segment is allowed there.
// An allowed segment may have a nil schema, as under a free-form object.
func Child(parent *Schema, segment string) (child *Schema, allowed bool) {
	if parent == nil {
		return nil, true
	}
	if property, ok := parent.Properties[segment]; ok {
		return &property, true
	}
	switch {
	case parent.Type == "array":
		if segment == "-" || segment == Element || manifest.IsIndex(segment) {
			return parent.Items, true
		}
		return nil, false
	case parent.AdditionalProperties != nil:
		return parent.AdditionalProperties.Structural, true
	}
	return nil, parent.XPreserveUnknownFields || parent.XEmbeddedResource || segment == Element && parent.Type == "object"
}

// Descend follows path for as long as the schema allows it, and returns the schema there and how many segments that is.
func Descend(root *Schema, path manifest.Path) (*Schema, int) {
	for depth, segment := range path {
		child, allowed := Child(root, segment)
		if !allowed {
			return root, depth
		}
		root = child
	}
	return root, len(path)
}

// At returns the schema at path, or nil.
func At(root *Schema, path manifest.Path) *Schema {
	if found, depth := Descend(root, path); depth == len(path) {
		return found
	}
	return nil
}

// Constraints returns a schema's value validations, which are empty if it has none.
func Constraints(s *Schema) *structuralschema.ValueValidation {
	if s == nil || s.ValueValidation == nil {
		return &structuralschema.ValueValidation{}
	}
	return s.ValueValidation
}

// Requires reports whether an object's schema requires a field.
func Requires(s *Schema, name string) bool { return slices.Contains(Constraints(s).Required, name) }

// FieldNames returns the fields that a schema declares, in order.
func FieldNames(s *Schema) []string {
	if s == nil {
		return nil
	}
	return manifest.Keys(s.Properties)
}

// Enum returns the values that a schema lists.
func Enum(s *Schema) []any {
	var values []any
	for _, value := range Constraints(s).Enum {
		values = append(values, value.Object)
	}
	return values
}

// Noun names a type as a YAML author would: "a list", "an integer".
func Noun(typeName string) string {
	switch typeName {
	case "array":
		return "a list"
	case "object":
		return "a mapping"
	case "integer":
		return "an integer"
	case "null":
		return "empty"
	case "":
		return "an integer or a string"
	}
	return "a " + typeName
}
