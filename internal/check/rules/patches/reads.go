package patches

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// read is a faulty use of a variable or a builtin in one of a class's expressions.
type read struct {
	gotemplate.Read
	in    *analysis.Expression
	fault readFault
	// depth is how much of the path the class declares, and schema is that of the declared part.
	depth  int
	schema *shape.Schema
}

type readFault int

const (
	soundRead readFault = iota
	removedBuiltin
	undeclaredPath
	builtinOfOtherPart
	comparedWithInteger
	comparedWithOtherType
	neverEqual
	unsetIsNotEmpty
	stringAsSwitch
	printedInGoForm
	printedUnguarded
)

// eachRead makes a check that words the reads with one fault. An expression that repeats a mistake draws one issue.
func eachRead(fault readFault, explain func(*rule.Pass, read)) rule.Check {
	return func(p *rule.Pass) {
		type said struct {
			in      *analysis.Expression
			message string
		}
		var seen map[said]bool
		for _, r := range readsOf(p) {
			if r.fault != fault {
				continue
			}
			if seen == nil {
				seen = map[said]bool{}
			}
			i := p.Collect(func() { explain(p, r) })[0].About(r.in.Scope)
			if seen[said{r.in, i.Message}] {
				p.Issues = p.Issues[:len(p.Issues)-1]
			}
			seen[said{r.in, i.Message}] = true
		}
	}
}

// showsAllVariables reports whether the object is a class whose variables are all known.
func showsAllVariables(p *rule.Pass) bool {
	return p.Object.Is("ClusterClass") && p.Object.IsWholeAt(subject.VariablesPath)
}

// readsOf returns what a class's patches read, each with what is wrong with it.
var readsOf = rule.Once(sortReads)

func sortReads(p *rule.Pass) (faulty []read) {
	if !showsAllVariables(p) {
		return nil
	}
	class := p.OwnClass()
	data := class.DataSchema(model.AllParts...)
	hasUnknownNames := map[*shape.Schema]bool{}
	for _, expression := range class.Inputs().Expressions {
		for _, written := range expression.Reads {
			if len(written.Path) == 0 || written.Path[0] == shape.Element || placeholder.IsUnknown(written.Path.Pointer()) {
				continue
			}
			r := read{Read: written, in: expression}
			r.schema, r.depth = shape.Descend(data, written.Path)
			if _, known := hasUnknownNames[r.schema]; !known {
				hasUnknownNames[r.schema] = slices.ContainsFunc(shape.FieldNames(r.schema), placeholder.IsUnknown)
			}
			if hasUnknownNames[r.schema] {
				continue
			}
			if r.fault = r.judge(class, data, p.Target().Release); r.fault != soundRead {
				faulty = append(faulty, r)
			}
		}
	}
	return faulty
}

// reached returns the path up to its first undeclared name, or all of it.
func (r read) reached() manifest.Path { return r.Path[:min(r.depth+1, len(r.Path))] }

func (r read) judge(class *analysis.Class, data *shape.Schema, running release.Release) readFault {
	template, isDeclared := r.in.Template, r.depth == len(r.Path)
	_, isNamed := r.NameSpan(r.depth)
	isPrinted := template != nil && r.Use == gotemplate.Printed
	switch {
	case !isDeclared && (!isNamed || template != nil && template.Mutates || r.reached().Last() == shape.Element):
		return soundRead
	case running.BuiltinHistory(r.reached()) != "":
		return removedBuiltin
	case !isDeclared:
		return undeclaredPath
	case r.Path[0] == model.Builtin && len(r.Path) > 1 && r.lacksBuiltin():
		return builtinOfOtherPart
	case r.Compared != nil:
		return r.judgeComparison(data)
	case mayBeFalseInWords(r.schema) && isOnlyTested(class.Inputs(), r.Path):
		return stringAsSwitch
	case isPrinted && !r.in.IsCondition() && !r.AsJSON && r.schema != nil && (r.schema.Type == "array" || r.schema.Type == "object"):
		return printedInGoForm
	case isPrinted && !r.Guarded && !r.Conditional && r.in.Patch.EnabledIf == "" && r.Path[0] != model.Builtin && mayBeUnset(data, r.Path):
		return printedUnguarded
	}
	return soundRead
}

// lacksBuiltin allows a read that tests for the builtin, as long as some selected template has it.
func (r read) lacksBuiltin() bool {
	needed, parts := model.TopologyPart(r.Path[1]), model.PartsOf(r.in.Slots)
	if needed == model.ClusterPart || needed == shape.Element || len(parts) == 0 {
		return false
	}
	careful := r.Guarded || r.Conditional || r.Use == gotemplate.Tested || r.Compared != nil || r.in.Patch.EnabledIf != ""
	hasFallback := r.Guarded && r.Use == gotemplate.Computed
	return !slices.Contains(parts, needed) && !hasFallback || len(parts) > 1 && !careful
}

func mayBeUnset(data *shape.Schema, path manifest.Path) bool {
	for _, segment := range path {
		child, _ := shape.Child(data, segment)
		if child == nil {
			return false
		}
		if _, declared := data.Properties[segment]; declared && !shape.Requires(data, segment) && child.Default.Object == nil {
			return true
		}
		data = child
	}
	return false
}

// inExpression returns the place of a part of the expression that holds a read.
func inExpression(p *rule.Pass, r read, span text.Span) rule.Place {
	return rule.PartOf(p.Object, r.in.Path, span)
}

var builtinUnavailable = &rule.Rule{
	ID:       "builtin-unavailable",
	Severity: finding.Warning,
	Objects: []rule.Check{
		eachRead(removedBuiltin, explainRemovedBuiltin),
		eachRead(builtinOfOtherPart, explainBuiltinOfOtherPart),
		subject.EachRefusal(subject.PatchReadsRemovedBuiltin, explainRemovedBuiltinSource),
	},
	Doc: rule.Doc{
		Summary: "A patch reads a builtin that the selected template does not get, or one that was removed.",
		Details: "`builtin.controlPlane`, `builtin.machineDeployment` and `builtin.machinePool` exist only for the " +
			"templates of that part.\n" +
			"Elsewhere they are unset.",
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
         path: /spec/template/spec/image
         valueFrom:
-          template: 'toy{{ with .builtin.machineDeployment.version }}-{{ . }}{{ end }}'
+          template: 'toy{{ with .builtin.controlPlane.version }}-{{ . }}{{ end }}'
`,
	},
}

func explainRemovedBuiltin(p *rule.Pass, r read) {
	p.Report(inExpression(p, r, r.Span), "%s %s", r.reached(), p.Target().Release.BuiltinHistory(r.reached()))
}

var unknownVariablePath = &rule.Rule{
	ID:       "unknown-variable-path",
	Severity: finding.Warning,
	Objects:  []rule.Check{eachRead(undeclaredPath, explainUndeclaredPath)},
	Doc: rule.Doc{
		Summary: "A patch reads a variable, a property or a builtin that does not exist.",
		Details: "Admission checks only the first name of a `valueFrom.variable`. A Go template prints `<no value>` or " +
			"takes the name as\n" +
			"false, and `valueFrom.variable` fails the reconcile.",
		Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: false
     schema: {openAPIV3Schema: {type: object, properties: {name: {type: string}}}}
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
         valueFrom:
-          template: 'toy{{ with .image.nmae }}-{{ . }}{{ end }}'
+          template: 'toy{{ with .image.name }}-{{ . }}{{ end }}'
`,
	},
}

func explainUndeclaredPath(p *rule.Pass, r read) {
	name, _ := r.NameSpan(r.depth)
	path, fields := r.reached(), shape.FieldNames(r.schema)
	i := p.Report(inExpression(p, r, name), "%s has no field %q", rule.DataName(path.Parent()), path.Last())
	if r.depth == 0 {
		i.Rewording("this ClusterClass declares no variable %q", path.Last())
	}
	if i.Suggest(path.Last(), fields) == "" && r.depth > 0 && fields != nil {
		i.Adding("; it has %s", text.List(fields, 6))
	}
}

func explainBuiltinOfOtherPart(p *rule.Pass, r read) {
	p.Report(inExpression(p, r, r.Span), "builtin.%s is there only for the templates of %s, and this patch selects others",
		r.Path[1], partNoun(model.TopologyPart(r.Path[1])))
}

var templateFormat = &rule.Rule{
	ID:       "template-format",
	Severity: finding.Warning,
	Objects: []rule.Check{
		eachRead(printedInGoForm, explainPrintedInGoForm),
		subject.EachEvent(topology.PrintsExponent, explainExponent),
	},
	Doc: rule.Doc{
		Summary: "A Go template prints a list, a map or a large number in Go's own form.",
		Details: "A list prints as `[a b]`, which YAML reads as one item, a map as `map[a:b]`, and 2000000 as `2e+06`. " +
			"That text reaches\n" +
			"the generated object.",
		Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: keys
     required: false
     schema: {openAPIV3Schema: {type: array, items: {type: string}, default: [alpha, beta]}}
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/sshKeys
         valueFrom:
-          template: '{{ .keys }}'
+          template: '{{ toJson .keys }}'
`,
	},
}

func explainPrintedInGoForm(p *rule.Pass, r read) {
	p.Report(inExpression(p, r, r.Span), "%s is %s, which prints in Go's own form, as [a b] or map[a:b]; use toJson, join or range",
		rule.DataName(r.Path), shape.Noun(r.schema.Type))
}

var variableUnset = &rule.Rule{
	ID:       "variable-unset",
	Severity: finding.Warning,
	Objects: []rule.Check{
		eachRead(printedUnguarded, explainPrintedUnguarded),
		eachRead(unsetIsNotEmpty, explainUnsetIsNotEmpty),
		subject.EachEvent(topology.VariableUnset, explainUnset),
	},
	Doc: rule.Doc{
		Summary: "A patch reads an optional variable that has no default, without a guard.",
		Details: "The class and the Cluster are accepted, and then the topology fails to reconcile. That is for " +
			"`valueFrom.variable`; a Go\n" +
			"template prints `<no value>` instead.",
		Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: false
     schema: {openAPIV3Schema: {type: string}}
   patches:
   - name: example
+    enabledIf: '{{ if .image }}true{{ end }}'
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
         valueFrom: {variable: image}
`,
	},
}

func explainPrintedUnguarded(p *rule.Pass, r read) {
	i := p.Report(inExpression(p, r, r.Span), "%s is optional and has no default, but is printed without a guard; "+
		"test it with if or enabledIf, or give it a default", rule.DataName(r.Path))
	groupAsUnset(i, p.OwnClass(), r.in.Patch, r.Path)
}

// groupAsUnset lets an issue be shown together with the others that come from the same variable being unset.
func groupAsUnset(i *rule.Issue, class *analysis.Class, patch *model.Patch, path manifest.Path) {
	variable := class.Variable(path[0])
	if variable == nil {
		return
	}
	i.Group = &rule.Group{
		At:   rule.ValueOf(class.Object, variable.Path.Child("name")),
		Note: fmt.Sprintf("patch %q reads %s", patch.Name, rule.DataName(path)),
		Message: rule.DataName(path[:1]) + " may be unset, in whole or in part, but patches read it without a guard; " +
			"make what they read required, give it a default, or test it with if or enabledIf",
	}
}

func isRefusedFor(p *rule.Pass, topics ...subject.Topic) bool {
	return slices.ContainsFunc(subject.RefusalsOf(p), func(r subject.Refusal) bool { return slices.Contains(topics, r.Topic) })
}

func explainRemovedBuiltinSource(p *rule.Pass, r subject.Refusal) {
	written := p.StringAt(r.Path)
	p.Report(p.At(r.Path), "%s %s", written, p.Target().Release.BuiltinHistory(model.ParseVariablePath(written))).
		About(subject.OperationAt(p, r.Path).Path).As(finding.Error)
}
