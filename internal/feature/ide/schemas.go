package ide

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/feature/classtest"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// schemaAt returns the schema of a path near the site. It looks through the fields that a CRD leaves
// free-form: a variable's schema, a variable's value and a patch's value.
func (s *site) schemaAt(path manifest.Path) *shape.Schema {
	if isConfig(s.object.File) {
		return shape.At(config.Schema(rules.Summaries()), path)
	}
	if inside, isEmbedded := s.embeddedSchemaAt(path); isEmbedded {
		return inside
	}
	if file := s.object.File; classtest.IsPath(file.Path) {
		var class *model.Class
		if found, err := classtest.ClassOf(s.units, file, manifest.String(s.object.Value, manifest.P("class"))); err == nil {
			class = model.ReadClass(found.Object)
		}
		return shape.At(classtest.Schema(class), path)
	}
	if !s.units.Classifier().Takes(s.object.Object) {
		return nil
	}
	root := s.units.Catalog().Version(s.object.APIVersion, s.object.Kind).Described()
	switch {
	case s.class == nil:
	case s.object.Is("Cluster"):
		for _, entry := range model.VariableEntries(s.object.Value) {
			variable := s.class.Variable(manifest.String(s.object.Value, entry.Child("name")))
			if variable != nil && path.Under(entry.Child("value")) {
				return shape.At(variable.Schema, path[len(entry)+1:])
			}
		}
	default:
		for _, variable := range s.class.Variables {
			if top := variable.Path.Dot("schema.openAPIV3Schema"); path.Under(top) {
				return withinVariableSchema(shape.At(root, top), variable.Schema, path[len(top):])
			}
		}
		for _, operation := range s.class.Operations() {
			if top := operation.Path.Child("value"); path.Under(top) {
				return shape.At(s.patchSchema(), operation.Target.Child(path[len(top):]...))
			}
		}
	}
	return shape.At(root, path)
}

var variableTypes = []string{"string", "integer", "number", "boolean", "object", "array"}

// withinVariableSchema follows a path through an OpenAPI schema that describes declared. The CRD spells out only its top level, as meta.
func withinVariableSchema(meta, declared *shape.Schema, path manifest.Path) *shape.Schema {
	if len(path) == 0 || meta == nil {
		return meta
	}
	switch keyword := path[0]; {
	case keyword == "items" || keyword == "additionalProperties" || keyword == "not":
		return withinVariableSchema(meta, shape.At(declared, manifest.Path{shape.Element}), path[1:])
	case len(path) > 1 && slices.Contains([]string{"properties", "allOf", "anyOf", "oneOf"}, keyword):
		return withinVariableSchema(meta, shape.At(declared, path[1:2]), path[2:])
	case declared != nil && (keyword == "default" || keyword == "example"):
		return shape.At(declared, path[1:])
	case keyword == "type":
		return new(shape.OneOf(meta.Properties[keyword].Description, variableTypes...))
	case keyword == "required" && len(path) == 2:
		return new(shape.OneOf("", shape.FieldNames(declared)...))
	}
	return shape.At(meta, path)
}

// patchSchema returns the schema that the paths of the site's definition lie in, or nil.
func (s *site) patchSchema() *shape.Schema {
	for _, definition := range s.definitions() {
		return model.PatchSchema(s.units.Catalog(), definition, true)
	}
	return nil
}

// dataSchema describes what the patch at the site can read. Until its selector matches, that is every builtin.
func (s *site) dataSchema() *shape.Schema {
	var slots []*model.Slot
	for _, definition := range s.definitions() {
		slots = append(slots, definition.Slots...)
	}
	if len(slots) == 0 {
		return s.class.DataSchema(model.AllParts...)
	}
	return s.class.DataSchema(model.PartsOf(slots)...)
}

// valuesOf returns all that a schema allows, if that can be listed.
func valuesOf(s *shape.Schema) []any {
	if s.Type == "boolean" {
		return []any{true, false}
	}
	return shape.Enum(s)
}

func isCollection(s *shape.Schema) bool { return s != nil && (s.Type == "object" || s.Type == "array") }
