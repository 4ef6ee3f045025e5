package main

import (
	"os"
	"runtime/debug"
	"time"
)

func collectorIsConfigured() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

// tradeMemoryForTime lets a command that soon exits collect garbage rarely, until it nears the memory that 10,000 Clusters may take.
func tradeMemoryForTime() {
	if !collectorIsConfigured() {
		debug.SetGCPercent(500)
		debug.SetMemoryLimit(430 << 20)
	}
}

// easeIndexing collects less while the server starts, when nearly all that it makes stays live.
func easeIndexing() {
	if !collectorIsConfigured() {
		usual := debug.SetGCPercent(200)
		time.AfterFunc(time.Second/2, func() { debug.SetGCPercent(usual) })
	}
}
