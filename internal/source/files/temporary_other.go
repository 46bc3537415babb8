//go:build !windows

package files

// deleteOnClose is needed only where an open file cannot be removed.
const deleteOnClose = 0
