//go:build unix

package release

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// Opening a pipe that nobody writes to would block until the test's time limit.
func TestAPipeIsNeverOpened(t *testing.T) {
	for _, path := range []string{ManifestName, firstShard} {
		dir := scoresRelease(t)
		noError(t, os.Remove(filepath.Join(dir, path)))
		noError(t, unix.Mkfifo(filepath.Join(dir, path), 0o666))
		wantReadError(t, dir, ErrNotRegular)
	}
}
