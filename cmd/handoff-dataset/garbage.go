package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// maxGarbageBytes is about what may lie in the heap between two collections.
	maxGarbageBytes = 16 << 20
	// minGCPercent keeps the collector from running all the time beside a huge record.
	minGCPercent = 5
	garbageCheck = 50 * time.Millisecond
)

// capGarbage collects more often the larger the heap grows, until stop is called. It is for
// an export that holds a release's pages beside its own. A low percentage throughout would slow a small heap down.
func capGarbage() (stop func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		live, current := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, uint64(gcPercent)
		for ticks := time.Tick(garbageCheck); ; {
			select {
			case <-done:
				return
			case <-ticks:
			}
			metrics.Read(live)
			if percent := min(max(100*maxGarbageBytes/(live[0].Value.Uint64()+1), minGCPercent), gcPercent); percent != current {
				current = percent
				debug.SetGCPercent(int(percent))
			}
		}
	}()
	return func() { close(done) }
}
