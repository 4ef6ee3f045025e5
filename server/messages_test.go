package server_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/dev/lsptest"
)

func (s *session) sendFrame(body string) {
	_, err := fmt.Fprintf(s.input, "Content-Length: %d\r\n\r\n%s", len(body), body)
	s.Must(err)
}

func (s *session) wantCode(method string, params protocol.LSPAny, want jsonrpc2.Code) {
	s.t.Helper()
	_, err := s.Conn.Call(s.t.Context(), method, params, nil)
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); !ok || refusal.Code != want {
		s.t.Errorf("%s: got %v, want the code %d", method, err, want)
	}
}

func TestLifecycle(t *testing.T) {
	s, search := connect(t, nil, withToy), protocol.LSPAny(`{"query": ""}`)
	s.wantCode(protocol.MethodWorkspaceSymbol, search, jsonrpc2.ServerNotInitialized)
	s.Begin(lsptest.FullCapabilities, "[]", s.dir)
	s.wantCode(protocol.MethodInitialize, protocol.LSPAny("{}"), jsonrpc2.InvalidRequest)
	s.wantCode("made/up", search, jsonrpc2.MethodNotFound)
	s.wantCode(protocol.MethodWorkspaceExecuteCommand, protocol.LSPAny(`{"command": "capi-ls.render", "arguments": [1]}`),
		jsonrpc2.InvalidParams)
	s.Must(s.Shutdown(t.Context()))
	s.wantCode(protocol.MethodWorkspaceSymbol, search, jsonrpc2.InvalidRequest)
}

// oddMessages must each leave the session working.
var oddMessages = []string{
	``, `{`, `null`, `[]`, `{"jsonrpc":"2.0"}`, "\xff\xfe", `{"jsonrpc":"2.0","id":"unasked","result":1}`,
	`{"jsonrpc":"2.0","method":"made/up"}`,
	`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":[]}}`,
	`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":-1}}`,
	`{"jsonrpc":"2.0","method":"textDocument/didOpen","params":7}`,
	`{"jsonrpc":"2.0","method":"textDocument/didClose","params":{}}`,
	`{"jsonrpc":"2.0","method":"textDocument/didChange","params":{"textDocument":{"uri":"untitled:never","version":2},` +
		`"contentChanges":[{"text":""}]}}`,
	`{"jsonrpc":"2.0","method":"workspace/didChangeConfiguration","params":{"settings":null}}`,
	`{"jsonrpc":"2.0","id":"odd","method":"textDocument/hover","params":{"position":{"line":-1}}}`,
	`{"jsonrpc":"2.0","id":"odd","method":"textDocument/completion"}`,
}

func TestOddMessages(t *testing.T) {
	s := start(t, nil)
	a := s.Open(s.uri("a.yaml"), machine("small"))
	for _, message := range oddMessages {
		s.sendFrame(message)
	}
	// The range is backwards and past the end, and the text holds half of a surrogate pair.
	s.sendFrame(`{"jsonrpc":"2.0","method":"textDocument/didChange","params":{"textDocument":{"uri":"` + string(a) + `","version":1},
		"contentChanges":[{"range":{"start":{"line":99,"character":99},"end":{"line":4,"character":8}},"text":"huge # \ud83d"}]}}`)
	s.AwaitRules(a, "invalid-value")
}

func TestAMessagePastTheLimit(t *testing.T) {
	s := start(t, map[string]string{"a.yaml": machine("huge")})
	a := s.Open(s.uri("a.yaml"), machine("small"))
	s.AwaitRules(a)
	padding := strings.Repeat("#", 64<<20)
	s.wantCode(protocol.MethodWorkspaceSymbol, protocol.LSPAny(`{"query": "`+padding+`"}`), jsonrpc2.InvalidRequest)

	s.sendFrame(`{"jsonrpc":"2.0","method":"textDocument/didChange","params":{"contentChanges":[{"text":"` + padding +
		`"}],"textDocument":{"uri":"` + string(a) + `","version":2}}}`)
	s.contains(s.AwaitMessage("showMessage"), "64 MiB", "a.yaml is read from disk")
	s.Await("1", func() string {
		found, _ := s.Diagnostics(a)
		return fmt.Sprint(len(found))
	})
}
