package patches

import (
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// isolate gives a step another condition. Unless it is alone in its patch, it gets one of its own below that, named after its subject.
func (r *rewriter) isolate(s *step, subject string, enabled condition) {
	if written := s.patch.entry.Value; len(manifest.Expand(written.Value(), manifest.P("definitions.*.jsonPatches.*"))) == 1 {
		if old := written.At(manifest.Path{"enabledIf"}); old != nil {
			old.Set(string(enabled))
		} else {
			written.Find(manifest.Path{"definitions"}).InsertKeyBefore("enabledIf", yamledit.New(string(enabled)))
		}
		s.patch.condition = enabled
		return
	}
	operations := yamledit.New([]any{})
	entry := yamledit.New(manifest.Fields{
		{Key: "selector", Value: s.definition.entry.Value.At(manifest.Path{"selector"}).Copy()}, {Key: "jsonPatches", Value: operations},
	})
	s.entry.MoveInto(operations)
	old := s.patch
	own := r.newPatch(old.name+"-"+subject, enabled, old.entry.InsertAfter)
	s.definition = &definition{s.Definition, own, own.entry.Value.At(manifest.Path{"definitions"}).Append("", entry), s.schema}
	r.definitions = append(r.definitions, s.definition)
	at := slices.Index(r.steps, s)
	for ; at+1 < len(r.steps) && r.steps[at+1].patch == old; at++ {
		r.steps[at], r.steps[at+1] = r.steps[at+1], s
	}
}

// newPatch inserts a patch of no definitions, under a name that is still free.
func (r *rewriter) newPatch(stem string, enabled condition, insert func(*yamledit.Node) *yamledit.Child) *patch {
	name := stem
	for n := 2; r.names[name]; n++ {
		name = fmt.Sprint(stem, "-", n)
	}
	r.names[name] = true
	fields := manifest.Fields{{Key: "name", Value: name}}
	if enabled != always {
		fields = append(fields, manifest.Field{Key: "enabledIf", Value: string(enabled)})
	}
	return &patch{insert(yamledit.New(append(fields, manifest.Field{Key: "definitions", Value: []any{}}))), name, enabled}
}
