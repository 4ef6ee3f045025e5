package patches

import (
	"cmp"
	"slices"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// gap is a mapping or a list that steps write into, and that is not there in v1beta2.
type gap struct {
	path   manifest.Path
	origin *step
	first  *step // that may touch it
	users  []*step
}

// parents returns what adds the missing parents of a slot, outer ones first. Each is added only if something will fill it.
func (r *rewriter) parents(slot *model.Slot) (preparations []*preparation) {
	var gaps []*gap
	for _, s := range r.steps {
		if !s.selects(slot) || s.op != "add" || !s.path.Under(contract.TemplateSpec) {
			continue
		}
		for depth := len(contract.TemplateSpec) + 1; depth < len(s.path) && !isItem(s.path[depth-1]); depth++ {
			path := s.path[:depth]
			h := r.historyOf(slot, s, path)
			if !r.isMissing(slot, s, path, h) {
				continue
			}
			at := slices.IndexFunc(gaps, func(g *gap) bool { return g.origin == h.origin && g.path.Equal(path) })
			if at < 0 {
				at, gaps = len(gaps), append(gaps, &gap{path: path, origin: h.origin, first: append(h.since, s)[0]})
			}
			gaps[at].users = append(gaps[at].users, s)
		}
	}
	for _, g := range gaps {
		enabled, writable := r.either(conditionsOf(g.users))
		if !writable {
			r.refuse(g.users[0].source, "shares the parent %s, which v1beta2 does not supply, with a patch of another enabledIf; "+
				"write each enabledIf as {{ if CONDITION }}true{{ end }}", g.path.Last())
		}
		empty := yamledit.New(manifest.Fields{})
		if s := shape.At(g.first.schema, g.path); s != nil && s.Type == "array" {
			empty = yamledit.New([]any{})
		}
		for _, d := range reshape.Defaults(slot.Kind) {
			if d.Needed == nil && g.path.Matches(d.Path.Parent()) {
				empty.Append(d.Path.Last(), yamledit.New(d.Value))
			}
		}
		preparations = append(preparations,
			&preparation{slot: slot, before: g.first, condition: enabled, op: "add", path: g.path, value: empty})
	}
	slices.SortStableFunc(preparations, func(a, b *preparation) int { return cmp.Compare(len(a.path), len(b.path)) })
	return preparations
}

// isMissing reports whether a step's parent must be added for it.
func (r *rewriter) isMissing(slot *model.Slot, s *step, parent manifest.Path, h history) bool {
	template := r.Templates[slot]
	if !h.known {
		// A list that is appended to had items, and so has all its parents in v1beta2 too.
		appends := s.arg == "" && isItem(s.path.Last()) && s.path.Equal(s.source.Target)
		if h.origin == nil && !appends {
			r.refuseUnseen(slot, s)
		}
		return false
	}
	// A step that found no parent in v1beta1 either relied on a conditional patch, and still can.
	relies := h.origin == nil && !manifest.Has(template.Old, s.source.Target.Parent()) && slices.ContainsFunc(h.since, func(w *step) bool {
		if !w.overwrites(parent) {
			return false
		}
		value, known := w.leaves(parent)
		return value != nil || !known
	})
	return !h.present && !relies
}

func (r *rewriter) refuseUnseen(slot *model.Slot, s *step) {
	if gap := r.Templates[slot].Gap; gap != "" {
		r.refuse(s.source, "depends on what %s %q holds, but %s; migrate the class together with that template", slot.Kind, slot.Name, gap)
	} else {
		r.refuse(s.source,
			"depends on a part of %s %q that a kustomization changes; migrate the class that kustomize builds", slot.Kind, slot.Name)
	}
}
