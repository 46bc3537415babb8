package validate_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/publishedtest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

// exported returns the folder of an export that must succeed.
func exported(t *testing.T, options export.Options) string {
	t.Helper()
	options.Out = filepath.Join(t.TempDir(), "release")
	result, err := export.Run(t.Context(), options)
	if must(t, err); !result.OK {
		t.Fatalf("the export failed: %+v", result.Findings)
	}
	return options.Out
}

// linkedStudy returns the options that export the example of another agent's logs.
func linkedStudy() export.Options {
	linked := filepath.Join(testenv.Root(), "examples", "linked")
	return export.Options{Runs: filepath.Join(linked, "logs"), Links: filepath.Join(linked, "links.csv"), Config: configOf(linked)}
}

func TestAnotherAgentsLogs(t *testing.T) {
	study := linkedStudy()
	dir := exported(t, study)
	wantClean(t, check(t, dir, validate.Options{Source: study.Runs, Links: study.Links, Config: study.Config}))
	wantFinding(t, check(t, dir, validate.Options{Source: study.Runs}), schema.SourceDiffers, "removed", "--links")

	releasetest.EditRows(t, dir, func(runs []*schema.Run) []*schema.Run {
		runs[0].PromptTokens, runs[0].LastPromptTokens = new(int64(1)), new(int64(1))
		runs[1].HasRunError = true
		return runs
	})
	result := check(t, dir, validate.Options{})
	wantFinding(t, result, schema.RowCountMismatch, "last_prompt_tokens")
	wantFinding(t, result, schema.OutcomeInconsistent, "has_run_error")
}

func TestAReleaseAsTheSource(t *testing.T) {
	whole := goodRelease(t)
	subset := exported(t, export.Options{Runs: whole, Tasks: writeConfig(t, task)})
	wantClean(t, check(t, subset, validate.Options{Source: whole}))

	editRun(t, whole, takeover, func(r *schema.Run) { r.Patch = new(*r.Patch + "+more\n") })
	wantFinding(t, check(t, subset, validate.Options{Source: whole}), schema.SourceDiffers, takeover, "values of patch")
}

func TestOneOfSeveralSources(t *testing.T) {
	examples, other := testenv.Example(t), t.TempDir()
	must(t, os.Rename(filepath.Join(runsOf(examples), task), filepath.Join(other, task)))
	dir := exported(t, export.Options{Runs: runsOf(examples), Add: []string{other}, Config: configOf(examples)})
	result := check(t, dir, validate.Options{Source: other})
	wantClean(t, result)
	wantNotChecked(t, result, "9 runs that this source does not give")
}

func TestPublishedNames(t *testing.T) {
	runs := runsOf(testenv.Example(t))
	dir := exported(t, export.Options{Runs: runs, ConfigText: "dataset = {published_names = true}"})
	wantErrors(t, check(t, dir, validate.Options{Source: runs}))

	firstEdited(func(h *schema.Handoff) { h.RenderedPrompt = new("Another prompt.") })(t, dir)
	wantFinding(t, check(t, dir, validate.Options{Quick: true}), schema.RowInconsistent, "rendered_prompt")
}

func TestAnExportOfThePublishedDataset(t *testing.T) {
	download := publishedtest.From(t, goodRelease(t)).Write(t)
	result := check(t, exported(t, export.Options{Runs: download}), validate.Options{Source: download})
	wantErrors(t, result)
	if countOf(result, schema.RowImplausible) > 0 {
		t.Errorf("an unknown cell is taken for an odd one:\n%s", list(result))
	}
}
