package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/manifest"
)

// settleTime gathers the events of one save, or of one checkout, into a batch.
const settleTime = 50 * time.Millisecond

// watcher gathers changes on disk: from the client where it watches, and from the operating system elsewhere.
type watcher struct {
	client *client
	system *fsnotify.Watcher // nil if the operating system has none to give
	cause  error
	warn   sync.Once
	wake   chan struct{}

	mutex   sync.Mutex
	pending map[string]bool
}

func newWatcher(c *client) *watcher {
	w := &watcher{client: c, wake: make(chan struct{}, 1), pending: map[string]bool{}}
	w.system, w.cause = fsnotify.NewWatcher()
	return w
}

func (w *watcher) askClient() {
	// Every name counts, since a folder that is deleted or moved is told of by its own name alone.
	options := protocol.DidChangeWatchedFilesRegistrationOptions{
		Watchers: []protocol.FileSystemWatcher{{GlobPattern: protocol.Pattern("**/*")}},
	}
	registration := protocol.Registration{ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: raw(options)}
	if err := w.client.RegisterCapability(w.client.ctx,
		&protocol.RegistrationParams{Registrations: []protocol.Registration{registration}}); err != nil {
		w.failed(err)
	}
}

func (s *session) DidChangeWatchedFiles(_ context.Context, params *protocol.DidChangeWatchedFilesParams) error {
	for _, event := range params.Changes {
		s.watcher.note(pathOf(event.URI))
	}
	return nil
}

func (s *session) diskChanged(paths []string) {
	if s.store.reread(paths) {
		s.recheck()
	}
}

func (w *watcher) failed(err error) {
	w.warn.Do(func() {
		w.client.show(protocol.MessageTypeWarning, fmt.Sprintf("some changes on disk will go unnoticed: %v", err))
	})
}

// follow watches exactly the given folders.
func (w *watcher) follow(folders map[string]bool) {
	if w.system == nil {
		if len(folders) > 0 {
			w.failed(w.cause)
		}
		return
	}
	watched := setOf(w.system.WatchList())
	for folder := range watched {
		if !folders[folder] {
			_ = w.system.Remove(folder) // it may be gone already
		}
	}
	for folder := range folders {
		if watched[folder] {
			continue
		}
		if err := w.system.Add(folder); err == nil {
			w.note(folder) // it may have changed since it was read
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fsnotify.ErrClosed) {
			w.failed(err)
		}
	}
}

func (w *watcher) note(path string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.pending[path] = true
	signal(w.wake)
}

// signal wakes a worker, unless it is due to wake anyway.
func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// run hands each batch of changed paths to handle, until ctx ends.
func (w *watcher) run(ctx context.Context, handle func(paths []string)) {
	if w.system != nil {
		go w.listen()
		defer func() { _ = w.system.Close() }()
	}
	for awaitSignal(ctx, w.wake) && pause(ctx, settleTime) {
		w.mutex.Lock()
		paths := manifest.Keys(w.pending)
		clear(w.pending)
		w.mutex.Unlock()
		_ = w.client.contain("reading changed files", func() error { // it logs
			handle(paths)
			return nil
		})
	}
}

func (w *watcher) listen() {
	for {
		select {
		case event, open := <-w.system.Events:
			if !open {
				return
			}
			w.note(event.Name)
		case <-w.system.Errors: // events were lost
			for _, folder := range w.system.WatchList() {
				w.note(folder)
			}
		}
	}
}
