package shape

import (
	"strconv"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// TypeName names a schema's type in a few words: "list of string".
func TypeName(s *Schema) string {
	switch {
	case s == nil || s.Type == "" && !s.XIntOrString:
		return "any"
	case s.XIntOrString:
		return "integer or string"
	case s.Type == "array":
		return "list of " + TypeName(s.Items)
	case s.AdditionalProperties != nil && len(s.Properties) == 0:
		return "map of " + TypeName(s.AdditionalProperties.Structural)
	}
	return s.Type
}

// Limit is one constraint of a schema, for people to read.
type Limit struct {
	Label  string
	Values []string
	// IsCode marks values that are literals or expressions, not words.
	IsCode bool
}

// Limits lists what a schema demands of a value besides its type.
func Limits(s *Schema) (limits []Limit) {
	if s == nil {
		return nil
	}
	add := func(label string, isCode bool, values ...string) {
		if len(values) > 0 && values[0] != "" {
			limits = append(limits, Limit{label, values, isCode})
		}
	}
	var allowed []string
	for _, value := range Enum(s) {
		allowed = append(allowed, manifest.JSON(value))
	}
	given := Constraints(s)
	add("One of", true, allowed...)
	add("Value", false, bounds(given.Minimum, given.Maximum))
	add("Length", false, bounds(given.MinLength, given.MaxLength))
	add("Items", false, bounds(given.MinItems, given.MaxItems))
	add("Fields", false, bounds(given.MinProperties, given.MaxProperties))
	add("Format", false, given.Format)
	add("Pattern", true, given.Pattern)
	for _, rule := range s.XValidations {
		add("Rule", true, rule.Rule)
	}
	return limits
}

func bounds[N int64 | float64](low, high *N) string {
	number := func(n *N) string { return strconv.FormatFloat(float64(*n), 'f', -1, 64) }
	switch {
	case low != nil && high != nil:
		return number(low) + " to " + number(high)
	case low != nil:
		return "at least " + number(low)
	case high != nil:
		return "at most " + number(high)
	}
	return ""
}
