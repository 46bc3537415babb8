//go:build !linux

package study

// Prefetch is a hint that only Linux is given.
func Prefetch(Run) {}
