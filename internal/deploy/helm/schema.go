package helm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

const schemaFile = "values.schema.json"

// valuesSchema is a chart's schema, or why it cannot be used.
type valuesSchema struct {
	*jsonschema.Schema
	err error
}

// compileSchema uses Helm's own library, with nothing that could load a reference.
func compileSchema(source string) (s valuesSchema) {
	const url = "file:///" + schemaFile
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(source))
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if s.err = cmp.Or(err, compiler.AddResource(url, document)); s.err == nil {
		s.Schema, s.err = compiler.Compile(url)
	}
	return s
}

// checkSchemas reports the values that a chart's schema refuses. If some values are lacking, those may be what it asks for.
func (r *Rendering) checkSchemas() {
	for _, defaults := range r.defaults {
		p, values := defaults.chart.part(schemaFile), manifest.Map(r.topValues(), defaults.scope)
		if p == nil || values == nil || r.LacksValues && r.Values == nil {
			continue
		}
		s := defaults.chart.schema()
		if s.err != nil {
			at := r.At(nil)
			if p.file != nil {
				at = origin.InFile(p.file)(nil)
			}
			r.fail(origin.Omission(at, ledger.NotBuilt, "the chart's "+schemaFile+" refers to another file, or is no schema",
				"check the values with `helm lint`"))
		} else if refusal, refused := errors.AsType[*jsonschema.ValidationError](s.Validate(values)); refused {
			r.reportRefusal(defaults.scope, refusal)
		}
	}
}

func (r *Rendering) reportRefusal(scope manifest.Path, refusal *jsonschema.ValidationError) {
	path := scope.Child(refusal.InstanceLocation...)
	value, _ := manifest.Get(r.topValues(), path)
	report := func(at manifest.Path, onKey bool, words string) {
		where, found := r.valueOrigin(at)
		if !found {
			where = r.At(nil)
		}
		problem := origin.Failure(where, "the chart's schema refuses %s: %s", cmp.Or(path.String(), "the values"), plainly(words))
		problem.OnKey, problem.Sensitive = onKey, placeholder.SuggestsCredential(at.String())
		r.fail(problem)
	}
	words := refusal.ErrorKind.LocalizedString(message.NewPrinter(language.English))
	switch refused := refusal.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range slices.SortedFunc(slices.Values(refusal.Causes), func(a, b *jsonschema.ValidationError) int {
			return slices.Compare(a.InstanceLocation, b.InstanceLocation)
		}) {
			r.reportRefusal(scope, cause)
		}
	case *kind.AdditionalProperties:
		for _, key := range slices.Sorted(slices.Values(refused.Properties)) {
			report(path.Child(key), true, fmt.Sprintf("it has no key %q", key))
		}
	default:
		_, isAboutType := refused.(*kind.Type)
		if manifest.HoldsUnknown(value) || r.LacksValues && (!isAboutType || isEmpty(value)) {
			return
		}
		if placeholder.SuggestsCredential(path.String()) && !isAboutType {
			words = "its value does not fit"
		}
		report(path, false, words)
	}
}
