// Package lsptest is a small editor, for the tests that talk to the server.
//
// It counts positions by itself, so that a mistake in the server's counting cannot cancel out.
package lsptest

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// FullCapabilities are those of a modern editor that does not watch files.
const FullCapabilities = `{
	"textDocument": {
		"publishDiagnostics": {"relatedInformation": true},
		"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "source"]}}},
		"completion": {"completionItem": {"snippetSupport": true, "documentationFormat": ["markdown"]}},
		"hover": {"contentFormat": ["markdown"]},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
		"rename": {"prepareSupport": true}
	},
	"workspace": {"workspaceEdit": {"documentChanges": true}},
	"window": {"workDoneProgress": true, "showDocument": {"support": true}}
}`

// patience ends a test that would otherwise hang. It is no measure of speed.
const patience = 2 * time.Minute

// Editor is the client's end of a session. Its methods are for the test's own goroutine.
type Editor struct {
	protocol.Server
	// Conn sends what the typed methods cannot.
	Conn jsonrpc2.Conn
	t    testing.TB

	mutex     sync.Mutex
	documents map[uri.URI]*document
	published map[uri.URI]protocol.PublishDiagnosticsParams
	heard     []string
	spelled   []string
	answers   map[string]any
	news      chan struct{}
}

type document struct {
	text    string
	version int32
}

type codec struct{}

func (codec) Marshal(v any) ([]byte, error) { return protocol.Marshal(v) }

// Unmarshal copies, because some decoded strings point into data, which the stream reuses.
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(slices.Clone(data), v) }

// Connect talks to a server over its output and its input.
func Connect(t testing.TB, from io.Reader, to io.WriteCloser) *Editor {
	e := &Editor{
		t: t, documents: map[uri.URI]*document{}, published: map[uri.URI]protocol.PublishDiagnosticsParams{}, news: make(chan struct{}, 1),
	}
	e.answers = map[string]any{protocol.MethodWorkspaceApplyEdit: &protocol.ApplyWorkspaceEditResult{Applied: true}}
	e.Conn = jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{from, to}), jsonrpc2.WithCodec(codec{}))
	e.Server = protocol.ServerDispatcher(e.Conn)
	e.Conn.Go(context.Background(), e.handle)
	return e
}

func (e *Editor) handle(_ context.Context, request *jsonrpc2.Request) (result any, err error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	switch request.Method() {
	case protocol.MethodTextDocumentPublishDiagnostics:
		var params protocol.PublishDiagnosticsParams
		err = protocol.Unmarshal(request.Params(), &params)
		e.published[params.URI] = params
		if len(params.Diagnostics) > 0 {
			e.spelled = append(e.spelled, string(uriField.FindSubmatch(request.Params())[1]))
		}
	default:
		result = e.answers[request.Method()]
		e.heard = append(e.heard, request.Method()+" "+string(request.Params()))
	}
	select {
	case e.news <- struct{}{}:
	default:
	}
	return result, err
}

// Answer sets the JSON with which the editor answers the server's requests of a method.
func (e *Editor) Answer(method, result string) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.answers[method] = protocol.LSPAny(result)
}

var uriField = regexp.MustCompile(`"uri":"([^"]*)"`)

// Spelled reports whether diagnostics have come under exactly this spelling of a URI.
func (e *Editor) Spelled(name string) bool {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return slices.Contains(e.spelled, name)
}

// Must fails the test on an error.
func (e *Editor) Must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

// Begin initializes the session, with the client's capabilities and options as JSON.
func (e *Editor) Begin(capabilities, options string, folders ...string) *protocol.InitializeResult {
	e.t.Helper()
	params := &protocol.InitializeParams{InitializationOptions: protocol.LSPAny(options)}
	e.Must(protocol.Unmarshal([]byte(capabilities), &params.Capabilities))
	params.WorkspaceFolders = protocol.NewNullable(Folders(folders...))
	result, err := e.Initialize(e.t.Context(), params)
	e.Must(err)
	e.Must(e.Initialized(e.t.Context(), &protocol.InitializedParams{}))
	return result
}

// Folders names workspace folders.
func Folders(paths ...string) (folders []protocol.WorkspaceFolder) {
	for _, path := range paths {
		folders = append(folders, protocol.WorkspaceFolder{URI: uri.File(path), Name: path})
	}
	return folders
}

// Await waits until describe gives want. It is asked again whenever the server speaks, and now and then besides.
func (e *Editor) Await(want string, describe func() string) {
	e.t.Helper()
	deadline := time.After(patience)
	for got := describe(); got != want; got = describe() {
		select {
		case <-e.news:
		case <-time.After(50 * time.Millisecond):
		case <-deadline:
			e.t.Fatalf("want\n%s\ngot\n%s\nthe server said:\n%s", want, got, strings.Join(e.Heard(""), "\n"))
		}
	}
}

// Heard returns the server's messages other than diagnostics, as their method and JSON, that hold a text.
func (e *Editor) Heard(part string) []string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(e.heard), func(message string) bool { return !strings.Contains(message, part) })
}

// AwaitMessage returns the first message that holds a text.
func (e *Editor) AwaitMessage(part string) string {
	e.t.Helper()
	e.Await(part, func() string {
		if len(e.Heard(part)) > 0 {
			return part
		}
		return "no such message"
	})
	return e.Heard(part)[0]
}

// Diagnostics returns what was last published for a document, and whether that is for its present version.
func (e *Editor) Diagnostics(name uri.URI) (_ []protocol.Diagnostic, current bool) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	params := e.published[name]
	version, versioned := params.Version.Get()
	if open := e.documents[name]; open != nil {
		return params.Diagnostics, versioned && version == open.version
	}
	return params.Diagnostics, !versioned
}

// AwaitRules waits until a document's present version has diagnostics of exactly some rules, and returns them.
func (e *Editor) AwaitRules(name uri.URI, rules ...string) (found []protocol.Diagnostic) {
	e.t.Helper()
	e.Await(fmt.Sprint(rules, true), func() string {
		var current bool
		var codes []protocol.ProgressToken
		found, current = e.Diagnostics(name)
		for _, diagnostic := range found {
			codes = append(codes, diagnostic.Code)
		}
		return fmt.Sprint(codes, current)
	})
	return found
}
