package rules

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// explainMissing reports together all that one mapping lacks.
func explainMissing(p *pass, r refusal) {
	var names []string
	var fields manifest.Fields
	for _, path := range r.covers {
		names = append(names, path.Last())
		fields = append(fields, manifest.Field{Key: path.Last(), Value: startingValue(p.facts, path)})
	}
	i := p.report(p.atKey(r.Path), "%s needs %s", label(r.Path.Parent()), text.List(names, len(names)))
	if !slices.ContainsFunc(r.covers, p.hasKey) {
		i.fix(unsafe, "Add "+strings.Join(names, ", "), insert(p.object, r.Path.Parent(), fields...))
	} else if len(names) == 1 {
		i.adding(", which is empty here")
	}
}

// toFillIn samples the values that only the author knows.
var toFillIn = shape.Sampler{Text: "change-me", Number: 1}

func startingValue(f *facts, path manifest.Path) any {
	if path.Last() == "clusterName" {
		if name := cmp.Or(f.stringAt(clusterNamePath), f.stringAt(machinesClusterNamePath)); name != "" {
			return name
		}
	}
	return toFillIn.Sample(f.schemaAt(path))
}

func explainValue(p *pass, r refusal) { reportValue(p, r.Fault) }

// reportValue reports a fault in a value that the author wrote, with whatever fix its schema allows.
func reportValue(p *pass, fault admission.Fault) *Issue {
	path, value := fault.Path, p.get(fault.Path)
	i := p.report(Place{Object: p.object, Path: path, OnKey: fault.OnKey}, "%s", describe(fieldName(p.facts, path), fault, p.object.Value))
	needsSomething := (fault.Code == admission.TooFewKeys || fault.Code == admission.TooFewItems) && fault.Args[0] == "1"
	switch {
	case !p.hasKey(path):
	case fault.IsWrongType():
		adviseType(p, i, value)
	case fault.Type == field.ErrorTypeNotSupported:
		adviseChoice(p, i, value)
	case fault.Type == field.ErrorTypeDuplicate:
		relateFirst(p, i, fault.Value)
	case path.Last() == "apiGroup" && strings.Contains(p.stringAt(path), "/"):
		group, _ := manifest.SplitAPIVersion(p.stringAt(path))
		i.rewording("apiGroup takes the group alone, without a version").fix(safe, "Change to "+group, replace(p.object, path, group))
	case fault.Code == admission.NotADuration:
		i.rewording("%s %s is not a duration; write it as in 90s, 5m or 1h30m", label(path), shown(value))
	case needsSomething && len(manifest.Segments(value)) == 0:
		i.rewording("%s cannot be empty; fill it in or leave it out", label(path))
		if !shape.Requires(p.schemaAt(path.Parent()), path.Last()) && !manifest.IsIndex(path.Last()) {
			i.offerRemoval(safe, path)
		}
	}
	return i
}

func fieldName(f *facts, path manifest.Path) string {
	if entry := model.VariableEntry(path); f.object.Is("Cluster") && model.IsVariableValue(path) {
		return "variable " + manifest.Path{f.stringAt(entry.Child("name"))}.Child(path[len(entry)+1:]...).String()
	}
	return label(path)
}

func adviseType(p *pass, i *Issue, value any) {
	path, s := i.At.Path, p.schemaAt(i.At.Path)
	raw := p.source(p.object, path)
	_, moved := model.ToV1Beta2(p.object.Kind, path)
	isArgumentList := moved != nil && moved.Change == model.ToArgs && len(path) == len(moved.Old)
	unquoted, err := manifest.ParseValue(manifest.String(value, nil))
	switch {
	case s == nil:
	case value == nil && manifest.IsIndex(path.Last()):
		i.offerRemoval(safe, path)
	case s.Type == "string" && isScalar(value):
		i.rewording("%s must be a string, but YAML reads %s as %s; quote it", fieldName(p.facts, path), raw,
			shape.Noun(manifest.TypeName(value))).
			fix(safe, "Quote "+raw, quote(p.object, path))
	case s.Type == "string" && len(manifest.Map(value, nil)) == 1 && manifest.IsIndex(path.Last()):
		i.adding(`, since it holds ": "; quote it`).fix(safe, "Quote the line", quote(p.object, path))
	case isArgumentList && p.view.Old:
		i.adding("; a list of name and value is v1beta2's form")
	case isArgumentList:
		i.adding("; in v1beta2 each argument is an item with a name and a value").
			fix(safe, "Change to a list of name and value", toPairs(p.object, path))
	case s.Type == "array" && isScalar(value) && shape.Fits(s.Items, value):
		i.fix(safe, "Make it a list", wrapInList(p.object, path))
	case err == nil && isScalar(unquoted) && unquoted != value && shape.Fits(s, unquoted) && !strings.Contains(raw, "$"):
		i.fix(safe, "Remove the quotes", setInline(p.object, path, unquoted))
	}
}

func adviseChoice(p *pass, i *Issue, value any) {
	const mostOffered = 4
	var choices []string
	for _, choice := range shape.Enum(p.schemaAt(i.At.Path)) {
		if name, ok := choice.(string); ok {
			choices = append(choices, name)
		}
	}
	written := manifest.String(value, nil)
	if near := text.Nearest(written, choices); near != "" {
		i.fix(risk(strings.EqualFold(near, written)), fmt.Sprintf("Change to %q", near), replace(p.object, i.At.Path, near))
	} else if len(choices) <= mostOffered {
		for _, choice := range choices {
			i.offerValue(choice)
		}
	}
}

// relateFirst points at the item that a repeated one repeats.
func relateFirst(p *pass, i *Issue, repeated any) {
	list, keys := i.At.Path.Parent(), manifest.Map(repeated, nil)
	for n, item := range manifest.List(p.object.Value, list) {
		same := reflect.DeepEqual(item, repeated)
		if len(keys) > 0 {
			key := manifest.Keys(keys)[0]
			same = reflect.DeepEqual(manifest.Map(item, nil)[key], keys[key])
		}
		if same && !list.Index(n).Equal(i.At.Path) {
			i.relate(p.atKey(list.Index(n)), "first listed here")
			return
		}
	}
}
