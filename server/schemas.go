package server

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/workspace"
	"github.com/capi-ls/capi-ls/schema/source"
)

// addSchemas does what `capi-ls schemas add` does. It is the server's only use of the network, and only a user's choice runs it.
func (s *session) addSchemas(ctx context.Context, d *document, provider string) (protocol.LSPAny, error) {
	dir := s.configFolder(d)
	if dir == "" {
		return nil, requestFailed(errors.New("save the file first, so that the schemas can be pinned beside it"))
	}
	ctx, progress := s.client.beginCancellable(ctx, "Fetching the schemas of "+provider)
	defer progress.end()
	pins, err := source.Add(ctx, provider, source.Options{
		Dir: dir, Progress: func(_ string, done, total int64) { progress.set(int(done), int(total)) },
	})
	for _, pin := range pins {
		s.client.show(protocol.MessageTypeInfo, pin.String())
	}
	s.store.unload()
	if s.recheck(); err != nil {
		return nil, cmp.Or(ctx.Err(), requestFailed(err))
	}
	return nil, nil
}

// configFolder returns where a document's configuration is, or would best be made.
func (s *session) configFolder(d *document) string {
	folders, saved := s.state().setup.folders, filepath.IsAbs(d.file.Path)
	holding := slices.IndexFunc(folders, func(folder string) bool { return !saved || workspace.Within([]string{folder}, d.file.Path) })
	switch {
	case d.units.Config.Path != "":
		return filepath.Dir(d.units.Config.Path)
	case holding >= 0:
		return folders[holding]
	case saved:
		return filepath.Dir(d.file.Path)
	}
	return ""
}
