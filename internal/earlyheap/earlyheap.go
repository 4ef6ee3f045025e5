// Package earlyheap keeps the garbage collector from running while Kubernetes' packages initialise, which it would do four times.
//
// It imports nothing, so that it is initialised before them.
package earlyheap

// Ballast is never touched, so it costs no memory, but the collector sizes the heap by it. main drops it.
var Ballast = make([]byte, 24<<20)
