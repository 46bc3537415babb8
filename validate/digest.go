package validate

import (
	"fmt"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// leading returns the log that speaks for the run: its events, unless only its trajectory has records.
func (r *run) leading() *recordClaim {
	if r.trajectory.count != nil && orZero(r.events.count) == 0 {
		return &r.trajectory
	}
	return &r.events
}

// canRead is false for records in a format of a later version. The harness's events have only one format.
func (l *eventLog) canRead(r *run) bool {
	return l.table == eventRecords.table || slices.Contains(knownFormats, r.format)
}

// checkAgainstRecords checks what a run's other rows repeat of its records in this table.
func (l *eventLog) checkAgainstRecords(r *run, found *tally) {
	if l.table == eventRecords.table && r.fromHarness {
		l.checkDiffs(r, found.echoes)
	} else if events := r.events.found; events != nil && !events.faulty && found.echoes.firstAction.contradicts(events.echoes.firstAction) {
		l.doubtRun(r, l.table, "event_json", "the run's first action is another here than in events, so the two logs are not of one run")
	}
	if l.claim(r) != r.leading() {
		return
	}
	l.checkEchoes(r, found.echoes)
	// Version 0.1.0 drew nothing from a trajectory.
	if !r.early || l.table == eventRecords.table {
		l.checkDigest(r, &found.digest)
	}
}

// checkDigest checks the columns of a run that are drawn from its records.
// Where the records say nothing, the saved state or the run error has filled them.
func (l *eventLog) checkDigest(r *run, digest *agentlog.Digest) {
	reject := func(code schema.Code, column string, got, want any) {
		l.fail(schema.Finding{
			Code: code, RunID: r.id, Table: nameOf[schema.Run](), Column: column, Hint: hintEdited,
			Message: fmt.Sprintf("the row says %s, but the run's records give %s", show(got), show(want)),
		})
	}
	calls, usage := digest.ToolCalls, digest.Usage
	if r.early && orZero(r.toolCalls) != calls {
		calls -= digest.DelegatedCalls()
	}
	if r.early && (!same(r.lastUsage.Prompt, usage.Prompt) || !same(r.lastUsage.Completion, usage.Completion)) {
		usage = digest.StateUsage
	}

	if orZero(r.toolCalls) != calls {
		reject(schema.RowCountMismatch, "tool_calls", r.toolCalls, calls)
	}
	if digest.Status != nil && !same(r.status, digest.Status) {
		reject(schema.OutcomeInconsistent, "execution_status", r.status, digest.Status)
	}
	switch {
	case digest.ErrorCode != nil && !same(r.errorCode, digest.ErrorCode):
		reject(schema.OutcomeInconsistent, "error_code", r.errorCode, digest.ErrorCode)
	case digest.ErrorCode != nil, l.fromPublished, !r.stated.known:
	case (r.stated.errorType != nil || !r.hasRunError) && !sameText(orZero(r.errorCode), orZero(r.stated.errorType)):
		l.contradictRun(r, nameOf[schema.Run](), "error_code", "the row says %s, but the run's records give none, and its run_error_json %s", show(r.errorCode), show(r.stated.errorType))
	}
	if !r.savedUsage && !same(r.lastUsage.Prompt, usage.Prompt) {
		reject(schema.RowCountMismatch, "last_prompt_tokens", r.lastUsage.Prompt, usage.Prompt)
	}
	if !r.savedUsage && !same(r.lastUsage.Completion, usage.Completion) {
		reject(schema.RowCountMismatch, "last_completion_tokens", r.lastUsage.Completion, usage.Completion)
	}
}
