// Package boundary says which files may be read and written: those of the user's repository, and those that the user has named.
//
// In CI the repository is someone else's pull request, and a report is public. So a link or a path in it must not bring in another
// file of the machine. Every file of a repository is opened here, and every write to one is cleared here.
package boundary

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/git"
)

// The reasons for which a path is refused.
var (
	ErrOutside     = errors.New("it is outside the repository")
	ErrInSubmodule = errors.New("it is in a submodule, or in another repository inside this one")
)

// Remedy says how to get a file read that lies outside.
const Remedy = "move it into the repository, or name its real path on the command line"

// Boundary holds some files and folders. The zero value holds nothing.
type Boundary struct {
	// places are without links.
	places []string
	// lacksGit marks a boundary around something that no git work tree holds, so that nothing says where its project ends.
	lacksGit bool
}

// Around returns the boundary for work on some absolute paths: the git work tree of each.
// Outside git that is the path itself, or the working directory if that holds it.
//
// A link inside a work tree is that repository's text, so naming the link names what it leads to only if that is a part of another
// checkout.
func Around(paths ...string) (b Boundary) {
	for _, path := range paths {
		switch target, top := Real(path), git.TopAbove(path); {
		case top != "":
			if b.add(top); !Within(Real(top), target) && git.TopAbove(target) != "" && !isInGitFolder(target) {
				b.add(target)
			}
		case git.TopAbove(target) != "":
			b.add(git.TopAbove(target))
		case filepath.IsAbs(path):
			b.lacksGit = true
			b.add(path)
			if dir := projectFolder(); dir != "" && Within(dir, path) {
				b.add(dir)
			}
		}
	}
	return b
}

// projectFolder returns the working directory, unless that is too wide to be one project's.
func projectFolder() string {
	dir, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	if dir == "" || dir == filepath.Dir(dir) || Within(dir, home) {
		return ""
	}
	return dir
}

func (b *Boundary) add(path string) {
	if path = Real(path); !slices.Contains(b.places, path) {
		b.places = append(b.places, path)
	}
}

// With returns the boundary that holds what either does.
func (b Boundary) With(other Boundary) Boundary {
	return Boundary{slices.Concat(b.places, other.places), b.lacksGit || other.lacksGit}
}

// Holds reports whether a path leads to something that may be read. The file need not exist.
func (b Boundary) Holds(path string) bool { return b.HoldsReal(Real(path)) }

// HoldsReal is Holds for a path whose links are resolved, as they may be in another state of the files than the disk's.
func (b Boundary) HoldsReal(path string) bool {
	return slices.ContainsFunc(b.places, func(place string) bool { return Within(place, path) && !isInGitFolder(path[len(place):]) }) ||
		b.lacksGit && isBuildSource(path)
}

// isInGitFolder keeps git's own files out, among which CI leaves its token.
func isInGitFolder(path string) bool {
	return strings.Contains(strings.ToLower(filepath.ToSlash(path))+"/", "/.git/")
}

var buildFiles = []string{"kustomization.yaml", "kustomization.yml", "Kustomization", "Chart.yaml"}

// isBuildSource lets an overlay that is not in git reach its base: a folder with a kustomization or a chart, which is not in git either.
func isBuildSource(path string) bool {
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range buildFiles {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return git.TopAbove(path) == ""
			}
		}
	}
	return false
}

// Open opens a file for reading, or fails with ErrOutside.
func (b Boundary) Open(path string) (*os.File, error) {
	if !b.Holds(path) {
		return nil, &fs.PathError{Op: "open", Path: path, Err: ErrOutside}
	}
	return os.Open(path)
}

// CheckWrite returns why a file must not be written, or nil. A submodule is written only if the user works in it or has named it.
func (b Boundary) CheckWrite(path string) error {
	path = Real(path)
	top, refusal := git.TopAbove(filepath.Dir(path)), ErrOutside
	for _, place := range b.places {
		switch {
		case !Within(place, path) || isInGitFolder(path[len(place):]):
		case len(top) > len(place) && git.TopAbove(filepath.Dir(top)) != "":
			refusal = ErrInSubmodule
		default:
			return nil
		}
	}
	return refusal
}

// Real returns a path with its links resolved, as far as it exists.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path && filepath.IsAbs(path) {
		return filepath.Join(Real(dir), filepath.Base(path))
	}
	return path
}

// Within reports whether a path is a root, or lies under it.
func Within(root, path string) bool {
	rest, ok := strings.CutPrefix(path, root)
	return ok && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(root[len(root)-1]))
}
