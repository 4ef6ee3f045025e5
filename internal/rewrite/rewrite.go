// Package rewrite changes a workspace's files: it repeats a step in memory until nothing is left to change, and then writes each file
// once. Fixing, in the editor and on the command line, and migrating all go through it.
//
// It knows nothing of rules, or of what the changes mean.
package rewrite

import (
	"maps"

	"github.com/capi-ls/capi-ls/internal/atomicfile"
	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/manifest"
)

// Step returns the new text of the files that it changes, by path.
type Step func(*build.Units) (map[string]string, error)

// maxRounds bounds how often a step is repeated, in case two changes undo each other.
const maxRounds = 10

// Settle repeats a step until it changes nothing, since one change can uncover the need for the next. It returns the sum of the
// changes, in order of path. The step's last call is always on the final texts.
func Settle(units *build.Units, step Step) ([]atomicfile.Change, error) {
	current, final := units, map[string]string{}
	for round := 0; ; round++ {
		texts, err := step(current)
		if err != nil {
			return nil, err
		}
		if len(texts) == 0 || round == maxRounds {
			return Changes(units, final), nil
		}
		maps.Copy(final, texts)
		current = current.With(texts)
	}
}

// Changes pairs new texts, by path, with the present ones. It leaves out those that are the same.
func Changes(units *build.Units, texts map[string]string) (changes []atomicfile.Change) {
	for _, path := range manifest.Keys(texts) {
		if before := units.Read(path).Text; before != texts[path] {
			changes = append(changes, atomicfile.Change{Path: path, Before: before, After: texts[path]})
		}
	}
	return changes
}
