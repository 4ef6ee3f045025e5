package lsptest

import (
	"slices"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// PositionOf returns the place of an offset in a text whose lines end in LF or CRLF.
func PositionOf(text string, offset int) protocol.Position {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
	return protocol.Position{Line: uint32(strings.Count(text[:offset], "\n")), Character: uint32(len(utf16.Encode([]rune(line))))}
}

// Offset is the inverse of PositionOf. It fails the test for a place outside the text.
func (e *Editor) Offset(text string, at protocol.Position) int {
	e.t.Helper()
	lines := strings.SplitAfter(text, "\n")
	if int(at.Line) < len(lines) {
		if units := utf16.Encode([]rune(strings.TrimRight(lines[at.Line], "\r\n"))); int(at.Character) <= len(units) {
			return len(strings.Join(lines[:at.Line], "")) + len(string(utf16.Decode(units[:at.Character])))
		}
	}
	e.t.Fatalf("%d:%d is outside the text:\n%s", at.Line, at.Character, text)
	return 0
}

// In returns the part of a text that a range covers.
func (e *Editor) In(text string, r protocol.Range) string {
	e.t.Helper()
	return text[e.Offset(text, r.Start):e.Offset(text, r.End)]
}

// Text returns an open document's text.
func (e *Editor) Text(name uri.URI) string { return e.documents[name].text }

// Open opens a document.
func (e *Editor) Open(name uri.URI, text string) uri.URI {
	e.t.Helper()
	e.documents[name] = &document{text, 1}
	e.Must(e.DidOpen(e.t.Context(), &protocol.DidOpenTextDocumentParams{
		TextDocument: protocol.TextDocumentItem{URI: name, LanguageID: "yaml", Version: 1, Text: text},
	}))
	return name
}

// Close closes a document without saving it.
func (e *Editor) Close(name uri.URI) {
	e.t.Helper()
	delete(e.documents, name)
	e.Must(e.DidClose(e.t.Context(), &protocol.DidCloseTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: name}}))
}

// Splice replaces the bytes from start to end, as an incremental change.
func (e *Editor) Splice(name uri.URI, start, end int, text string) {
	e.t.Helper()
	open := e.documents[name]
	params := &protocol.DidChangeTextDocumentParams{ContentChanges: []protocol.TextDocumentContentChangeEvent{
		&protocol.TextDocumentContentChangePartial{
			Range: protocol.Range{Start: PositionOf(open.text, start), End: PositionOf(open.text, end)}, Text: text,
		},
	}}
	open.text, open.version = open.text[:start]+text+open.text[end:], open.version+1
	params.TextDocument.URI, params.TextDocument.Version = name, open.version
	e.Must(e.DidChange(e.t.Context(), params))
}

func (e *Editor) find(name uri.URI, part string) int {
	e.t.Helper()
	at := strings.Index(e.Text(name), part)
	if at < 0 {
		e.t.Fatalf("%q is not in %s", part, name)
	}
	return at
}

// Replace changes the first occurrence of a text.
func (e *Editor) Replace(name uri.URI, old, replacement string) {
	e.t.Helper()
	at := e.find(name, old)
	e.Splice(name, at, at+len(old), replacement)
}

// At names an offset of an open document.
func (e *Editor) At(name uri.URI, offset int) protocol.TextDocumentPositionParams {
	return protocol.TextDocumentPositionParams{
		TextDocument: protocol.TextDocumentIdentifier{URI: name}, Position: PositionOf(e.Text(name), offset),
	}
}

// After names the place just after the first occurrence of a text.
func (e *Editor) After(name uri.URI, part string) protocol.TextDocumentPositionParams {
	e.t.Helper()
	return e.At(name, e.find(name, part)+len(part))
}

// Actions returns the code actions at a place, by title. Of a bare command it makes an action.
func (e *Editor) Actions(at protocol.TextDocumentPositionParams, only ...protocol.CodeActionKind) map[string]*protocol.CodeAction {
	e.t.Helper()
	offered, err := e.CodeAction(e.t.Context(), &protocol.CodeActionParams{
		TextDocument: at.TextDocument, Range: protocol.Range{Start: at.Position,
			End: at.Position}, Context: protocol.CodeActionContext{Only: only},
	})
	e.Must(err)
	actions := map[string]*protocol.CodeAction{}
	for _, action := range offered {
		switch action := action.(type) {
		case *protocol.CodeAction:
			actions[action.Title] = action
		case *protocol.Command:
			actions[action.Title] = &protocol.CodeAction{Command: *action}
		}
	}
	return actions
}

// Execute runs a command.
func (e *Editor) Execute(command protocol.Command) (protocol.LSPAny, error) {
	return e.ExecuteCommand(e.t.Context(), &protocol.ExecuteCommandParams{Command: command.Command, Arguments: command.Arguments})
}

// Apply makes a versioned edit in documents that are open.
func (e *Editor) Apply(edit *protocol.WorkspaceEdit) {
	e.t.Helper()
	for _, change := range edit.DocumentChanges {
		change := change.(*protocol.TextDocumentEdit)
		name := change.TextDocument.URI
		if open, version := e.documents[name], change.TextDocument.Version; open == nil || version == nil || *version != open.version {
			e.t.Fatalf("the edit is not for the present version of %s", name)
		}
		before := e.Text(name)
		edits := slices.SortedStableFunc(slices.Values(change.Edits), func(a, b protocol.TextDocumentEditElement) int {
			return e.Offset(before, a.(*protocol.TextEdit).Range.Start) - e.Offset(before, b.(*protocol.TextEdit).Range.Start)
		})
		for _, element := range slices.Backward(edits) {
			edit := element.(*protocol.TextEdit)
			e.Splice(name, e.Offset(before, edit.Range.Start), e.Offset(before, edit.Range.End), edit.NewText)
		}
	}
}
