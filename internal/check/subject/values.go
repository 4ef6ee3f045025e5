package subject

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// ToFillIn samples the values that only the author knows.
var ToFillIn = shape.Sampler{Text: "change-me", Number: 1}

// StartingValue returns what a fix writes for a missing field.
func StartingValue(p *rule.Pass, path manifest.Path) any {
	if path.Last() == "clusterName" {
		if name := cmp.Or(p.StringAt(ClusterNamePath), p.StringAt(MachinesClusterNamePath)); name != "" {
			return name
		}
	}
	return ToFillIn.Sample(p.SchemaAt(path))
}

// ReportValue reports a fault in a value that the author wrote, with whatever fix its schema allows.
func ReportValue(p *rule.Pass, fault admission.Fault) *rule.Issue {
	path, value := fault.Path, p.Get(fault.Path)
	i := p.Report(rule.Place{Object: p.Object, Path: path, OnKey: fault.OnKey}, "%s",
		rule.Describe(fieldName(p, path), fault, p.Object.Value))
	needsSomething := (fault.Code == admission.TooFewKeys || fault.Code == admission.TooFewItems) && fault.Args[0] == "1"
	switch {
	case !p.HasKey(path):
	case fault.IsWrongType():
		adviseType(p, i, value)
	case fault.Type == field.ErrorTypeNotSupported:
		adviseChoice(p, i, value)
	case fault.Type == field.ErrorTypeDuplicate:
		relateFirst(p, i, fault.Value)
	case path.Last() == "apiGroup" && strings.Contains(p.StringAt(path), "/"):
		group, _ := manifest.SplitAPIVersion(p.StringAt(path))
		i.Rewording("apiGroup takes the group alone, without a version").Fix(rule.Safe, "Change to "+group, rule.Replace(p.Object, path, group))
	case fault.Code == admission.NotADuration:
		i.Rewording("%s %s is not a duration; write it as in 90s, 5m or 1h30m", rule.Label(path), rule.Shown(value))
	case needsSomething && len(manifest.Segments(value)) == 0:
		i.Rewording("%s cannot be empty; fill it in or leave it out", rule.Label(path))
		if !shape.Requires(p.SchemaAt(path.Parent()), path.Last()) && !manifest.IsIndex(path.Last()) {
			i.OfferRemoval(rule.Safe, path)
		}
	}
	return i
}

func fieldName(p *rule.Pass, path manifest.Path) string {
	if entry := model.VariableEntry(path); p.Object.Is("Cluster") && model.IsVariableValue(path) {
		return "variable " + manifest.Path{p.StringAt(entry.Child("name"))}.Child(path[len(entry)+1:]...).String()
	}
	return rule.Label(path)
}

func adviseType(p *rule.Pass, i *rule.Issue, value any) {
	path, s := i.At.Path, p.SchemaAt(i.At.Path)
	raw := p.Source(p.Object, path)
	_, moved := model.ToV1Beta2(p.Object.Kind, path)
	isArgumentList := moved != nil && moved.Change == model.ToArgs && len(path) == len(moved.Old)
	unquoted, err := manifest.ParseValue(manifest.String(value, nil))
	switch {
	case s == nil:
	case value == nil && manifest.IsIndex(path.Last()):
		i.OfferRemoval(rule.Safe, path)
	case s.Type == "string" && rule.IsScalar(value):
		i.Rewording("%s must be a string, but YAML reads %s as %s; quote it", fieldName(p, path), raw,
			shape.Noun(manifest.TypeName(value))).
			Fix(rule.Safe, "Quote "+raw, rule.Quote(p.Object, path))
	case s.Type == "string" && len(manifest.Map(value, nil)) == 1 && manifest.IsIndex(path.Last()):
		i.Adding(`, since it holds ": "; quote it`).Fix(rule.Safe, "Quote the line", rule.Quote(p.Object, path))
	case isArgumentList && p.View.Old:
		i.Adding("; a list of name and value is v1beta2's form")
	case isArgumentList:
		i.Adding("; in v1beta2 each argument is an item with a name and a value").
			Fix(rule.Safe, "Change to a list of name and value", rule.ToPairs(p.Object, path))
	case s.Type == "array" && rule.IsScalar(value) && shape.Fits(s.Items, value):
		i.Fix(rule.Safe, "Make it a list", rule.WrapInList(p.Object, path))
	case err == nil && rule.IsScalar(unquoted) && unquoted != value && shape.Fits(s, unquoted) && !strings.Contains(raw, "$"):
		i.Fix(rule.Safe, "Remove the quotes", rule.SetInline(p.Object, path, unquoted))
	}
}

func adviseChoice(p *rule.Pass, i *rule.Issue, value any) {
	const mostOffered = 4
	var choices []string
	for _, choice := range shape.Enum(p.SchemaAt(i.At.Path)) {
		if name, ok := choice.(string); ok {
			choices = append(choices, name)
		}
	}
	written := manifest.String(value, nil)
	if near := text.Nearest(written, choices); near != "" {
		i.Fix(rule.Risk(strings.EqualFold(near, written)), fmt.Sprintf("Change to %q", near), rule.Replace(p.Object, i.At.Path, near))
	} else if len(choices) <= mostOffered {
		for _, choice := range choices {
			i.OfferValue(choice)
		}
	}
}

// relateFirst points at the item that a repeated one repeats.
func relateFirst(p *rule.Pass, i *rule.Issue, repeated any) {
	list, keys := i.At.Path.Parent(), manifest.Map(repeated, nil)
	for n, item := range manifest.List(p.Object.Value, list) {
		same := reflect.DeepEqual(item, repeated)
		if len(keys) > 0 {
			key := manifest.Keys(keys)[0]
			same = reflect.DeepEqual(manifest.Map(item, nil)[key], keys[key])
		}
		if same && !list.Index(n).Equal(i.At.Path) {
			i.Relate(p.AtKey(list.Index(n)), "first listed here")
			return
		}
	}
}
