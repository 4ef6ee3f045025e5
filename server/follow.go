package server

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/fsnotify/fsnotify"

	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// This file keeps the operating system's watches on the folders that some paths lead to at present. A watch stays with a folder,
// not with its name, and does not see through a link.

// interest is what the workspaces need to hear of.
type interest struct {
	// folders are those whose entries count. Any of them may be absent.
	folders []string
	// clientsOwn are the folders in which the client tells of every change.
	clientsOwn []string
}

// watches leads from what the operating system says to the paths that the workspaces know. Its keys are without links.
type watches struct {
	// folders holds what was at each watched path, and names the paths by which the workspaces know it.
	folders map[string]os.FileInfo
	names   map[string][]string
	// standsFor leads from the target of a link, or from the first absent part of a path, to the paths that change with it.
	standsFor map[string][]string
}

func (in interest) watches() watches {
	found := watches{folders: map[string]os.FileInfo{}, names: map[string][]string{}, standsFor: map[string][]string{}}
	for _, folder := range in.folders {
		entries, err := os.ReadDir(folder)
		resolved, linkErr := filepath.EvalSymlinks(folder)
		if err != nil || linkErr != nil {
			found.await(folder, folder)
		} else if resolved != folder || !workspace.Within(in.clientsOwn, folder) {
			found.add(resolved)
			found.names[resolved] = append(found.names[resolved], folder)
		}
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink != 0 {
				found.addLink(filepath.Join(folder, entry.Name()))
			}
		}
	}
	return found
}

func (w watches) add(folder string) {
	if info, err := os.Stat(folder); err == nil {
		w.folders[folder] = info
	}
}

// await makes a change at a path count as one of another. It watches the nearest folder above that exists.
func (w watches) await(path, known string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if parent, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			entry := filepath.Join(parent, filepath.Base(path))
			w.add(parent)
			w.standsFor[entry] = append(w.standsFor[entry], known)
			return
		}
	}
}

// mostLinks ends a loop of links.
const mostLinks = 16

func (w watches) addLink(link string) {
	at := link
	for range mostLinks {
		parent, err := filepath.EvalSymlinks(filepath.Dir(at))
		if err != nil {
			return
		}
		at = filepath.Join(parent, filepath.Base(at))
		target := workspace.RealFolder(at)
		if target == at {
			return
		}
		w.await(target, link)
		at = target
	}
}

// changedBy returns the paths that may have changed with an event's.
func (w watches) changedBy(path string) []string {
	paths := slices.Concat(w.names[path], w.standsFor[path])
	for _, folder := range w.names[filepath.Dir(path)] {
		paths = append(paths, filepath.Join(folder, filepath.Base(path)))
	}
	return paths
}

// reaching returns the paths that may have changed while a folder had no watch.
func (w watches) reaching(folders map[string]bool) (paths []string) {
	for folder := range folders {
		paths = append(paths, w.names[folder]...)
	}
	for entry, known := range w.standsFor {
		if folders[filepath.Dir(entry)] {
			paths = append(paths, known...)
		}
	}
	return paths
}

// moveWatches makes the operating system watch exactly what the interest now leads to.
func (w *watcher) moveWatches(in interest) {
	next := in.watches()
	if w.system == nil {
		if len(next.folders) > 0 {
			w.failed(w.cause)
		}
		return
	}
	old := valueOf(w.watches.Swap(&next))
	kept, added := map[string]bool{}, map[string]bool{}
	for _, folder := range w.system.WatchList() {
		if kept[folder] = next.folders[folder] != nil && os.SameFile(old.folders[folder], next.folders[folder]); !kept[folder] {
			_ = w.system.Remove(folder) // it may be gone already
		}
	}
	for folder := range next.folders {
		if kept[folder] {
			continue
		}
		err := w.system.Add(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fsnotify.ErrClosed) {
			w.failed(err)
		}
	}
	for _, folder := range w.system.WatchList() {
		if !kept[folder] {
			added[folder] = true
		}
	}
	w.note(next.reaching(added)...)
}
