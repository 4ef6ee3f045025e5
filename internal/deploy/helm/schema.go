package helm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
)

const schemaFile = "values.schema.json"

// valuesSchema is a chart's schema, or why it cannot be used.
type valuesSchema struct {
	*jsonschema.Schema
	err error
	// visits counts the parts of the schema that the one validation which holds the mutex has applied.
	mutex  sync.Mutex
	visits int
}

// maxSchemaVisits bounds a validation, since references can double its work at each level.
const maxSchemaVisits = 500_000

var errSchemaRunsAway = errors.New("too many visits")

// Validate is called by the library for each part of the schema that it applies. Only a panic can stop that.
func (s *valuesSchema) Validate(*jsonschema.ValidatorContext, any) {
	if s.visits++; s.visits > maxSchemaVisits {
		panic(errSchemaRunsAway)
	}
}

func (s *valuesSchema) check(values map[string]any) (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			if err, _ = cause.(error); !errors.Is(err, errSchemaRunsAway) {
				panic(cause)
			}
		}
	}()
	s.visits = 0
	return s.Schema.Validate(values)
}

// compileSchema uses Helm's own library, with nothing that could load a reference.
func compileSchema(source string) *valuesSchema {
	s := &valuesSchema{}
	const url = "file:///" + schemaFile
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(source))
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.AssertVocabs()
	compiler.RegisterVocabulary(&jsonschema.Vocabulary{
		URL:     "urn:capi-ls:visits",
		Compile: func(*jsonschema.CompilerContext, map[string]any) (jsonschema.SchemaExt, error) { return s, nil },
	})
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
		s, at := defaults.chart.schema(), r.At(nil)
		if p.file != nil {
			at = origin.InFile(p.file)(nil)
		}
		if s.err != nil {
			r.fail(origin.Omission(at, ledger.NotBuilt, "the chart's "+schemaFile+" refers to another file, or is no schema",
				"check the values with `helm lint`"))
		} else if err := s.check(values); errors.Is(err, errSchemaRunsAway) {
			r.fail(stopped(at, fmt.Sprintf("its %s takes more than %d steps", schemaFile, maxSchemaVisits)))
		} else if refusal, refused := errors.AsType[*jsonschema.ValidationError](err); refused {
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
		problem.OnKey, problem.Sensitive = onKey, secret.IsName(at.Field())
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
		if secret.IsName(path.Field()) && !isAboutType {
			words = "its value does not fit"
		}
		report(path, false, words)
	}
}

// samples returns the values that the schema lists for a path, or else an empty one of its type.
func (s *valuesSchema) samples(path manifest.Path) []any {
	part := s.at(path)
	if part == nil {
		return nil
	}
	if part.Enum != nil {
		return slices.DeleteFunc(slices.Clone(part.Enum.Values), func(value any) bool { return manifest.TypeName(value) != "string" })
	}
	if part.Types == nil {
		return nil
	}
	empty := map[string]any{"string": "", "boolean": false, "integer": 0.0, "number": 0.0, "array": []any{}, "object": map[string]any{}}
	for _, name := range part.Types.ToStrings() {
		if value := empty[name]; value != nil {
			return []any{value}
		}
	}
	return nil
}

// at returns the part of the schema for a path, or nil.
func (s *valuesSchema) at(path manifest.Path) *jsonschema.Schema {
	resolved := func(part *jsonschema.Schema) *jsonschema.Schema {
		for range maxDepth {
			if part != nil && part.Ref != nil && part.Types == nil {
				part = part.Ref
			}
		}
		return part
	}
	part := resolved(s.Schema)
	for _, segment := range path {
		if part == nil {
			return nil
		}
		items, _ := part.Items.(*jsonschema.Schema)
		others, _ := part.AdditionalProperties.(*jsonschema.Schema)
		part = resolved(cmp.Or(part.Properties[segment], part.Items2020, items, others))
	}
	return part
}
