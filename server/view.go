package server

import (
	"context"
	"fmt"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// view is every workspace at one moment, with the editor's buffers over the disk. It never changes.
type view struct {
	buffers map[string]*buffer
	// areas are in order of their configuration's path.
	areas []area
	// owners gives the path of each buffer's configuration.
	owners map[string]string
}

// document is the file that a request is about.
type document struct {
	*view
	snapshot *workspace.Snapshot
	file     *workspace.File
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
	for _, a := range v.areas {
		snapshot := a.Snapshot
		if b != nil && a.Config.Path != v.owners[path] {
			continue
		} else if b != nil && !a.open[path] { // excluded from checks, but still edited
			snapshot = snapshot.With(map[string]string{path: b.text})
		}
		if file := snapshot.File(path); file != nil {
			return &document{v, snapshot, file}
		}
	}
	return nil
}

func (d *document) offset(position protocol.Position) int { return offsetOf(d.file.Lines(), position) }

func (d *document) rangeOf(span text.Span) protocol.Range { return rangeOf(d.file.Lines(), span) }

// featureGates stands for the engine's feature gates, which belong to the process.
var featureGates sync.RWMutex

// holdGates lets a workspace that sets gates be analysed alone. It returns the function that lets go.
func holdGates(snapshot *workspace.Snapshot) func() {
	if len(snapshot.Config.FeatureGates) == 0 {
		featureGates.RLock()
		return featureGates.RUnlock
	}
	featureGates.Lock()
	return featureGates.Unlock
}
