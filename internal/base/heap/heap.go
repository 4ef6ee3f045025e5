// Package heap tunes the garbage collector for a process that starts often and exits soon. GOGC or GOMEMLIMIT turns that off.
//
// It imports only the standard library, so Go initialises it before most of Kubernetes' and Helm's packages.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// headroom is the garbage that a command may make between two collections, however little is live.
	headroom = 96 << 20
	// smallestHeap is the size that Go's collector scales by its percentage while less than that is live.
	smallestHeap = 4 << 20
	usualPercent = 100
)

var isConfigured = os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != ""

// The other packages' initialisation takes most of a short run, and nearly all that it makes stays live.
func init() {
	if !isConfigured {
		debug.SetGCPercent(-1)
		preferHugePages()
		debug.SetGCPercent(100 * headroom / smallestHeap)
	}
}

// ForCommand lets a command that soon exits collect garbage rarely. A fixed percentage would not do: one that suits a
// small workspace multiplies the memory of a large one, and a fixed limit makes the collector run without pause near it.
func ForCommand() {
	if !isConfigured {
		keepHeadroom(struct{}{})
	}
}

// keepHeadroom sets the collector's percentage from what is live, and runs again after the next collection.
func keepHeadroom(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(usualPercent, int(100*headroom/max(live[0].Value.Uint64(), smallestHeap))))
	runtime.AddCleanup(new(*int), keepHeadroom, struct{}{})
}

// ForServer collects less while the server starts, when nearly all that it makes stays live, and then as usual.
func ForServer() {
	if !isConfigured {
		debug.SetGCPercent(2 * usualPercent)
		time.AfterFunc(time.Second/2, func() { debug.SetGCPercent(usualPercent) })
	}
}
