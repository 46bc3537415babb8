package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap is mostly large buffers without pointers, which cost the collector almost nothing. Its
// default would let garbage double the peak for no gain, and a low percentage would have a small heap
// collected dozens of times a second. So garbage gets a fixed amount of room.
const (
	garbageBytes = 16 << 20
	// leastPercent keeps the collector from running all the time beside a huge record.
	leastPercent = 5
)

// paceCollector sets how much garbage may gather, and does so again after each collection.
func paceCollector() {
	// The runtime counts a smaller heap as one of this size.
	const smallestHeap = 4 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(leastPercent, int(100*garbageBytes/max(live[0].Value.Uint64(), smallestHeap))))
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}
