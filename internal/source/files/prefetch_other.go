//go:build !linux

package files

// Prefetch is a hint that only Linux is given.
func Prefetch(Place, ...string) {}
