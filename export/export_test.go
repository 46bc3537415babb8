package export_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

const gemma = "openai/google/gemma-4-31B-it"

func TestSameInputGivesSameBytes(t *testing.T) {
	f := newFixture(t)
	sources := contents(t, f.Runs)
	f.Jobs = 1
	if result := f.mustExport(); len(result.Findings) > 0 {
		t.Errorf("the example has findings: %+v", result.Findings)
	}
	first := contents(t, f.Out)

	moved := filepath.Join(t.TempDir(), "étude 2", "runs")
	if err := os.CopyFS(moved, os.DirFS(f.Runs)); err != nil {
		t.Fatal(err)
	}
	if paths := changed(sources, contents(t, f.Runs)); len(paths) > 0 {
		t.Errorf("the export changed %q", paths)
	}
	f.Runs, f.Out, f.Jobs = moved, filepath.Join(t.TempDir(), "jeu de données"), 7
	f.mustExport()
	if paths := changed(first, contents(t, f.Out)); len(paths) > 0 {
		t.Errorf("these differ: %q", paths)
	}
}

func TestOneRunChangesOnlyItsTasksShards(t *testing.T) {
	f := newFixture(t)
	f.mustExport()
	before := contents(t, f.Out)
	f.append(takeover+"/events.jsonl", `{"event_type": "NewKindOfEvent"}`+"\n")
	f.mustExport()
	want := []string{"README.md", "SHA256SUMS", "data/events/data-00000.parquet", "data/runs/data-00000.parquet", "manifest.json"}
	if diff := cmp.Diff(want, changed(before, contents(t, f.Out))); diff != "" {
		t.Error(diff)
	}
}

func TestErrorsAreCollectedAndLeaveTheOldRelease(t *testing.T) {
	const (
		lost   = "toyworks__pagelet-12/qwen_to_gemma/post_first_validation_result/raw_trace/r02"
		broken = "toyworks__pagelet-31/qwen/initial"
	)
	f := newFixture(t)
	f.mustExport()
	before := contents(t, filepath.Dir(f.Out))
	f.replace(takeover+"/state.json", gemma, "openai/other")
	f.remove(lost)
	testenv.WriteFile(t, f.path(broken+"/validation.json"), "{\n  \"passed\": tru")

	result := f.export()
	f.wantFinding(result, schema.ModelMismatch, takeover, "openai/other")
	f.wantFinding(result, schema.CoverageMismatch, "", "repeated_takeovers")
	if finding := f.wantFinding(result, schema.SourceUnreadable, broken, "line 2, column 16"); finding.Path != broken+"/validation.json" {
		t.Errorf("got %+v", finding)
	}
	if result.OK || result.Written {
		t.Errorf("got %+v", result)
	}
	for _, path := range changed(before, contents(t, filepath.Dir(f.Out))) {
		if !strings.HasPrefix(path, "study/") {
			t.Errorf("a failed export changed %s", path)
		}
	}
}

func TestModelChangedInOneEvent(t *testing.T) {
	f := newFixture(t)
	f.append(takeover+"/events.jsonl", `{"raw": {"key": "full_state", "value": {"agent": {"llm": {"model": "openai/other"}}}}}`)
	if finding := f.wantFinding(f.export(), schema.ModelMismatch, takeover, "openai/other"); finding.EventIndex == nil {
		t.Errorf("the event is not named: %+v", finding)
	}
}

func TestUnpinnedLabelMustHaveOneModel(t *testing.T) {
	f := newFixture(t)
	f.setConfig("[models]")
	result := f.mustExport()
	if f.wantFinding(result, schema.ModelUnpinned, "", "gemma"); result.Manifest.Models["gemma"] != gemma {
		t.Errorf("got %v", result.Manifest.Models)
	}
	for _, name := range []string{"/state.json", "/events.jsonl"} {
		f.replace(takeover+name, gemma, "openai/a-model")
	}
	f.remove(takeover + "/trajectory.json")
	f.wantFinding(f.export(), schema.ModelMismatch, takeover, "openai/a-model")
}

func TestExcludeAndAccept(t *testing.T) {
	f := newFixture(t)
	f.replace(takeover+"/metadata.json", "_step_", "_older_step_")
	f.remove(takeover + "/handoff_raw_trace.json")
	f.setConfig("")
	f.wantFinding(f.export(), schema.CheckpointMissing, takeover, "")

	f.setConfig("[accept]\n\"" + takeover + "\" = \"rerun in /home/zorbik/x <b>\"\n\"typo\" = \"x\"")
	result := f.mustExport()
	f.wantFinding(result, schema.ConfigUnused, "", "typo")
	want := []schema.Exception{{RunID: takeover, Reason: "rerun in /home/<REDACTED_USER>/x <b>"}}
	if diff := cmp.Diff(want, result.Manifest.Accepted); diff != "" {
		t.Error(diff)
	}
	if card := testenv.ReadFile(t, filepath.Join(f.Out, "README.md")); !strings.Contains(card, "/x &lt;b&gt;") {
		t.Error("the card does not show the reason as text")
	}

	f.setConfig("[exclude]\n\"toyworks__pagelet-12/qwen_to_gemma\" = \"lost\"")
	result = f.mustExport()
	if len(result.Manifest.ExcludedByConfig) != 9 || len(rows[schema.Run](f, takeover)) > 0 ||
		!slices.Contains(result.Excluded, export.Excluded{Path: takeover, Reason: "excluded_by_config"}) {
		t.Errorf("got %+v", result.Manifest.ExcludedByConfig)
	}
}

func TestMisspeltMainPredecessor(t *testing.T) {
	f := newFixture(t)
	f.setConfig(`main_predecessor = "qwn"`)
	if result := f.export(); result.Written {
		t.Error("every takeover was exported as a robustness takeover")
	}
}

func TestUnknownFieldsAreDroppedUnlessAllowed(t *testing.T) {
	f := newFixture(t)
	for _, run := range []string{predecessor, takeover} {
		f.edit(run+"/summary.json", func(text string) string { return `{"my_metric": 0.50,` + text[1:] })
	}
	if finding := f.wantFinding(f.mustExport(), schema.FieldDropped, predecessor, "my_metric"); finding.Count != 2 {
		t.Errorf("got %+v", finding)
	}
	if summary := rows[schema.Run](f, takeover)[0].SummaryJSON; strings.Contains(string(summary), "my_metric") {
		t.Errorf("got %s", summary)
	}
	f.setConfig("[allow]\nsummary_json = [\"my_metric\"]")
	f.mustExport()
	if summary := rows[schema.Run](f, takeover)[0].SummaryJSON; !strings.HasPrefix(string(summary), `{"my_metric":0.50,`) {
		t.Errorf("got %s", summary)
	}
}

func TestEveryStringIsRedacted(t *testing.T) {
	f := newFixture(t)
	token, learnt := testenv.Token("hf_", 34), testenv.Token("", 32)
	f.setConfig("[dataset]\ndescription = \"" + token + "\"\nauthors = [\"" + token + "\"]\ncopyright = \"" + token + "\"")
	// Only a task that is not exported shows that the second value is a key.
	testenv.WriteFile(t, f.path("toyworks__pagelet-7/qwen/initial/state.json"), `{"agent": {"llm": {"model": "m", "api_key": "`+learnt+`"}}}`)
	secrets := token + " " + learnt
	f.append(takeover+"/prompt.md", secrets)
	f.append(takeover+"/swebench_official/model.patch", secrets)
	f.append(takeover+"/events.jsonl", `{"event_type": "`+token+`", "raw": {"tool_name": "`+learnt+`"}}`+"\n"+`{"cut": "\n`+secrets)
	f.replace(takeover+"/metadata.json", `"difficulty": "`, `"`+token+`": 1, "difficulty": "`+secrets+" ")
	f.replace(predecessor+"/lifecycle_checkpoints.json", `"reason": "`, `"reason": "`+secrets+" ")
	f.replace(predecessor+"/lifecycle_checkpoints.json", `"modified_source_files": [`, `"modified_source_files": ["`+secrets+`", `)

	result := f.mustExport()
	everything, err := json.Marshal([]any{
		result, contents(t, f.Out), rows[schema.Run](f, ""), rows[schema.Event](f, ""),
		rows[schema.TrajectoryEvent](f, ""), rows[schema.Handoff](f, ""), rows[schema.Checkpoint](f, ""),
	})
	if err != nil || strings.Contains(string(everything), token) || strings.Contains(string(everything), learnt) {
		t.Errorf("a secret is left, or %v", err)
	}
	if !*rows[schema.Run](f, takeover)[0].PatchRedacted || *rows[schema.Run](f, predecessor)[0].PatchRedacted {
		t.Error("patch_redacted does not tell which patch changed")
	}
}

func TestDryRunAndCancellationWriteNothing(t *testing.T) {
	f := newFixture(t)
	before := contents(t, filepath.Dir(f.Out))
	f.DryRun = true
	if result := f.export(); !result.OK || result.Written || result.Coverage[schema.MainTakeovers] != 12 || len(result.Excluded) == 0 {
		t.Errorf("got %+v", result)
	}
	for _, stopAt := range []string{"learning", "exporting", "validating"} {
		ctx, cancel := context.WithCancel(t.Context())
		f.DryRun, f.Progress = false, func(stage string, done, _ int) {
			if stage == stopAt && done == 1 {
				cancel()
			}
		}
		if _, err := export.Run(ctx, f.Options); !errors.Is(err, context.Canceled) {
			t.Errorf("stopped while %s: got %v", stopAt, err)
		}
		cancel()
	}
	if paths := changed(before, contents(t, filepath.Dir(f.Out))); len(paths) > 0 {
		t.Errorf("wrote %q", paths)
	}
}
