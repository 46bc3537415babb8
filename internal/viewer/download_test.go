package viewer

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/parquet"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// publish writes only these columns of a table, with its rows dealt out to two shards in reverse order.
func publish[R schema.Row](t *testing.T, dir string, rows []*R, columns string) {
	t.Helper()
	var zero R
	var omitted []string
	for _, column := range zero.Table().Columns {
		if !slices.Contains(strings.Fields(columns), column.Name) {
			omitted = append(omitted, column.Name)
		}
	}
	for shard := range 2 {
		var file bytes.Buffer
		writer, err := parquet.NewWriter[R](&file, omitted...)
		for i := len(rows) - 1; err == nil && i >= 0; i-- {
			if i%2 == shard {
				err = writer.Write(rows[i])
			}
		}
		if err != nil || writer.Close() != nil {
			t.Fatal(err)
		}
		testenv.WriteFile(t, filepath.Join(dir, "data", zero.Table().Name, fmt.Sprintf("data-%05d.parquet", shard)), file.String())
	}
}

const recordColumns = "run_id event_index event_json"

// downloaded returns a release in the shape of the published dataset, less the files or folders below data/ that are named.
func downloaded(t *testing.T, release string, absent ...string) string {
	t.Helper()
	dir := t.TempDir()
	publish(t, dir, releasetest.Rows[schema.Run](t, release), "run_id subset checkpoint_id agent_events prompt_tokens agent_seconds has_validation has_run_error validation_json summary_json")
	publish(t, dir, releasetest.Rows[schema.Event](t, release), recordColumns)
	publish(t, dir, releasetest.Rows[schema.Handoff](t, release), "run_id prompt")
	publish(t, dir, releasetest.Rows[schema.Checkpoint](t, release), "initial_run_id checkpoint_id step")
	for _, name := range absent {
		if err := os.RemoveAll(filepath.Join(dir, "data", name)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAWholeDownload(t *testing.T) {
	v := open(t, downloaded(t, withRuns(t, map[string]func(*schema.Run){"raw_trace/r02": kill})))
	shows(t, get(t, v, "/"), "Not downloaded: trajectories", "Runs 23 Checkpoints 7", "Resolved 16 Without a verdict 3")
	shows(t, get(t, v, "/runs/"+predecessorID), "Tool calls 7", "Model openai/Qwen", "I'll reproduce the report", "0:0", "Checkpoint first meaningful modification", "Patch: not recorded")
	shows(t, get(t, v, "/runs/"+crashedID), "run error: LLMServiceUnavailableError", "The predecessor’s context")
	shows(t, get(t, v, handoffPath), "state unknown", "What it left at step 11", "unknown", "raw trace resolved Events −35% 11", "[step 4 | agent | ActionEvent]")
}

func TestEveryPageOfAPartialDownloadOpens(t *testing.T) {
	for absent, want := range map[string][]string{
		"runs checkpoints":          {"The runs table lacks 23 runs", "Checkpoints –", "Resolved – Without a verdict –"},
		"events handoffs":           {"Not downloaded: events , trajectories , handoffs", "Events – Resolved 17"},
		"events/data-00001.parquet": {"Runs 23"},
		"runs/data-00001.parquet":   {"The runs table lacks 11 runs", "Runs 23", "+11?"},
	} {
		pages := crawl(t, open(t, downloaded(t, example, strings.Fields(absent)...)))
		shows(t, pages["/"], want...)
		for _, page := range pages {
			lacks(t, page, "rerun or lost", "<nil>")
		}
	}
}

func TestRecordsThatWereNotDownloadedAreNotZero(t *testing.T) {
	dir := downloaded(t, example, "events/data-00001.parquet")
	v, run := open(t, dir), "/runs/"+takeoversID+"repo_only/r01"
	shows(t, get(t, v, run), "Events 17 Tool calls –", "The download lacks", "of this run’s records")
	shows(t, get(t, v, handoffPath), "repeats unknown")

	// The gaps in event_index are stepped over.
	shown := matches(get(t, v, run), `id="e(\d+)"`)
	if next := matches(get(t, v, run+"/events/"+shown[0]), `/(\d+)" rel="next"`); len(next) != 1 || next[0] != shown[1] {
		t.Errorf("after event %s comes %v, want %s", shown[0], next, shown[1])
	}

	publish(t, dir, releasetest.Rows[schema.Event](t, example), recordColumns)
	lacks(t, get(t, v, run), "The download lacks")
}

func TestADownloadsDamagedFileIsNamed(t *testing.T) {
	dir := downloaded(t, example)
	testenv.WriteFile(t, filepath.Join(dir, "data", "handoffs", "data-00000.parquet"), "PAR1 cut")
	v := open(t, dir)
	shows(t, get(t, v, "/"), "1 file cannot be read", "data/handoffs/data-00000.parquet", "Runs 23")
	shows(t, fetch(t, v, handoffPath, http.StatusInternalServerError), "data/handoffs/data-00000.parquet", "gemma takes over")
}
