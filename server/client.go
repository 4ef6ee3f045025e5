package server

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// client is the editor, and what it can do. Its abilities are set once, by initialize.
type client struct {
	protocol.Client
	abilities
	conn jsonrpc2.Conn
	ctx  context.Context
	// cancellable holds the progress of the work that the user may stop, by its token.
	cancellable sync.Map
}

// abilities are the client's capabilities that change what the server sends.
type abilities struct {
	snippets, markdownCompletion, markdownHover  bool
	relatedPlaces, actionLiterals, nestedSymbols bool
	prepareRename, versionedEdits, watchesFiles  bool
	showsDocuments, showsProgress, refreshesLens bool
	createsFiles, givesSettings                  bool
	extensions
}

// extensions are what capi-ls's own clients ask for in their initialization options.
type extensions struct {
	// StatusNotifications asks for capi-ls/status after each check.
	StatusNotifications bool `json:"statusNotifications"`
	// SuggestCommand is the editor's command that opens the completion list again.
	SuggestCommand string `json:"suggestCommand"`
	// ReportsAllChanges promises that the client tells of every change in its folders. Registering for them does not: some clients
	// then tell only of what they write themselves.
	ReportsAllChanges bool `json:"reportsAllChanges"`
}

func abilitiesOf(capabilities protocol.ClientCapabilities) abilities {
	document, workspace, window := valueOf(capabilities.TextDocument), valueOf(capabilities.Workspace), valueOf(capabilities.Window)
	item := valueOf(valueOf(document.Completion).CompletionItem)
	return abilities{
		snippets:           valueOf(item.SnippetSupport),
		markdownCompletion: slices.Contains(item.DocumentationFormat, protocol.MarkupKindMarkdown),
		markdownHover:      slices.Contains(valueOf(document.Hover).ContentFormat, protocol.MarkupKindMarkdown),
		relatedPlaces:      valueOf(valueOf(document.PublishDiagnostics).RelatedInformation),
		actionLiterals:     valueOf(document.CodeAction).CodeActionLiteralSupport.CodeActionKind.ValueSet != nil,
		nestedSymbols:      valueOf(valueOf(document.DocumentSymbol).HierarchicalDocumentSymbolSupport),
		prepareRename:      valueOf(valueOf(document.Rename).PrepareSupport),
		versionedEdits:     valueOf(valueOf(workspace.WorkspaceEdit).DocumentChanges),
		watchesFiles:       valueOf(valueOf(workspace.DidChangeWatchedFiles).DynamicRegistration),
		createsFiles:       slices.Contains(valueOf(workspace.WorkspaceEdit).ResourceOperations, protocol.ResourceOperationKindCreate),
		givesSettings:      valueOf(workspace.Configuration),
		refreshesLens:      valueOf(valueOf(workspace.CodeLens).RefreshSupport),
		showsDocuments:     valueOf(window.ShowDocument).Support,
		showsProgress:      valueOf(window.WorkDoneProgress),
	}
}

// valueOf reads an optional field of the protocol.
func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// raw encodes a value for one of the protocol's untyped fields.
func raw[T any](value T) protocol.LSPAny {
	data, err := protocol.Marshal(value)
	if err != nil {
		panic(err) // the types are our own
	}
	return data
}

// decodeOptional leaves value as it is if the field is absent.
func decodeOptional[T any](data protocol.LSPAny, value *T) error {
	if len(data) == 0 || string(data) == "[]" || string(data) == "{}" { // Lua has one empty table for a list and a mapping
		return nil
	}
	return json.Unmarshal(data, value)
}

// A notification fails only once the connection has, which ends the session anyway.

func (c *client) log(kind protocol.MessageType, message string) {
	_ = c.LogMessage(c.ctx, &protocol.LogMessageParams{Type: kind, Message: message})
}

func (c *client) show(kind protocol.MessageType, message string) {
	_ = c.ShowMessage(c.ctx, &protocol.ShowMessageParams{Type: kind, Message: "capi-ls: " + message})
}
