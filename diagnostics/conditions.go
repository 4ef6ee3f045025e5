package diagnostics

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/gotemplate"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/shape"
	"github.com/capi-ls/capi-ls/internal/text"
)

const (
	templateComparison = "template-comparison"
	patchNeverEnabled  = "patch-never-enabled"
)

func mayBeFalseInWords(s *shape.Schema) bool {
	return s != nil && (s.Default.Object == "false" || slices.Contains(shape.Enum(s), "false"))
}

// isOnlyTested tells a string that serves as a switch from one that is guarded and then passed on.
func isOnlyTested(class *analysis.Class, path manifest.Path) bool {
	readers, _ := readersOf(class)
	return !slices.ContainsFunc(readers, func(r reader) bool {
		return slices.ContainsFunc(r.reads, func(read gotemplate.Read) bool { return path.Under(read.Path) && read.Use != gotemplate.Tested })
	})
}

func (p *pass) checkComparison(r reader, read gotemplate.Read, s *shape.Schema, optional bool) *issue {
	literal := read.Compared
	at := partOf(p.Object, r.path, literal.Span)
	whole, isInteger := literal.Value.(int64)
	choices := shape.Enum(s)
	switch {
	case s == nil || s.Type == "":
	case isInteger && (s.Type == "integer" || s.Type == "number"):
		float := fmt.Sprintf("%d.0", whole)
		return newWarning(templateComparison, at, "numbers reach a template as floats, so %s fails on the integer %d; write %s", literal.Function, whole, float).
			fix(safe, "Change to "+float, []text.Edit{{Span: at.locate(), Text: float}})
	case !shape.Fits(s, literal.Value) && (s.Type != "integer" || manifest.TypeName(literal.Value) != "number"):
		return newWarning(templateComparison, at, "%s is %s, so %s fails on %s", dataName(read.Path), shape.Noun(s.Type), literal.Function, foundType(literal.Value))
	case s.Type == "string" && choices != nil && literal.Value != "" && !slices.Contains(choices, literal.Value) && !manifest.HoldsUnknown(append(choices, literal.Value)):
		return newWarning(templateComparison, at, "%s is never %s; it is one of %s", dataName(read.Path), shown(literal.Value), manifest.JSON(choices))
	case literal.Function == "ne" && literal.Value == "" && optional && !read.Guarded && read.Path[0] != model.Builtin:
		return newWarning(variableUnset, partOf(p.Object, r.path, read.Span), `%s is optional, and an unset value is not "", so this is true without it; test it with if alone`, dataName(read.Path))
	}
	return nil
}

func (p *pass) checkCanEnable(r reader, data *shape.Schema) {
	outputs := r.template.Outputs(func(path manifest.Path) (texts []string) {
		switch s := shape.At(data, path); {
		case s == nil || s.Type == "" || s.Type == "string" && shape.Enum(s) == nil:
			return nil
		case s.Type == "boolean":
			return []string{"true", "false"}
		case s.Type != "string":
			return []string{"0"} // no number, list or map reads as true
		default:
			for _, choice := range shape.Enum(s) {
				texts = append(texts, fmt.Sprint(choice))
			}
			return texts
		}
	})
	// A plain "false" is how authors switch a patch off.
	if outputs == nil || strings.TrimSpace(r.patch.EnabledIf) == "false" || placeholder.IsUnknown(strings.Join(outputs, "")) {
		return
	}
	if !slices.ContainsFunc(outputs, func(output string) bool { value, _ := manifest.ParseValue(output); return value == true }) {
		p.warnf(patchNeverEnabled, p.value(r.path), "patch %q can never apply: enabledIf must print true, without quotes, and this never does", r.patch.Name)
	}
}
