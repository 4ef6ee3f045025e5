package report

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/capi-ls/capi-ls/internal/input/git"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var workingDirectory = sync.OnceValue(func() string {
	dir, _ := os.Getwd() // without one, paths stay absolute
	return dir
})

func relativeTo(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// Path returns a path relative to the working directory if it lies under it.
func Path(path string) string {
	if relative, under := relativeTo(workingDirectory(), path); under {
		return relative
	}
	return path
}

var workingRepository = sync.OnceValue(func() string { return git.TopAbove(workingDirectory()) })

// repositoryPath returns a path relative to the top of its repository, from where a code host looks for it.
// The working directory's repository comes first, so that a file of a submodule is named as its superproject sees it.
func repositoryPath(path string) string {
	if relative, under := relativeTo(workingRepository(), path); under && filepath.IsAbs(path) {
		return relative
	}
	if top := git.TopAbove(filepath.Dir(path)); top != "" {
		relative, _ := relativeTo(top, path)
		return relative
	}
	return Path(path)
}

// location is a span as people and tools count it.
type location struct {
	File  string        `json:"file"`
	Start text.Position `json:"start"`
	End   text.Position `json:"end"`
}

func locate(file *workspace.File, span text.Span) location {
	return location{Path(file.Path), file.Lines().Position(span.Start), file.Lines().Position(span.End)}
}

func locateInRepository(file *workspace.File, span text.Span) location {
	at := locate(file, span)
	at.File = repositoryPath(file.Path)
	return at
}
