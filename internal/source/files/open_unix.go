//go:build unix

package files

import "syscall"

// These cover a link or pipe that takes a file's place just before it is opened.
const noFollow, noBlock = syscall.O_NOFOLLOW, syscall.O_NONBLOCK
