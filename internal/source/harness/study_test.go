package study

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		testenv.WriteFile(t, filepath.Join(root, name), content)
	}
	return root
}

// account returns what became of each path.
func account(t *testing.T, root string, selection Selection) map[string]string {
	t.Helper()
	study, err := Find(t.Context(), root, selection, 2)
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
	root := writeFiles(t, map[string]string{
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
	got := account(t, root, Selection{Tasks: []string{"t", "absent"}, Exclude: map[string]string{"t/a_to_gpt-5.5/k/v/r08": "lost"}})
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
		if got := account(t, writeFiles(t, files), Selection{}); got["t/a/initial"] != "run of a" {
			t.Errorf("%v: got %v", files, got)
		}
	}
}

func TestFolderWithoutRunsShowsTheLayout(t *testing.T) {
	_, err := Find(t.Context(), writeFiles(t, map[string]string{"a/b/c": ""}), Selection{}, 1)
	if !errors.Is(err, ErrNoRuns) || !strings.Contains(err.Error(), "<task>/<predecessor>/initial") {
		t.Errorf("got %v", err)
	}
}

func TestTaskLists(t *testing.T) {
	lists := map[string]string{
		"plain":      "b-2\na-1\n",
		"untidy":     "# chosen by hand\n// twice\n\n  a-1\t\nb-2  # hard\na-1\n\"b-2\",\nb-2/",
		"column":     "instance_id\na-1\nb-2\n",
		"JSON Lines": "{\"instance_id\": \"a-1\", \"note\": \"# x\"}\n\n{\"instance_id\": \"b-2\"}\n",
		"JSON array": "[\n \"a-1\",\n {\"instance_id\": \"b-2\"}\n]",
	}
	for name, form := range testenv.SavedForms() {
		lists[name], lists[name+", JSON Lines"] = form(lists["untidy"]), form(lists["JSON Lines"])
	}
	for name, text := range lists {
		got, err := ReadTaskList(filepath.Join(writeFiles(t, map[string]string{"list": text}), "list"))
		if !cmp.Equal(got, []string{"a-1", "b-2"}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for text, want := range map[string]string{"# none\n": "names no task", "a\n{\"id\": 1}": "line 2", "a,b": "line 1", "{\"instance_id": "line 1"} {
		if _, err := ReadTaskList(filepath.Join(writeFiles(t, map[string]string{"list": text}), "list")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
