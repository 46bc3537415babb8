//go:build !unix

package main

import (
	"math"
	"os"
)

// peakMemory is NaN, because this system does not report it for a process that has ended.
func peakMemory(*os.ProcessState) float64 { return math.NaN() }
