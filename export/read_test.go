package export_test

import (
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func lastError[R any](rows iter.Seq2[*R, error]) (last error) {
	for _, last = range rows {
		continue
	}
	return last
}

func TestRowsNamesWhatItCannotRead(t *testing.T) {
	f := newFixture(t)
	f.mustExport()
	for want, err := range map[string]error{
		`no column "outcom"`: lastError(export.Rows[schema.Run](t.Context(), f.Out, export.Filter{Columns: []string{"outcom"}})),
		`no column "run_id"`: lastError(export.Rows[schema.Checkpoint](t.Context(), f.Out, export.Filter{RunID: predecessor})),
		"no table scores":    lastError(export.Rows[schema.Score](t.Context(), f.Out, export.Filter{})),
		"manifest.json":      lastError(export.Rows[schema.Run](t.Context(), f.Runs, export.Filter{})),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
