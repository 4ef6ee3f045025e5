package workspace

import (
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/input/git"
)

// RepositoryTop returns the top folder of the git work tree that holds a folder, or "".
func RepositoryTop(dir string) string { return git.TopAbove(dir) }

// WholeRepository returns the snapshot with all else in the repository of one of its files: what was not asked for, what is excluded, and
// what has settings of its own. A tool that rewrites files must see all that depends on them.
func (s *Snapshot) WholeRepository(path string) *Snapshot {
	top := RepositoryTop(filepath.Dir(path))
	if top == "" && s.Config.Path != "" {
		top = filepath.Dir(s.Config.Path)
	}
	if top == "" || !filepath.IsAbs(path) || s.outside.tree == nil {
		return s
	}
	whole, settings := *s, *s.Config
	settings.Exclude, settings.ExcludedPaths, settings.Kustomizations, whole.Config = nil, nil, nil, &settings
	found := newWalker(whole.Settings)
	found.crossesBorders = true
	found.addRoot(top)
	others := slices.DeleteFunc(found.files, func(path string) bool { return s.File(path) != nil })
	return whole.withFiles(parallel.Map(others, func(path string) *File { return whole.readFrom(s.outside.source, path) }))
}
