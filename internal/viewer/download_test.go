package viewer

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/publishedtest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// downloaded returns the example in the shape of the published dataset, less the files or folders below data/ that are named.
func downloaded(t *testing.T, absent ...string) string {
	t.Helper()
	dir := publishedtest.From(t, example).Write(t)
	for _, name := range absent {
		if err := os.RemoveAll(filepath.Join(dir, "data", name)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAWholeDownload(t *testing.T) {
	v := open(t, downloaded(t))
	shows(t, get(t, v, "/"), "This is a download", "Runs 23 Checkpoints 7", "Resolved 17 Without a verdict 2")
	shows(t, get(t, v, "/runs/"+predecessorID), "Tool calls 7", "Model openai/Qwen", "I'll reproduce the report", "0:0", "Checkpoint first meaningful modification", "Patch: not in the download")
	shows(t, get(t, v, "/runs/"+crashedID), "run error: LLMServiceUnavailableError", "The predecessor’s context")
	shows(t, get(t, v, handoffPath), "state unknown", "What it left at step 11", "unknown", "raw trace resolved Events −35% 11", "[step 4 | agent | ActionEvent]")
}

func TestEveryPageOfAPartialDownloadOpens(t *testing.T) {
	for absent, want := range map[string][]string{
		"runs checkpoints":             {"The runs table lacks 23 runs", "Checkpoints –", "Resolved – Without a verdict –"},
		"events trajectories handoffs": {"Not downloaded: events , trajectories , handoffs", "Events – Resolved 17"},
		"events/data-00001.parquet":    {"Runs 23"},
		"runs/data-00001.parquet":      {"The runs table lacks 11 runs", "Runs 23", "+11?"},
	} {
		pages := crawl(t, open(t, downloaded(t, strings.Fields(absent)...)))
		shows(t, pages["/"], want...)
		for _, page := range pages {
			lacks(t, page, "rerun or lost", "<nil>")
		}
	}
}

func TestRecordsThatWereNotDownloadedAreNotZero(t *testing.T) {
	const id = takeoversID + "repo_only/r01"
	dataset := publishedtest.From(t, example)
	dataset.Events = slices.DeleteFunc(dataset.Events, func(row *schema.Event) bool { return row.RunID == id && row.EventIndex%2 == 1 })
	v := open(t, dataset.Write(t))
	shows(t, get(t, v, "/runs/"+id), "Events 17 Tool calls –", "The download lacks 8 of this run’s records")
	shows(t, get(t, v, handoffPath), "repo only", "repeats unknown", "raw trace", "↻")
	if neighbours := matches(get(t, v, "/runs/"+id+"/events/14"), `/(\d+)" rel=`); !slices.Equal(neighbours, []string{"12", "16"}) {
		t.Errorf("event 14 lies between %v", neighbours)
	}
}

func TestFilesThatArriveLaterAreShown(t *testing.T) {
	dir := downloaded(t, "events", "trajectories")
	v := open(t, dir)
	shows(t, get(t, v, "/runs/"+predecessorID), "The download lacks this run’s 19 records")
	if err := os.Rename(filepath.Join(downloaded(t), "data", "events"), filepath.Join(dir, "data", "events")); err != nil {
		t.Fatal(err)
	}
	shows(t, get(t, v, "/runs/"+predecessorID), "I'll reproduce the report")
}

func TestADownloadsDamagedFileIsNamed(t *testing.T) {
	dir := downloaded(t)
	testenv.WriteFile(t, filepath.Join(dir, "data", "handoffs", "data-00000.parquet"), "PAR1 cut")
	v := open(t, dir)
	shows(t, get(t, v, "/"), "1 file cannot be read", "data/handoffs/data-00000.parquet", "Runs 23")
	shows(t, fetch(t, v, handoffPath, http.StatusInternalServerError), "data/handoffs/data-00000.parquet", "gemma takes over")
}
