//go:build !unix

package files

// noFollowNoBlock has no equivalent here. Comparing the opened file with the one looked at still applies.
const noFollowNoBlock = 0
