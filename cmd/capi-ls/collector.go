package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The bounds on the garbage that may gather between two collections, as a percentage of the live heap.
const (
	leastGarbage = 80
	mostGarbage  = 800
)

// serverGarbage is lower still, since a server is idle between keystrokes, and its memory is held for hours.
const serverGarbage = 50

// roomForGarbage is memory that any machine can spare for a command that soon ends.
const roomForGarbage = 64 << 20

// paceCollector spares a short run any collection. After that a command collects seldom while its heap is small, and often once it is
// large, since no one percentage suits both.
func paceCollector(isServer bool) {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(mostGarbage)
	var adjust func(struct{})
	adjust = func(struct{}) {
		if isServer {
			debug.SetGCPercent(serverGarbage)
			return
		}
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(int(min(max(100*roomForGarbage/(live[0].Value.Uint64()+1), leastGarbage), mostGarbage)))
		runtime.AddCleanup(new(*int), adjust, struct{}{})
	}
	runtime.AddCleanup(new(*int), adjust, struct{}{})
}
