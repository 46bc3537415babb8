package release

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

func TestFullShardContinuesUnderASuffix(t *testing.T) {
	draft, err := Begin(filepath.Join(t.TempDir(), "out"))
	noError(t, err)
	defer draft.Discard()
	tables := NewTables(draft)
	tables.shardBytes = 1
	for number, names := range [][]string{{"a", "b"}, nil, {"c"}} {
		shards := NewShards[schema.Score](tables, number)
		for _, name := range names {
			noError(t, shards.Write(&schema.Score{Submission: name, DimensionsJSON: json.RawMessage(`"<REDACTED_USER> <REDACTED_NOTHING>"`)}))
		}
		noError(t, shards.Close())
	}
	noError(t, EnsureTable[schema.Score](tables))
	noError(t, EnsureTable[schema.Handoff](tables))
	manifest := &schema.Manifest{Kind: schema.KindContinuity}
	tables.Describe(manifest)
	noError(t, draft.Seal(manifest))

	var paths []string
	for _, file := range manifest.Files {
		paths = append(paths, file.Path)
	}
	want := []any{
		[]string{"data/handoffs/data-00000.parquet", "data/scores/data-00000.parquet", "data/scores/data-00000_001.parquet", "data/scores/data-00002.parquet"},
		map[string]schema.TableSize{"handoffs": {Rows: 0}, "scores": {Rows: 3}},
		map[string]int64{"<REDACTED_USER>": 3},
	}
	if diff := cmp.Diff(want, []any{paths, manifest.Tables, manifest.Redactions}); diff != "" {
		t.Error(diff)
	}
	wantAllSubmissions(t, draft.Dir())
}
