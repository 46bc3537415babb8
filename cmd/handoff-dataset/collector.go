package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap is mostly large buffers without pointers, which cost the collector almost nothing. Its
// default would let garbage double the peak for no gain. A small heap still gets leastGarbage
// bytes of room, or it would be collected dozens of times a second.
const (
	garbagePercent = 12
	leastGarbage   = 24 << 20
)

// paceCollector sets how much garbage may gather, and does so again after each collection.
func paceCollector() {
	// The runtime counts a smaller heap as one of this size.
	const smallestHeap = 4 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(garbagePercent, int(100*leastGarbage/max(live[0].Value.Uint64(), smallestHeap))))
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}
