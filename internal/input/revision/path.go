package revision

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// olderCopy is the disk with another file or folder in place of the paths that were asked for.
type olderCopy struct {
	old   string
	isDir bool
	// replaced is the one path that old stands for, so that each file has the same path on both sides. It is "" if there is none,
	// because several paths were asked for, or a file is compared with a folder. The old files then keep their own paths.
	replaced string
	asked    []string
	// text reads old if it is a file. It may be a pipe, which can be read only once.
	text func() (string, error)
	// oldDisk reads the old state, and newDisk what it shares with the new one.
	oldDisk, newDisk workspace.Disk
}

// AtPath returns the state in which a file or a folder takes the place of the paths that were asked for.
// It also returns the workspaces to compare: those given, less what belongs to the old state.
func AtPath(given string, paths []string, workspaces []*workspace.Workspace) (Past, []*workspace.Workspace, error) {
	if given == "-" {
		return nil, nil, errors.New("--base-path takes a file or a folder; only the new state can be standard input")
	}
	old, err := filepath.Abs(given)
	if err != nil {
		return nil, nil, err
	}
	info, err := os.Stat(old)
	if err != nil {
		return nil, nil, fmt.Errorf("--base-path: %w", err)
	}
	o := &olderCopy{old: old, isDir: info.IsDir(), newDisk: workspaces[0].Disk()}
	o.text = sync.OnceValues(func() (string, error) { return o.oldDisk.Read(old) })
	if err := o.setAsked(paths); err != nil {
		return nil, nil, err
	}
	top := old
	for replaced, above := range o.counterparts {
		if o.newDisk.Boundary.Holds(replaced) {
			top = above
		}
	}
	o.oldDisk.Boundary = boundary.Around(old, top).With(o.newDisk.Boundary)
	workspaces = slices.DeleteFunc(slices.Clone(workspaces), func(w *workspace.Workspace) bool { return o.holds(w.Asked[0]) })
	if o.replaced == "" && len(workspaces) > 1 {
		return nil, nil, errors.New("these paths lie in several workspaces, so --base-path can only compare one folder with another")
	}
	for _, w := range workspaces {
		o.removeFrom(w)
	}
	return o, workspaces, nil
}

func (o *olderCopy) setAsked(paths []string) (err error) {
	asksForDir := false
	for _, path := range paths {
		if path == "-" {
			path = workspace.Stdin
		} else if path, err = filepath.Abs(path); err != nil {
			return err
		}
		if o.holds(path) {
			return fmt.Errorf("%s is part of the old state that --base-path names, so it cannot be the new one too", path)
		}
		o.asked, asksForDir = append(o.asked, path), workspace.IsFolder(path)
	}
	if len(o.asked) == 1 && asksForDir == o.isDir {
		o.replaced = o.asked[0]
	}
	return nil
}

func (o *olderCopy) holds(path string) bool { return workspace.Within([]string{o.old}, path) }

// removeFrom takes the old state out of a workspace that it lies in.
func (o *olderCopy) removeFrom(w *workspace.Workspace) {
	var old []string
	for _, file := range w.Files() {
		if o.holds(file.Path) {
			old = append(old, file.Path)
		}
	}
	w.Snapshot, w.Generators = w.Without(old...), slices.DeleteFunc(w.Generators, o.holds)
}

// Load implements Past.
func (o *olderCopy) Load(w *workspace.Workspace) (*Base, error) {
	listing := workspace.Listing{Files: []string{o.old}}
	switch {
	case o.replaced != "" && !o.isDir:
		listing.Files = []string{o.replaced}
	case o.replaced != "":
		listing = w.ListIn(o, w.Asked)
		// A file that is there today and is not part of the workspace is one that git ignores. It has not been deleted.
		listing.Files = slices.DeleteFunc(listing.Files, func(path string) bool { return w.File(path) == nil && exists(path) })
	case o.isDir:
		listing = workspace.ListFolder(o.oldDisk, o.old)
	}
	for _, file := range w.Files() {
		if !workspace.Within(o.asked, file.Path) {
			listing.Files = append(listing.Files, file.Path)
		}
	}
	base := newBase(w, o.read, o, listing, nil)
	if o.replaced == "" {
		base.OwnPaths = []string{o.old}
	}
	for _, file := range base.Files() {
		if file.Err != nil && o.holds(o.locate(file.Path)) {
			return nil, fmt.Errorf("--base-path: %s cannot be read: %w", o.locate(file.Path), file.Err)
		}
	}
	return base, nil
}

// locate returns where the old state has the file at a path of the new one.
func (o *olderCopy) locate(path string) string {
	if o.replaced == "" {
		return path
	}
	if path == o.replaced {
		return o.old
	}
	for replaced, old := range o.counterparts {
		if relative, err := filepath.Rel(replaced, path); err == nil && filepath.IsLocal(relative) {
			if inOld := filepath.Join(old, relative); replaced == o.replaced || exists(inOld) {
				return inOld
			}
			break
		}
	}
	return path
}

// counterparts yields the folder that is replaced with the old one. Where the two end in the same names, as in two checkouts of one
// repository, the folders above them stand for each other too. That is where a kustomization has its base.
func (o *olderCopy) counterparts(yield func(replaced, old string) bool) {
	for replaced, old := o.replaced, o.old; o.isDir && replaced != "" && yield(replaced, old); {
		if filepath.Base(replaced) != filepath.Base(old) || replaced == filepath.Dir(replaced) {
			return
		}
		replaced, old = filepath.Dir(replaced), filepath.Dir(old)
	}
}

// diskOf returns where the old state has a file, and the disk that reads it. A link of the new state does not reach the old one's folders.
func (o *olderCopy) diskOf(path string) (workspace.Disk, string) {
	if old := o.locate(path); old != path || o.holds(path) || o.replaced == "" && !o.newDisk.Boundary.Holds(filepath.Dir(path)) {
		return o.oldDisk, old
	}
	return o.newDisk, path
}

func (o *olderCopy) read(path string) (string, error) {
	disk, path := o.diskOf(path)
	if path == o.old && !o.isDir {
		return o.text()
	}
	return disk.Read(path)
}

// List implements workspace.Tree.
func (o *olderCopy) List(dir string) ([]workspace.Entry, error) { return o.oldDisk.List(o.locate(dir)) }

// Follow implements workspace.Tree.
func (o *olderCopy) Follow(path string) (resolved string, mode fs.FileMode, err error) {
	disk, path := o.diskOf(path)
	return disk.Follow(path)
}
