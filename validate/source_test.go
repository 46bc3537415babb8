package validate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

func TestUnchangedSource(t *testing.T) {
	dir, examples := goodRelease(t), testenv.Example(t)
	for _, opts := range []validate.Options{
		{Source: runsOf(examples)},
		{Source: runsOf(examples), Quick: true},
		{Source: filepath.Dir(runsOf(examples)), Config: configOf(examples)},
	} {
		wantErrors(t, check(t, dir, opts))
	}
}

func TestChangedSource(t *testing.T) {
	edit := func(path string, edit func(string) string) func(*testing.T, string) {
		return func(t *testing.T, runs string) { editRaw(t, filepath.Join(runs, path), edit) }
	}
	third := checkpoint + "/raw_trace/r03"
	for name, test := range map[string]struct {
		apply func(t *testing.T, runs string)
		words []string
	}{
		"added": {func(t *testing.T, runs string) {
			must(t, os.CopyFS(filepath.Join(runs, third), os.DirFS(filepath.Join(runs, repeat))))
		}, words(third, "added")},
		"removed":    {func(t *testing.T, runs string) { must(t, os.RemoveAll(filepath.Join(runs, repeat))) }, words(repeat, "removed")},
		"event":      {edit(takeover+"/events.jsonl", replace("{", `{"new": 1, `)), words(takeover, "changed", "rows in events")},
		"trajectory": {edit(takeover+"/trajectory.json", replace("{", `{"new": 1, `)), words(takeover, "rows in trajectories")},
		"prompt":     {edit(takeover+"/prompt.md", replace(" ", "  ")), words(takeover, "rows in handoffs")},
		"patch":      {edit(predecessor+"/swebench_official/model.patch", replace("+", "++")), words(predecessor, "values of patch |")},
		"checkpoint": {edit(predecessor+"/lifecycle_checkpoints.json", replace(`"reason": "`, `"reason": "New. `)), words(predecessor, "rows in checkpoints")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runs := runsOf(testenv.Example(t))
			test.apply(t, runs)
			result := check(t, goodRelease(t), validate.Options{Source: runs})
			wantErrors(t, result, schema.SourceDiffers)
			wantFinding(t, result, schema.SourceDiffers, test.words...)
			if countOf(result, schema.SourceDiffers) != 1 {
				t.Errorf("more runs than one differ:\n%s", list(result))
			}
		})
	}
}

func TestUnreadableSource(t *testing.T) {
	runs := runsOf(testenv.Example(t))
	testenv.WriteFile(t, filepath.Join(runs, predecessor, "validation.json"), "{")
	result := check(t, goodRelease(t), validate.Options{Source: runs})
	wantErrors(t, result, schema.SourceUnreadable, schema.SourceDiffers)
	wantFinding(t, result, schema.SourceUnreadable, predecessor+"/validation.json")
}

func TestOnlyTheSourceShowsAThoroughForgery(t *testing.T) {
	dir := goodRelease(t)
	editEvents(t, dir, func(e events) events {
		e[2].EventJSON = withField(e[2].EventJSON, `"forged":true`)
		return e
	})
	releasetest.RecountRecords(t, dir)
	wantErrors(t, check(t, dir, validate.Options{}))
	wantFinding(t, check(t, dir, validate.Options{Source: runsOf(testenv.Example(t))}), schema.SourceDiffers, takeover, "rows in events")
}

// exportWith exports a copy of the example with another config.
func exportWith(t *testing.T, examples, config string) string {
	t.Helper()
	testenv.WriteFile(t, configOf(examples), config)
	out := filepath.Join(t.TempDir(), "release")
	must(t, exportFrom(examples, out))
	return out
}

func TestSourceFollowsTheManifestsSettings(t *testing.T) {
	examples, token := testenv.Example(t), testenv.Token("ghp_", 36)
	runs := runsOf(examples)
	editRaw(t, filepath.Join(runs, takeover, "prompt.md"), replace(" ", " "+token+" "))
	editRaw(t, filepath.Join(runs, takeover, "summary.json"), replace("{", `{"my_metric": 1,`))
	dir := exportWith(t, examples, `main_predecessor = "gemma"
licenses = {"toyworks/pagelet" = "Zlib"}
exclude = {"`+repeat+`" = "broken"}
allow = {summary_json = ["my_metric"]}
redact = {keep = ["`+token+`"]}`)
	wantErrors(t, check(t, dir, validate.Options{Source: runs}))

	// That export had no task list, so a new task is news.
	const added = "toyworks__pagelet-99/qwen/initial"
	testenv.WriteFile(t, filepath.Join(runs, added, "metadata.json"), `{"task_id": "toyworks__pagelet-99"}`)
	testenv.WriteFile(t, filepath.Join(runs, added, "events.jsonl"), "{}\n")
	wantFinding(t, check(t, dir, validate.Options{Source: runs}), schema.SourceDiffers, added, "added")
}

func TestSourceSaysWhenLiteralsMayBeTheCause(t *testing.T) {
	examples, literal := testenv.Example(t), "Project Nightjar"
	runs := runsOf(examples)
	editRaw(t, filepath.Join(runs, takeover, "prompt.md"), replace(" ", " "+literal+" "))
	testenv.WriteFile(t, filepath.Join(examples, "private.txt"), literal)
	dir := exportWith(t, examples, "redact = {literals_file = 'private.txt'}")

	wantErrors(t, check(t, dir, validate.Options{Source: runs, Config: configOf(examples)}))
	result := check(t, dir, validate.Options{Source: runs})
	wantFinding(t, result, schema.SourceDiffers, takeover, "literals", "--config")
	if strings.Contains(list(result), literal) {
		t.Errorf("a finding quotes the literal:\n%s", list(result))
	}
}

func TestSourceFindsTasksWhoseIDsHoldALiteral(t *testing.T) {
	examples, config := testenv.Example(t), "redact = {literals_file = 'private.txt'}"
	testenv.WriteFile(t, filepath.Join(examples, "private.txt"), "toyworks")
	dir := exportWith(t, examples, "tasks = 'study/selected.txt'\n"+config)

	// So it is when the task list was a flag of the export.
	testenv.WriteFile(t, configOf(examples), config)
	wantErrors(t, check(t, dir, validate.Options{Source: runsOf(examples), Config: configOf(examples)}))
}
