package server

import (
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// workspaceState is one workspace, with what it takes to follow the disk and the buffers. A copy never changes.
type workspaceState struct {
	workspace.Workspace
	// units are those of the Snapshot. They are carried from one to the next, so that only what has changed is built again.
	units *build.Units
	// listed and folders are what the last scan found, and nested the configurations at which it stopped.
	listed, folders map[string]bool
	nested          []string
	// open holds the paths whose text is a buffer's.
	open map[string]bool
	// forBuffers marks a workspace outside the editor's folders, which is kept while it has buffers.
	forBuffers bool
}

func newWorkspaceState(loaded *workspace.Workspace) workspaceState {
	return workspaceState{Workspace: *loaded, units: build.Of(loaded.Snapshot)}.scan()
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

func (w workspaceState) scan() workspaceState {
	files, folders, nested := w.Scan()
	w.listed, w.folders, w.nested = setOf(files), setOf(folders), nested
	return w
}

// withBuffers lays texts, by path, over the disk, and takes away those that are no longer open.
func (w workspaceState) withBuffers(texts map[string]string) workspaceState {
	wasOpen := w.open
	w.open = setOf(manifest.Keys(texts))
	for path := range wasOpen {
		if !w.open[path] && w.listed[path] {
			w.Snapshot = w.Reread(path)
		} else if !w.open[path] {
			w.Snapshot = w.Without(path)
		}
	}
	for path := range texts {
		if !wasOpen[path] {
			w.Snapshot = w.Reaching(path)
		}
	}
	for path, content := range texts {
		if file := w.File(path); file == nil || file.Err != nil && !wasOpen[path] || file.Text != content {
			w.Snapshot = w.With(texts)
			break
		}
	}
	w.units = w.units.Next(w.Snapshot)
	return w
}

func (w workspaceState) isAffectedBy(path string) bool {
	return w.File(path) != nil || w.folders[path] || w.HasReadOutside(path) || slices.Contains(w.Roots, path) ||
		w.folders[filepath.Dir(path)] && (w.Holds(path) || filepath.Base(path) == ".gitignore" || workspace.IsFolder(path)) ||
		slices.ContainsFunc(w.nested, func(config string) bool { return workspace.Within([]string{path}, config) })
}

// reread reads the files that are new or lie under some paths, and drops those that are gone. The snapshot stays if none differs.
func (w workspaceState) reread(paths []string) workspaceState {
	old, touched := w, setOf(paths)
	w = w.scan()
	var gone, stale []string
	for path := range old.listed {
		if !w.listed[path] && !w.open[path] {
			gone = append(gone, path)
		}
	}
	for path := range w.listed {
		if !w.open[path] && (w.File(path) == nil || liesUnder(touched, path)) {
			stale = append(stale, path)
		}
	}
	w.Snapshot = w.Without(gone...).Reread(stale...)
	if slices.ContainsFunc(paths, old.HasReadOutside) { // such as a kustomization above the workspace
		w.Snapshot = w.ForgettingOutside()
	} else if slices.Equal(w.Files(), old.Files()) {
		w.Snapshot = old.Snapshot
	}
	w.units = w.units.Next(w.Snapshot)
	return w
}

// liesUnder reports whether a path, or a folder above it, is in a set.
func liesUnder(set map[string]bool, path string) bool {
	for !set[path] && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return set[path]
}

// reports tells whether the editor is shown a file's findings.
func (w workspaceState) reports(file *workspace.File) bool {
	return w.open[file.Path] || workspace.Within(w.Asked, file.Path)
}

func (w workspaceState) reported(files []*workspace.File) []*workspace.File {
	return slices.DeleteFunc(slices.Clone(files), func(file *workspace.File) bool { return !w.reports(file) })
}
