package newcluster

import (
	"cmp"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// maker makes a value for a schema, which a person can recognise as one to replace.
type maker struct {
	// optional gives an object its optional fields too.
	optional bool
	// unknown writes a placeholder for each scalar that would be made up.
	unknown     bool
	credentials *credential.Set
}

// value takes the name for a placeholder, and the schema as it is written too, since only that has its example.
func (m maker) value(name string, s *shape.Schema, written map[string]any) any {
	unknown := placeholder.StandIn("${" + name + "}")
	if s == nil || shape.Constraints(s).Format == "password" {
		return unknown
	}
	if given := m.given(s, written); given != nil {
		return given
	}
	switch allowed := shape.Enum(s); {
	case s.Type == "object":
		return m.object(name, s, written)
	case s.Type == "array":
		items := int(min(max(valueOr(shape.Constraints(s).MinItems, 1), 1), longestMadeUp))
		return slices.Repeat([]any{m.value(name, s.Items, manifest.Map(written, manifest.P("items")))}, items)
	case m.unknown:
		return unknown
	case allowed != nil && allowed[0] != nil:
		return allowed[0]
	case s.Type == "boolean":
		return false
	case s.Type == "integer" || s.Type == "number" || s.XIntOrString:
		return number(s)
	}
	return cmp.Or(madeUpText(s), unknown)
}

// longestMadeUp bounds the items of a list and the length of a text, whatever a schema demands.
const longestMadeUp = 256

func valueOr[T any](pointer *T, otherwise T) T {
	if pointer == nil {
		return otherwise
	}
	return *pointer
}

// given returns the schema's default or its example, unless that holds a credential or shows nothing.
func (m maker) given(s *shape.Schema, written map[string]any) any {
	value := s.Default.Object
	if value == nil && !m.unknown {
		value = written["example"]
	}
	usable := !m.optional || s.Type != "object" || len(manifest.Map(value, nil)) > 0
	if !usable || m.credentials.IsInText(value) || !shape.Fits(s, value) {
		return nil
	}
	return value
}

func (m maker) object(name string, s *shape.Schema, written map[string]any) map[string]any {
	fields, least := map[string]any{}, valueOr(shape.Constraints(s).MinProperties, 0)
	for _, key := range shape.FieldNames(s) {
		if m.optional || shape.Requires(s, key) || int64(max(len(fields), len(shape.Constraints(s).Required))) < least {
			fields[key] = m.value(name+"_"+placeholderName(key), new(s.Properties[key]), manifest.Map(written, manifest.Path{"properties", key}))
		}
	}
	if s.AdditionalProperties != nil && (m.optional || least > 0) {
		fields[freeText] = m.value(name, s.AdditionalProperties.Structural, manifest.Map(written, manifest.P("additionalProperties")))
	}
	return fields
}

func number(s *shape.Schema) int64 {
	limits := shape.Constraints(s)
	step := max(1, math.Ceil(valueOr(limits.MultipleOf, 1)))
	low, high := valueOr(limits.Minimum, 1), valueOr(limits.Maximum, math.MaxInt32)
	if limits.ExclusiveMinimum {
		low = math.Floor(low) + 1
	}
	if limits.ExclusiveMaximum {
		high = math.Ceil(high) - 1
	}
	return int64(step * min(math.Ceil(max(low, 1)/step), math.Floor(high/step)))
}

const freeText = "change-me"

// textOfFormat returns a text of one of OpenAPI's formats. The addresses are those that are reserved for documentation.
func textOfFormat(format string) string {
	return map[string]string{
		"ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "cidr": "192.0.2.0/24", "mac": "00:00:5e:00:53:01", "hostname": "example.com",
		"uri": "https://example.com", "email": "user@example.com", "duration": "1m", "byte": "Y2hhbmdlLW1l",
		"date": "2000-01-01", "date-time": "2000-01-01T00:00:00Z", "uuid": "00000000-0000-4000-8000-000000000000",
	}[format]
}

// madeUpText returns a text that fits a schema's format, pattern and length, or "".
func madeUpText(s *shape.Schema) string {
	limits := shape.Constraints(s)
	shortest, longest := int(valueOr(limits.MinLength, 1)), int(valueOr(limits.MaxLength, longestMadeUp))
	pattern, err := regexp.Compile(limits.Pattern)
	if err != nil || shortest > longestMadeUp || longest < 1 {
		return ""
	}
	padded := freeText + strings.Repeat("x", max(0, shortest-len(freeText)))
	parsed, _ := syntax.Parse(limits.Pattern, syntax.Perl) // it has compiled
	candidates := []string{textOfFormat(limits.Format), padded[:min(len(padded), longest)]}
	for _, repeats := range []int{0, 1, shortest} {
		candidates = append(candidates, matchOf(parsed, repeats))
	}
	for _, candidate := range candidates {
		if len(candidate) >= max(shortest, 1) && len(candidate) <= longest && pattern.MatchString(candidate) {
			return candidate
		}
	}
	return ""
}

// matchOf returns a text that a pattern is likely to match, in which each open repetition occurs some number of times.
func matchOf(pattern *syntax.Regexp, repeats int) string {
	repeat := func(times int) string {
		once := matchOf(pattern.Sub[0], repeats)
		return strings.Repeat(once, min(times, longestMadeUp/max(len(once), 1)))
	}
	switch pattern.Op {
	case syntax.OpLiteral:
		return string(pattern.Rune)
	case syntax.OpCharClass:
		return memberOf(pattern.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "x"
	case syntax.OpCapture, syntax.OpAlternate:
		return matchOf(pattern.Sub[0], repeats)
	case syntax.OpStar:
		return repeat(repeats)
	case syntax.OpPlus:
		return repeat(max(repeats, 1))
	case syntax.OpRepeat:
		if pattern.Max >= 0 {
			return repeat(min(max(repeats, pattern.Min), pattern.Max))
		}
		return repeat(max(repeats, pattern.Min))
	case syntax.OpConcat:
		var joined strings.Builder
		for _, part := range pattern.Sub {
			joined.WriteString(matchOf(part, repeats))
		}
		return joined.String()
	}
	return ""
}

// memberOf returns a character of some ranges, each a pair of its ends. It prefers one that reads well.
func memberOf(ranges []rune) string {
	for _, preferred := range "x1aX" {
		for ends := range slices.Chunk(ranges, 2) {
			if ends[0] <= preferred && preferred <= ends[1] {
				return string(preferred)
			}
		}
	}
	return string(ranges[:min(1, len(ranges))])
}
