package patches

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// Setting a key of a map overwrites it, but a list refuses a name twice, and a patch may not address an item.
// So an argument that a step sets must be kept out of the list until then.

// separateOverrides keeps a step from setting an argument that a later one sets or removes.
func (r *rewriter) separateOverrides() {
	for _, later := range slices.Clone(r.steps) {
		if later.arg == "" {
			continue
		}
		for _, earlier := range slices.Clone(r.steps[:slices.Index(r.steps, later)]) {
			shared := slices.DeleteFunc(slices.Clone(earlier.Slots), func(slot *model.Slot) bool { return !later.selects(slot) })
			if earlier.arg != later.arg || earlier.op == "remove" || !earlier.path.Equal(later.path) ||
				len(shared) == 0 || earlier.patch.condition.excludes(later.patch.condition) {
				continue
			}
			narrowed, writable := r.unless(earlier.patch.condition, later.patch.condition)
			switch everywhere := len(shared) == len(earlier.Slots); {
			case everywhere && later.patch.condition.holdsWhenever(earlier.patch.condition):
				r.discard(earlier)
			case everywhere && writable:
				r.isolate(earlier, earlier.arg, narrowed)
			default:
				r.refuse(later.source,
					"overrides argument %q of patch %q, but a v1beta2 list refuses a name twice; set it in one operation for each template",
					later.arg, earlier.source.Patch.Name)
			}
		}
	}
}

// clash is a list that holds arguments which steps are going to set or remove.
type clash struct {
	history
	list  manifest.Path
	first *step // that may touch the list
	by    map[string][]*step
}

// argumentRemovals returns what takes those arguments out of the lists of a slot.
func (r *rewriter) argumentRemovals(slot *model.Slot) (preparations []*preparation) {
	var clashes []*clash
	for _, s := range r.steps {
		if s.arg == "" || !s.selects(slot) {
			continue
		}
		list := s.path.Parent()
		h := r.historyOf(slot, s, list)
		if !r.canStrip(slot, s, h) || !mayHold(h.text, s.arg) {
			continue
		}
		at := slices.IndexFunc(clashes, func(c *clash) bool { return c.origin == h.origin && c.list.Equal(list) })
		if at < 0 {
			at, clashes = len(clashes), append(clashes, &clash{h, list, append(h.since, s)[0], map[string][]*step{}})
		}
		clashes[at].by[s.arg] = append(clashes[at].by[s.arg], s)
	}
	for _, c := range clashes {
		preparations = append(preparations, r.strip(slot, c)...)
	}
	return preparations
}

// canStrip refuses a step whose argument may be in a list that cannot be written again without it.
func (r *rewriter) canStrip(slot *model.Slot, s *step, h history) bool {
	list := s.path.Parent()
	old, _ := model.ToV1Beta1(slot.Kind, list)
	writers := slices.DeleteFunc(slices.Clone(h.since), func(w *step) bool {
		return !w.overwrites(list) || w.patch.condition.excludes(s.patch.condition)
	})
	if h.origin != nil && !h.origin.literal {
		writers = append(writers, h.origin)
	}
	for _, writer := range writers {
		if items, known := writer.leaves(list); !known || mayHold(items, s.arg) {
			r.refuse(s.source,
				"sets argument %q, which patch %q may have set, but a v1beta2 list refuses a name twice; set all of %s in one operation",
				s.arg, writer.source.Patch.Name, list.Last())
			return false
		}
	}
	switch {
	case h.origin != nil:
	case r.Templates[slot].New == nil:
		r.refuseUnseen(slot, s)
		return false
	case slices.ContainsFunc(r.Templates[slot].Overlaid, old.Overlaps):
		r.refuse(s.source, "sets an argument in a list that a kustomization changes; migrate the class that kustomize builds")
		return false
	}
	return true
}

func argName(item *yamledit.Child) string {
	if name := item.Value.At(manifest.Path{"name"}); name != nil {
		return name.Text()
	}
	return ""
}

func mayHold(list *yamledit.Node, arg string) bool {
	return list != nil && slices.ContainsFunc(list.Children, func(item *yamledit.Child) bool {
		return argName(item) == arg || actionMark.MatchString(argName(item))
	})
}

// strip writes a list again without the arguments that are always overridden, and then without those that one condition overrides.
func (r *rewriter) strip(slot *model.Slot, c *clash) (preparations []*preparation) {
	conditions := map[string]condition{}
	for _, arg := range manifest.Keys(c.by) {
		var writable bool
		if conditions[arg], writable = r.either(conditionsOf(c.by[arg])); !writable {
			r.refuseStrip(c.by[arg][0])
			return nil
		}
	}
	distinct := slices.Compact(slices.Sorted(maps.Values(conditions)))
	if len(distinct) > 2 || len(distinct) == 2 && distinct[0] != always {
		return r.stripByTemplate(slot, c, conditions)
	}
	for _, enabled := range distinct {
		kept, appends := yamledit.New([]any{}), false
		for _, item := range c.text.Children {
			if when, stripped := conditions[argName(item)]; !stripped || !when.holdsWhenever(enabled) {
				kept.Append("", item.Value.Copy())
			} else {
				appends = appends || slices.ContainsFunc(c.by[argName(item)], func(s *step) bool { return s.op != "remove" })
			}
		}
		p := &preparation{slot: slot, before: c.first, condition: enabled, op: "replace", path: c.list, value: kept}
		if len(kept.Children) == 0 && !appends {
			p.op, p.path, p.value = "remove", r.outermostEmptied(c.first, c.list), nil
		}
		preparations = append(preparations, p)
	}
	return preparations
}

// stripByTemplate writes a list with a Go template, in which each argument stays unless its own condition holds.
func (r *rewriter) stripByTemplate(slot *model.Slot, c *clash, conditions map[string]condition) []*preparation {
	lines := []string{"["}
	for _, item := range c.text.Children {
		quoted := manifest.JSON(item.Value.At(manifest.Path{"value"}).Text())
		line := fmt.Sprintf("  {name: %s, value: %s},", manifest.JSON(argName(item)), strings.ReplaceAll(quoted, "{{", `{{"{{"}}`))
		switch when, stripped := conditions[argName(item)]; {
		case !stripped:
			lines = append(lines, line)
		case when == always:
		case r.operand(when) == "":
			r.refuseStrip(c.by[argName(item)][0])
		default:
			lines = append(lines, "  {{- if not "+r.operand(when)+" }}", line, "  {{- end }}")
		}
	}
	enabled := always
	if c.origin != nil {
		enabled = c.origin.patch.condition
	}
	template := yamledit.New(manifest.Fields{{Key: "template", Value: strings.Join(lines, "\n") + "\n]\n"}})
	return []*preparation{{slot: slot, before: c.first, condition: enabled, op: "replace", path: c.list, value: template, computed: true}}
}

func (r *rewriter) refuseStrip(s *step) {
	r.refuse(s.source,
		"overrides argument %q of its template, which depends on several conditions; "+
			"write each enabledIf as {{ if CONDITION }}true{{ end }}", s.arg)
}

func conditionsOf(steps []*step) (conditions []condition) {
	for _, s := range steps {
		conditions = append(conditions, s.patch.condition)
	}
	return conditions
}
