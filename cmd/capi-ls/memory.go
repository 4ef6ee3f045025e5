package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

func collectorIsConfigured() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

const (
	// headroom is the garbage that a command may make between two collections, however little is live.
	headroom = 96 << 20
	// smallestHeap is the size that Go's collector scales by its percentage while less than that is live.
	smallestHeap = 4 << 20
	usualPercent = 100
)

// tradeMemoryForTime lets a command that soon exits collect garbage rarely. A fixed percentage would not do: one that suits a
// small workspace multiplies the memory of a large one, and a fixed limit makes the collector run without pause near it.
func tradeMemoryForTime() {
	if !collectorIsConfigured() {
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

// easeIndexing collects less while the server starts, when nearly all that it makes stays live.
func easeIndexing() {
	if !collectorIsConfigured() {
		usual := debug.SetGCPercent(200)
		time.AfterFunc(time.Second/2, func() { debug.SetGCPercent(usual) })
	}
}
