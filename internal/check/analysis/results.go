package analysis

import (
	"slices"
	"sync/atomic"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
)

// Results keeps one result of type T for each object, with the questions that it was computed from.
// The zero value is ready, and is safe for concurrent use.
type Results[T any] struct {
	byObject memo[contentKey, []kept[T]]
	computed atomic.Int64
}

type kept[T any] struct {
	*inputs
	result T
}

// maxVariants bounds the results that are kept for one object. A check looks at an object in several ways in turn: with and without
// its excused faults, with and without its placeholders' defaults. With fewer, each would push out the results of another.
const maxVariants = 4

// Get returns the result for an object, and computes it unless a kept one holds. compute must learn of other objects only through
// its reader, and must pin each object whose text it reads or that the result points to.
func (r *Results[T]) Get(a *Analysis, object *build.Object, compute func(*Reader) T) T {
	entry := r.byObject.entry(contentKey{a.Target, digest.Sum(object.ID())})
	entry.mutex.Lock()
	defer entry.mutex.Unlock()
	at := slices.IndexFunc(entry.value, func(k kept[T]) bool { return k.holdIn(a) })
	var current kept[T]
	if at >= 0 {
		current = entry.value[at]
		entry.value = slices.Delete(entry.value, at, at+1)
	} else {
		reader := a.Reader(object)
		current.result = compute(reader)
		current.inputs = reader.inputs
		r.computed.Add(1)
	}
	entry.value = slices.Insert(entry.value[:min(len(entry.value), maxVariants-1)], 0, current)
	return current.result
}

// Computed returns how many results have been computed, as opposed to found.
func (r *Results[T]) Computed() int { return int(r.computed.Load()) }

// Sweep forgets the results of the objects that have not been asked about since the last sweep.
func (r *Results[T]) Sweep() { r.byObject.sweep() }

// Trim is as in Cache.
func (r *Results[T]) Trim() { r.byObject.trim() }
