package server

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/rules"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// setup is all that decides how workspaces are loaded.
type setup struct {
	server   Options
	settings settings
	folders  []string
	// revision grows with each change, so that a late request cannot bring an old setup back.
	revision int
}

// settings are the editor's, from the initialization options or from the capi-ls section of its configuration.
type settings struct {
	CRDs      []string          `json:"crds"`
	Variables map[string]string `json:"variables"`
}

func (s setup) workspaceOptions() workspace.Options {
	options := workspace.Options{Variables: map[string]string{}, Environment: s.server.Environment, Rules: rules.Summaries()}
	maps.Copy(options.Variables, s.server.Variables)
	maps.Copy(options.Variables, s.settings.Variables)
	for i, path := range slices.Concat(s.server.CRDs, s.settings.CRDs) {
		if i >= len(s.server.CRDs) && len(s.folders) > 0 && !filepath.IsAbs(path) {
			path = filepath.Join(s.folders[0], path)
		}
		if absolute, err := filepath.Abs(path); err == nil {
			path = absolute
		}
		options.CRDs = append(options.CRDs, path)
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

func (s *session) DidChangeConfiguration(_ context.Context, params *protocol.DidChangeConfigurationParams) error {
	var sections struct {
		Own *settings `json:"capi-ls"`
	}
	if err := decodeOptional(params.Settings, &sections); err != nil {
		s.client.show(protocol.MessageTypeError, fmt.Sprintf("the settings are not valid: %v", err))
	} else if own, old := sections.Own, s.state().setup.settings; own != nil &&
		(!slices.Equal(own.CRDs, old.CRDs) || !maps.Equal(own.Variables, old.Variables)) {
		s.change(func(e *editorState) {
			e.setup.settings = *own
			e.setup.revision++
		})
	}
	return nil
}
