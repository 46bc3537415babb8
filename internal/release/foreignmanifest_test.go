package release_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

func TestListedFindsShardsInAnyManifest(t *testing.T) {
	download := &release.Release{Download: true, Dir: testenv.Tree(t, map[string]string{
		"files.txt":          "data/runs/data-00000.parquet\n",
		"meta/manifest.json": `{"events": {"data-00001.parquet": "` + strings.Repeat("0", 64) + `"}}`,
		"README.md":          "data/handoffs/data-00000.parquet\n",
	})}
	if got, want := download.Listed(), []string{"data/events/data-00001.parquet", "data/runs/data-00000.parquet"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
