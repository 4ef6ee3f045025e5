package rule

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Label names a field briefly: its key, and its index if it is an item.
func Label(path manifest.Path) string {
	start := len(path) - 1
	for start > 0 && manifest.IsIndex(path[start]) {
		start--
	}
	if start < 0 {
		return "the object"
	}
	return path[start] + path[start+1:].String()
}

// Shown writes a scalar for a message, cut short if it is long.
func Shown(value any) string {
	const longest = 60
	written := []rune(manifest.JSON(value))
	if len(written) > longest {
		return string(written[:longest]) + "…"
	}
	return string(written)
}

// IsScalar reports whether a value is a string, a number or a boolean.
func IsScalar(value any) bool {
	name := manifest.TypeName(value)
	return name != "object" && name != "array" && name != "null"
}

// Describe words a fault in a value, under the given name for its field.
func Describe(name string, fault admission.Fault, root any) string {
	value, _ := manifest.Get(root, fault.Path)
	switch {
	case fault.Stage == admission.UnknownField:
		return name + " is not a known field"
	case fault.IsMissing() || fault.Type == field.ErrorTypeRequired && fault.Text == "":
		return name + " is required"
	case fault.IsWrongType():
		return name + " must be " + WantedType(fault) + ", but is " + FoundType(value)
	case fault.Type == field.ErrorTypeNotSupported:
		return name + " cannot be " + Shown(value) + "; " + fault.Text
	case fault.Type == field.ErrorTypeDuplicate:
		return name + " repeats " + Shown(fault.Value)
	case fault.OnKey:
		return "key " + Shown(fault.Path.Last()) + " is not valid: " + fault.Text
	case IsScalar(value) && (manifest.TypeName(value) != "string" || !strings.Contains(fault.Text, Shown(value))):
		name += " " + Shown(value)
	}
	if predicate, ok := fault.Predicate(); ok {
		return name + " " + predicate
	}
	return name + ": " + fault.Text
}

// WantedType names the type that a fault asks for.
func WantedType(fault admission.Fault) string {
	if wanted := fault.Args[0]; !strings.Contains(wanted, ",") {
		return shape.Noun(wanted)
	}
	return shape.Noun("")
}

// FoundType names the type of a value, and a scalar's value too.
func FoundType(value any) string {
	noun := shape.Noun(manifest.TypeName(value))
	if !IsScalar(value) {
		return noun
	}
	return strings.Replace(strings.Replace(noun, "an ", "the ", 1), "a ", "the ", 1) + " " + Shown(value)
}

// DataName names a variable or a builtin that a patch reads.
func DataName(path manifest.Path) string {
	if len(path) > 0 && path[0] != model.Builtin {
		return "variable " + strings.ReplaceAll(path.String(), ".*", "[*]")
	}
	return path.String()
}
