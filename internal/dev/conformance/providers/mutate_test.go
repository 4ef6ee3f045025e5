//go:build conformance

package providers

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// mutator changes objects within their schema.
type mutator struct {
	*rand.Rand
	values []valuesFor
	fields map[*schema.Version][]manifest.Path
}

// valuesFor gives the strings that suit the fields of some names, the first of which is a valid one.
type valuesFor struct {
	Fields string   `json:"fields"`
	Values []string `json:"values"`

	pattern *regexp.Regexp
}

// aim narrows the changes to what one rule reads. The zero value leaves every field open.
type aim struct {
	rule    *pack.Rule
	only    pack.Operation
	fields  []manifest.Path
	strings []string
	numbers []int64
}

func pick[T any](m *mutator, from []T) T { return from[m.IntN(len(from))] }

// fieldsOf returns a pattern for each field of a kind's spec, and for the metadata that an author writes.
func (m *mutator) fieldsOf(version *schema.Version) []manifest.Path {
	if m.fields[version] != nil {
		return m.fields[version]
	}
	fields := []manifest.Path{manifest.P("metadata.name"), manifest.P("metadata.labels.*"), manifest.P("metadata.annotations.*")}
	var walk func(manifest.Path, *shape.Schema)
	walk = func(path manifest.Path, s *shape.Schema) {
		if len(path) > 1 {
			fields = append(fields, path)
		}
		for _, name := range shape.FieldNames(s) {
			walk(path.Child(name), shape.At(s, manifest.Path{name}))
		}
		if element := shape.At(s, manifest.Path{shape.Element}); element != nil {
			walk(path.Child(shape.Element), element)
		}
	}
	walk(manifest.P("spec"), shape.At(version.Schema(), manifest.P("spec")))
	m.fields[version] = fields
	return fields
}

var (
	word   = regexp.MustCompile(`\w+`)
	quoted = regexp.MustCompile(`'([^'^\\]*)'`)
)

// aimAt returns the fields that a rule and its groups name, and the values in their text.
func (m *mutator) aimAt(version *schema.Version, chain []*pack.Rule) aim {
	a := aim{rule: chain[len(chain)-1]}
	scopes, text := []manifest.Path{nil}, ""
	for _, rule := range chain {
		if text += " " + rule.When.Text; rule.At != nil {
			scopes = below(scopes, rule.At)
		}
		if rule.Only != "" {
			a.only = rule.Only
		}
	}
	if text += " " + a.rule.Refuse.Text; a.rule.Message.Text == "" {
		a.only = pack.Update
	}
	words := word.FindAllString(text, -1)
	for _, field := range m.fieldsOf(version) {
		isNear := slices.ContainsFunc(scopes, func(scope manifest.Path) bool { return field.Common(scope) >= len(scope)-1 })
		names := slices.DeleteFunc(slices.Clone(field), func(segment string) bool { return segment == shape.Element })
		isNamed := slices.Contains(words, names.Last()) && (isNear || len(field) < 5 || slices.Contains(words, names.Parent().Last()))
		isImmutable := slices.ContainsFunc(below(scopes, a.rule.Immutable), field.Overlaps)
		if isNamed || isImmutable {
			a.fields = append(a.fields, field)
		}
	}
	for _, scope := range scopes {
		if len(scope) > 1 && shape.At(version.Schema(), scope) != nil {
			a.fields = append(a.fields, slices.Repeat([]manifest.Path{scope}, 1+len(a.fields)/(3*len(scopes)))...)
		}
	}
	for _, match := range quoted.FindAllStringSubmatch(text, -1) {
		a.strings = append(a.strings, match[1])
	}
	for _, w := range words {
		if n, err := strconv.ParseInt(w, 10, 32); err == nil {
			a.numbers = append(a.numbers, n-1, n, n+1)
		}
	}
	return a
}

func below(scopes, patterns []manifest.Path) (paths []manifest.Path) {
	for _, scope := range scopes {
		for _, pattern := range patterns {
			paths = append(paths, scope.Child(pattern...))
		}
	}
	return paths
}

// mutate returns a copy of an object with some changes.
func (m *mutator) mutate(original object, version *schema.Version, a aim, changes int) object {
	o := runtime.DeepCopyJSON(original)
	fields := a.fields
	if fields == nil {
		fields = m.fieldsOf(version)
	}
	for range changes {
		m.change(o, nil, version.Schema(), pick(m, fields), a)
	}
	return o
}

// change follows a pattern into a value, making what is missing on the way, and sets or removes the field at its end.
func (m *mutator) change(value any, path manifest.Path, s *shape.Schema, rest manifest.Path, a aim) any {
	if len(rest) == 0 {
		if value != nil && m.IntN(4) == 0 && path.Last() != "name" {
			return nil
		}
		return m.sample(path, s, a, true)
	}
	if value == nil {
		value = m.sample(path, s, a, false)
	}
	child, _ := shape.Child(s, rest[0])
	switch value := value.(type) {
	case []any:
		at := m.IntN(len(value) + 1)
		if at == len(value) && at > 0 && m.IntN(2) == 0 {
			at = m.IntN(at)
		}
		if at == len(value) {
			if value = append(value, nil); at > 0 && m.IntN(2) == 0 {
				value[at] = runtime.DeepCopyJSONValue(value[at-1])
			}
		}
		value[at] = m.change(value[at], path.Child(shape.Element), child, rest[1:], a)
		return slices.DeleteFunc(value, func(item any) bool { return item == nil })
	case object:
		key := rest[0]
		if key == shape.Element {
			key = pick(m, append(manifest.Keys(value), m.text(path.Child("KEY"), a, true), m.text(path.Child("KEY"), a, true)))
		}
		if value[key] = m.change(value[key], path.Child(rest[0]), child, rest[1:], a); value[key] == nil {
			delete(value, key)
		}
	}
	return value
}

// sample makes up a value. Unless it is to be odd, it is as a rule a valid one.
func (m *mutator) sample(path manifest.Path, s *shape.Schema, a aim, odd bool) any {
	if s == nil {
		return "text"
	}
	enum := shape.Enum(s)
	for _, part := range shape.Constraints(s).AllOf {
		for _, value := range part.Enum {
			enum = append(enum, value.Object)
		}
	}
	switch {
	case enum != nil:
		return pick(m, enum)
	case s.Type == "boolean":
		return m.IntN(2) == 0
	case s.XIntOrString && strings.HasPrefix(path.Last(), "max") && m.IntN(4) == 0:
		return "25%"
	case s.Type == "integer" || s.Type == "number" || s.XIntOrString:
		number := int64(128)
		if odd {
			number = pick(m, slices.Concat([]int64{-1, 0, 0, 1, 2, 5, 20, 50, 100, 150, 300, 5000}, a.numbers, a.numbers))
		}
		return shape.Sampler{Number: number}.Sample(s)
	case s.Type == "array":
		items := []any{}
		for range pick(m, []int{0, 1, 1, 1, 1, 1, 1, 2, 2}) {
			items = append(items, m.sample(path.Child(shape.Element), s.Items, a, odd && m.IntN(2) == 0))
		}
		return items
	case s.Type == "object":
		return m.sampleFields(path, s, a, odd)
	}
	return m.text(path, a, odd)
}

func (m *mutator) sampleFields(path manifest.Path, s *shape.Schema, a aim, odd bool) object {
	fields := object{}
	for _, name := range shape.FieldNames(s) {
		if shape.Requires(s, name) || odd && m.IntN(len(s.Properties)+1) == 0 {
			fields[name] = m.sample(path.Child(name), shape.At(s, manifest.Path{name}), a, false)
		}
	}
	if element := shape.At(s, manifest.Path{shape.Element}); element != nil && odd {
		for i := range pick(m, []int{0, 1, 1, 1, 1, 1, 2, 2, 51}) {
			fields["key"+strconv.Itoa(i)] = m.sample(path.Child(shape.Element), element, a, false)
		}
	}
	return fields
}

func (m *mutator) text(path manifest.Path, a aim, odd bool) string {
	name := strings.ReplaceAll(strings.Join(path, "."), ".*", "")
	suited := m.values[slices.IndexFunc(m.values, func(v valuesFor) bool { return v.pattern.MatchString(name) })].Values
	switch {
	case !odd:
		return suited[0]
	case a.strings != nil && m.IntN(4) == 0:
		return pick(m, a.strings)
	case m.IntN(10) == 0:
		return pick(m, m.values[len(m.values)-1].Values)
	}
	return pick(m, suited)
}
