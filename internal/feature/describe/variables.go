package describe

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Variable is a variable that the class declares.
type Variable struct {
	Field
	// Fields are all those inside its value, each named by its path.
	Fields []Field
	Uses   []Use
}

// Field is a variable, or a part of one.
type Field struct {
	Name, Type, Description string
	Required                bool
	// Default is JSON, or empty if there is none.
	Default string
	Limits  []shape.Limit
}

// Use is what one patch does with a variable.
type Use struct {
	Patch string
	// Switches marks a patch whose condition reads the variable. Writes then holds all of its operations.
	Switches bool
	Writes   []Write
}

func (d *describer) variables(patches []*Patch) (variables []Variable) {
	for _, declared := range d.class.Variables {
		name := d.shown(declared.Name)
		variable := Variable{Field: d.field(name, declared.Schema, declared.Required), Fields: d.fieldsUnder(name, declared.Schema)}
		for _, patch := range patches {
			use := Use{Patch: patch.Name, Switches: slices.Contains(patch.Switches, name)}
			for _, write := range patch.Writes {
				if use.Switches || slices.Contains(write.Reads, name) {
					use.Writes = append(use.Writes, write)
				}
			}
			if use.Switches || use.Writes != nil {
				variable.Uses = append(variable.Uses, use)
			}
		}
		variables = append(variables, variable)
	}
	return variables
}

func (d *describer) field(name string, s *shape.Schema, required bool) Field {
	field := Field{Name: name, Type: shape.TypeName(s), Required: required, Limits: shape.Limits(s)}
	if s == nil {
		return field
	}
	field.Description = d.shown(s.Description)
	for _, limit := range field.Limits {
		for i, value := range limit.Values {
			limit.Values[i] = d.shown(value)
		}
	}
	if value := s.Default.Object; value != nil {
		field.Default = manifest.JSON(value)
		if d.credentials.IsInText(value) {
			field.Default = credential.Hidden
		}
	}
	return field
}

func (d *describer) fieldsUnder(path string, s *shape.Schema) (fields []Field) {
	if s == nil {
		return nil
	}
	for _, name := range shape.FieldNames(s) {
		inner, innerPath := new(s.Properties[name]), path+"."+d.shown(name)
		fields = append(append(fields, d.field(innerPath, inner, shape.Requires(s, name))), d.fieldsUnder(innerPath, inner)...)
	}
	if s.AdditionalProperties != nil {
		fields = append(fields, d.fieldsUnder(path+".*", s.AdditionalProperties.Structural)...)
	}
	return append(fields, d.fieldsUnder(path+"[]", s.Items)...)
}
