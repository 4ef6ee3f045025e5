package server

import (
	"context"
	"fmt"
	"maps"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// editorState is what the editor has told the server. A copy never changes.
type editorState struct {
	setup   editorSetup
	buffers map[string]*buffer // by path
}

// buffer is one version of an open document.
type buffer struct {
	version int32
	text    string
}

func (s *session) state() editorState {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.editor
}

// change updates the editor's state, and starts the checks afresh.
func (s *session) change(update func(*editorState)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	update(&s.editor)
	s.cancelRound()
	signal(s.wake)
}

func (s *session) recheck() { s.change(func(*editorState) {}) }

// setBuffer closes the document if b is nil.
func (s *session) setBuffer(path string, b *buffer) {
	s.change(func(e *editorState) {
		buffers := map[string]*buffer{}
		maps.Copy(buffers, e.buffers)
		if buffers[path] = b; b == nil {
			delete(buffers, path)
		}
		e.buffers = buffers
	})
}

func (s *session) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	// A preview repeats its Cluster, and would make references to that ambiguous.
	if document := params.TextDocument; !s.previewFiles.holds(pathOf(document.URI)) {
		s.setBuffer(pathOf(document.URI), &buffer{document.Version, document.Text})
	}
	return nil
}

func (s *session) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	path := pathOf(params.TextDocument.URI)
	old := s.state().buffers[path]
	if old == nil {
		return fmt.Errorf("%s is not open", path)
	}
	content := old.text
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			content = change.Text
		case *protocol.TextDocumentContentChangePartial:
			span := spanOf(text.NewLines(content), change.Range)
			content = content[:span.Start] + change.Text + content[span.End:]
		}
	}
	s.setBuffer(path, &buffer{params.TextDocument.Version, content})
	return nil
}

func (s *session) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.setBuffer(pathOf(params.TextDocument.URI), nil)
	return nil
}

func (s *session) DidSave(_ context.Context, params *protocol.DidSaveTextDocumentParams) error {
	s.watcher.note(pathOf(params.TextDocument.URI))
	return nil
}
