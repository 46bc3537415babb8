package harness

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

// account returns what became of each path.
func account(t *testing.T, root string, selection source.Selection) map[string]string {
	t.Helper()
	study, err := Source{Dir: root}.Find(t.Context(), selection, 2)
	if err != nil {
		t.Fatal(err)
	}
	fates := map[string]string{}
	for _, run := range study.Runs() {
		fates[run.ID.String()] = "run of " + run.ID.Agent()
	}
	for _, leftOut := range study.LeftOut {
		fates[leftOut.Path] = string(leftOut.Reason)
	}
	for _, problem := range study.Problems {
		fates[problem.Path] = problem.Message
	}
	return fates
}

func TestEverythingIsAccountedFor(t *testing.T) {
	root := testenv.Tree(t, map[string]string{
		"t/a/initial/metadata.json":                 `{"task_id": "t", "skipped": null}`,
		"t/a/initial/repo/x/initial/metadata.json":  `{}`,
		"t/a/initial_archived/metadata.json":        `{}`,
		"t/a/.DS_Store":                             ``,
		"t/a_to_gpt-5.5/k/v/r01/metadata.json":      `{"handoff_view": "v"}`,
		"t/a_to_gpt-5.5/k/v/r1/metadata.json":       `{}`,
		"t/a_to_gpt-5.5/k/v/r02/summary.json":       `{}`,
		"t/a_to_gpt-5.5/k/v/r03/notes.txt":          ``,
		"t/a_to_gpt-5.5/k/v/r04/metadata.json":      `{"skipped": "missing_checkpoint"}`,
		"t/a_to_gpt-5.5/k/v/r05/events.jsonl":       `{}`,
		"t/a_to_gpt-5.5/k/v/r06/metadata.json":      `{"handoff_view": "w"}`,
		"t/a_to_gpt-5.5/k/v/r07/metadata.json":      "{\n  \"task_id\": t}",
		"t/a_to_gpt-5.5/k/v/r08/metadata.json":      `broken`,
		"t/a_to_gpt-5.5/k/v/r09/metadata.json":      `{"task_id": "u"}`,
		"t/a_to_gpt-5.5/k/v/r10/" + PatchFile:       ``,
		"lost+found/#12":                            ``,
		"t/text_to_sql/initial/metadata.json":       `{}`,
		"t/text_to_sql_to_b/k/v/r01/metadata.json":  `{}`,
		"u/a/initial/metadata.json":                 `{}`,
		"quarantine/t/a_to_b/k/v/r01/metadata.json": `{}`,
		"notes.txt": ``,
	})
	got := account(t, root, source.Selection{Tasks: []string{"t", "absent"}, Exclude: map[string]string{"t/a_to_gpt-5.5/k/v/r08": "lost"}})
	want := map[string]string{
		"t/a/initial":                          "run of a",
		"t/a/initial_archived":                 "not_canonical",
		"t/a_to_gpt-5.5/k/v/r01":               "run of gpt-5.5",
		"t/a_to_gpt-5.5/k/v/r1":                "not_canonical",
		"t/a_to_gpt-5.5/k/v/r02":               "summary_only",
		"t/a_to_gpt-5.5/k/v/r03":               "empty_directory",
		"t/a_to_gpt-5.5/k/v/r04":               "skipped_placeholder",
		"t/a_to_gpt-5.5/k/v/r05/metadata.json": "is missing, although the folder holds other files of a run",
		"t/a_to_gpt-5.5/k/v/r06/metadata.json": `has handoff_view "w", but the folder's path says "v"`,
		"t/a_to_gpt-5.5/k/v/r07/metadata.json": "line 2, column 15: unexpected character",
		"t/a_to_gpt-5.5/k/v/r08":               "excluded_by_config",
		"t/a_to_gpt-5.5/k/v/r09/metadata.json": `has task_id "u", but the folder's path says "t"`,
		"t/a_to_gpt-5.5/k/v/r10/metadata.json": "is missing, although the folder holds other files of a run",
		"t/text_to_sql/initial":                "run of text_to_sql",
		"t/text_to_sql_to_b/k/v/r01":           "run of b",
		"u":                                    "unselected_task",
		"quarantine":                           "not_canonical",
		"notes.txt":                            "not_canonical",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestExperimentFolderIsAccepted(t *testing.T) {
	for _, files := range []map[string]string{
		{"runs/t/a/initial/metadata.json": "{}"},
		{"runs/t/a/initial/metadata.json": "{}", "plan.jsonl": "", "backup/a/initial/metadata.json": "{}"},
		{"t/a/initial/metadata.json": "{}", "experiment.json": "{}"},
	} {
		if got := account(t, testenv.Tree(t, files), source.Selection{}); got["t/a/initial"] != "run of a" {
			t.Errorf("%v: got %v", files, got)
		}
	}
}

func TestFolderWithoutRunsShowsTheLayout(t *testing.T) {
	_, err := Source{Dir: testenv.Tree(t, map[string]string{"a/b/c": ""})}.Find(t.Context(), source.Selection{}, 1)
	if !errors.Is(err, source.ErrNoRuns) || !strings.Contains(err.Error(), "<task>/<predecessor>/initial") {
		t.Errorf("got %v", err)
	}
}

func TestFolderOfArchivesSaysToUnpackThem(t *testing.T) {
	_, err := Source{Dir: testenv.Tree(t, map[string]string{"t.tar.zst": ""})}.Find(t.Context(), source.Selection{}, 1)
	if !errors.Is(err, source.ErrNoRuns) || !strings.Contains(err.Error(), "t.tar.zst, which is not read until you unpack it") {
		t.Errorf("got %v", err)
	}
}
