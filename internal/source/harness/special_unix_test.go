//go:build unix

package study

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOnlyRegularFilesAreRead(t *testing.T) {
	outside := writeFiles(t, map[string]string{"model.patch": "private"})
	for _, c := range []struct {
		place, want string
		create      func(path string) error
	}{
		{PatchFile, "a symbolic link", func(path string) error { return os.Symlink(filepath.Join(outside, "model.patch"), path) }},
		{PatchFile, "a pipe", func(path string) error { return syscall.Mkfifo(path, 0o644) }},
		{PatchFile, "a folder", func(path string) error { return os.Mkdir(path, 0o755) }},
		{PatchFile, "a device", func(path string) error { return syscall.Mknod(path, syscall.S_IFCHR|0o644, 1<<8|3) }},
		{"swebench_official", "a symbolic link", func(path string) error { return os.Symlink(outside, path) }},
	} {
		t.Run(c.want, func(t *testing.T) {
			files := openRun(t, nil)
			path := filepath.Join(files.run.Dir, c.place)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := c.create(path); err != nil {
				t.Skipf("cannot make %s here: %v", c.want, err)
			}
			if text := files.Text(PatchFile); text != nil {
				t.Errorf("read %q", *text)
			}
			wantProblem(t, files, c.place, c.want)
		})
	}
}

func TestLinkedFolders(t *testing.T) {
	disk := writeFiles(t, map[string]string{"task/a/initial/metadata.json": "{}", "agent/initial/metadata.json": "{}", "run/metadata.json": "{}"})
	root := writeFiles(t, map[string]string{"u/c/.DS_Store": ""})
	for link, target := range map[string]string{"t": "task", "u/b": "agent", "u/c/initial": "run", "v": "unmounted"} {
		if err := os.Symlink(filepath.Join(disk, target), filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	want := map[string]string{"t/a/initial": "run of a", "u/b/initial": "run of b", "u/c/initial": "run of c", "v": "is a link that leads nowhere"}
	if diff := cmp.Diff(want, account(t, root, Selection{})); diff != "" {
		t.Error(diff)
	}
}
