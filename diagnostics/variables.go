package diagnostics

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/shape"
	"github.com/capi-ls/capi-ls/internal/text"
)

const (
	variableUndeclared = "variable-undeclared"
	variableMissing    = "variable-missing"
	variableValue      = "variable-value"
)

var (
	requiredVariable = regexp.MustCompile(`^required variable "(.*)" must be set`)
	unknownInValue   = regexp.MustCompile(`^failed validation: "(.*)" field\(s\) are not specified`)
)

// explainVariable words a fault in the variables of a Cluster.
func (p *pass) explainVariable(fault admission.Fault) {
	entry := model.VariableEntry(fault.Path)
	if match := requiredVariable.FindStringSubmatch(fault.Detail); match != nil {
		p.explainRequiredVariable(fault.Path, match[1])
	} else if match := unknownInValue.FindStringSubmatch(fault.Detail); match != nil {
		value := entry.Child("value")
		for _, name := range strings.Split(match[1], ",") {
			if written, _ := manifest.Get(p.Value, value); !placeholder.IsUnknown(name) {
				p.explainUnknownField(variableValue, value.Child(manifest.ParseField(written, strings.TrimPrefix(name, "variableValue"))...))
			}
		}
	} else if strings.Contains(fault.Detail, "variable is not defined") {
		p.explainUndeclared(entry.Child("name"))
	} else if fault.Type != field.ErrorTypeInternal && (entry == nil || manifest.Has(p.Value, entry)) {
		i := p.explainValue(variableValue, fault)
		if class := p.class(); class != nil && entry != nil {
			if variable := class.Variable(manifest.String(p.Value, entry.Child("name"))); variable != nil {
				i.relate(valueOf(class.Object, variable.Path.Child("name")), "the variable is declared here")
			}
		}
		if fault.Type == field.ErrorTypeRequired && model.IsVariableValue(fault.Path) {
			i.fix(unsafe, "Add "+fault.Path.Last(), p.Insert(fault.Path.Parent(), manifest.Fields{{Key: fault.Path.Last(), Value: p.startingValue(fault.Path)}}))
		}
	}
}

func (p *pass) explainUndeclared(path manifest.Path) {
	class, name := p.class(), manifest.String(p.Value, path)
	declared := class.VariableNames()
	if slices.ContainsFunc(declared, func(other string) bool { return placeholder.MayEqual(other, name) }) {
		return
	}
	i := p.errorf(variableUndeclared, p.value(path), "ClusterClass %q declares no variable %q", class.Object.Name, name).
		relate(keyOf(class.Object, manifest.P("spec.variables")), "its variables")
	if i.suggest(name, declared) == "" {
		i.fix(unsafe, "Remove the variable", p.Remove(path.Parent()))
	}
}

func (p *pass) explainRequiredVariable(list manifest.Path, name string) {
	class := p.class()
	for _, entry := range manifest.Expand(p.Value, list.Child("*")) {
		written := cmp.Or(manifest.String(p.Value, entry), manifest.String(p.Value, entry.Child("name")))
		if placeholder.MayEqual(written, name) || class.Variable(written) == nil && text.Nearest(written, class.VariableNames()) == name {
			return // it is set under a name that is unknown, or misspelled and reported as that
		}
	}
	variable := class.Variable(name)
	value := shape.Sampler{Text: toFillIn, Number: 1}.Sample(variable.Schema)
	p.errorf(variableMissing, p.key(list), "ClusterClass %q requires the variable %q", class.Object.Name, name).
		about(list.Child(name)).relate(valueOf(class.Object, variable.Path.Child("name")), "it is declared here").
		fix(unsafe, fmt.Sprintf("Add the variable %q", name), p.Append(list, manifest.Fields{{Key: "name", Value: name}, {Key: "value", Value: value}}))
}

// adviseVariableSource rewords the refusal of a patch's valueFrom.variable.
func (p *pass) adviseVariableSource(i *issue, written string) {
	class := p.class()
	operations := class.Operations()
	operation := operations[slices.IndexFunc(operations, func(o *model.Operation) bool { return i.at.path.Under(o.Path) })]
	data := class.DataSchema(model.AllHolders...)
	read := model.ParseVariablePath(written)
	i.rule = variableUndeclared
	i.about(operation.Path)
	switch _, depth := shape.Descend(data, read); {
	case strings.Contains(written, "{{"):
		i.message = "valueFrom.variable takes a variable's name, not a Go template"
		i.fix(unsafe, "Change to valueFrom.template", p.Rename(i.at.path, "template"))
	case model.RemovedBuiltins[written] != "":
		i.rule, i.message = builtinUnavailable, fmt.Sprintf("%s was removed in Cluster API %s", written, model.RemovedBuiltins[written])
	case read[0] == model.Builtin && depth == len(read):
		i.message = fmt.Sprintf("valueFrom.variable cannot name %s; read it in valueFrom.template", written)
	case read[0] == model.Builtin:
		i.message = fmt.Sprintf("%s is not a builtin variable", written)
		i.suggestPath(written, leafPaths(shape.At(class.DataSchema(model.Holders(operation.Definition.Slots)...), read[:1]), read[:1]))
	case depth == 0:
		i.message = fmt.Sprintf("this ClusterClass declares no variable %q", read[0])
		if near := text.Nearest(read[0], class.VariableNames()); near != "" {
			i.adding("; did you mean %q?", near).changeTo(near + written[len(read[0]):])
		}
		if holders := model.Holders(operation.Definition.Slots); (operation.Target.Last() == "version" || strings.Contains(strings.ToLower(written), "version")) && len(holders) == 1 {
			builtin := "builtin." + strings.Replace(string(holders[0]), "cluster", "cluster.topology", 1) + ".version"
			i.adding("; the Kubernetes version is %s", builtin).changeTo(builtin)
		}
	default:
		i.rule = invalidPatch
	}
}

// suggestPath offers the nearest path, or else the one that shares its first two names and its last.
func (i *issue) suggestPath(written string, paths []string) {
	if i.suggest(written, paths) != "" {
		return
	}
	wrong := manifest.P(written)
	for _, path := range paths {
		if candidate := manifest.P(path); candidate.Last() == wrong.Last() && candidate.Common(wrong) >= 2 {
			i.adding("; did you mean %q?", path).changeTo(path)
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
