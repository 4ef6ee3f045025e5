package ide

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// keys offers the fields that the mapping at the cursor lacks.
func (c *completer) keys() []Completion {
	parent := c.path.Parent()
	schema, present := c.schemaAt(parent), manifest.Map(c.object.Value, parent)
	if len(parent) == 0 && schema == nil {
		return c.beginnings(present)
	}
	if schema != nil && schema.Type == "array" {
		return c.newItem(parent)
	}
	span := c.word(yamlPunctuation)
	hasColon := followedByColon.MatchString(c.source[span.End:])
	inline := c.locate(parent).Node.Style == manifest.Flow
	var completions []Completion
	if len(present) == 1 && !hasColon && !inline {
		completions = c.wholeMappings(span)
	}
	for _, completion := range fieldsOf(schema, span) {
		name := completion.Label
		if _, written := present[name]; written || len(parent) == 0 && name == "status" {
			continue
		}
		if !hasColon && c.node.Style == manifest.Plain {
			completion.Edit.Text, completion.Continues = name+": ", true
			if !inline {
				completion.Snippet = c.snippet(span, c.writer().field(name, new(schema.Properties[name]), 0))
			}
		}
		completions = append(completions, completion)
	}
	return completions
}

// wholeMappings offers, in an empty reference or selector, all of its fields at once.
func (c *completer) wholeMappings(span text.Span) (completions []Completion) {
	add := func(label, detail string, fields manifest.Fields) {
		lines := c.object.Document.Format().Lines(fields)
		completion := offer(Object, span, label, detail)
		completion.Edit.Text = c.plain(span, lines)
		completion.Snippet = c.snippet(span, strings.Split(snippetEscaper.Replace(strings.Join(lines, "\n")), "\n"))
		completions = append(completions, completion)
	}
	if ref, ok := c.reference(); ok && !ref.Path.Equal(ref.NamePath) {
		byGroup := slices.Contains(shape.FieldNames(c.schemaAt(ref.Path)), "apiGroup")
		for _, target := range model.Candidates(c.units.Objects(), c.object, ref.RefField) {
			api := manifest.Field{Key: "apiVersion", Value: target.APIVersion}
			if byGroup {
				api = manifest.Field{Key: "apiGroup", Value: target.Group()}
			}
			add(target.Kind+" "+nameOf(target), ref.Wants(),
				manifest.Fields{api, {Key: "kind", Value: target.Kind}, {Key: "name", Value: target.Name}})
		}
	}
	if c.inClass(selectorPattern + ".*") {
		for _, slot := range c.class.Slots {
			add(slot.Kind+" of "+holderName(slot), "selector", manifest.Fields{
				{Key: "apiVersion", Value: slot.APIVersion}, {Key: "kind", Value: slot.Kind},
				{Key: "matchResources", Value: matchResources(slot)},
			})
		}
	}
	return completions
}

func matchResources(slot *model.Slot) manifest.Fields {
	switch slot.TopologyPart {
	case model.ClusterPart:
		return manifest.Fields{{Key: "infrastructureCluster", Value: true}}
	case model.ControlPlanePart:
		return manifest.Fields{{Key: "controlPlane", Value: true}}
	}
	return manifest.Fields{{Key: string(slot.TopologyPart) + "Class", Value: manifest.Fields{{Key: "names", Value: []any{slot.Worker}}}}}
}

func holderName(slot *model.Slot) string {
	switch slot.TopologyPart {
	case model.ClusterPart:
		return "the cluster"
	case model.ControlPlanePart:
		return "the control plane"
	}
	return slot.TopologyPart.Kind() + " class " + slot.Worker
}
