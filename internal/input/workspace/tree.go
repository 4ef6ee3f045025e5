package workspace

import (
	"io/fs"
	"os"

	"github.com/capi-ls/capi-ls/internal/input/boundary"
)

// Tree is the folders and the files that a workspace is found in: the disk, or an earlier state of it.
type Tree interface {
	// List returns the entries of a folder that Follow has let through, in order of name.
	List(dir string) ([]Entry, error)
	// Follow returns where a path leads once its links are resolved, and the type of what is there.
	// If that lies outside the repository, it returns both with boundary.ErrOutside.
	Follow(path string) (resolved string, mode fs.FileMode, err error)
}

// Entry is a name in a folder. Its mode has only the bits of its type, and a link is not followed.
type Entry struct {
	Name string
	Mode fs.FileMode
}

// Disk is the file system as it is now, within a boundary.
type Disk struct{ Boundary boundary.Boundary }

// List implements Tree.
func (Disk) List(dir string) ([]Entry, error) {
	listed, err := os.ReadDir(dir)
	entries := make([]Entry, len(listed))
	for i, entry := range listed {
		entries[i] = Entry{entry.Name(), entry.Type()}
	}
	return entries, err
}

// Follow implements Tree.
func (d Disk) Follow(path string) (resolved string, mode fs.FileMode, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", 0, err
	}
	if resolved = boundary.Real(path); !d.Boundary.HoldsReal(resolved) {
		err = boundary.ErrOutside
	}
	return resolved, info.Mode().Type(), err
}

// Read returns the text of a file. It is a Source.
func (d Disk) Read(path string) (string, error) {
	file, err := d.Boundary.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	return readText(path, file)
}

// IsFolder reports whether a path leads to a folder on the disk.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Disk returns the file system as far as the workspace may see it.
func (s Settings) Disk() Disk { return Disk{s.Boundary} }
