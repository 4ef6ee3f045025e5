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
	mode := fs.FileMode(0o644)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		info, err := os.Stat(target)
		if err != nil {
			return err
		}
		path, mode = target, info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	_, err = temporary.Write(data)
	if err = errors.Join(err, temporary.Chmod(mode), temporary.Sync(), temporary.Close()); err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temporary.Name())
	}
	return err
}

// Rewrite replaces a user's file, which held the text before, and keeps its encoding.
func Rewrite(path, before, after string) error {
	original, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if current, err := text.Decode(original); err != nil || current != before {
		return fmt.Errorf("%s was not written: it changed while capi-ls was running", path)
	}
	data, err := text.EncodeLike(original, after)
	if err == nil {
		err = Write(path, data)
	}
	if err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	return nil
}
