//go:build !unix

package files

// These have no equivalent here. Comparing the opened file with the one looked at still applies.
const noFollow, noBlock = 0, 0
