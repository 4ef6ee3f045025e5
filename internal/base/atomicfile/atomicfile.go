// Package atomicfile writes files so that a reader, or a kill at any moment, finds the old content or the new.
//
// New content goes to a temporary file, which takes the owner, the group and the mode of the old one, and is then renamed
// over it. Where a rename would lose the file's other hard links or its owner, the file is overwritten in place instead,
// which is not atomic.
package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/capi-ls/capi-ls/internal/base/charset"
)

var (
	errChanged  = errors.New("it changed while capi-ls was running")
	errReadOnly = errors.New("it is read-only")
)

// Write replaces the file at path, or makes it with its folders. It writes through a symbolic link, and so is for capi-ls's own
// files, such as its cache.
func Write(path string, data []byte) error {
	r, err := inspect(path)
	if errors.Is(err, fs.ErrNotExist) {
		r, err = &replacement{name: path, path: path}, os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err != nil {
		return err
	}
	r.data = data
	return holdingSignals(func(ctx context.Context) error {
		defer r.discard()
		if err := errors.Join(r.stage(), context.Cause(ctx)); err != nil {
			return err
		}
		return r.commit()
	})
}

// Change is a user's file, with the text that it held and the text that it is to hold.
type Change struct {
	Path, Before, After string
	// Creates marks a file that must not exist yet.
	Creates bool
}

// Guard returns why a user's file must not be written, or nil.
type Guard func(path string) error

// RewriteAll rewrites files that belong together. It replaces none unless each can be written, still holds its text from
// before, and has its new content on disk. A file that several paths lead to is written once.
//
// After Ctrl-C or SIGTERM it has replaced all of the files or none, and leaves no temporary file.
func RewriteAll(guard Guard, changes []Change) error {
	for _, change := range changes {
		if err := guard(change.Path); err != nil {
			return notWritten(change.Path, err)
		}
	}
	all, err := plan(changes)
	if err != nil {
		return err
	}
	return holdingSignals(func(ctx context.Context) error {
		defer all.discard()
		if err := all.stage(ctx); err != nil {
			return err
		}
		return all.commit()
	})
}

// batch is the replacements of files that belong together.
type batch []*replacement

// plan returns one replacement for each file that the changes lead to.
func plan(changes []Change) (all batch, err error) {
	first := map[fileID]Change{}
	for _, change := range changes {
		r, err := change.plan()
		if err != nil {
			return nil, notWritten(change.Path, err)
		}
		if earlier, isKnown := first[r.id]; !isKnown || r.info == nil {
			first[r.id], all = change, append(all, r)
		} else if earlier.After != change.After {
			conflict := fmt.Errorf("it is the same file as %s, and the two need different changes", earlier.Path)
			return nil, notWritten(change.Path, conflict)
		}
	}
	return all, nil
}

func (c Change) plan() (*replacement, error) {
	r, err := inspect(c.Path)
	if c.Creates && errors.Is(err, fs.ErrNotExist) {
		return &replacement{name: c.Path, path: c.Path, data: []byte(c.After)}, os.MkdirAll(filepath.Dir(c.Path), 0o755)
	} else if err != nil {
		return nil, err
	}
	if r.original, err = os.ReadFile(r.path); err != nil {
		return nil, err
	}
	if current, err := charset.Decode(r.original); err != nil || current != c.Before {
		return nil, errChanged
	}
	r.data, err = charset.EncodeLike(r.original, c.After)
	return r, err
}

// stagedAtOnce is far above the number of cores, because staging waits for the disk, which can confirm many files in one go.
const stagedAtOnce = 32

// stage puts the new content of every file on disk. It gives up once the context ends.
func (b batch) stage(ctx context.Context) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(stagedAtOnce)
	for _, r := range b {
		if running.Err() != nil {
			break
		}
		group.Go(func() error { return notWritten(r.name, r.stage()) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// commit replaces the files. It looks for a newer edit in all of them first, so that one found then leaves all as they are,
// and in each again at the last moment, since replacing many files takes a while.
func (b batch) commit() error {
	for _, r := range b {
		if err := r.checkUnchanged(); err != nil {
			return notWritten(r.name, err)
		}
	}
	for i, r := range b {
		err := r.checkUnchanged()
		if err == nil {
			err = r.commit()
		}
		if err != nil && i > 0 {
			err = fmt.Errorf("%w; %d of the %d files were already written", err, i, len(b))
		}
		if err != nil {
			return notWritten(r.name, err)
		}
	}
	return nil
}

func (b batch) discard() {
	for _, r := range b {
		r.discard()
	}
}

// notWritten names the file in an error, and returns nil for nil.
func notWritten(path string, cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%s was not written: %w", path, cause)
}
