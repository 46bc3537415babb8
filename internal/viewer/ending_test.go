package viewer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/publishedtest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// withRuns returns a copy of the example in which each edit has changed the takeover with that view and attempt.
func withRuns(t *testing.T, edits map[string]func(*schema.Run)) string {
	t.Helper()
	dir := releasetest.Copy(t, example)
	releasetest.EditRows(t, dir, func(rows []*schema.Run) []*schema.Run {
		for _, row := range rows {
			if edit := edits[strings.TrimPrefix(row.RunID, takeoversID)]; edit != nil {
				edit(row)
			}
		}
		return rows
	})
	return dir
}

func kill(row *schema.Run) {
	row.Outcome, row.Resolved, row.HasValidation, row.ExecutionStatus = schema.Missing, nil, false, new("running")
	row.AgentSeconds, row.Patch, row.ValidationJSON, row.SummaryJSON = nil, nil, nil, nil
}

func crash(row *schema.Run) {
	kill(row)
	row.HasRunError, row.ErrorCode = true, new("Stuck")
}

func TestAKilledRunIsCalledStopped(t *testing.T) {
	v := open(t, withRuns(t, map[string]func(*schema.Run){"raw_trace/r01": kill}))
	page := get(t, v, "/runs/"+takeoversID+"raw_trace/r01")
	shows(t, page, "stopped before it finished", "Outcome", "the run was stopped before it finished", "Status stopped", "Patch: not recorded")
	lacks(t, page, "Status running")
	shows(t, get(t, v, "/runs?ending=stopped"), "1 run:", "raw trace r01 missing grade stopped")
	shows(t, get(t, v, "/handoffs"), "8 1 stopped")
	if !strings.Contains(get(t, v, "/handoffs"), "raw trace: missing grade, stopped before it finished") {
		t.Error("the list of handoffs does not say that the run was stopped")
	}
	shows(t, get(t, v, handoffPath), "raw trace missing grade There is no verdict: the run was stopped before it finished. Events 11",
		"Patch not recorded summary notes resolved Events −")
}

func TestTheGradersFaultIsNamed(t *testing.T) {
	fault := func(validation string) func(*schema.Run) {
		return func(row *schema.Run) {
			row.Outcome, row.Resolved, row.ValidationJSON = schema.EvaluationError, nil, []byte(validation)
		}
	}
	v := open(t, withRuns(t, map[string]func(*schema.Run){
		"raw_trace/r01":     fault(`{"exit_code":1,"error":{"message":"No space left"}}`),
		"summary_notes/r01": fault(`{"report":{"error_ids":["toyworks__pagelet-12"]}}`),
	}))
	shows(t, get(t, v, "/runs/"+takeoversID+"raw_trace/r01"), "the grader crashed (exit code 1). No space left")
	shows(t, get(t, v, "/runs/"+takeoversID+"summary_notes/r01"), "the grader listed the task as an error")
	shows(t, get(t, v, handoffPath), "the grader crashed", "the grader listed the task as an error")
}

func TestNoPercentageIsGivenAgainstARunThatWasCutShort(t *testing.T) {
	for want, edit := range map[string]func(*schema.Run){"ended in an error": crash, "was stopped before it finished": kill} {
		page := get(t, open(t, withRuns(t, map[string]func(*schema.Run){"repo_only/r01": edit})), handoffPath)
		shows(t, page, "The repo only run "+want+", so costs are not compared with it", "raw trace resolved Events 11")
		if changes := matches(visible(page), `([+−]\d+%)`); changes != nil {
			t.Errorf("the page has the changes %v", changes)
		}
	}
}

func TestTheOutcomeHasTheErrorsDetailFromAnyPage(t *testing.T) {
	records := slices.Repeat([]string{output("fine")}, eventsPerPage)
	dir := withRecords(t, append(records, `"raw":{"kind":"ConversationErrorEvent","code":"Limit","detail":"Only 9 turns are allowed."}`)...)
	releasetest.EditRows(t, dir, func(rows []*schema.Run) []*schema.Run {
		row := rows[slices.IndexFunc(rows, func(row *schema.Run) bool { return row.RunID == predecessorID })]
		crash(row)
		row.RunErrorJSON = []byte(`{"message":"It ended with an error"}`)
		return rows
	})
	page := get(t, open(t, dir), "/runs/"+predecessorID)
	shows(t, page, "Outcome", "Limit at event 500 Only 9 turns are allowed. It ended with an error")
	if !strings.Contains(page, "?page=2#e500") {
		t.Error("the outcome does not link to the event")
	}
}

func TestTheRecordedStudysEndings(t *testing.T) {
	const requests, pytest, kind = "psf__requests-6028/", "pytest-dev__pytest-10051/", "/post_first_validation_result/"
	study := testenv.RecordedStudy(t)
	dir := exported(t, export.Options{Runs: study + "/runs", Tasks: study + "/selected.txt"})
	v, download := open(t, dir), open(t, publishedtest.From(t, dir).Write(t))
	shows(t, get(t, download, "/runs?ending=stopped"), "1 run:", "structured notes r02")
	for id, want := range map[string]string{
		requests + "qwen_to_qwen" + kind + "structured_notes/r02": "the run was stopped before it finished",
		requests + "qwen_to_qwen" + kind + "summary_notes/r02":    "the grader crashed",
		pytest + "qwen_to_devstral" + kind + "raw_trace/r02":      "the grader listed the task as an error",
		requests + "qwen_to_gemma" + kind + "raw_trace/r02":       "Agent reached maximum iterations limit (9).",
	} {
		shows(t, get(t, v, "/runs/"+id), "Outcome", want)
		shows(t, get(t, download, "/runs/"+id), "Outcome", want)
	}
	lacks(t, get(t, v, "/runs/"+requests+"qwen/initial"), "No changes.")
	lacks(t, get(t, v, fmt.Sprintf("/handoffs/%sqwen/post_first_validation_result_step_24?successor=qwen&attempt=r02", requests)), "+150%", "Patch None")
}
