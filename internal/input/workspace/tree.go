package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Tree is the folders and the files that a workspace is found in: the disk, or an earlier state of it.
type Tree interface {
	// List returns the entries of a folder, in order of name.
	List(dir string) ([]Entry, error)
	// Follow returns where a path leads once its links are resolved, and the type of what is there.
	Follow(path string) (resolved string, mode fs.FileMode, err error)
}

// Entry is a name in a folder. Its mode has only the bits of its type, and a link is not followed.
type Entry struct {
	Name string
	Mode fs.FileMode
}

// Disk is the file system as it is now.
type Disk struct{}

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
func (Disk) Follow(path string) (resolved string, mode fs.FileMode, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", 0, err
	}
	if resolved, err = filepath.EvalSymlinks(path); err != nil {
		resolved = path // such as a pipe under /dev/fd
	}
	return resolved, info.Mode().Type(), nil
}

// Read returns the text of a file. It is a Source.
func (Disk) Read(path string) (string, error) { return readDisk(path) }
