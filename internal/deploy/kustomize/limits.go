package kustomize

import (
	"fmt"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
)

// The limits of one build. A tree that passes one is not built at all.
const (
	maxLayers  = 20_000
	maxObjects = 50_000
	// A fleet includes its base about once for each kustomization of its own. Where each level includes the next twice, a few files
	// make thousands of copies.
	freeCopies, copiesPerKustomization = 64, 8
)

// size is how large a tree has become while it is loaded.
type size struct {
	layers int
	// copies counts the layers of each folder.
	copies map[string]int
	// excess is set once a limit is passed.
	excess *origin.Problem
}

// admits counts one more layer, for the folder that an entry names, and reports whether it may be loaded.
func (s *size) admits(dir, entry string, at origin.Finder) bool {
	s.layers, s.copies[dir] = s.layers+1, s.copies[dir]+1
	switch mostCopies := freeCopies + copiesPerKustomization*len(s.copies); {
	case s.excess != nil:
	case s.layers > maxLayers:
		s.excess = pastLimit(at(nil), "the build includes more than the limit of %d kustomizations", maxLayers)
	case s.copies[dir] > mostCopies:
		s.excess = pastLimit(at(nil), "the build includes %q more often than the limit, which is %d times for its %d kustomizations",
			entry, mostCopies, len(s.copies))
	}
	return s.excess == nil || s.copies[dir] == 1 // or the rest would seem to be kustomizations that nothing includes
}

func pastLimit(at origin.Origin, format string, args ...any) *origin.Problem {
	return new(origin.Omission(at, ledger.NotBuilt, fmt.Sprintf(format, args...), "split it"))
}

// excess returns the limit that the tree passes, or nil.
func (t *Tree) excess() *origin.Problem {
	if t.size.excess != nil {
		return t.size.excess
	}
	objects := 0
	for _, s := range t.steps {
		if objects += len(s.sources()); objects > maxObjects {
			return pastLimit(s.at(nil), "the build has more than the limit of %d objects", maxObjects)
		}
	}
	return nil
}
