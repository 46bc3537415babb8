package released

import (
	"cmp"
	"context"

	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/internal/source/harness"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// taskRows holds one task's rows of runs and handoffs, by run. The successors of a checkpoint
// share their prompt, so these rows take far less memory than a cursor's open pages would.
type taskRows struct {
	task     string
	runs     map[string]found[schema.Run]
	handoffs map[string]found[schema.Handoff]
}

// largeTaskRecords is the size from which a task's records need the memory of those two
// tables' open pages, and take so long that decoding those pages again does not show.
const largeTaskRecords = 2000

func (r *reader) loadTask(ctx context.Context, task string) {
	r.loaded = taskRows{task, map[string]found[schema.Run]{}, map[string]found[schema.Handoff]{}}
	var records int64
	for _, runID := range r.storedByTask[task] {
		run := only(ctx, r.runs, runID)
		if r.loaded.runs[runID] = run; run.row != nil {
			records += *cmp.Or(run.row.AgentEvents, run.row.TrajectoryEvents, new(int64))
		}
	}
	if records >= largeTaskRecords {
		r.runs.Close()
		defer r.handoffs.Close()
	}

	texts := map[string]string{}
	share := func(text *string) {
		if _, seen := texts[*text]; !seen {
			texts[*text] = *text
		}
		*text = texts[*text]
	}
	for _, runID := range r.storedByTask[task] {
		handoff := only(ctx, r.handoffs, runID)
		if r.loaded.handoffs[runID] = handoff; handoff.row != nil {
			share(&handoff.row.Prompt)
			share(cmp.Or(handoff.row.Context, new(string)))
		}
	}
}

// found is what a table holds of a run that should have one row there at most.
type found[R schema.Row] struct {
	row   *R
	twice bool
	err   error
}

func only[R schema.Row](ctx context.Context, cursor *release.Cursor[R], runID string) (result found[R]) {
	for row, err := range cursor.Run(ctx, runID) {
		if result.err = err; err == nil {
			result.row, result.twice = row, result.row != nil
		}
	}
	return result
}

// take returns a copy of the row, or nil, and reports what was wrong with it.
func (f found[R]) take(b *builder) *R {
	if f.err != nil {
		b.failToRead(f.err)
	}
	if f.twice {
		b.fail(schema.DuplicateRun, (*f.row).Table().Name, "the source has two rows for this run")
	}
	if f.row == nil {
		return nil
	}
	return clone(f.row)
}

func (b *builder) readHandoff() {
	stored := b.loaded.handoffs[b.storedID].take(b)
	if stored == nil || stored.Prompt == "" && b.release.Download {
		return
	}
	b.Handoff = b.NewHandoff(stored.Prompt)
	b.Handoff.Context, b.Handoff.PromptVersion, b.Handoff.HandoffJSON = stored.Context, stored.PromptVersion, stored.HandoffJSON
	if harness.HasGenerator(b.run.ID.View) {
		b.Handoff.GeneratorModel = stored.GeneratorModel
	}
	b.filter(b.Handoff)
}
