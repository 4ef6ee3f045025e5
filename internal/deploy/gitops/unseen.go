package gitops

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Unseen is something that decides what a deployer applies, in a way that we cannot follow. A change to it is a gap.
type Unseen struct {
	// What names it, as in "its spec.kubeConfig". State differs whenever it does, and is never shown.
	What, State string
	// IsSource marks a repository or a revision, in which anything may be.
	IsSource bool
	// IsValue marks one that stands in an object as unknown, so that its coming or going shows there.
	IsValue bool
}

// Fields has the dotted paths in a spec that are accounted for: those that we follow, and those that cannot change an object.
type Fields struct{ Followed, Harmless []string }

// Others returns the fields of a spec that are not accounted for. Their names start with a prefix.
func (f Fields) Others(spec map[string]any, prefix string) []Unseen {
	return othersIn(spec, "", prefix, slices.Concat(f.Followed, f.Harmless))
}

func othersIn(fields map[string]any, above, prefix string, known []string) (others []Unseen) {
	for _, key := range manifest.Keys(fields) {
		name := above + key
		isInside := func(path string) bool { return strings.HasPrefix(path, name+".") }
		switch {
		case fields[key] == nil || slices.Contains(known, name):
		case slices.ContainsFunc(known, isInside):
			others = append(others, othersIn(manifest.Map(fields[key], nil), name+".", prefix, known)...)
		default:
			others = append(others, Unseen{What: prefix + name, State: manifest.JSON(fields[key])})
		}
	}
	return others
}
