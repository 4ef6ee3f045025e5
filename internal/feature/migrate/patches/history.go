package patches

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// history is what is known of one path of one template when a step is about to run.
type history struct {
	// origin is the last step that surely wrote the path or something above it, or nil for the template.
	origin *step
	// known says whether what the origin left there can be told, and present whether that is a value.
	known, present bool
	// text is that value as written, where there is one to read.
	text *yamledit.Node
	// since holds the later steps that may have written above, at or below the path.
	since []*step
}

func (s *step) selects(slot *model.Slot) bool { return slices.Contains(s.Slots, slot) }

// overwrites reports whether a step replaces whatever was at a path.
func (s *step) overwrites(path manifest.Path) bool { return s.arg == "" && path.Under(s.path) }

func (r *rewriter) historyOf(slot *model.Slot, at *step, path manifest.Path) history {
	var h history
	for _, s := range r.steps[:slices.Index(r.steps, at)] {
		switch {
		case !s.selects(slot) || !s.path.Overlaps(path):
		case s.overwrites(path) && s.patch.condition.holdsWhenever(at.patch.condition):
			h = history{origin: s}
		default:
			h.since = append(h.since, s)
		}
	}
	if h.origin != nil {
		h.text, h.known = h.origin.leaves(path)
		h.present = h.text != nil
		return h
	}
	template := r.Templates[slot]
	old, _ := model.ToV1Beta1(slot.Kind, path)
	h.present = manifest.Has(template.New, path)
	h.known = template.New != nil && (h.present || !slices.ContainsFunc(template.Overlaid, old.Overlaps))
	if h.present && template.Tree != nil {
		h.text = template.Tree.At(path)
	}
	return h
}

// leaves returns what a step that overwrites a path puts there, or nil, and whether that can be told.
func (s *step) leaves(path manifest.Path) (value *yamledit.Node, known bool) {
	if s.value == nil || s.op == "remove" {
		return nil, s.op == "remove"
	}
	node := s.value
	for _, segment := range path[len(s.path):] {
		if node.Substituted {
			return nil, false
		}
		if node = node.At(manifest.Path{segment}); node == nil {
			return nil, true
		}
	}
	return node, !node.Substituted
}

// inEvery reports whether something holds of a step's own path in each template that it patches.
func (r *rewriter) inEvery(s *step, path manifest.Path, holds func(history) bool) bool {
	return !slices.ContainsFunc(s.Slots, func(slot *model.Slot) bool { return !holds(r.historyOf(slot, s, path)) })
}

func (h history) isAbsent() bool { return h.known && !h.present && h.since == nil }

func (h history) isPresent() bool { return h.known && h.present && h.since == nil }
