package server

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// spellings remembers how the client writes the URIs of its folders and of its open documents. The protocol library hands over
// a canonical form, which a client that compares URIs as text would not recognise.
type spellings struct {
	byPath sync.Map
}

// note reads the URIs in a message, before the library does.
func (s *spellings) note(method string, params []byte) {
	if method != protocol.MethodInitialize && method != protocol.MethodTextDocumentDidOpen &&
		method != protocol.MethodWorkspaceDidChangeWorkspaceFolders {
		return
	}
	type named struct{ URI string }
	var written struct {
		RootURI          string
		TextDocument     named
		WorkspaceFolders []named
		Event            struct{ Added []named }
	}
	_ = json.Unmarshal(params, &written) // the library reports a message that is malformed
	for _, each := range append(append(written.WorkspaceFolders, written.Event.Added...), named{written.RootURI}, written.TextDocument) {
		if parsed, err := uri.Parse(each.URI); err == nil && each.URI != "" {
			s.byPath.Store(pathOf(parsed), each.URI)
		}
	}
}

// uriOf spells a path as the client has spelled it, or else the nearest folder above it.
func (s *spellings) uriOf(path string) uri.URI {
	if written, known := s.byPath.Load(path); known {
		return uri.URI(written.(string))
	}
	canonical := uri.File(path)
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if written, known := s.byPath.Load(dir); known {
			return uri.URI(strings.TrimSuffix(written.(string), "/") + strings.TrimPrefix(string(canonical), string(uri.File(dir))))
		}
	}
	return canonical
}
