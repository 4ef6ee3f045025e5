package workspace

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/input/git"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// outsideFiles remembers the files that builds have asked for and that are not part of the workspace, and those that were not there.
type outsideFiles struct {
	source Source
	// tree is nil for a snapshot that has nothing around it.
	tree    Tree
	files   sync.Map // from a path to a func() *File
	folders sync.Map // from a path to a func() folder
	tops    sync.Map // from a folder to the top of its repository
}

func (o *outsideFiles) read(path string, values placeholder.Values) *File {
	entry, known := o.files.Load(path)
	if !known {
		entry, _ = o.files.LoadOrStore(path, sync.OnceValue(func() *File {
			content, err := o.source(path)
			if err != nil {
				return nil
			}
			return newFile(path, content, values)
		}))
	}
	return entry.(func() *File)()
}

// HasReadOutside reports whether Read was asked for a path that is not part of the workspace, or List for its folder.
func (s *Snapshot) HasReadOutside(path string) bool {
	_, read := s.outside.files.Load(path)
	_, listed := s.outside.folders.Load(filepath.Dir(path))
	return read || listed
}

// ForgettingOutside returns a snapshot that reads again the files that are not part of the workspace.
func (s *Snapshot) ForgettingOutside() *Snapshot {
	next := *s
	next.outside = &outsideFiles{source: s.outside.source, tree: s.outside.tree}
	return &next
}

// folder is the names in a folder.
type folder struct{ files, folders []string }

func (o *outsideFiles) list(dir string) folder {
	entry, known := o.folders.Load(dir)
	if !known {
		entry, _ = o.folders.LoadOrStore(dir, sync.OnceValue(func() (found folder) {
			if o.tree == nil {
				return found
			}
			if _, _, err := o.tree.Follow(dir); err != nil { // a folder that is not there, or not to be seen, has nothing in it
				return found
			}
			entries, _ := o.tree.List(dir)
			for _, entry := range entries {
				if entry.Mode&fs.ModeSymlink != 0 {
					var err error
					if _, entry.Mode, err = o.tree.Follow(filepath.Join(dir, entry.Name)); err != nil && !errors.Is(err, boundary.ErrOutside) {
						continue
					}
				}
				if entry.Mode.IsDir() {
					found.folders = append(found.folders, entry.Name)
				} else if entry.Mode.IsRegular() {
					found.files = append(found.files, entry.Name)
				}
			}
			return found
		}))
	}
	return entry.(func() folder)()
}

// List returns the names in a folder, in order, whether or not they are part of the workspace. A link counts as what it leads to.
func (s *Snapshot) List(dir string) (files, folders []string) {
	listed := s.outside.list(dir)
	files, folders = slices.Clone(listed.files), slices.Clone(listed.folders)
	for _, file := range s.FilesUnder(dir) {
		name, _, isBelow := strings.Cut(strings.TrimLeft(file.Path[len(dir):], string(filepath.Separator)), string(filepath.Separator))
		if isBelow {
			folders = append(folders, name)
		} else {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	slices.Sort(folders)
	return slices.Compact(files), slices.Compact(folders)
}

// IsOutside reports whether a path leads out of the repository, so that Find and List see nothing there.
func (s *Snapshot) IsOutside(path string) bool {
	if s.outside.tree == nil || s.File(path) != nil {
		return false
	}
	_, _, err := s.outside.tree.Follow(path)
	return errors.Is(err, boundary.ErrOutside) || err != nil && !s.Boundary.Holds(path)
}

// Reaching returns a snapshot of the disk whose builds may also read around a file that the user has opened.
func (s *Snapshot) Reaching(path string) *Snapshot {
	if !filepath.IsAbs(path) || s.Boundary.Holds(filepath.Dir(path)) {
		return s
	}
	next := *s
	next.Boundary = s.Boundary.With(boundary.Around(path))
	next.outside = &outsideFiles{source: next.Disk().Read, tree: next.Disk()}
	return &next
}

// TopAbove returns the top folder of the git work tree that holds a folder, or "". It asks the disk once for each folder.
func (s *Snapshot) TopAbove(dir string) string {
	top, known := s.outside.tops.Load(dir)
	if !known {
		top, _ = s.outside.tops.LoadOrStore(dir, git.TopAbove(dir))
	}
	return top.(string)
}
