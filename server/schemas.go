package server

import (
	"context"
	"path/filepath"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/feature/setup"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/schema/source"
)

// addSchemas does what `capi-ls schemas add` does. Like the init command it uses the network, so only a user's choice runs it.
func (s *session) addSchemas(ctx context.Context, d *document, provider string) (protocol.LSPAny, error) {
	dir := s.configFolder(d)
	if err := d.mayWriteConfig(dir); err != nil {
		return nil, err
	}
	ctx, progress := s.client.beginCancellable(ctx, "Fetching the schemas of "+provider)
	defer progress.end()
	pins, err := source.Add(ctx, provider, source.Options{Dir: dir, InUse: setup.InUse(d.units), Progress: progress.download})
	for _, pin := range pins {
		s.client.show(protocol.MessageTypeInfo, pin.String())
	}
	if s.reload(); err != nil {
		return nil, s.downloadFailed(ctx, err)
	}
	return nil, nil
}

// reload reads everything again. The caches of schemas and charts are not watched.
func (s *session) reload() {
	s.store.unload()
	s.recheck()
}

// configFolder returns where a document's configuration is, or would best be made.
func (s *session) configFolder(d *document) string {
	holding := folderHolding(s.state().setup.folders, d.file.Path)
	switch {
	case d.units.Config.Path != "":
		return filepath.Dir(d.units.Config.Path)
	case holding == "" && filepath.IsAbs(d.file.Path):
		return filepath.Dir(d.file.Path)
	}
	return holding
}

// folderHolding returns the editor's folder that a path lies in, or "". An untitled buffer counts as in the first.
func folderHolding(folders []string, path string) string {
	for _, folder := range folders {
		if !filepath.IsAbs(path) || workspace.Within([]string{folder}, path) {
			return folder
		}
	}
	return ""
}

// downloadFailed returns the one message that the editor is to show. A download that the user has stopped is no failure.
func (s *session) downloadFailed(ctx context.Context, cause error) error {
	if ctx.Err() == nil {
		return requestFailed(cause)
	}
	s.client.show(protocol.MessageTypeInfo, "The download was cancelled. What had arrived by then is kept.")
	return ctx.Err()
}
