// Package analysis applies a snapshot to an imagined management cluster: it admits objects, prepares classes and simulates
// Clusters, each once.
//
// It reports faults by field path, and knows nothing of rules or of text.
package analysis

import (
	"context"
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// Analysis remembers what has been worked out about one snapshot. It is safe for concurrent use.
type Analysis struct {
	*workspace.Snapshot
	ctx      context.Context
	admitted Memo[*workspace.Object, *admission.Result]
	written  Memo[*workspace.Object, *model.Class]
	refs     Memo[*workspace.Object, []model.Ref]
	classes  Memo[*workspace.Object, *Class]
	users    func() map[*workspace.Object][]*workspace.Object
	workers  func() map[*workspace.Object][]*workspace.Object
}

// New starts an analysis. Once ctx is cancelled, its results are not to be trusted.
func New(ctx context.Context, snapshot *workspace.Snapshot) *Analysis {
	admission.SetFeatureGates(snapshot.Config.FeatureGates)
	a := &Analysis{Snapshot: snapshot, ctx: ctx}
	a.users, a.workers = sync.OnceValue(a.findUsers), sync.OnceValue(a.findWorkers)
	return a
}

// Context returns the context that the analysis runs under.
func (a *Analysis) Context() context.Context { return a.ctx }

// Memo computes a value once for each key.
type Memo[K comparable, V any] struct{ entries sync.Map }

// Get returns the value for key, waiting if another goroutine is computing it.
func (m *Memo[K, V]) Get(key K, compute func() V) V {
	entry, ok := m.entries.Load(key)
	if !ok {
		entry, _ = m.entries.LoadOrStore(key, sync.OnceValue(compute))
	}
	return entry.(func() V)()
}

// Refs returns the references of an object that many others are held against. The caller must not change them.
func (a *Analysis) Refs(object *workspace.Object) []model.Ref {
	return a.refs.Get(object, func() []model.Ref { return model.Refs(object.Object) })
}

// Request returns an object as it would be sent to the cluster. Its Version is nil if the object has no usable schema.
func (a *Analysis) Request(object *workspace.Object) admission.Request {
	request := admission.Request{
		Object:  object.Value,
		Untyped: func(path manifest.Path) bool { return slices.ContainsFunc(object.Untyped, path.Equal) },
		Unknown: a.Patched(object),
		Partial: a.IsFragment(object) || object.Document.Incomplete,
	}
	if version := a.Schema(object); version != nil && version.Err() == nil {
		request.Version = version
	}
	if class := a.ClassOf(object); class != nil && !request.Partial {
		request.Class = class.Admitted
	}
	return request
}

// Admit returns the cluster's answer to an object, or nil if the object has no usable schema.
func (a *Analysis) Admit(object *workspace.Object) *admission.Result {
	create := func() *admission.Result {
		if request := a.Request(object); request.Version != nil {
			return admission.Create(a.ctx, request)
		}
		return nil
	}
	if object.Is("Cluster") { // there may be thousands, and nothing refers to their results
		return create()
	}
	return a.admitted.Get(object, create)
}
