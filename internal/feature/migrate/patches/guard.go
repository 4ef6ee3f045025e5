package patches

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// guardEmptyValues keeps a step from running when its variables are empty, if it would then write an empty value.
// v1beta1 took that for "not set", and v1beta2 refuses it.
func (r *rewriter) guardEmptyValues() {
	for _, s := range slices.Clone(r.steps) {
		if s.op == "remove" || s.source.Template+s.source.Variable == "" || r.isWrittenAgain(s) {
			continue
		}
		inputs, value, empty := r.emptyInputs(s.source)
		if !empty || slices.ContainsFunc(inputs, s.patch.condition.requires) || !r.isRefused(s, value) {
			continue
		}
		// The empty value also cleared what was there. Where a guard cannot keep that, the proof finds the Clusters that break.
		guarded, writable := r.both(s.patch.condition, anyOf(inputs))
		clears := r.mayFindValue(s)
		if !writable || clears && s.arg == "" && !r.inEvery(s, s.path, history.isPresent) {
			continue
		}
		if clears {
			removal := &step{
				definition: s.definition, source: s.source,
				entry: s.entry.InsertBefore(operation("remove", s.path)), op: "remove", path: s.path, arg: s.arg,
			}
			r.steps = slices.Insert(r.steps, slices.Index(r.steps, s), removal)
		}
		s.become("add", s.path)
		r.isolate(s, cmp.Or(s.arg, s.path.Last()), guarded)
	}
}

// isRefused reports whether v1beta2 objects to a step that writes what was an empty value in v1beta1.
func (r *rewriter) isRefused(s *step, value any) bool {
	_, move := model.ToV1Beta2(s.Kind, s.source.Target)
	switch {
	case s.arg != "":
		return value == nil
	case slices.ContainsFunc(s.path, isItem):
		return false
	case value == nil || move != nil && move.Change == model.ToArgs:
		// A cluster drops a null, which is harmless beside other fields. A loop over no arguments prints one.
		return !r.inEvery(s, s.path.Parent(), func(h history) bool {
			return h.present && h.text != nil && !holdsOnly(h.text.Value(), s.path.Last())
		})
	}
	return s.source.Variable == "" || reshape.IsRefusedZero(yamledit.New(value), shape.At(s.schema, s.path))
}

// mayFindValue reports whether a step's field or argument may be set when it runs.
func (r *rewriter) mayFindValue(s *step) bool {
	if s.arg == "" {
		return !r.inEvery(s, s.path, history.isAbsent)
	}
	return !r.inEvery(s, s.path.Parent(), func(h history) bool {
		return !mayHold(h.text, s.arg) && !slices.ContainsFunc(h.since, func(other *step) bool { return other.arg == s.arg })
	})
}

// isWrittenAgain reports whether a step has other parts, or a later step of its patch overlaps it, so that it must keep its place.
func (r *rewriter) isWrittenAgain(s *step) bool {
	at := slices.Index(r.steps, s)
	return slices.ContainsFunc(r.steps, func(other *step) bool { return other != s && other.source == s.source }) ||
		slices.ContainsFunc(r.steps[at+1:], func(later *step) bool {
			otherArg := s.arg != "" && later.arg != "" && s.arg != later.arg
			return later.patch == s.patch && later.path.Overlaps(s.path) && !otherArg
		})
}

func anyOf(inputs []string) string {
	operands := slices.Clone(inputs)
	for i, input := range operands {
		if strings.Contains(input, " ") {
			operands[i] = "(" + input + ")"
		}
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return "(or " + strings.Join(operands, " ") + ")"
}

// emptyInputs returns the expressions for all that an operation reads, and its value when those are all empty.
// It reports whether that can happen, and leaves the value empty.
func (r *rewriter) emptyInputs(operation *model.Operation) (inputs []string, value any, empty bool) {
	reads := []gotemplate.Read{{Path: model.ParseVariablePath(operation.Variable), Guarded: true}}
	template, err := gotemplate.Compile(operation.Template)
	if err != nil || template.Unrepeatable {
		return nil, nil, false
	}
	if operation.Variable == "" {
		reads = template.Reads
	}
	data := map[string]any{}
	for _, read := range reads {
		if slices.Contains(read.Path, shape.Element) {
			continue // inside a loop over something that is empty
		}
		if value = r.emptyValue(read); value == nil {
			return nil, nil, false
		}
		if !manifest.Has(data, read.Path) {
			manifest.Set(data, read.Path, value)
			inputs = append(inputs, pathExpression(read.Path))
		}
	}
	if operation.Variable != "" {
		return inputs, value, true
	}
	output, err := template.Execute(data)
	if err == nil {
		value, err = manifest.ParseValue(output)
	}
	return inputs, value, err == nil && inputs != nil && holdsNothing(value)
}

// emptyValue returns the empty value that a read is to be expected to find, or nil.
func (r *rewriter) emptyValue(read gotemplate.Read) any {
	if len(read.Path) == 0 || r.Variable(read.Path[0]) == nil {
		return nil
	}
	variable := r.Variable(read.Path[0])
	s := shape.At(variable.Schema, read.Path[1:])
	if s == nil {
		return nil
	}
	// A value that is not set counts as empty too, but does not print so.
	isSet := s.Default.Object != nil || len(read.Path) == 1 && variable.Required
	if !isSet && !read.Guarded && read.Use != gotemplate.Tested && read.Use != gotemplate.Iterated {
		return nil
	}
	zero := map[string]any{"string": "", "boolean": false, "array": []any{}, "object": map[string]any{}}[s.Type]
	switch {
	case zero == nil || isSet && reshape.IsRefusedZero(yamledit.New(zero), s):
		return nil
	case s.Type == "string" && read.Use != gotemplate.Tested && s.Default.Object != zero && !r.Blank[read.Path.String()]:
		return nil
	}
	return zero
}

func holdsNothing(value any) bool {
	for _, child := range manifest.Map(value, nil) {
		if !holdsNothing(child) {
			return false
		}
	}
	return reshape.IsEmpty(value) || manifest.TypeName(value) == "object"
}
