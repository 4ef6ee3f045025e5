package patches

import (
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

func mayBeFalseInWords(s *shape.Schema) bool {
	return s != nil && (s.Default.Object == "false" || slices.Contains(shape.Enum(s), "false"))
}

// isOnlyTested tells a string that serves as a switch from one that is guarded and then passed on.
func isOnlyTested(inputs *analysis.Inputs, path manifest.Path) bool {
	expressions := inputs.Expressions
	if inputs.Complete {
		expressions = inputs.ByName[path[0]]
	}
	return !slices.ContainsFunc(expressions, func(e *analysis.Expression) bool {
		return slices.ContainsFunc(e.Reads, func(r gotemplate.Read) bool { return path.Under(r.Path) && r.Use != gotemplate.Tested })
	})
}

func (r read) judgeComparison(data *shape.Schema) readFault {
	s, literal := r.schema, r.Compared.Value
	_, isInteger := literal.(int64)
	choices := shape.Enum(s)
	isNoChoice := choices != nil && literal != "" && !slices.Contains(choices, literal) && !manifest.HoldsUnknown(append(choices, literal))
	switch {
	case s == nil || s.Type == "":
	case isInteger && (s.Type == "integer" || s.Type == "number"):
		return comparedWithInteger
	case !shape.Fits(s, literal) && (s.Type != "integer" || manifest.TypeName(literal) != "number"):
		return comparedWithOtherType
	case s.Type == "string" && isNoChoice:
		return neverEqual
	case r.Compared.Function == "ne" && literal == "" && !r.Guarded && r.Path[0] != model.Builtin && mayBeUnset(data, r.Path):
		return unsetIsNotEmpty
	}
	return soundRead
}

var templateComparison = &rule.Rule{
	ID:       "template-comparison",
	Severity: finding.Warning,
	Objects: []rule.Check{
		eachRead(comparedWithInteger, explainComparedWithInteger),
		eachRead(comparedWithOtherType, explainComparedWithOtherType),
		eachRead(neverEqual, explainNeverEqual),
		eachRead(stringAsSwitch, explainStringAsSwitch),
	},
	Doc: rule.Doc{
		Summary: "A Go template compares a variable with a literal of another type, or with a value outside its enum.",
		Details: "Numbers reach a template as floats, so `eq .n 3` fails the reconcile. A comparison with a value outside " +
			"the enum never\n" +
			"holds, and the string \"false\" counts as true in an `if`.",
		Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: gpus
     required: false
     schema: {openAPIV3Schema: {type: integer}}
   patches:
   - name: example
-    enabledIf: '{{ and .gpus (gt .gpus 1) }}'
+    enabledIf: '{{ and .gpus (gt .gpus 1.0) }}'
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
         value: toy-gpu
`,
	},
}

func explainComparedWithInteger(p *rule.Pass, r read) {
	at, float := inExpression(p, r, r.Compared.Span), fmt.Sprintf("%d.0", r.Compared.Value)
	p.Report(at, "numbers reach a template as floats, so %s fails on the integer %d; write %s", r.Compared.Function, r.Compared.Value, float).
		Fix(rule.Safe, "Change to "+float, rule.Overwrite(at, float))
}

func explainComparedWithOtherType(p *rule.Pass, r read) {
	p.Report(inExpression(p, r, r.Compared.Span), "%s is %s, so %s fails on %s",
		rule.DataName(r.Path), shape.Noun(r.schema.Type), r.Compared.Function, rule.FoundType(r.Compared.Value))
}

func explainNeverEqual(p *rule.Pass, r read) {
	p.Report(inExpression(p, r, r.Compared.Span), "%s is never %s; it is one of %s",
		rule.DataName(r.Path), rule.Shown(r.Compared.Value), manifest.JSON(shape.Enum(r.schema)))
}

func explainUnsetIsNotEmpty(p *rule.Pass, r read) {
	p.Report(inExpression(p, r, r.Span), `%s is optional, and an unset value is not "", so this is true without it; test it with if alone`,
		rule.DataName(r.Path))
}

func explainStringAsSwitch(p *rule.Pass, r read) {
	p.Report(inExpression(p, r, r.Span),
		`%s is a string, and even "false" counts as true in a condition; compare it with eq, or make it a boolean`, rule.DataName(r.Path))
}

var patchNeverEnabled = &rule.Rule{
	ID:       "patch-never-enabled",
	Severity: finding.Warning,
	Objects:  []rule.Check{checkCanEnable, subject.EachEvent(topology.NotBoolean, explainNotBoolean)},
	Doc: rule.Doc{
		Summary: "An `enabledIf` can never print `true`, or prints a variable's text in place of a boolean.",
		Details: "The patch is skipped silently. It applies only if the output, read as YAML, is the boolean true.",
		Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: gpu
     required: false
     schema: {openAPIV3Schema: {type: boolean, default: false}}
   patches:
   - name: example
-    enabledIf: '{{ if .gpu }}enabled{{ end }}'
+    enabledIf: '{{ if .gpu }}true{{ end }}'
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
         value: toy-gpu
`,
	},
}

// checkCanEnable finds an enabledIf that never prints true. One with a faulty read is left to the rule for that.
func checkCanEnable(p *rule.Pass) {
	if !showsAllVariables(p) {
		return
	}
	hasFaultyRead := map[*analysis.Expression]bool{}
	for _, r := range readsOf(p) {
		hasFaultyRead[r.in] = true
	}
	data := p.OwnClass().DataSchema(model.AllParts...)
	for _, e := range p.OwnClass().Inputs().Expressions {
		// A plain "false" is how authors switch a patch off.
		if !e.IsCondition() || hasFaultyRead[e] || strings.TrimSpace(e.Patch.EnabledIf) == "false" {
			continue
		}
		outputs := e.Template.Outputs(func(path manifest.Path) []string { return printedForms(shape.At(data, path)) })
		if outputs != nil && !placeholder.IsUnknown(strings.Join(outputs, "")) && !slices.ContainsFunc(outputs, readsAsTrue) {
			p.Report(p.At(e.Path), "patch %q can never apply: enabledIf must print true, without quotes, and this never does", e.Patch.Name)
		}
	}
}

func readsAsTrue(output string) bool {
	value, _ := manifest.ParseValue(output)
	return value == true
}

// printedForms lists what a value of a schema can print as, as far as that matters to enabledIf. It returns nil if that may be anything.
func printedForms(s *shape.Schema) (texts []string) {
	switch {
	case s == nil || s.Type == "":
		return nil
	case s.Type == "boolean":
		return []string{"true", "false"}
	case s.Type != "string":
		return []string{"0"} // no number, list or map reads as true
	}
	for _, choice := range shape.Enum(s) {
		texts = append(texts, fmt.Sprint(choice))
	}
	return texts
}
