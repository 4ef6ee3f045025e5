package server

import (
	"context"
	"fmt"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// view is every workspace at one moment, with the editor's buffers over the disk. It never changes.
type view struct {
	buffers map[string]*buffer
	// workspaces are in order of their configuration's path.
	workspaces []workspaceState
	// owners gives the path of each buffer's configuration.
	owners map[string]string
	// cache is the session's, and holds what has been worked out for earlier views.
	cache *engine.Cache
	*spellings
}

// document is the file that a request is about.
type document struct {
	*view
	units *build.Units
	file  *workspace.File
}

// viewFor returns the workspaces as they were when a request arrived, and lets later messages be handled meanwhile.
func (s *session) viewFor(ctx context.Context) *view {
	s.lastRequest.Store(new(time.Now()))
	state := s.state()
	jsonrpc2.Async(ctx)
	return s.store.view(state)
}

func (s *session) documentFor(ctx context.Context, name uri.URI) (*document, error) {
	d := s.viewFor(ctx).document(pathOf(name))
	if d == nil {
		return nil, requestFailed(fmt.Errorf("%s is neither open nor in the workspace", pathOf(name)))
	}
	return d, ctx.Err()
}

// document returns nil for a path that is neither open nor in a workspace.
func (v *view) document(path string) *document {
	b := v.buffers[path]
	for _, a := range v.workspaces {
		units := a.units
		if b != nil && a.Config.Path != v.owners[path] {
			continue
		} else if b != nil && !a.open[path] { // excluded from checks, but still edited
			units = units.With(map[string]string{path: b.text})
		}
		if file := units.File(path); file != nil {
			return &document{v, units, units.Read(path)}
		}
	}
	return nil
}

func (d *document) analysis() *analysis.Analysis { return d.cache.Analysis.Analyze(d.units) }

func (d *document) offset(position protocol.Position) int { return offsetOf(d.file.Lines(), position) }

func (d *document) rangeOf(span text.Span) protocol.Range { return rangeOf(d.file.Lines(), span) }
