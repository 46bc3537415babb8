package released

import (
	"context"

	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/internal/source/harness"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// taskHandoffs holds the handoffs of one task. The successors of a checkpoint share
// their prompt, so these rows take far less memory than a cursor's open pages would.
type taskHandoffs struct {
	task  string
	byRun map[string]found[schema.Handoff]
}

func (r *reader) loadHandoffs(ctx context.Context, task string) taskHandoffs {
	cursor := release.NewCursor[schema.Handoff](r.release, "prompt", "context", "generator_model", "prompt_version", "handoff_json")
	defer cursor.Close()
	loaded, texts := taskHandoffs{task, map[string]found[schema.Handoff]{}}, map[string]string{}
	share := func(text *string) {
		if _, seen := texts[*text]; !seen {
			texts[*text] = *text
		}
		*text = texts[*text]
	}
	for _, runID := range r.storedByTask[task] {
		result := only(ctx, cursor, runID)
		if row := result.row; row != nil {
			if share(&row.Prompt); row.Context != nil {
				share(row.Context)
			}
		}
		loaded.byRun[runID] = result
	}
	return loaded
}

func (b *builder) readHandoff(ctx context.Context) {
	if task := b.run.ID.Task; b.handoffs.task != task {
		b.handoffs = b.loadHandoffs(ctx, task)
	}
	stored := b.handoffs.byRun[b.storedID].take(b)
	if stored == nil || stored.Prompt == "" && b.release.Download {
		return
	}
	// Redaction changes the text behind a pointer, so the row is a copy.
	stored = clone(stored)
	b.Handoff = b.NewHandoff(stored.Prompt)
	b.Handoff.Context, b.Handoff.PromptVersion, b.Handoff.HandoffJSON = stored.Context, stored.PromptVersion, stored.HandoffJSON
	if harness.HasGenerator(b.run.ID.View) {
		b.Handoff.GeneratorModel = stored.GeneratorModel
	}
	b.filter(b.Handoff)
}
