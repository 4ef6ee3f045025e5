package patches

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// followCrossingFields deals with the fields that move out of, or into, what a step overwrites.
// One that moves out was erased and must still be; one that moves in was spared and must be put back.
func (r *rewriter) followCrossingFields() {
	for _, s := range slices.Clone(r.steps) {
		if !s.isFirstPart(r.steps) {
			continue
		}
		for _, move := range model.Moves(s.Kind) {
			written := slices.ContainsFunc(r.steps, func(part *step) bool { return part.source == s.source && part.path.Equal(move.New) })
			if move.New == nil || s.arg != "" || written || move.Old.Under(s.source.Target) == move.New.Under(s.path) {
				continue
			}
			value := r.sureValue(s, move.New)
			switch {
			case value == nil: // it is absent, or the proof finds the Clusters that have it
			case move.New.Under(s.path):
				r.follow(s, move.New, operation("add", move.New, manifest.Field{Key: "value", Value: value.Copy()}))
			default:
				r.follow(s, move.New, operation("remove", move.New))
			}
		}
	}
}

// isFirstPart reports whether a step is the author's operation itself, not one added for a part of its value.
func (s *step) isFirstPart(steps []*step) bool {
	return steps[slices.IndexFunc(steps, func(other *step) bool { return other.source == s.source })] == s
}

// sureValue returns the value that a step finds at a path in each template that it patches, or nil.
func (r *rewriter) sureValue(s *step, path manifest.Path) (value *yamledit.Node) {
	same := r.inEvery(s, path, func(h history) bool {
		if value == nil {
			value = h.text
		}
		return h.isPresent() && h.text != nil && manifest.JSON(h.text.Value()) == manifest.JSON(value.Value())
	})
	if !same {
		return nil
	}
	return value
}
