package workspace

import "github.com/capi-ls/capi-ls/internal/input/git"

// RepositoryTop returns the top folder of the git work tree that holds a folder, or "".
func RepositoryTop(dir string) string { return git.TopAbove(dir) }

// MayRead reports whether a path stays within the repository.
func (s *Snapshot) MayRead(_, path string) bool { return !s.IsOutside(path) }
