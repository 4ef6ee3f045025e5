package diagnostics

import (
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/shape"
	"github.com/capi-ls/capi-ls/internal/text"
)

const (
	wrongType       = "wrong-type"
	invalidValue    = "invalid-value"
	duplicateItem   = "duplicate-item"
	invalidMetadata = "invalid-metadata"
	schemaRule      = "schema-rule"
)

func valueRule(fault admission.Fault) string {
	switch {
	case fault.IsWrongType():
		return wrongType
	case fault.Stage == admission.Rule:
		return schemaRule
	case fault.Type == field.ErrorTypeDuplicate:
		return duplicateItem
	case fault.Path.Under(manifest.P("metadata")):
		return invalidMetadata
	}
	return invalidValue
}

func wantedType(fault admission.Fault) string {
	_, wanted, _ := strings.Cut(fault.Detail, "must be of type ")
	if wanted, _, _ = strings.Cut(wanted, ":"); strings.Contains(wanted, ",") {
		wanted = ""
	}
	return shape.Noun(wanted)
}

func foundType(value any) string {
	if noun := shape.Noun(manifest.TypeName(value)); isScalar(value) {
		return strings.Replace(strings.Replace(noun, "an ", "the ", 1), "a ", "the ", 1) + " " + shown(value)
	}
	return shape.Noun(manifest.TypeName(value))
}

// explainValue reports a fault in a value that the author wrote, with whatever fix its schema allows.
func (p *pass) explainValue(rule string, fault admission.Fault) *issue {
	at := p.value(fault.Path)
	at.onKey = fault.OnKey
	i := p.errorf(rule, at, "%s", describe(p.fieldName(fault.Path), fault, p.Value))
	value, written := manifest.Get(p.Value, fault.Path)
	switch {
	case !written:
	case fault.IsWrongType():
		p.adviseType(i, value)
	case fault.Type == field.ErrorTypeNotSupported:
		p.adviseChoice(i, value)
	case fault.Type == field.ErrorTypeDuplicate:
		p.relateFirst(i, fault.Value)
	case fault.Path.Last() == "apiGroup" && strings.Contains(manifest.String(value, nil), "/"):
		group, _ := manifest.SplitAPIVersion(manifest.String(value, nil))
		i.message = "apiGroup takes the group alone, without a version"
		i.fix(safe, "Change to "+group, p.Replace(fault.Path, group))
	case fault.Stage == admission.Conversion && strings.Contains(fault.Detail, "duration"):
		i.message = fmt.Sprintf("%s %s is not a duration; write it as in 90s, 5m or 1h30m", label(fault.Path), shown(value))
	case strings.Contains(fault.Detail, "should have at least 1 ") && len(manifest.Segments(value)) == 0:
		i.message = label(fault.Path) + " cannot be empty; fill it in or leave it out"
		if !shape.Requires(p.schemaAt(fault.Path.Parent()), fault.Path.Last()) && !manifest.IsIndex(fault.Path.Last()) {
			i.remove(safe, fault.Path)
		}
	}
	return i
}

func (p *pass) fieldName(path manifest.Path) string {
	if entry := model.VariableEntry(path); p.Is("Cluster") && model.IsVariableValue(path) {
		return "variable " + manifest.Path{manifest.String(p.Value, entry.Child("name"))}.Child(path[len(entry)+1:]...).String()
	}
	return label(path)
}

func (p *pass) adviseType(i *issue, value any) {
	path, s := i.at.path, p.schemaAt(i.at.path)
	_, move := model.ToV1Beta2(p.Kind, path)
	unquoted, err := manifest.ParseValue(manifest.String(value, nil))
	switch raw := p.Locate(path).Node.Span.In(p.File.Text); {
	case s == nil:
	case value == nil && manifest.IsIndex(path.Last()):
		i.remove(safe, path)
	case s.Type == "string" && isScalar(value):
		i.message = fmt.Sprintf("%s must be a string, but YAML reads %s as %s; quote it", p.fieldName(path), raw, shape.Noun(manifest.TypeName(value)))
		i.fix(safe, "Quote "+raw, p.Quote(path))
	case s.Type == "string" && len(manifest.Map(value, nil)) == 1 && manifest.IsIndex(path.Last()):
		i.adding(`, since it holds ": "; quote it`).fix(safe, "Quote the line", p.Quote(path))
	case move != nil && move.Change == model.ToArgs && len(path) == len(move.Old) && p.view.Old:
		i.adding("; a list of name and value is v1beta2's form")
	case move != nil && move.Change == model.ToArgs && len(path) == len(move.Old):
		i.adding("; in v1beta2 each argument is an item with a name and a value").fix(safe, "Change to a list of name and value", p.argsAsList(path))
	case s.Type == "array" && isScalar(value) && shape.Fits(s.Items, value) && !strings.Contains(raw, "\n"):
		i.fix(safe, "Make it a list", p.asList(path, value))
	case err == nil && isScalar(unquoted) && unquoted != value && shape.Fits(s, unquoted) && !strings.Contains(raw, "$"):
		i.fix(safe, "Remove the quotes", []text.Edit{{Span: p.Locate(path).Node.Span, Text: manifest.JSON(unquoted)}})
	}
}

func (p *pass) asList(path manifest.Path, item any) []text.Edit {
	node := p.Locate(path).Node
	raw := node.Span.In(p.File.Text)
	if _, isString := item.(string); isString && node.Style == manifest.Plain && strings.ContainsAny(raw, ",[]{}:?") {
		raw = manifest.QuoteSpan(p.File.Text, node.Span).Text
	}
	return []text.Edit{{Span: node.Span, Text: "[" + raw + "]"}}
}

// argsAsList rewrites the keys alone, so values and comments stay as they are.
func (p *pass) argsAsList(path manifest.Path) (edits []text.Edit) {
	at, source := p.Locate(path), p.File.Text
	if at.Shared || at.Node.Style != manifest.Plain || at.Node.Anchor != "" {
		return nil
	}
	for _, entry := range at.Node.Entries {
		if entry.Name == "<<" || strings.Contains(entry.Value.Span.In(source), "\n") {
			return nil
		}
		indent := source[text.LineStart(source, entry.Key.Span.Start):entry.Key.Span.Start]
		edits = append(edits, text.Edit{Span: entry.Key.Span, Text: "- name: " + entry.Key.Span.In(source) + text.Newline(source) + indent + "  value"})
	}
	return edits
}

func (p *pass) adviseChoice(i *issue, value any) {
	const mostOffered = 4
	var choices []string
	for _, choice := range shape.Enum(p.schemaAt(i.at.path)) {
		if name, ok := choice.(string); ok {
			choices = append(choices, name)
		}
	}
	written := manifest.String(value, nil)
	if near := text.Nearest(written, choices); near != "" {
		i.fix(strings.EqualFold(near, written), fmt.Sprintf("Change to %q", near), p.Replace(i.at.path, near))
	} else if len(choices) <= mostOffered {
		for _, choice := range choices { // for an unknown op, add comes first
			i.changeTo(choice)
		}
	}
}

func (p *pass) relateFirst(i *issue, repeated any) {
	list := i.at.path.Parent()
	for n, item := range manifest.List(p.Value, list) {
		keys, same := manifest.Map(repeated, nil), reflect.DeepEqual(item, repeated)
		for _, key := range manifest.Keys(keys)[:min(len(keys), 1)] {
			same = reflect.DeepEqual(manifest.Map(item, nil)[key], keys[key])
		}
		if same && !list.Index(n).Equal(i.at.path) {
			i.relate(p.key(list.Index(n)), "first listed here")
			return
		}
	}
}
