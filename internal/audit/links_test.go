//go:build unix

package audit_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/audit"
)

func TestLinksAndSpecialFiles(t *testing.T) {
	base := folder(t, "blobs/0a1b", events(t, `"ada@uni.edu"`), "disk/b.txt", token, "snapshot/sub/c.txt", "bo@uni.edu")
	dir := filepath.Join(base, "snapshot")
	for name, target := range map[string]string{
		"a.parquet": "../blobs/0a1b", "again": "sub", "dangling": "nowhere", "disk": "../disk", "loop": "loop", "sub/cycle": "..", "up": "..",
	} {
		must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	must(t, syscall.Mkfifo(filepath.Join(dir, "manifest.json"), 0o600))
	result := run(t, dir, audit.Options{})
	expect(t, result,
		"file_unreadable dangling", "file_unreadable loop", "file_unreadable manifest.json", "file_unreadable up",
		"leftover_credential disk/b.txt line 1",
		"email a.parquet row 0, event_json $ run task/qwen/initial, event 10", "email sub/c.txt line 1")
	if result.Files != 3 {
		t.Errorf("%d files", result.Files)
	}
	expect(t, run(t, filepath.Join(dir, "manifest.json"), audit.Options{}), "file_unreadable manifest.json")
}
