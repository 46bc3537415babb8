package logs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func TestConversationThatSwitchedItsModel(t *testing.T) {
	files := tree{}.addConversation("t", "1", "2")
	files["t/base_state.json"] = object{
		"agent": object{"llm": object{"model": "lab/m", "usage_id": "profile:m"}},
		"stats": with(nil, "usage_to_metrics", object{"default": metrics("1"), "profile:m": metrics("2"), "condenser": metrics("3"), "ask-agent-llm": metrics("4")}),
	}
	if run := files.export(t).wantRuns(map[string]string{"t/m/initial": "missing 5 2 200 -"})["t/m/initial"]; show(run.CondenserPromptTokens) != "100" {
		t.Errorf("the condenser used %s", show(run.CondenserPromptTokens))
	}
}

func TestSubagentsOfAConversationAreItsRecords(t *testing.T) {
	files := tree{}.addConversation("t", "1").addConversation("t/subagents/a", "delegated").addConversation("t/subagents/a/subagents/b", "passed on")
	files["t/subagents/a/events/event-00003-x.json"] = `{"kind": "cut sh`
	e := files.export(t)
	e.wantRuns(map[string]string{"t/m/initial": "missing 5 1 100 -"})
	e.wantLeftOut(map[string]string{})
	for _, text := range []string{"delegated", "passed on", "cut sh"} {
		if !strings.Contains(e.text(), text) {
			t.Errorf("%q was lost", text)
		}
	}
}

func TestConversationWithoutItsLastEvents(t *testing.T) {
	files := tree{}.addConversation("t", "1")
	state := files["t/base_state.json"].(object)
	files["t/base_state.json"] = with(state, "leaf_event_id", "m")
	files.export(t).wantNoFinding(schema.LogMissing)
	files["t/base_state.json"] = with(state, "leaf_event_id", "f00d")
	files.export(t).wantGap("t/m/initial", "event f00d")
}

func TestBenchmarkLineTakesModelAndTokensFromItsConversation(t *testing.T) {
	state := object{
		"agent": object{"llm": object{"model": "lab/routed"}}, "execution_status": "finished",
		"stats": with(nil, "usage_to_metrics", object{"default": metrics("1", "2"), "condenser": metrics("3")}),
	}
	line := with(evaluation("t"), "history", append(events("1", "2"), object{"kind": "ConversationStateUpdateEvent", "key": "full_state", "value": state}))
	e := tree{"output.jsonl": with(line, "metrics", metrics("1", "2", "3"))}.export(t)
	e.wantNoFinding(schema.RowImplausible)
	if run := e.wantRuns(map[string]string{"t/routed/initial": "missing 6 2 200 -"})["t/routed/initial"]; show(run.CondenserPromptTokens) != "100" {
		t.Errorf("the condenser used %s", show(run.CondenserPromptTokens))
	}
}

func TestBenchmarkLinesMadeFromHarborTrials(t *testing.T) {
	files := tree{"output.jsonl": object{"instance_id": "t", "history": []any{}, "test_result": with(nil, "rewards.reward", 1)}}
	files.export(t).wantRuns(map[string]string{"t/openhands/initial": "resolved 0 0 - -"})

	files["harbor_output/job/t__x/result.json"] = with(trialResult("lab/t"), "verifier_result.rewards.reward", 1)
	files["harbor_output/job/t__x/agent/trajectory.json"] = atif("lab/m", "1")
	e := files.export(t)
	e.wantRuns(map[string]string{"lab_t/m/initial": "resolved 2 1 100 -"})
	e.wantLeftOut(map[string]string{"output.jsonl": "duplicate_log"})
}

func TestArchivesThatMayHoldTheOnlyCopy(t *testing.T) {
	files := tree{"batch/output.jsonl": lines(evaluation("whole", "1"), with(with(evaluation("failed"), "history", nil), "error", "timed out"))}
	for _, name := range []string{"batch/conversations/whole", "batch/conversations/failed", "batch", "other batch", "named", "notes/figures"} {
		files[name+".tar.gz"] = gzipped("archive")
	}
	var got []string
	for _, finding := range tryExport(t, export.Options{Runs: files.write(t), ConfigText: "[exclude]\n\"named.tar.gz\" = \"old\"", DryRun: true}).Findings {
		got = append(got, string(finding.Code)+" "+finding.Path)
	}
	if want := []string{"run_not_canonical batch/conversations/failed.tar.gz", "run_not_canonical other batch.tar.gz"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
