package validate

import (
	"cmp"
	"fmt"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog"
	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/openhands"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// leading returns the log that speaks for the run: its events, unless only its trajectory has records.
func (r *run) leading() *recordClaim {
	if r.trajectory.count != nil && orZero(r.events.count) == 0 {
		return &r.trajectory
	}
	return &r.events
}

// echoes holds what the records of a harness's run repeat of its other rows.
type echoes struct {
	// prompt is the first message from the user, and firstAction the id of the first action.
	prompt, firstAction textPrint
	// diffs holds the repository's diff at the step of each checkpoint that a record has.
	diffs map[*checkpoint]textPrint
}

// maxEchoedCheckpoints is far above the harness's three, and bounds the work for each record.
const maxEchoedCheckpoints = 100

func (l *eventLog) noteEchoes(record jsonscan.Value, described *schema.Event, index int64, r *run, e *echoes) {
	form := openhands.Native
	if l.table == eventRecords.table {
		form = openhands.Wrapped
	}
	switch kind := orZero(described.EventType); {
	case kind == "MessageEvent" && !e.prompt.known && orZero(described.Source) == "user":
		e.prompt = printOf(new(form.NewDecoder().Decode(record).Text))
	case kind == "ActionEvent" && !e.firstAction.known:
		e.firstAction = printOf(form.Event(record).Native.Get("id").Text())
	}
	if form != openhands.Wrapped {
		return
	}
	for _, frozen := range r.checkpoints[:min(len(r.checkpoints), maxEchoedCheckpoints)] {
		if frozen.step != nil && *frozen.step == *cmp.Or(record.Get("step").Int(), &index) && !e.diffs[frozen].known {
			if e.diffs == nil {
				e.diffs = map[*checkpoint]textPrint{}
			}
			e.diffs[frozen] = printOf(record.Get("git", "diff").Text())
		}
	}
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
	if r.prompt.contradicts(found.echoes.prompt) {
		l.doubtRun(r, nameOf[schema.Handoff](), "prompt", "the prompt is not the first message in the run's records")
	}
	// Version 0.1.0 drew nothing from a trajectory.
	if !r.early || l.table == eventRecords.table {
		l.checkDigest(r, &found.digest)
	}
}

func (l *eventLog) checkDiffs(r *run, e echoes) {
	noDiff := printOf(new(""))
	for _, frozen := range r.checkpoints[:min(len(r.checkpoints), maxEchoedCheckpoints)] {
		// An empty diff may be null, since a record that did not see the repository has one too.
		got, recorded := cmp.Or(frozen.diff, noDiff), cmp.Or(e.diffs[frozen], noDiff)
		if frozen.step != nil && got.contradicts(recorded) && !l.isUnknown(got == noDiff || recorded == noDiff) {
			l.contradictRun(r, nameOf[schema.Checkpoint](), "diff", "the diff of the checkpoint %s is not the one that the events record at step %s", show(frozen.id), show(frozen.step))
		}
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
	l.checkUsage(r, usage, reject)
}

func (l *eventLog) checkUsage(r *run, usage agentlog.Usage, reject func(code schema.Code, column string, got, want any)) {
	for _, tokens := range []struct {
		column        string
		cell, counted *int64
	}{{"prompt_tokens", r.lastUsage.Prompt, usage.Prompt}, {"completion_tokens", r.lastUsage.Completion, usage.Completion}} {
		switch {
		case !r.savedUsage && !same(tokens.cell, tokens.counted):
			reject(schema.RowCountMismatch, "last_"+tokens.column, tokens.cell, tokens.counted)
		// The saved state is the later, so it may only have more.
		case r.fromHarness && tokens.cell != nil && *tokens.cell >= 0 && *tokens.cell < orZero(tokens.counted):
			l.doubtRun(r, nameOf[schema.Run](), tokens.column, "the row says %s, but the run's records already count %s", show(tokens.cell), show(tokens.counted))
		}
	}
}
