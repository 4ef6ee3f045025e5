package ide

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// values offers what the scalar at the cursor can be.
func (c *completer) values() []Completion {
	switch {
	case c.pointerRoot() != nil:
		return c.embeddedSegments(c.pointerRoot())
	case c.inText != nil:
		return c.listedValues(c.schemaAt(c.path))
	case c.path.Equal(manifest.Path{"apiVersion"}), c.path.Equal(manifest.Path{"kind"}):
		return c.header()
	case c.inTemplate():
		return c.templateWords()
	case c.inClass(operationPattern + ".path"):
		return c.pointerSegments()
	case c.inClass(operationPattern + ".valueFrom.variable"):
		return c.variableFields(model.ParseVariablePath(c.typed()).Parent(), c.word(yamlPunctuation+"."))
	case c.inClass(selectorPattern + ".*"):
		return c.selectorValues()
	}
	if ref, ok := c.reference(); ok {
		return c.referenceValues(ref)
	}
	return slices.Concat(c.linkValues(), c.declaredNames(), c.listedValues(c.schemaAt(c.path)))
}

// value offers a whole scalar, in quotes if YAML would read it as another type.
func (c *completer) value(kind Kind, value any, detail string) Completion {
	written := manifest.Format{}.Inline(value)
	label := written
	if s, isString := value.(string); isString {
		if label = placeholder.Restore(s); c.node.Style != manifest.Plain {
			written = label
		}
	}
	span := c.word(`"'[]{},`)
	if typed := placeholder.Restore(c.typed()); strings.HasSuffix(c.linePrefix(), typed) {
		span.Start = c.offset - len(typed)
	}
	return Completion{Label: label, Detail: detail, Kind: kind, Edit: text.Edit{Span: span, Text: written}}
}

func (c *completer) listedValues(s *shape.Schema) (completions []Completion) {
	if s == nil {
		return nil
	}
	if s.Default.Object != nil && !isCollection(s) && !credential.IsDefault(secret.KeyAt(c.object.Value, c.path), s) {
		completions = append(completions, c.value(Value, s.Default.Object, "default"))
	}
	for _, value := range valuesOf(s) {
		completions = append(completions, c.value(Value, value, ""))
	}
	return completions
}

// pointerSegments offers the next segment of a JSON patch path, among the parts that patching keeps.
func (c *completer) pointerSegments() (completions []Completion) {
	if !strings.HasPrefix(c.typed(), "/") {
		start := c.value(Field, contract.TemplateSpec.Pointer()+"/", "the template's spec")
		start.Continues = true
		return []Completion{start}
	}
	parent, span := manifest.ParsePointer(c.typed()).Parent(), c.word(yamlPunctuation+"/")
	schema := shape.At(c.patchSchema(), parent)
	if schema != nil && schema.Type == "array" {
		return []Completion{offer(Value, span, "-", "append to the list"), offer(Value, span, "0", "prepend to the list")}
	}
	if argument := c.argumentInPointer(parent.Child("")); argument != nil {
		return argument.names(span)
	}
	return slices.DeleteFunc(fieldsOf(schema, span), func(field Completion) bool {
		return !slices.ContainsFunc(model.KeptByPatching, parent.Child(field.Label).Overlaps)
	})
}

// variableFields offers the variables, or the fields of the one at parent.
func (c *completer) variableFields(parent manifest.Path, span text.Span) []Completion {
	completions := fieldsOf(shape.At(c.dataSchema(), parent), span)
	if len(parent) > 0 {
		return completions
	}
	for i := range completions {
		completions[i].Kind = Variable
	}
	i := slices.IndexFunc(completions, func(variable Completion) bool { return variable.Label == model.Builtin })
	return slices.Concat(completions[:i], completions[i+1:], completions[i:i+1])
}

func (c *completer) selectorValues() (completions []Completion) {
	for _, slot := range c.class.Slots {
		switch key := c.path.Last(); {
		case key == "kind" && isOrUnset(c.sibling("apiVersion"), slot.APIVersion):
			completions = append(completions, c.value(Object, slot.Kind, slot.Wants()))
		case key == "apiVersion" && isOrUnset(c.sibling("kind"), slot.Kind):
			completions = append(completions, c.value(Value, slot.APIVersion, ""))
		}
	}
	return completions
}

func isOrUnset(written, wanted string) bool { return written == "" || written == wanted }

func (c *completer) referenceValues(ref model.Ref) (completions []Completion) {
	offerType := func(apiVersion, kind string) {
		group, _ := manifest.SplitAPIVersion(apiVersion)
		switch key := c.path.Last(); {
		case key == "kind" && isOrUnset(ref.Group, group):
			completions = append(completions, c.value(Object, kind, ref.Wants()))
		case key == "apiGroup" && isOrUnset(ref.Kind, kind):
			completions = append(completions, c.value(Value, group, ""))
		case key == "apiVersion" && isOrUnset(ref.Kind, kind):
			completions = append(completions, c.value(Value, apiVersion, ""))
		}
	}
	for _, target := range model.Candidates(c.units.Objects(), c.object, ref.RefField) {
		if offerType(target.APIVersion, target.Kind); c.path.Equal(ref.NamePath) && isOrUnset(ref.Kind, target.Kind) {
			completions = append(completions, c.value(Object, target.Name, target.Kind+" in "+filepath.Base(target.File.Path)))
		}
	}
	for _, version := range c.servedVersions() {
		if role, template := model.RoleOf(version.Kind.Group, version.Kind.Name); role == ref.Role && template == ref.Template {
			offerType(version.APIVersion(), version.Kind.Name)
		}
	}
	return completions
}

// declaredNames offers what the class declares: worker classes, variables and Kubernetes versions.
func (c *completer) declaredNames() (completions []Completion) {
	if c.class == nil {
		return nil
	}
	for _, worker := range c.class.Workers {
		if c.path.Matches(workerUsePattern(c.object, worker.TopologyPart)) {
			completions = append(completions, c.value(Object, worker.Name, worker.TopologyPart.Kind()+" class"))
		}
	}
	if c.path.Equal(manifest.P("spec.topology.version")) {
		for _, version := range manifest.List(c.classObject().Value, manifest.P("spec.kubernetesVersions")) {
			completions = append(completions, c.value(Value, version, "listed by the class"))
		}
	}
	if !slices.ContainsFunc(model.VariablePlaces, func(place string) bool { return c.path.Matches(manifest.P(place + ".*.name")) }) {
		return completions
	}
	given := manifest.List(c.object.Value, c.path.Parent().Parent())
	for _, field := range fieldsOf(c.class.DataSchema(), text.Span{}) {
		isGiven := func(entry any) bool { return manifest.String(entry, manifest.Path{"name"}) == field.Label }
		if field.Label != model.Builtin && !slices.ContainsFunc(given, isGiven) {
			completion := c.value(Variable, field.Label, field.Detail)
			completion.Documentation = field.Documentation
			completions = append(completions, completion)
		}
	}
	return completions
}
