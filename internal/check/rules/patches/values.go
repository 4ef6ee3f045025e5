package patches

import (
	"fmt"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var patchValue = &rule.Rule{
	ID:       "patch-value",
	Severity: finding.Warning,
	Objects: []rule.Check{
		subject.EachOperation(subject.SoundTarget, checkPatchValue), subject.EachGeneratedFault(subject.PatchedValue, explainPatchedValue),
		rule.ForKind("ClusterClass", checkEmptyValues),
	},
	Doc: rule.Doc{
		Summary: "What a patch writes does not fit the field, or makes the patched object invalid.",
		Details: "The class and the Cluster are accepted, and then the topology fails to reconcile. Admission never holds " +
			"a patch's value\n" +
			"against a schema. A null is refused too, such as that of a template which prints nothing.",
		Example: `
 kind: ClusterClass
 spec:
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/diskGiB
-        value: 100Gi
+        value: 100
`,
	},
}

// checkPatchValue holds what an operation writes against the schema of its target, with made-up values for the variables.
func checkPatchValue(p *rule.Pass, o subject.Operation) {
	target := shape.At(o.Root, o.Target)
	if target == nil || o.Op == "remove" {
		return
	}
	data := p.OwnClass().DataSchema(model.PartsOf(o.Definition.Slots)...)
	variable := shape.At(data, model.ParseVariablePath(o.Variable))
	for _, value := range valuesWritten(p.OwnClass(), o.Operation, data, variable) {
		if value == nil {
			continue
		}
		for _, fault := range admission.CheckValue(target, value) {
			if isOperationsFault(o.Operation, variable, fault, value) {
				reportPatchValue(p, o.Operation, target, fault, value)
				return
			}
		}
	}
}

// valuesWritten returns examples of what an operation may write.
func valuesWritten(class *analysis.Class, o *model.Operation, data, variable *shape.Schema) []any {
	switch sampler := analysis.MadeUp(true, true); {
	case o.Template != "":
		rendered, event := class.Programs.Render(o.Template, class.SampleData(data))
		if event != nil {
			return nil
		}
		return []any{rendered}
	case o.Variable == "" || variable == nil:
		return []any{o.Value}
	case shape.Enum(variable) != nil:
		return shape.Enum(variable)
	default:
		return []any{sampler.Sample(variable)}
	}
}

// isOperationsFault tells a fault of the operation from one of the made-up values, or one that a later operation may mend.
func isOperationsFault(o *model.Operation, variable *shape.Schema, fault admission.Fault, root any) bool {
	unknown := placeholder.IsUnknown(manifest.String(root, fault.Path))
	switch {
	case fault.IsMissing(), fault.Code == admission.TooFewKeys, fault.Code == admission.TooFewItems:
		return false
	case placeholder.IsUnknown(fault.Path.Pointer()):
		return false
	case o.Variable != "":
		declared := shape.At(variable, fault.Path)
		isDeclaredSo := declared != nil && (fault.IsWrongType() && declared.Type != "" || shape.Enum(declared) != nil)
		return fault.Stage == admission.UnknownField || isDeclaredSo
	case o.Template != "":
		return fault.IsStructural() && !unknown
	}
	return fault.Stage == admission.UnknownField || !unknown
}

func reportPatchValue(p *rule.Pass, o *model.Operation, target *shape.Schema, fault admission.Fault, value any) {
	name := rule.Label(o.Target.Child(fault.Path...))
	if o.Target.Last() == "-" && len(fault.Path) == 0 {
		name = "an item of " + o.Target.Parent().Last()
	}
	found, _ := manifest.Get(value, fault.Path)
	message := rule.Describe(name, fault, value)
	if o.Variable != "" && fault.IsWrongType() {
		message = fmt.Sprintf("%s must be %s, but variable %s is %s", name, rule.WantedType(fault),
			model.ParseVariablePath(o.Variable).Child(fault.Path...), shape.Noun(manifest.TypeName(found)))
	}
	at, isLiteral := p.At(o.ValuePath()), o.Value != nil
	if isLiteral {
		at.Path, at.OnKey = at.Path.Child(fault.Path...), fault.Stage == admission.UnknownField
	}
	i := p.Report(at, "the patched %s would be refused: %s", o.Definition.Kind, message)
	needsQuotes := fault.IsWrongType() && fault.Args[0] == "string" && rule.IsScalar(found)
	switch near := text.Nearest(fault.Path.Last(), shape.FieldNames(shape.At(target, fault.Path.Parent()))); {
	case fault.Stage == admission.UnknownField && near != "":
		i.Adding("; did you mean %q?", near)
		if isLiteral {
			i.Fix(rule.Unsafe, fmt.Sprintf("Change to %q", near), rule.Rename(p.Object, at.Path, near))
		}
	case needsQuotes && isLiteral:
		i.Fix(rule.Safe, "Quote the value", rule.Quote(p.Object, at.Path))
	case needsQuotes:
		i.Adding("; print it in a template with | quote")
	}
}
