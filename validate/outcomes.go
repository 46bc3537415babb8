package validate

import (
	"fmt"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/study/grading"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// checkVerdict checks the outcome and resolved columns of a run or a checkpoint.
func checkVerdict(scan *scanner, validation jsonscan.Value, task string, outcome schema.Outcome, resolved *bool) {
	switch want := grading.Outcome(validation, task, scan.manifest.Benchmark); {
	case outcome != want:
		scan.reject(schema.OutcomeInconsistent, "outcome", hintEdited, "the row says %s, but its validation_json gives %s", show(outcome), show(want))
	case !same(resolved, want.Verdict()):
		scan.reject(schema.OutcomeInconsistent, "resolved", hintEdited, "the row says %s, but the outcome %s makes it %s", show(resolved), show(want), show(want.Verdict()))
	}
}

func checkRunOutcome(scan *scanner, row *schema.Run, validation jsonscan.Value) {
	checkVerdict(scan, validation, row.InstanceID, row.Outcome, row.Resolved)
	if present := validation.Kind() != jsonscan.Absent; row.HasValidation != present {
		scan.reject(schema.OutcomeInconsistent, "has_validation", hintEdited, "the row says %t, but its validation_json makes it %t", row.HasValidation, present)
	}
	if passed := validation.Get("passed").Bool(); !same(row.ValidationPassed, passed) {
		scan.reject(schema.OutcomeInconsistent, "validation_passed", hintEdited, "the row says %s, but its validation_json says %s", show(row.ValidationPassed), show(passed))
	}
}

// checkSummary warns if the harness's summary was written before the run's
// files last changed. A figure that either side lacks is no disagreement.
func checkSummary(scan *scanner, row *schema.Run, summary jsonscan.Value) {
	var stale []string
	compare := func(field string, cell *int64) {
		if recorded := summary.Get(field).Int(); recorded != nil && cell != nil && *recorded != *cell {
			stale = append(stale, fmt.Sprintf("%s is %s, not %s", field, show(recorded), show(cell)))
		}
	}
	compare("events", row.AgentEvents)
	compare("prompt_tokens", row.PromptTokens)
	compare("completion_tokens", row.CompletionTokens)
	if recorded := summary.Get("official_resolved"); recorded.Kind() != jsonscan.Absent && staleVerdict(recorded.Bool(), row.Outcome) {
		stale = append(stale, fmt.Sprintf("official_resolved is %s, but the outcome is %s", show(recorded.Bool()), show(row.Outcome)))
	}
	if len(stale) > 0 {
		scan.remark(schema.SummaryStale, "summary_json", "use the columns, which come from the run's own files, or have the harness write summary.json again",
			"the summary disagrees with the run: %s", strings.Join(stale, "; "))
	}
}

// staleVerdict allows a summary to say either false or null of a patch that was never tested.
func staleVerdict(recorded *bool, outcome schema.Outcome) bool {
	if outcome == schema.Resolved || outcome == schema.Unresolved {
		return !same(recorded, outcome.Verdict())
	}
	return orZero(recorded)
}
