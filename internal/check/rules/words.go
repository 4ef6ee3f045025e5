package rules

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// label names a field briefly: its key, and its index if it is an item.
func label(path manifest.Path) string {
	start := len(path) - 1
	for start > 0 && manifest.IsIndex(path[start]) {
		start--
	}
	if start < 0 {
		return "the object"
	}
	return path[start] + path[start+1:].String()
}

// shown writes a scalar for a message, cut short if it is long.
func shown(value any) string {
	const longest = 60
	written := []rune(manifest.JSON(value))
	if len(written) > longest {
		return string(written[:longest]) + "…"
	}
	return string(written)
}

func isScalar(value any) bool {
	name := manifest.TypeName(value)
	return name != "object" && name != "array" && name != "null"
}

// describe words a fault in a value, under the given name for its field.
func describe(name string, fault admission.Fault, root any) string {
	value, _ := manifest.Get(root, fault.Path)
	switch {
	case fault.Stage == admission.UnknownField:
		return name + " is not a known field"
	case fault.IsMissing() || fault.Type == field.ErrorTypeRequired && fault.Text == "":
		return name + " is required"
	case fault.IsWrongType():
		return name + " must be " + wantedType(fault) + ", but is " + foundType(value)
	case fault.Type == field.ErrorTypeNotSupported:
		return name + " cannot be " + shown(value) + "; " + fault.Text
	case fault.Type == field.ErrorTypeDuplicate:
		return name + " repeats " + shown(fault.Value)
	case fault.OnKey:
		return "key " + shown(fault.Path.Last()) + " is not valid: " + fault.Text
	case isScalar(value) && (manifest.TypeName(value) != "string" || !strings.Contains(fault.Text, shown(value))):
		name += " " + shown(value)
	}
	if predicate, ok := fault.Predicate(); ok {
		return name + " " + predicate
	}
	return name + ": " + fault.Text
}

func wantedType(fault admission.Fault) string {
	if wanted := fault.Args[0]; !strings.Contains(wanted, ",") {
		return shape.Noun(wanted)
	}
	return shape.Noun("")
}

func foundType(value any) string {
	noun := shape.Noun(manifest.TypeName(value))
	if !isScalar(value) {
		return noun
	}
	return strings.Replace(strings.Replace(noun, "an ", "the ", 1), "a ", "the ", 1) + " " + shown(value)
}

func withArticle(noun string) string {
	if noun[0] == 'i' {
		return "an " + noun
	}
	return "a " + noun
}

// dataName names a variable or a builtin that a patch reads.
func dataName(path manifest.Path) string {
	if len(path) > 0 && path[0] != model.Builtin {
		return "variable " + strings.ReplaceAll(path.String(), ".*", "[*]")
	}
	return path.String()
}

func partNoun(part model.TopologyPart) string {
	if part == model.ControlPlanePart {
		return "the control plane"
	}
	return "a " + part.Kind()
}

// forPart ends a sentence with the part of the topology that it is about.
func forPart(part model.TopologyPart, worker string) string {
	switch part {
	case model.ClusterPart:
		return ""
	case model.ControlPlanePart:
		return " for the control plane"
	}
	return fmt.Sprintf(" for the %s class %q", part.Kind(), worker)
}
