package server

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// editorSetup is all that decides how workspaces are loaded.
type editorSetup struct {
	server   Options
	settings settings
	folders  []string
	// revision grows with each change, so that a late request cannot bring an old setup back.
	revision int
}

func (s editorSetup) workspaceOptions() workspace.Options {
	options := workspace.Options{Variables: map[string]string{}, Environment: s.server.Environment, Rules: rules.Summaries()}
	maps.Copy(options.Variables, s.server.Variables)
	maps.Copy(options.Variables, s.settings.variables)
	options.ClusterAPI, options.Exclude = s.server.ClusterAPI, s.server.Exclude
	options.CRDs = convertAll(s.server.CRDs, absolute)
	for _, path := range s.settings.crds {
		options.CRDs = append(options.CRDs, expandPath(path, s.folders))
	}
	return options
}

func pathsOf(folders []protocol.WorkspaceFolder) (paths []string) {
	for _, folder := range folders {
		if path := pathOf(folder.URI); filepath.IsAbs(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (s *session) DidChangeWorkspaceFolders(_ context.Context, params *protocol.DidChangeWorkspaceFoldersParams) error {
	s.change(func(e *editorState) {
		removed := pathsOf(params.Event.Removed)
		kept := slices.DeleteFunc(slices.Clone(e.setup.folders), func(path string) bool { return slices.Contains(removed, path) })
		e.setup.folders = append(kept, pathsOf(params.Event.Added)...)
		e.setup.revision++
	})
	return nil
}

// DidChangeConfiguration takes the settings that the client sends along, and asks for them if it sends none.
func (s *session) DidChangeConfiguration(_ context.Context, params *protocol.DidChangeConfigurationParams) error {
	var sections struct {
		Own json.RawMessage `json:"capi-ls"`
	}
	if decodeOptional(params.Settings, &sections) != nil || sections.Own == nil || string(sections.Own) == "null" {
		s.pullSettings()
	} else {
		s.useSettings(s.settingsAsked.Add(1), protocol.LSPAny(sections.Own), settings{})
	}
	return nil
}

func (s *session) pullSettings() {
	if !s.client.givesSettings {
		return
	}
	turn := s.settingsAsked.Add(1)
	go func() { // calling the client from a notification would deadlock
		sections, err := s.client.Configuration(s.ctx, &protocol.ConfigurationParams{Items: []protocol.ConfigurationItem{{Section: new(name)}}})
		if err == nil && len(sections) == 1 {
			s.useSettings(turn, sections[0], s.initialSettings)
		}
	}()
}

// useSettings puts a section in force, unless a later one has been asked for since. A section with no setting stands for otherwise.
func (s *session) useSettings(turn int64, section protocol.LSPAny, otherwise settings) {
	next, isSet, problems := readSettings(section)
	if s.tellOfSettings(problems); !isSet {
		next = otherwise
	}
	if next.equal(s.state().setup.settings) {
		return
	}
	s.change(func(e *editorState) {
		if turn == s.settingsAsked.Load() {
			e.setup.settings = next
			e.setup.revision++
		}
	})
}

// tellOfSettings shows the mistakes in the settings once, although a client may send them twice over.
func (s *session) tellOfSettings(problems error) {
	message := fmt.Sprint(problems)
	if told := s.settingsProblems.Swap(&message); problems != nil && valueOf(told) != message {
		s.client.show(protocol.MessageTypeError, message)
	}
}
