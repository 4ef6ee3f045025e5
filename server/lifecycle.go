package server

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

func (s *session) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	can, initial := abilitiesOf(params.Capabilities), editorSetup{server: s.options}
	options := params.InitializationOptions
	if err := decodeOptional(options, &can.extensions); err != nil {
		s.client.show(protocol.MessageTypeError, fmt.Sprintf("the initialization options are not valid: %v", err))
	}
	var problems error
	s.initialSettings, _, problems = readSettings(options)
	s.tellOfSettings(problems)
	initial.settings = s.initialSettings
	// Helix opens a document when it is asked to, and does not say so among its capabilities.
	can.showsDocuments = can.showsDocuments || params.ClientInfo.Name == "helix"
	if id := valueOf(params.ProcessID); id > 0 {
		s.endWithProcess(int(id))
	}
	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // some clients send nothing else
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	initial.folders = pathsOf(folders)
	s.client.abilities, s.phase = can, running
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.editor.setup = initial
	return &protocol.InitializeResult{
		Capabilities: capabilities(can),
		ServerInfo:   protocol.ServerInfo{Name: name, Version: protocol.NewOptional(s.options.Version)},
	}, nil
}

// name is the server's, its diagnostics' source, and its section in an editor's settings.
const name = "capi-ls"

func capabilities(can abilities) protocol.ServerCapabilities {
	const yes = protocol.Boolean(true)
	offered := protocol.ServerCapabilities{
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: yes,
		},
		CompletionProvider:      &protocol.CompletionOptions{TriggerCharacters: []string{"/", ".", "{", " "}},
		HoverProvider:           yes,
		DefinitionProvider:      yes,
		ReferencesProvider:      yes,
		RenameProvider:          yes,
		DocumentSymbolProvider:  yes,
		WorkspaceSymbolProvider: yes,
		InlayHintProvider:       yes,
		CodeActionProvider:      yes,
		CodeLensProvider:        &protocol.CodeLensOptions{},
		ExecuteCommandProvider:  protocol.ExecuteCommandOptions{Commands: manifest.Keys(commands)},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: yes},
		},
	}
	if can.prepareRename {
		offered.RenameProvider = &protocol.RenameOptions{PrepareProvider: new(true)}
	}
	if can.actionLiterals {
		offered.CodeActionProvider = &protocol.CodeActionOptions{
			CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, fixAllKind, previewKind, describeKind, newClusterKind},
		}
	}
	return offered
}

func (s *session) Initialized(context.Context, *protocol.InitializedParams) error {
	if s.client.watchesFiles {
		go s.watcher.askClient(s.state().setup.folders) // calling the client from a notification would deadlock
	}
	s.pullSettings()
	s.recheck()
	return nil
}

func (s *session) Shutdown(context.Context) error {
	s.phase = shutDown
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.cancelRound()
	return nil
}

func (s *session) Exit(context.Context) error {
	if s.phase == shutDown {
		s.stop(errEnded)
	} else {
		s.stop(ErrNoShutdown)
	}
	return nil
}
