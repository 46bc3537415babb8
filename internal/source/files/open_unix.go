//go:build unix

package files

import "syscall"

// noFollowNoBlock covers a link or pipe that takes a file's place just before it is opened.
const noFollowNoBlock = syscall.O_NOFOLLOW | syscall.O_NONBLOCK
