package shape

import (
	"math"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// fastValidator accepts the values that clearly fit their schema, in one walk and without allocations. That is nearly all values.
// It never refuses one: a value that it cannot accept goes to the API server's validator, which is far slower, since it builds
// a validator for every field that it visits. A property test checks that the two agree.
//
// BenchmarkCluster defends it: with the library alone, a Cluster takes nearly three times as long.
type fastValidator struct {
	schema     *Schema
	limits     *structuralschema.ValueValidation
	understood bool
	fields     map[string]func() *fastValidator
	element    func() *fastValidator // of a list or a map
	defaulted  []string
	pattern    func() *regexp.Regexp
}

func lazyFastValidator(s *Schema) func() *fastValidator {
	return sync.OnceValue(func() *fastValidator { return newFastValidator(s) })
}

func newFastValidator(s *Schema) *fastValidator {
	c := &fastValidator{schema: s, limits: Constraints(s), fields: make(map[string]func() *fastValidator, len(s.Properties))}
	for name, property := range s.Properties {
		if c.fields[name] = lazyFastValidator(&property); property.Default.Object != nil {
			c.defaulted = append(c.defaulted, name)
		}
	}
	if s.Items != nil {
		c.element = lazyFastValidator(s.Items)
	} else if s.AdditionalProperties != nil && s.AdditionalProperties.Structural != nil {
		c.element = lazyFastValidator(s.AdditionalProperties.Structural)
	}
	l := c.limits
	c.understood = slices.Contains([]string{"", "int32", "int64"}, l.Format) &&
		!s.XEmbeddedResource && !l.UniqueItems && !l.ExclusiveMinimum && !l.ExclusiveMaximum &&
		l.MultipleOf == nil && l.AllOf == nil && l.OneOf == nil && l.Not == nil && (l.AnyOf == nil || s.XIntOrString)
	// The library refuses every value of a field whose own bound does not fit its format.
	for _, bound := range []*float64{l.Minimum, l.Maximum} {
		c.understood = c.understood && (bound == nil || l.Format != "int32" || math.MinInt32 <= *bound && *bound <= math.MaxInt32)
	}
	if l.Pattern != "" {
		c.pattern = sync.OnceValue(func() *regexp.Regexp {
			compiled, _ := regexp.Compile(l.Pattern)
			return compiled
		})
	}
	return c
}

// settled reports whether decoding would leave a value as it is.
func (c *fastValidator) settled(value any) bool {
	switch value := value.(type) {
	case nil:
		return false
	case []any:
		if c.element == nil {
			return c.schema.XPreserveUnknownFields
		}
		return !slices.ContainsFunc(value, func(item any) bool { return !c.element().settled(item) })
	case map[string]any:
		for key, child := range value {
			if field := c.child(key); field == nil && !c.schema.XPreserveUnknownFields || field != nil && !field.settled(child) {
				return false
			}
		}
		return !c.schema.XEmbeddedResource && !slices.ContainsFunc(c.defaulted, func(name string) bool { return value[name] == nil })
	}
	return true
}

func (c *fastValidator) child(key string) *fastValidator {
	if field := c.fields[key]; field != nil {
		return field()
	} else if c.element != nil && c.schema.Type == "object" {
		return c.element()
	}
	return nil
}

func between(n int, least, most *int64) bool {
	return (least == nil || int64(n) >= *least) && (most == nil || int64(n) <= *most)
}

// passes reports whether a value certainly meets the OpenAPI constraints and the list keys.
func (c *fastValidator) passes(value any) bool {
	kind, l := manifest.TypeName(value), c.limits
	typed := c.schema.Type == kind || c.schema.Type == "" && (!c.schema.XIntOrString || kind == "string" || kind == "integer")
	if !c.understood || !typed || value == nil {
		return false
	}
	if l.Enum != nil && (kind != "string" || !slices.ContainsFunc(l.Enum, func(choice structuralschema.JSON) bool {
		return choice.Object == value
	})) {
		return false
	}
	switch value := value.(type) {
	case string:
		return l.Format == "" && between(utf8.RuneCountInString(value), l.MinLength, l.MaxLength) &&
			(c.pattern == nil || c.pattern() != nil && c.pattern().MatchString(value))
	case int64:
		return math.MinInt32 <= value && value <= math.MaxInt32 &&
			(l.Minimum == nil || float64(value) >= *l.Minimum) && (l.Maximum == nil || float64(value) <= *l.Maximum)
	case []any:
		return between(len(value), l.MinItems, l.MaxItems) && c.distinct(value) &&
			(c.element == nil || !slices.ContainsFunc(value, func(item any) bool { return !c.element().passes(item) }))
	case map[string]any:
		for key, child := range value {
			if field := c.child(key); field == nil && !c.schema.XPreserveUnknownFields || field != nil && !field.passes(child) {
				return false
			}
		}
		return between(len(value), l.MinProperties, l.MaxProperties) &&
			!slices.ContainsFunc(l.Required, func(name string) bool { return value[name] == nil })
	}
	return kind == "boolean"
}

// narrowed returns the schema less the properties that pass in all of some values, which is far less for the library to build.
func (c *fastValidator) narrowed(values []any) *Schema {
	narrow := *c.schema
	if narrow.AdditionalProperties != nil {
		return &narrow
	}
	var items []any
	failing := map[string][]any{}
	for _, value := range values {
		items = append(items, manifest.List(value, nil)...)
		for key, child := range manifest.Map(value, nil) {
			if field := c.child(key); field != nil && !field.passes(child) {
				failing[key] = append(failing[key], child)
			}
		}
	}
	if narrow.Items != nil {
		narrow.Items = c.element().narrowed(items)
	}
	narrow.Properties = make(Properties, len(failing))
	for key, children := range failing {
		narrow.Properties[key] = *c.child(key).narrowed(children)
	}
	return &narrow
}

// doubtful counts the innermost values that do not pass.
func (c *fastValidator) doubtful(value any) (count int) {
	for _, item := range manifest.List(value, nil) {
		if c.element != nil {
			count += c.element().doubtful(item)
		}
	}
	for key, child := range manifest.Map(value, nil) {
		if field := c.child(key); field != nil {
			count += field.doubtful(child)
		}
	}
	if count == 0 && !c.passes(value) {
		return 1
	}
	return count
}

// distinct reports whether the items of a keyed list, or of a set, certainly differ.
func (c *fastValidator) distinct(items []any) bool {
	const mostCompared = 64
	if c.schema.XListType == nil || *c.schema.XListType == "atomic" || len(items) < 2 {
		return true
	}
	differ := func(a, b any, path manifest.Path) bool {
		x, y := manifest.String(a, path), manifest.String(b, path)
		return x != "" && y != "" && x != y
	}
	for i, item := range items[:min(len(items), mostCompared)] {
		for _, earlier := range items[:i] {
			if !differ(item, earlier, nil) && !slices.ContainsFunc(c.schema.XListMapKeys, func(key string) bool {
				return differ(item, earlier, manifest.Path{key})
			}) {
				return false
			}
		}
	}
	return len(items) <= mostCompared
}
