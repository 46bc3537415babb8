package derive

import (
	"cmp"
	"context"
	"fmt"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/openhands"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/parquet"
	"github.com/handoff-dataset/handoff-dataset/internal/rows/cells"
	"github.com/handoff-dataset/handoff-dataset/internal/study"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// keptRecordBuffer is the most memory that one run's largest record leaves to the next run.
const keptRecordBuffer = 8 << 20

// readLogs streams both event tables, and completes the run's row with what the events know.
func (b *builder) readLogs(ctx context.Context, sink Sink) (err error) {
	var digest openhands.Digest
	run := b.Run
	run.AgentEvents, b.eventsCRC, err = b.readLog(ctx, study.Events, func(record study.Record, row *schema.Event) error {
		digest.Add(study.Events.Wrap(record.Value))
		b.takeDiffs(record)
		return sink.Event(row)
	})
	if err != nil {
		return err
	}
	run.TrajectoryEvents, b.trajectoryCRC, err = b.readLog(ctx, study.Trajectory, func(_ study.Record, row *schema.Event) error {
		return sink.Trajectory((*schema.TrajectoryEvent)(row))
	})
	if cap(b.record) > keptRecordBuffer {
		b.record = nil
	}

	if run.AgentEvents != nil {
		run.ToolCalls = &digest.ToolCalls
	}
	run.ExecutionStatus = cmp.Or(digest.Status, run.ExecutionStatus)
	run.ErrorCode = cmp.Or(digest.ErrorCode, run.ErrorCode)
	last := openhands.Usage{Prompt: run.PromptTokens, Completion: run.CompletionTokens}
	if !last.Known() {
		last = digest.Usage
	}
	run.LastPromptTokens, run.LastCompletionTokens = last.Prompt, last.Completion
	return err
}

// readLog passes each record of a log and its redacted row to emit. It returns
// their number and checksum, which are nil without the file.
func (b *builder) readLog(ctx context.Context, log study.Log, emit func(study.Record, *schema.Event) error) (*int64, *string, error) {
	if !b.files.Has(log.File) {
		return nil, nil, nil
	}
	var (
		count      int64
		chain      cells.Chain
		mismatched bool
		row        schema.Event
	)
	for record := range b.files.Records(log.File) {
		event := log.Wrap(record.Value)
		if state, ok := event.FullState(); ok && !mismatched {
			b.takeAgent(state)
			mismatched = !b.checkModel(state, log, record.Index)
		}
		if err := b.fillEvent(&row, record, event); err != nil {
			return nil, nil, err
		}
		// Escapes make a record up to six times as long, such as the NUL bytes that a crash leaves.
		if len(row.EventJSON) > parquet.MaxCellBytes {
			b.files.Fail(log.File, fmt.Sprintf("record %d is, once escaped, larger than the limit of %d MiB", record.Index, parquet.MaxCellBytes>>20))
			break
		}
		if err := cmp.Or(ctx.Err(), emit(record, &row)); err != nil {
			return nil, nil, err
		}
		chain.Add(row.EventJSON)
		count++
	}
	return &count, new(chain.String()), nil
}

// fillEvent is the one way out of the builder for rows of the event tables.
func (b *builder) fillEvent(row *schema.Event, record study.Record, event openhands.Event) error {
	*row = schema.Event{RunID: b.Run.RunID, InstanceID: b.Run.InstanceID, EventIndex: record.Index, SourceJSONValid: record.Unparsed == nil}
	event.Describe(row)
	if err := cells.Redact(b.redactor, row); err != nil {
		return err
	}
	// The record is already parsed, so it is redacted here and not a second time as a cell.
	if row.SourceJSONValid {
		b.record = b.redactor.AppendValue(b.record[:0], record.Value)
	} else {
		text := b.redactor.Text(string(record.Unparsed))
		b.record = append(jsonscan.AppendQuoted(append(b.record[:0], `{"unparsed":`...), []byte(text)), '}')
	}
	row.EventJSON = b.record
	return nil
}

// checkModel holds a full_state event to the run's model. The validator holds
// that model to the label's, so the export need not read its events back.
func (b *builder) checkModel(state openhands.State, log study.Log, index int64) bool {
	got, want := state.Model(), b.Run.Model
	if got == nil || *got == *want {
		return true
	}
	b.report.Error(schema.Finding{
		Code: schema.ModelMismatch, RunID: b.Run.RunID, Path: b.Run.RunID + "/" + log.File, EventIndex: &index,
		Message: fmt.Sprintf("this full_state event records the model %.200q, but the run's configuration has %.200q", *got, *want),
		Hint:    "run it again with one model, or list it under [exclude] in the config",
	})
	return false
}
