package validate_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

type events = []*schema.Event

func renumber(rows events) events {
	renumbered := make(events, len(rows))
	for i, row := range rows {
		renumbered[i] = new(*row)
		renumbered[i].EventIndex = int64(i)
	}
	return renumbered
}

func isFullState(record []byte) bool { return bytes.Contains(record, []byte(`"key":"full_state"`)) }

func withOtherModel(record []byte) []byte {
	return bytes.ReplaceAll(record, []byte("openai/google/gemma"), []byte("openai/google/other"))
}

func TestDamagedEvents(t *testing.T) {
	edit := func(edit func(events) events) func(*testing.T, string) {
		return func(t *testing.T, dir string) { editEvents(t, dir, edit) }
	}
	third := func(change func(*schema.Event)) func(*testing.T, string) {
		return edit(func(e events) events { change(e[2]); return e })
	}
	record := func(text string) func(*testing.T, string) {
		return third(func(e *schema.Event) { e.EventJSON = []byte(text) })
	}
	column := func(change func(*schema.Run)) func(*testing.T, string) {
		return func(t *testing.T, dir string) { editRun(t, dir, takeover, change) }
	}
	order, count, invalid := codes(schema.EventOrder), codes(schema.RowCountMismatch), codes(schema.JSONInvalid)
	testDamage(t, []damage{
		{name: "dropped", want: codes(schema.EventOrder, schema.RowCountMismatch), words: words(takeover, "event 2 should be here"),
			apply: edit(func(e events) events { return slices.Delete(e, 2, 3) })},
		{name: "dropped and renumbered", want: count, words: words(takeover, "agent_events"),
			apply: edit(func(e events) events { return renumber(slices.Delete(e, 2, 3)) })},
		{name: "dropped, renumbered and recounted", want: order, words: words(takeover, "events_crc32c"), rowsOnly: true, apply: func(t *testing.T, dir string) {
			edit(func(e events) events { return renumber(slices.Delete(e, 2, 3)) })(t, dir)
			editRun(t, dir, takeover, func(r *schema.Run) { *r.AgentEvents-- })
		}},
		{name: "all of a run dropped", want: count, words: words(takeover, "0 rows"), apply: edit(func(events) events { return nil })},
		{name: "repeated", want: codes(schema.EventOrder, schema.RowCountMismatch), words: words(takeover, "event 3 should be here"),
			apply: edit(func(e events) events { return slices.Insert(e, 2, e[2]) })},
		{name: "repeated in place of the next", want: order, words: words(takeover), rowsOnly: true,
			apply: edit(func(e events) events { e[3] = e[2]; return renumber(e) })},
		{name: "rows swapped", want: order, words: words(takeover, "event_index"), rowsOnly: true,
			apply: edit(func(e events) events { e[2], e[3] = e[3], e[2]; return e })},
		{name: "rows swapped and renumbered", want: order, words: words(takeover, "events_crc32c"), rowsOnly: true,
			apply: edit(func(e events) events { e[2], e[3] = e[3], e[2]; return renumber(e) })},
		{name: "records swapped", want: order, words: words(takeover, "its event_json says"), rowsOnly: true,
			apply: edit(func(e events) events { e[2].EventJSON, e[3].EventJSON = e[3].EventJSON, e[2].EventJSON; return e })},
		{name: "record changed", want: order, words: words(takeover, "changed"), rowsOnly: true,
			apply: third(func(e *schema.Event) { e.EventJSON = withField(e.EventJSON, `"added":1`) })},
		{name: "tool renamed", want: order, words: words(takeover, "tool_name"), rowsOnly: true,
			apply: third(func(e *schema.Event) { e.ToolName = new("browser") })},
		{name: "runs reversed", want: order, words: words("follows"), rowsOnly: true, apply: func(t *testing.T, dir string) {
			releasetest.EditRows(t, dir, func(e events) events {
				slices.SortStableFunc(e, func(a, b *schema.Event) int { return -bytes.Compare([]byte(a.RunID), []byte(b.RunID)) })
				return e
			})
		}},
		{name: "shards swapped", want: order, words: words("a shard begins"), rowsOnly: true, apply: func(t *testing.T, dir string) {
			rows := releasetest.Rows[schema.Event](t, dir)
			cut := slices.IndexFunc(rows, func(e *schema.Event) bool { return e.RunID == takeover })
			releasetest.WriteShards(t, dir, rows[cut:], rows[:cut])
		}},
		{name: "shard repeated", want: codes(schema.EventOrder, schema.RowCountMismatch), words: words("a shard begins"), apply: func(t *testing.T, dir string) {
			rows := releasetest.Rows[schema.TrajectoryEvent](t, dir)
			releasetest.WriteShards(t, dir, rows, rows)
		}},

		{name: "model in one full_state event", want: codes(schema.ModelMismatch), words: words(takeover, "events", "openai/google/other"), rowsOnly: true,
			apply: edit(func(e events) events {
				state := e[slices.IndexFunc(e, func(e *schema.Event) bool { return isFullState(e.EventJSON) })]
				state.EventJSON = withOtherModel(state.EventJSON)
				return e
			})},
		{name: "model in a trajectory, with its CRC", want: codes(schema.ModelMismatch), words: words(takeover, "trajectories"), rowsOnly: true, apply: func(t *testing.T, dir string) {
			releasetest.EditRows(t, dir, func(rows []*schema.TrajectoryEvent) []*schema.TrajectoryEvent {
				state := rows[slices.IndexFunc(rows, func(e *schema.TrajectoryEvent) bool { return e.RunID == takeover && isFullState(e.EventJSON) })]
				state.EventJSON = withOtherModel(state.EventJSON)
				return rows
			})
			releasetest.RecountRecords(t, dir)
		}},

		{name: "event of no run", want: codes(schema.OrphanRow, schema.RowCountMismatch), words: words("ghost"), rowsOnly: true,
			apply: edit(func(e events) events { e[len(e)-1].RunID = "ghost"; return e })},
		{name: "event of another task", want: codes(schema.OrphanRow), words: words(takeover, "instance_id"), rowsOnly: true,
			apply: third(func(e *schema.Event) { e.InstanceID = "other" })},

		{name: "cut record", apply: record(`{"step":`), want: invalid, words: words(takeover, "not JSON"), rowsOnly: true},
		{name: "empty record", apply: record(""), want: invalid, words: words(takeover, "not JSON"), rowsOnly: true},
		{name: "NaN", apply: record(`{"cost":NaN}`), want: invalid, words: words("NaN"), rowsOnly: true},
		{name: "lone surrogate", apply: record(`{"text":"\ud800"}`), want: invalid, words: words("surrogate"), rowsOnly: true},
		{name: "deep nesting", apply: record(string(bytes.Repeat([]byte("["), 1<<20))), want: invalid, words: words("nested"), rowsOnly: true},
		{name: "marked as unparsed", apply: third(func(e *schema.Event) { e.SourceJSONValid = false }), want: invalid, words: words("source_json_valid"), rowsOnly: true},

		{name: "agent_events", apply: column(func(r *schema.Run) { *r.AgentEvents++ }), want: count, words: words(takeover, "agent_events")},
		{name: "trajectory_events", apply: column(func(r *schema.Run) { r.TrajectoryEvents = nil }), want: count, words: words(takeover, "trajectory_events")},
		{name: "tool_calls", apply: column(func(r *schema.Run) { *r.ToolCalls++ }), want: count, words: words(takeover, "tool_calls"), rowsOnly: true},
		{name: "tokens against the last ones", apply: column(func(r *schema.Run) { *r.PromptTokens++ }), want: count, words: words(takeover, "last_prompt_tokens")},
		{name: "last tokens against the events", want: count, words: words(takeover, "last_completion_tokens"), rowsOnly: true,
			apply: column(func(r *schema.Run) {
				r.PromptTokens, r.CompletionTokens, r.LastCompletionTokens = nil, nil, new(int64(1))
			})},
		{name: "execution_status", apply: column(func(r *schema.Run) { r.ExecutionStatus = new("paused") }),
			want: codes(schema.OutcomeInconsistent), words: words(takeover, "execution_status"), rowsOnly: true},
	})
}

func TestShardsMayBeCutAnywhere(t *testing.T) {
	dir := goodRelease(t)
	want := check(t, dir, validate.Options{})
	releasetest.WriteShards(t, dir, append(slices.Collect(slices.Chunk(releasetest.Rows[schema.Event](t, dir), 7)), nil)...)
	releasetest.WriteShards(t, dir, slices.Collect(slices.Chunk(releasetest.Rows[schema.Run](t, dir), 5))...)
	if diff := cmp.Diff(want, check(t, dir, validate.Options{})); diff != "" {
		t.Error(diff)
	}
}

func TestResultDoesNotDependOnTheJobCount(t *testing.T) {
	dir := goodRelease(t)
	rows := releasetest.Rows[schema.Event](t, dir)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	releasetest.WriteShards(t, dir, slices.Collect(slices.Chunk(rows, 5))...)
	want := check(t, dir, validate.Options{Jobs: 1})
	wantErrors(t, want, schema.EventOrder)
	if diff := cmp.Diff(want, check(t, dir, validate.Options{Jobs: 8})); diff != "" {
		t.Error(diff)
	}
}

func TestRepeatedFindingsAreCounted(t *testing.T) {
	dir, broken := goodRelease(t), 0
	editEvents(t, dir, func(e events) events {
		for _, event := range e[1:] {
			event.EventJSON = []byte("{")
			broken++
		}
		return e
	})
	result := check(t, dir, validate.Options{})
	finding := wantFinding(t, result, schema.JSONInvalid, takeover)
	if countOf(result, schema.JSONInvalid) != 1 || finding.Count != int64(broken) || *finding.EventIndex != 1 {
		t.Errorf("want one finding for %d events from the second on, got %+v among:\n%s", broken, finding, list(result))
	}
}

func TestUnparsedRecordWarns(t *testing.T) {
	dir := goodRelease(t)
	editEvents(t, dir, func(e events) events {
		return renumber(append(e, &schema.Event{RunID: takeover, InstanceID: e[0].InstanceID, EventJSON: []byte(`{"unparsed":"{\"st"}`)}))
	})
	releasetest.RecountRecords(t, dir)
	result := check(t, dir, validate.Options{})
	wantErrors(t, result)
	wantFinding(t, result, schema.RecordUnparsed, "warning", takeover)
}

func TestReadingStopsAfterTooManyFaults(t *testing.T) {
	dir, rows := goodRelease(t), make(events, 220_000)
	for i := range rows {
		rows[i] = &schema.Event{RunID: "ghost", EventJSON: []byte("{}")}
	}
	releasetest.WriteShards(t, dir, rows)
	result := check(t, dir, validate.Options{Jobs: 1})
	wantFinding(t, result, schema.FileUnreadable, "too many faults")
	if orphans := wantFinding(t, result, schema.OrphanRow, "ghost"); orphans.Count < 2 || orphans.Count >= int64(len(rows)) {
		t.Errorf("%d of %d rows were read", orphans.Count, len(rows))
	}
}
