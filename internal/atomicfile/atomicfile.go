// Package atomicfile writes a file so that a reader, or a kill at any moment, finds the old content or the new.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/capi-ls/capi-ls/internal/text"
)

// Write replaces the file at path, or makes it with its folders. It keeps the file's mode, and writes through a symbolic link.
func Write(path string, data []byte) error {
	s, err := stage(path, data)
	if err != nil {
		return err
	}
	defer s.discard()
	return os.Rename(s.temporary, s.path)
}

// staged is new content on disk beside the file that it is to replace.
type staged struct{ temporary, path string }

func (s staged) discard() { _ = os.Remove(s.temporary) }

func stage(path string, data []byte) (staged, error) {
	mode := fs.FileMode(0o644)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		info, err := os.Stat(target)
		if err != nil {
			return staged{}, err
		}
		path, mode = target, info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return staged{}, err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.tmp")
	if err != nil {
		return staged{}, err
	}
	s := staged{temporary.Name(), path}
	_, err = temporary.Write(data)
	if err = errors.Join(err, temporary.Chmod(mode), temporary.Sync(), temporary.Close()); err != nil {
		s.discard()
	}
	return s, err
}

// Change is a user's file, with the text that it held and the text that it is to hold.
type Change struct{ Path, Before, After string }

// Rewrite replaces a user's file, which held the text before, and keeps its encoding.
func Rewrite(path, before, after string) error { return RewriteAll([]Change{{path, before, after}}) }

// RewriteAll rewrites files that belong together. It replaces none until the new content of each is on disk.
func RewriteAll(changes []Change) error {
	var ready []staged
	for _, change := range changes {
		s, err := change.stage()
		if err != nil {
			return fmt.Errorf("%s was not written: %w", change.Path, err)
		}
		defer s.discard()
		ready = append(ready, s)
	}
	for _, s := range ready {
		if err := os.Rename(s.temporary, s.path); err != nil {
			return fmt.Errorf("%s was not written: %w", s.path, err)
		}
	}
	return nil
}

func (c Change) stage() (staged, error) {
	original, err := os.ReadFile(c.Path)
	if err != nil {
		return staged{}, err
	}
	if current, err := text.Decode(original); err != nil || current != c.Before {
		return staged{}, errors.New("it changed while capi-ls was running")
	}
	data, err := text.EncodeLike(original, c.After)
	if err != nil {
		return staged{}, err
	}
	return stage(c.Path, data)
}
