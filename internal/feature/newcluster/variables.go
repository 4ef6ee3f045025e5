package newcluster

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// variable is one of the class's variables in a draft.
type variable struct {
	*model.Variable
	// value is nil for a variable that is not set, whose comment then shows suggestion.
	value, suggestion any
	// alternatives are the values to try, the most helpful first.
	alternatives []any
}

func variablesOf(a *analysis.Analysis, class *analysis.Class) (variables []*variable) {
	var credentials credential.Set
	credentials.AddOwn(a, class.Object)
	for _, declared := range class.Variables {
		written := manifest.Map(class.View.Value, declared.Path.Dot("schema.openAPIV3Schema"))
		v, name := &variable{Variable: declared}, placeholderName(declared.Name)
		offer := func(m maker, s *shape.Schema) {
			m.credentials = &credentials
			value := m.value(name, s, written)
			if !slices.ContainsFunc(v.alternatives, func(known any) bool { return reflect.DeepEqual(known, value) }) {
				v.alternatives = append(v.alternatives, value)
			}
		}
		offer(maker{}, declared.Schema)
		if v.suggestion = (maker{credentials: &credentials, optional: true}).value(name, declared.Schema, written); declared.Required {
			v.value = v.alternatives[0]
		}
		for _, field := range fieldsWrittenFrom(a, class, declared.Name) {
			offer(maker{}, field)
		}
		for _, other := range []maker{{optional: true}, {unknown: true}, {optional: true, unknown: true}} {
			offer(other, declared.Schema)
		}
		variables = append(variables, v)
	}
	return variables
}

// fieldsWrittenFrom returns the schemas of the fields into which patches copy a variable.
func fieldsWrittenFrom(a *analysis.Analysis, class *analysis.Class, name string) (fields []*shape.Schema) {
	for _, operation := range class.Operations() {
		if operation.Variable != name {
			continue
		}
		if field := shape.At(model.PatchSchema(a.Catalog(), operation.Definition, false), operation.Target); field != nil {
			fields = append(fields, field)
		}
	}
	return fields
}

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	nonWord   = regexp.MustCompile(`\W+`)
)

// placeholderName turns sshKeyName into SSH_KEY_NAME.
func placeholderName(name string) string {
	return strings.ToUpper(nonWord.ReplaceAllString(wordStart.ReplaceAllString(name, "${1}_$2"), "_"))
}

func (v *variable) entry(value any) []string {
	return style.Lines([]any{manifest.Fields{{Key: "name", Value: v.Name}, {Key: "value", Value: value}}})
}

const commentWidth = 100

// explanation returns the comment above a variable: its description, its type and its limits.
func (v *variable) explanation() []string {
	need, description := "Optional", ""
	if v.Required {
		need = "Required"
	} else if v.value != nil {
		need = "Optional, but the class's patches need it"
	}
	facts := []string{need + ": " + shape.TypeName(v.Schema)}
	if v.Schema != nil {
		if description = v.Schema.Description; v.Schema.Default.Object != nil {
			facts[0] += ", with a default"
		}
	}
	for _, limit := range shape.Limits(v.Schema) {
		facts = append(facts, limit.Label+": "+strings.Join(limit.Values, ", "))
	}
	// clusterctl substitutes in comments too.
	prose := strings.ReplaceAll(description, "${", "$${") + "\n" + strings.Join(facts, ". ") + "."
	prose = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' { // YAML allows none in a comment
			return ' '
		}
		return r
	}, prose)
	return manifest.Indent(text.Wrap(placeholder.Restore(prose), commentWidth), "# ")
}
