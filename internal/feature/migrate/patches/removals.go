package patches

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// settleRemovals deals with v1beta2 having no empty values: they can be neither written, nor left behind, nor replaced.
func (r *rewriter) settleRemovals() {
	for _, s := range slices.Clone(r.steps) {
		if s.arg != "" || slices.ContainsFunc(s.path, isItem) {
			continue
		}
		empties := s.op == "remove" || s.clears && !r.isFilledAtOnce(s)
		switch {
		case empties && r.inEvery(s, s.path, history.isAbsent):
			r.discard(s)
		case empties && r.inEvery(s, s.path, history.isPresent):
			s.become("remove", r.outermostEmptied(s, s.path))
		case s.op == "replace" && !r.inEvery(s, s.path, func(h history) bool { return h.present }) && r.changedPresence(s):
			s.become("add", s.path)
		}
	}
}

// changedPresence reports whether a step's field may be absent in v1beta2 where it was present in v1beta1.
func (r *rewriter) changedPresence(s *step) bool {
	return slices.ContainsFunc(s.Slots, func(slot *model.Slot) bool {
		h := r.historyOf(slot, s, s.path)
		return h.known || h.origin == nil
	})
}

// isFilledAtOnce reports whether a later step surely writes into the empty value of a step.
func (r *rewriter) isFilledAtOnce(s *step) bool {
	return !slices.ContainsFunc(s.Slots, func(slot *model.Slot) bool {
		return !slices.ContainsFunc(r.steps[slices.Index(r.steps, s)+1:], func(later *step) bool {
			return later.selects(slot) && later.op != "remove" && len(later.path) > len(s.path) && later.path.Under(s.path) &&
				later.patch.condition.holdsWhenever(s.patch.condition)
		})
	})
}

// outermostEmptied returns the path to remove so that removing another leaves no parent empty that must not be.
func (r *rewriter) outermostEmptied(s *step, path manifest.Path) manifest.Path {
	for len(path.Parent()) > len(contract.TemplateSpec) && shape.Constraints(shape.At(s.schema, path.Parent())).MinProperties != nil &&
		r.inEvery(s, path.Parent(), func(h history) bool { return h.hasNothingBeside(path) }) {
		path = path.Parent()
	}
	return path
}

// hasNothingBeside reports, of the history of a path's parent, that neither its origin nor a later step gave it another field.
func (h history) hasNothingBeside(path manifest.Path) bool {
	return h.known && (!h.present || h.text != nil && holdsOnly(h.text.Value(), path.Last())) &&
		!slices.ContainsFunc(h.since, func(s *step) bool { return !s.path.Under(path) })
}

func holdsOnly(mapping any, key string) bool {
	return !slices.ContainsFunc(manifest.Keys(manifest.Map(mapping, nil)), func(other string) bool {
		value, _ := manifest.Get(mapping, manifest.Path{other})
		return other != key && !reshape.IsEmpty(value)
	})
}
