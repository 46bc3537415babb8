//go:build unix

package harness

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

func TestLinkedFolders(t *testing.T) {
	disk := testenv.Tree(t, map[string]string{"task/a/initial/metadata.json": "{}", "agent/initial/metadata.json": "{}", "run/metadata.json": "{}"})
	root := testenv.Tree(t, map[string]string{"u/c/.DS_Store": ""})
	for link, target := range map[string]string{"t": "task", "u/b": "agent", "u/c/initial": "run", "v": "unmounted"} {
		if err := os.Symlink(filepath.Join(disk, target), filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	want := map[string]string{"t/a/initial": "run of a", "u/b/initial": "run of b", "u/c/initial": "run of c", "v": "is a link that leads nowhere"}
	if diff := cmp.Diff(want, account(t, root, source.Selection{})); diff != "" {
		t.Error(diff)
	}
}
