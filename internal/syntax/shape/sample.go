package shape

import (
	"math"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Sampler makes up values that fit a schema, as far as types, enums and bounds go.
type Sampler struct {
	Text     string // for every free string
	Number   int64  // moved inside the bounds
	Bool     bool
	Optional bool // whether objects get their optional fields too
	Empty    bool // whether strings, lists and maps are empty where their schema lets them be
}

// Sample returns a value for s.
func (m Sampler) Sample(s *Schema) any {
	if s == nil {
		return m.Text
	}
	limits := Constraints(s)
	if name, ok := s.Default.Object.(string); ok && name != "" {
		return name
	}
	if m.Empty && emptyValue(s) != nil {
		return emptyValue(s)
	}
	if len(limits.Enum) > 0 {
		return runtime.DeepCopyJSONValue(limits.Enum[0].Object)
	}
	switch {
	case s.Type == "boolean":
		return m.Bool
	case s.Type == "integer" || s.Type == "number" || s.XIntOrString:
		number := m.Number
		if limits.Maximum != nil {
			number = min(number, int64(math.Floor(*limits.Maximum)))
		}
		if limits.Minimum != nil {
			number = max(number, int64(math.Ceil(*limits.Minimum)))
		}
		return number
	case s.Type == "array":
		return []any{m.Sample(s.Items)}
	case s.Type == "object":
		fields := map[string]any{}
		for name, property := range s.Properties {
			if m.Optional || Requires(s, name) {
				fields[name] = m.Sample(&property)
			}
		}
		if m.Optional && s.AdditionalProperties != nil {
			fields[m.Text] = m.Sample(s.AdditionalProperties.Structural)
		}
		return fields
	}
	return m.Text
}

// emptyValue returns the empty string, list or map, or nil if a schema is of another type or may refuse that.
func emptyValue(s *Schema) any {
	limits := Constraints(s)
	isPositive := func(least *int64) bool { return least != nil && *least > 0 }
	switch {
	case len(limits.Enum)+len(s.XValidations)+len(limits.Required) > 0:
	case s.Type == "string" && !isPositive(limits.MinLength) && limits.Pattern == "" && limits.Format == "":
		return ""
	case s.Type == "array" && !isPositive(limits.MinItems):
		return []any{}
	case s.Type == "object" && len(s.Properties) == 0 && !isPositive(limits.MinProperties):
		return map[string]any{}
	}
	return nil
}

// Fits reports whether a value's type, and the keys at its top, suit a schema.
func Fits(s *Schema, value any) bool {
	if s == nil || value == nil {
		return true
	}
	switch actual := manifest.TypeName(value); {
	case s.XIntOrString:
		return actual == "integer" || actual == "string"
	case s.Type != "" && s.Type != actual && (s.Type != "number" || actual != "integer"):
		return false
	}
	for key := range manifest.Map(value, nil) {
		if _, allowed := Child(s, key); !allowed {
			return false
		}
	}
	return true
}
