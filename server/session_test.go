package server_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/dev/lsptest"
	"github.com/capi-ls/capi-ls/server"
)

// session is a server in this process, with Toy's CRDs, and an editor on a folder.
type session struct {
	*lsptest.Editor
	t     testing.TB
	dir   string
	input io.Writer
}

// connect leaves the session uninitialized.
func connect(t testing.TB, texts map[string]string, options server.Options) *session {
	dir := fixture.Dir(t, texts)
	serverIn, editorOut, inErr := os.Pipe()
	editorIn, serverOut, outErr := os.Pipe()
	if inErr != nil || outErr != nil {
		t.Fatal(inErr, outErr)
	}
	s := &session{lsptest.Connect(t, editorIn, editorOut), t, dir, editorOut}
	ended := make(chan error)
	go func() { ended <- server.Serve(t.Context(), serverIn, serverOut, options) }()
	t.Cleanup(func() {
		if err, panics := <-ended, s.Heard("internal error"); err != nil || len(panics) > 0 {
			t.Error(err, panics)
		}
		for _, file := range []*os.File{editorOut, serverOut, serverIn, editorIn} {
			_ = file.Close()
		}
	})
	return s
}

var withToy = server.Options{CRDs: []string{fixture.CRDPath()}}

func start(t testing.TB, texts map[string]string) *session {
	s := connect(t, texts, withToy)
	s.Begin(lsptest.FullCapabilities, "", s.dir)
	return s
}

func examples(t testing.TB) map[string]string {
	return map[string]string{"class.yaml": fixture.Example(t, "class.yaml"), "cluster.yaml": fixture.Example(t, "cluster.yaml")}
}

// machine is an object whose size is a mistake unless it is small, medium or large.
func machine(size string) string {
	return "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: ToyMachine\nmetadata: {name: toy}\nspec:\n  size: " + size + "\n"
}

func (s *session) path(name string) string { return filepath.Join(s.dir, name) }

func (s *session) uri(name string) uri.URI { return uri.File(s.path(name)) }

func (s *session) open(name string) uri.URI {
	return s.Open(s.uri(name), fixture.Read(s.t, s.path(name)))
}

func (s *session) write(name, content string) {
	fixture.Write(s.t, s.dir, map[string]string{name: content})
}

func (s *session) complete(at protocol.TextDocumentPositionParams) map[string]protocol.CompletionItem {
	s.t.Helper()
	result, err := s.Completion(s.t.Context(), &protocol.CompletionParams{TextDocumentPositionParams: at})
	s.Must(err)
	items := map[string]protocol.CompletionItem{}
	for _, item := range result.(protocol.CompletionItemSlice) {
		items[item.Label] = item
	}
	return items
}

func (s *session) hover(at protocol.TextDocumentPositionParams) *protocol.Hover {
	s.t.Helper()
	hover, err := s.Hover(s.t.Context(), &protocol.HoverParams{TextDocumentPositionParams: at})
	s.Must(err)
	return hover
}

func (s *session) equal(got, want string) {
	s.t.Helper()
	if got != want {
		s.t.Errorf("got %q, want %q", got, want)
	}
}

func (s *session) contains(got string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			s.t.Errorf("want %q in %q", part, got)
		}
	}
}

func jsonOf[T any](s *session, value T) string {
	data, err := protocol.Marshal(value)
	s.Must(err)
	return string(data)
}
