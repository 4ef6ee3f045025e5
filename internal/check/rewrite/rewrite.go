// Package rewrite works out new texts for a workspace's files in memory, so that each file is then written once.
// Fixing, in the editor and on the command line, and migrating all go through it.
//
// It knows nothing of rules, or of what the changes mean.
package rewrite

import (
	"github.com/capi-ls/capi-ls/internal/base/atomicfile"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Changes pairs new texts, by path, with the present ones. It leaves out those that are the same.
func Changes(units *build.Units, texts map[string]string) (changes []atomicfile.Change) {
	for _, path := range manifest.Keys(texts) {
		if file := units.Read(path); file == nil {
			changes = append(changes, atomicfile.Change{Path: path, After: texts[path], Creates: true})
		} else if file.Text != texts[path] {
			changes = append(changes, atomicfile.Change{Path: path, Before: file.Text, After: texts[path]})
		}
	}
	return changes
}
