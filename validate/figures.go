package validate

import (
	"cmp"
	"math"
	"time"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// checkCounts checks the run's tokens and other counts.
func (c runCells) checkCounts(scan *scanner) {
	for _, count := range []struct {
		column string
		cell   *int64
	}{
		{"agent_events", c.AgentEvents}, {"trajectory_events", c.TrajectoryEvents}, {"tool_calls", c.ToolCalls},
		{"prompt_tokens", c.PromptTokens}, {"completion_tokens", c.CompletionTokens},
		{"condenser_prompt_tokens", c.CondenserPromptTokens}, {"condenser_completion_tokens", c.CondenserCompletionTokens},
		{"last_prompt_tokens", c.LastPromptTokens}, {"last_completion_tokens", c.LastCompletionTokens},
		{"repeated_actions", c.RepeatedActions}, {"actions_before_edit", c.ActionsBeforeEdit},
	} {
		if orZero(count.cell) < 0 {
			scan.doubt(count.column, "%s is a negative count", show(count.cell))
		}
	}
	isSaved := c.PromptTokens != nil || c.CompletionTokens != nil
	if isSaved && scan.tables[scan.table].has("last_prompt_tokens") && (!same(c.PromptTokens, c.LastPromptTokens) || !same(c.CompletionTokens, c.LastCompletionTokens)) {
		scan.reject(schema.RowCountMismatch, "last_prompt_tokens", hintEdited, "the last token counts are not those of prompt_tokens and completion_tokens")
	}
}

// clockTolerance covers the rounding of durations, and their being taken from two clocks.
const clockTolerance = time.Second

func (c runCells) checkSeconds(scan *scanner) {
	for column, cell := range map[string]*float64{"agent_seconds": c.AgentSeconds, "total_seconds": c.TotalSeconds} {
		switch seconds := orZero(cell); {
		case math.IsNaN(seconds) || math.IsInf(seconds, 0):
			scan.contradict(column, "%v is not a duration; an unknown one is null", seconds)
		case seconds < 0:
			scan.doubt(column, "%v is a negative duration", seconds)
		}
	}
	if c.AgentSeconds != nil && c.TotalSeconds != nil && *c.TotalSeconds >= 0 && *c.TotalSeconds+clockTolerance.Seconds() < *c.AgentSeconds {
		scan.doubt("total_seconds", "the whole run took %v seconds, but its agent alone %v", *c.TotalSeconds, *c.AgentSeconds)
	}
}

// checkTimings checks the columns that come from the harness's timings, or else from its summary.
func (c runCells) checkTimings(scan *scanner) {
	// A duration that checkSeconds has reported is not reported again, and redaction makes text of a number that holds a literal.
	isComparable := func(cell *float64, fields ...jsonscan.Value) bool {
		for _, field := range fields {
			if field.Kind() == jsonscan.String {
				return false
			}
		}
		return orZero(cell) >= 0 && !math.IsInf(orZero(cell), 0)
	}
	timed, summed := c.timings.Get("phases", "openhands_agent", "duration_seconds"), c.summary.Get("agent_seconds")
	if isComparable(c.AgentSeconds, timed, summed) {
		checkCopy(scan, "agent_seconds", c.AgentSeconds, cmp.Or(timed.Float(), summed.Float()), "timings_json or summary_json")
	}
	// A total that cannot be the run's is left out, in favour of the summary's or of none.
	timed, summed = c.timings.Get("total_seconds"), c.summary.Get("total_seconds")
	if c.TotalSeconds != nil && isComparable(c.TotalSeconds, timed, summed) && !same(c.TotalSeconds, summed.Float()) {
		checkCopy(scan, "total_seconds", c.TotalSeconds, cmp.Or(timed.Float(), summed.Float()), "timings_json or summary_json")
	}

	text := c.timings.Get("started_at").String()
	started, ended := agentlog.ParseTime(text), agentlog.ParseTime(c.timings.Get("ended_at").String())
	// The column is null, as the total is, where the timings are those of a later grading; or where the time has a form that version 0.1.0 did not read.
	_, notStandard := time.Parse(time.RFC3339, text)
	if !redacted(text) && (c.StartedAt != nil || notStandard == nil && c.TotalSeconds != nil) {
		checkCopy(scan, "started_at", timeText(c.StartedAt), timeText(started), "timings_json")
	}
	if started != nil && ended != nil && ended.Add(clockTolerance).Before(*started) {
		scan.doubt("timings_json", "the run ended at %s, before it started at %s", *timeText(ended), *timeText(started))
	}
}

func timeText(t *time.Time) *string {
	if t == nil {
		return nil
	}
	return new(t.UTC().Format(time.RFC3339Nano))
}

// testCounts is how many tests of one group passed.
type testCounts struct {
	// group is fail_to_pass or pass_to_pass.
	group          string
	success, total *int64
}

var testGroups = []string{"fail_to_pass", "pass_to_pass"}

func testCountsIn(summary jsonscan.Value, group string) testCounts {
	return testCounts{group, summary.Get(group + "_success").Int(), summary.Get(group + "_total").Int()}
}

// checkPlausible warns of counts that cannot be true of work with that outcome, and reports whether it did not.
func (t testCounts) checkPlausible(scan *scanner, column string, outcome schema.Outcome) bool {
	known := t.success != nil && t.total != nil
	switch {
	case orZero(t.success) < 0 || orZero(t.total) < 0:
		scan.doubt(column, "%s of %s %s tests is a negative count", show(t.success), show(t.total), t.group)
	case known && *t.success > *t.total:
		scan.doubt(column, "%s %s tests passed, of only %s", show(t.success), t.group, show(t.total))
	case known && *t.success < *t.total && outcome == schema.Resolved:
		scan.doubt(column, "the work is resolved, but only %s of %s %s tests passed", show(t.success), show(t.total), t.group)
	default:
		return true
	}
	return false
}
