package shape

import (
	"maps"
	"reflect"
	"strings"
)

// GoTypes makes schemas from the Go types that a program decodes into. They are for finding and describing fields, not for judging.
type GoTypes struct {
	// Tag is the struct tag that names the fields.
	Tag string
	// IsScalar reports whether a type decodes itself from a scalar.
	IsScalar func(reflect.Type) bool
	// Describe adds what is known of a struct's fields to its schema.
	Describe func(reflect.Type, *Schema)

	known map[reflect.Type]Schema
}

// Of returns the schema of a type. It is for one goroutine.
func (g *GoTypes) Of(t reflect.Type) Schema {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch kind := t.Kind(); {
	case g.IsScalar(t) || kind == reflect.String || kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return Scalar("string", "")
	case kind == reflect.Bool:
		return Scalar("boolean", "")
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return Scalar("integer", "")
	case kind == reflect.Float32 || kind == reflect.Float64:
		return Scalar("number", "")
	case kind == reflect.Slice:
		return ListOf("", g.Of(t.Elem()))
	case kind == reflect.Map:
		return MapOf("", g.Of(t.Elem()))
	case kind == reflect.Struct:
		return g.ofStruct(t)
	}
	return Anything("")
}

func (g *GoTypes) ofStruct(t reflect.Type) Schema {
	if s, isKnown := g.known[t]; isKnown {
		return s
	} else if g.known == nil {
		g.known = map[reflect.Type]Schema{}
	}
	g.known[t] = Anything("") // for a type that holds itself
	s := Object("", Properties{})
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get(g.Tag), ",")
		if name == "" && (field.Anonymous || strings.Contains(options, "inline")) {
			maps.Copy(s.Properties, g.Of(field.Type).Properties)
		} else if name != "" && name != "-" {
			s.Properties[name] = g.Of(field.Type)
		} else if name == "" && field.IsExported() && g.Tag == "yaml" {
			s.Properties[strings.ToLower(field.Name)] = g.Of(field.Type)
		}
	}
	if len(s.Properties) == 0 {
		return g.known[t]
	}
	g.Describe(t, &s)
	g.known[t] = s
	return s
}
