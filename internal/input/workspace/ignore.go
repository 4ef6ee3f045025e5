package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/input/git"
)

// ignoreScope says what .gitignore files leave out of one folder. Git decides, since only it knows which files are tracked.
// Where git cannot be asked, the patterns decide. Its paths are without links.
type ignoreScope struct {
	// top is the top of the repository, or "" outside one.
	top      string
	patterns []gitignore.Pattern
}

// ignoredPaths remembers git's answer for each repository, by its top. The answer is nil where git could not give one.
type ignoredPaths map[string]map[string]bool

// ignores starts git only once a pattern applies, which spares a repository without any.
func (known ignoredPaths) ignores(scope ignoreScope, path string, isDir bool) bool {
	if len(scope.patterns) == 0 {
		return false
	}
	ignored, asked := known[scope.top]
	if !asked {
		ignored = askGit(scope.top)
		known[scope.top] = ignored
	}
	if ignored != nil {
		return ignored[path]
	}
	return gitignore.NewMatcher(scope.patterns).Match(segments(path), isDir)
}

func askGit(top string) map[string]bool {
	if top == "" {
		return nil
	}
	repository, err := git.Open(context.Background(), top)
	if err != nil || repository.Top != top {
		return nil
	}
	ignored, err := repository.Ignored()
	if err != nil {
		return nil
	}
	return ignored
}

// entering returns the scope inside a folder that has the given entries.
func (s ignoreScope) entering(dir string, entries []Entry) ignoreScope {
	if slices.ContainsFunc(entries, func(e Entry) bool { return e.Name == ".git" }) {
		s = ignoreScope{top: dir}
	}
	if hasFile(entries, ".gitignore") {
		s.patterns = slices.Concat(s.patterns, readPatterns(dir))
	}
	return s
}

// scopeAbove returns the scope that a folder inherits from those between it and the top of its repository.
// A folder that their patterns ignore was asked for, and so inherits none.
func scopeAbove(dir string) ignoreScope {
	scope := ignoreScope{top: git.TopAbove(dir)}
	for above := dir; scope.top != "" && above != scope.top; {
		above = filepath.Dir(above)
		scope.patterns = slices.Concat(readPatterns(above), scope.patterns)
	}
	if gitignore.NewMatcher(scope.patterns).Match(segments(dir), true) {
		return ignoreScope{}
	}
	return scope
}

func segments(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }

func readPatterns(dir string) []gitignore.Pattern {
	content, _ := Disk{boundary.Around(dir)}.Read(filepath.Join(dir, ".gitignore"))
	var patterns []gitignore.Pattern
	for line := range strings.Lines(content) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, segments(dir)))
		}
	}
	return patterns
}
