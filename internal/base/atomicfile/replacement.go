package atomicfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// replacement is the new content of one file, on its way to the disk.
type replacement struct {
	name string      // the path that the caller gave
	path string      // the same, with symbolic links followed
	info fs.FileInfo // nil for a new file
	id   fileID
	// inPlace marks a file that has to be overwritten, since a rename would lose its hard links or its owner.
	inPlace bool

	original, data []byte
	temporary      string // the path of the staged content; "" if there is none
}

// fileID is equal for all the paths that lead to one file.
type fileID struct{ device, index uint64 }

// inspect returns a replacement, without content, for a file that exists and may be written.
func inspect(name string) (*replacement, error) {
	path, err := filepath.EvalSymlinks(name)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Mode().Perm()&0o222 == 0: // the system would let root write it all the same
		return nil, errReadOnly
	}
	// A rename needs only the permission to write the folder, so the file's own is tried here.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrPermission) {
		return nil, errReadOnly
	} else if err != nil {
		return nil, err
	}
	id, links, err := identify(file, info)
	return &replacement{name: name, path: path, info: info, id: id, inPlace: links > 1}, errors.Join(err, file.Close())
}

// stage puts the new content on disk beside the file. For a file that is overwritten in place, this shows that there is room,
// and is the copy that survives if the process is killed half way.
func (r *replacement) stage() error {
	// The name is cut short, so that the temporary one is not too long for the file system.
	name := []rune(filepath.Base(r.path))
	file, err := os.CreateTemp(filepath.Dir(r.path), "."+string(name[:min(len(name), 50)])+".*.tmp")
	if err != nil {
		return err
	}
	r.temporary = file.Name()
	_, err = file.Write(r.data)
	mode := fs.FileMode(0o644)
	if r.info != nil {
		// The owner comes first, since changing it clears the setuid and setgid bits of the mode.
		mode, r.inPlace = r.info.Mode(), r.inPlace || copyOwner(file, r.info) != nil
	}
	if !r.inPlace {
		err = errors.Join(err, file.Chmod(mode))
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// checkUnchanged compares the content, since an edit within one tick of the clock leaves a file's time as it was.
func (r *replacement) checkUnchanged() error {
	current, err := os.ReadFile(r.path)
	if r.info == nil && errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && !bytes.Equal(current, r.original) {
		return errChanged
	}
	return err
}

// commit gives the file its new content.
func (r *replacement) commit() error {
	if !r.inPlace {
		err := os.Rename(r.temporary, r.path)
		if err == nil {
			r.temporary = ""
		}
		return err
	}
	err := overwrite(r.path, r.data)
	if err != nil && r.original != nil {
		return errors.Join(err, overwrite(r.path, r.original))
	}
	return err
}

// overwrite cuts the file to its new length only after writing, so that it is never empty.
func overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = errors.Join(file.Truncate(int64(len(data))), file.Sync())
	}
	return errors.Join(err, file.Close())
}

// discard removes the staged content, unless it has become the file.
func (r *replacement) discard() {
	if r.temporary != "" {
		_ = os.Remove(r.temporary)
	}
}
