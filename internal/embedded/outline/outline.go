// Package outline holds a configuration to a list of its fields, for a program whose own code cannot be linked.
//
// An outline has a line for each mapping: its dotted path, in which * is a list's item, and then its fields as name:type. A type is
// string, integer, boolean, list, map, cidr, any, or values joined by |. A field without a type is a mapping with a line of its own,
// or else with any fields. A line that begins with # is a comment.
package outline

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Schema reads an outline, whose top has the path ".".
func Schema(outline string) *shape.Schema {
	lines := map[string][]string{}
	for line := range strings.Lines(outline) {
		if words := strings.Fields(line); len(words) > 0 && words[0][0] != '#' {
			lines[words[0]] = append(lines[words[0]], words[1:]...)
		}
	}
	return new(schemaAt(lines, ".", ""))
}

func schemaAt(lines map[string][]string, path, written string) shape.Schema {
	switch {
	case written == "list":
		return shape.ListOf("", schemaAt(lines, path+".*", ""))
	case written == "map":
		return shape.MapOf("", shape.Scalar("string", ""))
	case written == "string" || written == "integer" || written == "boolean":
		return shape.Scalar(written, "")
	case written == "cidr":
		s := shape.Scalar("string", "")
		s.Title = written
		return s
	case strings.Contains(written, "|"):
		return shape.OneOf("", strings.Split(written, "|")...)
	case lines[path] == nil:
		return shape.Anything("")
	}
	fields := shape.Properties{}
	for _, field := range lines[path] {
		name, fieldType, _ := strings.Cut(field, ":")
		fields[name] = schemaAt(lines, strings.TrimLeft(path+"."+name, "."), fieldType)
	}
	return shape.Object("", fields)
}

// Config is a value that a provider passes on unread. Which release of the program gets it is not known, so no fault is certain.
type Config struct {
	Program, Outline string
	Value            map[string]any
}

// Read implements embedded.Text.
func (c Config) Read() embedded.Reading {
	r, root := embedded.ReadBy("the fields of "+c.Program), Schema(c.Outline)
	manifest.Walk(c.Value, nil, func(path manifest.Path, value any) {
		s, depth := shape.Descend(root, path)
		written, isString := value.(string)
		complain := func(wanted string) *embedded.Fault {
			return r.AddAt(embedded.Distribution, slices.Clone(path), "%s must be %s, or %s does not start", path.Field(), wanted, c.Program)
		}
		var allowed []string
		for _, value := range shape.Enum(s) {
			allowed = append(allowed, fmt.Sprint(value))
		}
		switch _, notCIDR := netip.ParsePrefix(written); {
		case depth == len(path)-1 && s.Properties != nil && !embedded.IsOpaque(path.Last()):
			fault := r.AddAt(embedded.Distribution, slices.Clone(path), "%s has no field %q here, and refuses or ignores it", c.Program,
				path.Last())
			fault.OnKey, fault.IsUnknownField = true, true
			fault.Suggest(path.Last(), shape.FieldNames(s))
		case depth < len(path) || s == nil || s.Type == "" || value == nil || embedded.IsOpaque(written):
		case manifest.TypeName(value) != s.Type:
			complain(shape.Noun(s.Type))
		case isString && written != "" && allowed != nil && !slices.Contains(allowed, written):
			complain("one of "+strings.Join(allowed, ", ")).Suggest(written, allowed)
		case written != "" && s.Title == "cidr" && notCIDR != nil:
			complain("a range of addresses, such as 10.244.0.0/16")
		}
	})
	return r
}
