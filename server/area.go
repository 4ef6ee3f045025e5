package server

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// area is one workspace, with what it takes to follow the disk and the buffers. A copy never changes.
type area struct {
	workspace.Workspace
	// listed and folders are what the last scan found, and nested the configurations at which it stopped.
	listed, folders map[string]bool
	nested          []string
	// open holds the paths whose text is a buffer's.
	open map[string]bool
	// forBuffers marks a workspace outside the editor's folders, which is kept while it has buffers.
	forBuffers bool
}

func newArea(loaded *workspace.Workspace) area { return area{Workspace: *loaded}.scan() }

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

func (a area) scan() area {
	files, folders, nested := a.Scan()
	a.listed, a.folders, a.nested = setOf(files), setOf(folders), nested
	return a
}

// withBuffers lays texts, by path, over the disk, and takes away those that are no longer open.
func (a area) withBuffers(texts map[string]string) area {
	wasOpen := a.open
	a.open = setOf(manifest.Keys(texts))
	for path := range wasOpen {
		if !a.open[path] && a.listed[path] {
			a.Snapshot = a.Reread(path)
		} else if !a.open[path] {
			a.Snapshot = a.Without(path)
		}
	}
	for path, content := range texts {
		if file := a.File(path); file == nil || file.Err != nil && !wasOpen[path] || file.Text != content {
			a.Snapshot = a.With(texts)
			break
		}
	}
	if !maps.Equal(a.open, wasOpen) {
		a.Snapshot = a.withKustomizations()
	}
	return a
}

func (a area) withKustomizations() *workspace.Snapshot {
	return a.WithKustomizationsAbove(slices.Concat(a.Roots, manifest.Keys(a.open))...)
}

func (a area) isAffectedBy(path string) bool {
	return a.File(path) != nil || a.folders[path] ||
		a.folders[filepath.Dir(path)] && (a.Holds(path) || filepath.Base(path) == ".gitignore" || isFolder(path)) ||
		slices.ContainsFunc(a.nested, func(config string) bool { return workspace.Within([]string{path}, config) })
}

// reread reads the files that are new or lie under some paths, and drops those that are gone. The snapshot stays if none differs.
func (a area) reread(paths []string) area {
	old, touched := a, setOf(paths)
	a = a.scan()
	var gone, stale []string
	for path := range old.listed {
		if !a.listed[path] && !a.open[path] {
			gone = append(gone, path)
		}
	}
	for path := range a.listed {
		if !a.open[path] && (a.File(path) == nil || touched[path] || touched[filepath.Dir(path)]) {
			stale = append(stale, path)
		}
	}
	for _, path := range paths { // such as a kustomization above the workspace
		if a.File(path) != nil && !a.open[path] && !old.listed[path] {
			stale = append(stale, path)
		}
	}
	a.Snapshot = a.Without(gone...).Reread(stale...)
	if a.Snapshot = a.withKustomizations(); slices.Equal(a.Files(), old.Files()) {
		a.Snapshot = old.Snapshot
	}
	return a
}

// reports tells whether the editor is shown a file's findings.
func (a area) reports(file *workspace.File) bool {
	return a.open[file.Path] || workspace.Within(a.Asked, file.Path)
}

func (a area) reported(files []*workspace.File) []*workspace.File {
	return slices.DeleteFunc(slices.Clone(files), func(file *workspace.File) bool { return !a.reports(file) })
}
