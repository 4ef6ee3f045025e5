package admissions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var variableValue = &rule.Rule{
	ID:       "variable-value",
	Severity: finding.Error,
	Objects: []rule.Check{
		subject.EachRefusal(subject.AboutVariableValue, explainVariableValue),
		subject.EachRefusal(subject.UnknownVariableField, subject.ExplainUnknownField),
	},
	Doc: rule.Doc{
		Summary: "A variable's value, or an override's, does not fit the variable's schema.",
		Details: "The webhook refuses the Cluster.",
		Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: true
     schema: {openAPIV3Schema: {type: string}}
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
         valueFrom: {variable: image}
 ---
 kind: Cluster
 spec:
   topology:
     variables:
-    - {name: image, value: [toy-linux]}
+    - {name: image, value: toy-linux}
`,
	},
}

func explainVariableValue(p *rule.Pass, r subject.Refusal) {
	entry := model.VariableEntry(r.Path)
	if r.Type == field.ErrorTypeInternal || entry != nil && !p.Has(entry) { // the fault is in the class, or in a default of it
		return
	}
	i := subject.ReportValue(p, r.Fault)
	if class := p.OwnClass(); class != nil && entry != nil {
		if variable := class.Variable(p.StringAt(entry.Child("name"))); variable != nil {
			i.Relate(rule.ValueOf(class.Object, variable.Path.Child("name")), "the variable is declared here")
		}
	}
	if r.Type == field.ErrorTypeRequired && model.IsVariableValue(r.Path) {
		added := manifest.Field{Key: r.Path.Last(), Value: subject.StartingValue(p, r.Path)}
		i.Fix(rule.Unsafe, "Add "+added.Key, rule.Insert(p.Object, r.Path.Parent(), added))
	}
}

var variableUndeclared = &rule.Rule{
	ID:       "variable-undeclared",
	Severity: finding.Error,
	Objects: []rule.Check{
		subject.EachRefusal(subject.UndeclaredVariable, explainUndeclared),
		subject.EachRefusal(subject.PatchReadsUndeclared, explainVariableSource),
	},
	Doc: rule.Doc{
		Summary: "A Cluster sets, or a patch reads, a variable that the class does not declare.",
		Details: "The webhook refuses the object.",
		Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: true
     schema: {openAPIV3Schema: {type: string}}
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
         valueFrom: {variable: image}
 ---
 kind: Cluster
 spec:
   topology:
     variables:
-    - {name: imgae, value: toy-linux}
+    - {name: image, value: toy-linux}
`,
	},
}

func explainUndeclared(p *rule.Pass, r subject.Refusal) {
	entry := model.VariableEntry(r.Path)
	class, name := p.OwnClass(), p.StringAt(entry.Child("name"))
	declared := class.VariableNames()
	if slices.ContainsFunc(declared, func(other string) bool { return placeholder.MayEqual(other, name) }) {
		return
	}
	i := p.Report(p.At(entry.Child("name")), "ClusterClass %q declares no variable %q", class.Object.Name, name)
	if near := i.Suggest(name, declared); near != "" {
		i.Relate(rule.ValueOf(class.Object, class.Variable(near).Path.Child("name")), "it declares %q", near)
	} else {
		i.Relate(rule.KeyOf(class.Object, subject.VariablesPath), "its variables").
			Fix(rule.Unsafe, "Remove the variable", rule.Remove(p.Object, entry))
	}
}

var variableMissing = &rule.Rule{
	ID:       "variable-missing",
	Severity: finding.Error,
	Objects:  []rule.Check{subject.EachRefusal(subject.MissingVariable, explainMissingVariable)},
	Doc: rule.Doc{
		Summary: "A Cluster does not set a variable that its class requires.",
		Details: "The webhook refuses the Cluster.",
		Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: true
     schema: {openAPIV3Schema: {type: string}}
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
         valueFrom: {variable: image}
 ---
 kind: Cluster
 spec:
   topology:
     version: v1.34.1
+    variables:
+    - {name: image, value: toy-linux}
`,
	},
}

func explainMissingVariable(p *rule.Pass, r subject.Refusal) {
	class, list, name := p.OwnClass(), r.Path, r.Args[0]
	for _, entry := range manifest.Expand(p.Object.Value, list.Child("*")) {
		written := cmp.Or(p.StringAt(entry), p.StringAt(entry.Child("name")))
		if placeholder.MayEqual(written, name) || class.Variable(written) == nil && text.Nearest(written, class.VariableNames()) == name {
			return // it is set under a name that is unknown, or misspelled and reported as that
		}
	}
	variable := class.Variable(name)
	entry := manifest.Fields{{Key: "name", Value: name}, {Key: "value", Value: subject.ToFillIn.Sample(variable.Schema)}}
	p.Report(p.AtKey(list), "ClusterClass %q requires the variable %q", class.Object.Name, name).
		About(list.Child(name)).Relate(rule.ValueOf(class.Object, variable.Path.Child("name")), "it is declared here").
		Fix(rule.Unsafe, fmt.Sprintf("Add the variable %q", name), rule.AppendItem(p.Object, list, entry))
}

func explainVariableSource(p *rule.Pass, r subject.Refusal) {
	class, operation, written := p.OwnClass(), subject.OperationAt(p, r.Path), p.StringAt(r.Path)
	path, parts := model.ParseVariablePath(written), model.PartsOf(operation.Definition.Slots)
	report := func(format string, args ...any) *rule.Issue {
		return p.Report(p.At(r.Path), format, args...).About(operation.Path)
	}
	switch _, depth := shape.Descend(class.DataSchema(model.AllParts...), path); {
	case strings.Contains(written, "{{"):
		report("valueFrom.variable takes a variable's name, not a Go template").
			Fix(rule.Unsafe, "Change to valueFrom.template", rule.Rename(p.Object, r.Path, "template"))
	case path[0] == model.Builtin && depth == len(path):
		report("valueFrom.variable cannot name %s; read it in valueFrom.template", written)
	case path[0] == model.Builtin:
		builtins := leafPaths(shape.At(class.DataSchema(parts...), path[:1]), path[:1])
		suggestPath(report("%s is not a builtin variable", written), written, builtins)
	default:
		i := report("this ClusterClass declares no variable %q", path[0])
		if near := text.Nearest(path[0], class.VariableNames()); near != "" {
			i.Adding("; did you mean %q?", near).OfferValue(near + written[len(path[0]):])
		}
		wantsVersion := operation.Target.Last() == "version" || strings.Contains(strings.ToLower(written), "version")
		if wantsVersion && len(parts) == 1 {
			builtin := "builtin." + strings.Replace(string(parts[0]), "cluster", "cluster.topology", 1) + ".version"
			i.Adding("; the Kubernetes version is %s", builtin).OfferValue(builtin)
		}
	}
}

// suggestPath offers the nearest path, or else the one that shares its first two names and its last.
func suggestPath(i *rule.Issue, written string, paths []string) {
	if i.Suggest(written, paths) != "" {
		return
	}
	wrong := manifest.P(written)
	for _, path := range paths {
		if candidate := manifest.P(path); candidate.Last() == wrong.Last() && candidate.Common(wrong) >= 2 {
			i.Adding("; did you mean %q?", path).OfferValue(path)
			return
		}
	}
}

func leafPaths(s *shape.Schema, prefix manifest.Path) (paths []string) {
	if len(s.Properties) == 0 {
		return []string{prefix.String()}
	}
	for _, name := range shape.FieldNames(s) {
		paths = append(paths, leafPaths(shape.At(s, manifest.Path{name}), prefix.Child(name))...)
	}
	return paths
}
