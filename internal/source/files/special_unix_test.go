//go:build unix

package files

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

func TestOnlyRegularFilesAreRead(t *testing.T) {
	outside := testenv.Tree(t, map[string]string{"model.patch": "private"})
	for _, c := range []struct {
		place, want string
		create      func(path string) error
	}{
		{textFile, "a symbolic link", func(path string) error { return os.Symlink(filepath.Join(outside, "model.patch"), path) }},
		{textFile, "a pipe", func(path string) error { return syscall.Mkfifo(path, 0o644) }},
		{textFile, "a folder", func(path string) error { return os.Mkdir(path, 0o755) }},
		{textFile, "a device", func(path string) error { return syscall.Mknod(path, syscall.S_IFCHR|0o644, 1<<8|3) }},
		{"graded", "a symbolic link", func(path string) error { return os.Symlink(outside, path) }},
	} {
		t.Run(c.want, func(t *testing.T) {
			files := openRun(t, nil)
			path := filepath.Join(files.place.Dir, c.place)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := c.create(path); err != nil {
				t.Skipf("cannot make %s here: %v", c.want, err)
			}
			if text := files.Text(textFile); text != nil {
				t.Errorf("read %q", *text)
			}
			wantProblem(t, files, c.place, c.want)
		})
	}
}
