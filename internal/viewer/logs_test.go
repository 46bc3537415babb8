package viewer

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

func TestABatchWithoutTakeoversDoesNotSpeakOfThem(t *testing.T) {
	files := map[string]string{}
	for trial, reward := range map[string]string{"sort__a": "0.25", "sort__b": "1"} {
		files[trial+"/result.json"] = fmt.Sprintf(`{"trial_name":%q,"task_name":"sort","config":{"agent":{"model_name":"lab/heron"}},"verifier_result":{"rewards":{"reward":%s}}}`, trial, reward)
		files[trial+"/agent/trajectory.json"] = fmt.Sprintf(`{"schema_version":"ATIF-v1.7","agent":{"name":"shell","version":"1"},"steps":[
			{"step_id":1,"source":"user","message":"Sort the file."},
			{"step_id":2,"source":"agent","message":"Trial %s.","tool_calls":[{"tool_call_id":"a","function_name":"bash_command","arguments":{"keystrokes":"sort names\n"}}],
				"observation":{"results":[{"source_call_id":"a","content":"Ada"}]}}]}`, trial)
	}
	pages := crawl(t, open(t, exported(t, export.Options{Runs: testenv.Tree(t, files)})))
	delete(pages, "/assets/viewer.css")
	for _, page := range pages {
		lacks(t, strings.ToLower(page), "takeover", "predecessor", "successor", "handoffs", "checkpoint", "swe-bench", "openhands")
	}
	shows(t, pages["/"], "Runs 2 Events 4 Resolved 1", "heron 1 / 2")
	shows(t, pages["/runs"], "Attempt Outcome Reward Events", "sort heron unresolved 0.25 2", "sort heron r02 resolved 1 2")
	shows(t, pages["/runs/sort/heron/initial"], "Reward 0.25", "Sort the file.", "Trial sort__a. sort names", "Ada", "The verifier gave a reward of 0.25")
	shows(t, pages["/runs/sort/heron/initial_r02"], "heron · r02 resolved", "Trial sort__b.")
}

func TestALinkedTakeoversCopiedRecordsAreNotItsOwn(t *testing.T) {
	study := filepath.Join(testenv.Root(), "examples", "linked")
	pages := crawl(t, open(t, exported(t, export.Options{Runs: study + "/logs", Links: study + "/links.csv", Config: study + "/config.toml"})))
	shows(t, pages["/runs/slug-spaces/heron/initial"], "heron · predecessor", "⚑ step 7", "Checkpoint step 7 2 takeovers")
	shows(t, pages["/runs/slug-spaces/heron_to_otter/handoff/full_history/r01"], "Events 6 after 8 copied", "8 records copied from earlier work")
	shows(t, pages["/handoffs/slug-spaces/heron/step_7"], "heron’s handoff: step 7", "1 failed, 2 passed",
		"repo only resolved Events 14", "↻ 4 of 6 actions",
		"full history resolved Events −57% 6", "A copy of 8 records of the predecessor", "↻ 1 of 3 actions Edit")
}
