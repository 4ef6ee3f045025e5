package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

func explainVariableValue(p *pass, r refusal) {
	entry := model.VariableEntry(r.Path)
	if r.Type == field.ErrorTypeInternal || entry != nil && !p.has(entry) { // the fault is in the class, or in a default of it
		return
	}
	i := reportValue(p, r.Fault)
	if class := p.class(); class != nil && entry != nil {
		if variable := class.Variable(p.stringAt(entry.Child("name"))); variable != nil {
			i.relate(valueOf(class.Object, variable.Path.Child("name")), "the variable is declared here")
		}
	}
	if r.Type == field.ErrorTypeRequired && model.IsVariableValue(r.Path) {
		added := manifest.Field{Key: r.Path.Last(), Value: startingValue(p.facts, r.Path)}
		i.fix(unsafe, "Add "+added.Key, insert(p.object, r.Path.Parent(), added))
	}
}

func explainUndeclared(p *pass, r refusal) {
	entry := model.VariableEntry(r.Path)
	class, name := p.class(), p.stringAt(entry.Child("name"))
	declared := class.VariableNames()
	if slices.ContainsFunc(declared, func(other string) bool { return placeholder.MayEqual(other, name) }) {
		return
	}
	i := p.report(p.at(entry.Child("name")), "ClusterClass %q declares no variable %q", class.Object.Name, name).
		relate(keyOf(class.Object, variablesPath), "its variables")
	if i.suggest(name, declared) == "" {
		i.fix(unsafe, "Remove the variable", remove(p.object, entry))
	}
}

func explainMissingVariable(p *pass, r refusal) {
	class, list, name := p.class(), r.Path, r.Args[0]
	for _, entry := range manifest.Expand(p.object.Value, list.Child("*")) {
		written := cmp.Or(p.stringAt(entry), p.stringAt(entry.Child("name")))
		if placeholder.MayEqual(written, name) || class.Variable(written) == nil && text.Nearest(written, class.VariableNames()) == name {
			return // it is set under a name that is unknown, or misspelled and reported as that
		}
	}
	variable := class.Variable(name)
	entry := manifest.Fields{{Key: "name", Value: name}, {Key: "value", Value: toFillIn.Sample(variable.Schema)}}
	p.report(p.atKey(list), "ClusterClass %q requires the variable %q", class.Object.Name, name).
		about(list.Child(name)).relate(valueOf(class.Object, variable.Path.Child("name")), "it is declared here").
		fix(unsafe, fmt.Sprintf("Add the variable %q", name), appendItem(p.object, list, entry))
}

// variableSourceTopic sorts the refusal of what a patch names in valueFrom.variable.
func (f *facts) variableSourceTopic(written string) topic {
	class, path := f.class(), model.ParseVariablePath(written)
	switch {
	case f.Target().Release.BuiltinHistory(path) != "":
		return patchReadsRemovedBuiltin
	case strings.Contains(written, "{{") || path[0] == model.Builtin || class.Variable(path[0]) == nil:
		return patchReadsUndeclared
	}
	return aboutPatch
}

// operationAt returns the operation of the class that a path lies in.
func (f *facts) operationAt(path manifest.Path) *model.Operation {
	operations := f.class().Operations()
	return operations[slices.IndexFunc(operations, func(o *model.Operation) bool { return path.Under(o.Path) })]
}

func explainRemovedBuiltinSource(p *pass, r refusal) {
	written := p.stringAt(r.Path)
	p.report(p.at(r.Path), "%s %s", written, p.Target().Release.BuiltinHistory(model.ParseVariablePath(written))).
		about(p.operationAt(r.Path).Path).as(finding.Error)
}

func explainVariableSource(p *pass, r refusal) {
	class, operation, written := p.class(), p.operationAt(r.Path), p.stringAt(r.Path)
	path, parts := model.ParseVariablePath(written), model.PartsOf(operation.Definition.Slots)
	report := func(format string, args ...any) *Issue {
		return p.report(p.at(r.Path), format, args...).about(operation.Path)
	}
	switch _, depth := shape.Descend(class.DataSchema(model.AllParts...), path); {
	case strings.Contains(written, "{{"):
		report("valueFrom.variable takes a variable's name, not a Go template").
			fix(unsafe, "Change to valueFrom.template", rename(p.object, r.Path, "template"))
	case path[0] == model.Builtin && depth == len(path):
		report("valueFrom.variable cannot name %s; read it in valueFrom.template", written)
	case path[0] == model.Builtin:
		builtins := leafPaths(shape.At(class.DataSchema(parts...), path[:1]), path[:1])
		suggestPath(report("%s is not a builtin variable", written), written, builtins)
	default:
		i := report("this ClusterClass declares no variable %q", path[0])
		if near := text.Nearest(path[0], class.VariableNames()); near != "" {
			i.adding("; did you mean %q?", near).offerValue(near + written[len(path[0]):])
		}
		wantsVersion := operation.Target.Last() == "version" || strings.Contains(strings.ToLower(written), "version")
		if wantsVersion && len(parts) == 1 {
			builtin := "builtin." + strings.Replace(string(parts[0]), "cluster", "cluster.topology", 1) + ".version"
			i.adding("; the Kubernetes version is %s", builtin).offerValue(builtin)
		}
	}
}

// suggestPath offers the nearest path, or else the one that shares its first two names and its last.
func suggestPath(i *Issue, written string, paths []string) {
	if i.suggest(written, paths) != "" {
		return
	}
	wrong := manifest.P(written)
	for _, path := range paths {
		if candidate := manifest.P(path); candidate.Last() == wrong.Last() && candidate.Common(wrong) >= 2 {
			i.adding("; did you mean %q?", path).offerValue(path)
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
