package server

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"
	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// settleTime gathers the events of one save, or of one checkout, into a batch.
const settleTime = 50 * time.Millisecond

// watcher gathers changes on disk: from the operating system, and from a client that watches.
type watcher struct {
	client *client
	system *fsnotify.Watcher // nil if the operating system has none to give
	cause  error
	warn   sync.Once
	wake   chan struct{}

	watches atomic.Pointer[watches]

	mutex    sync.Mutex
	pending  map[string]bool
	interest interest
	// mayHaveMoved is set when the interest, or what it leads to, may no longer be what is watched.
	mayHaveMoved bool
}

func newWatcher(c *client) *watcher {
	w := &watcher{client: c, wake: make(chan struct{}, 1), pending: map[string]bool{}}
	w.system, w.cause = fsnotify.NewWatcher()
	return w
}

// askClient registers for the changes in the editor's folders.
func (w *watcher) askClient(folders []string) {
	// Every name counts, since a folder that is deleted or moved is told of by its own name alone.
	options := protocol.DidChangeWatchedFilesRegistrationOptions{
		Watchers: []protocol.FileSystemWatcher{{GlobPattern: protocol.Pattern("**/*")}},
	}
	registration := protocol.Registration{ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: raw(options)}
	if err := w.client.RegisterCapability(w.client.ctx,
		&protocol.RegistrationParams{Registrations: []protocol.Registration{registration}}); err != nil {
		w.failed(err)
	} else if w.client.ReportsAllChanges {
		w.note(folders...) // nobody was watching between their first reading and now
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

// follow sets what is watched. The watches are moved in the background, and what changes meanwhile is noted then.
func (w *watcher) follow(in interest) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.interest, w.mayHaveMoved = in, true
	signal(w.wake)
}

func (w *watcher) note(paths ...string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, path := range paths {
		w.pending[path] = true
		signal(w.wake)
	}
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
		paths, in, mayHaveMoved := manifest.Keys(w.pending), w.interest, w.mayHaveMoved
		clear(w.pending)
		w.mayHaveMoved = false
		w.mutex.Unlock()
		_ = w.client.contain("reading changed files", func() error { // it logs
			if mayHaveMoved {
				w.moveWatches(in)
			}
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
			w.noteEvent(event.Name)
		case <-w.system.Errors: // events were lost
			w.note(valueOf(w.watches.Load()).reaching(setOf(w.system.WatchList()))...)
		}
	}
}

func (w *watcher) noteEvent(path string) {
	current := valueOf(w.watches.Load())
	if current.folders[path] != nil || current.standsFor[path] != nil {
		w.mutex.Lock()
		w.mayHaveMoved = true
		signal(w.wake)
		w.mutex.Unlock()
	}
	w.note(current.changedBy(path)...)
}
