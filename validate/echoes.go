package validate

import (
	"cmp"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog"
	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/openhands"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// echoes holds what the records of a harness's run repeat of its other rows.
type echoes struct {
	// prompt is the first message from the user, and firstAction the id of the first action.
	prompt, firstAction textPrint
	// diffs holds the repository's diff at the step of each checkpoint that a record has.
	diffs map[*checkpoint]textPrint
	// final is the usage in a state that says that the run has finished, unless the agent went on after it.
	final, finalCondenser agentlog.Usage
	// otherSetting names a setting of the model that the first state and agent_config_json disagree on.
	otherSetting string
	sawState     bool
}

// maxEchoedCheckpoints is far above the harness's three, and bounds the work for each record.
const maxEchoedCheckpoints = 100

func (l *eventLog) noteEchoes(scan *scanner, record jsonscan.Value, described *schema.Event, index int64, r *run, e *echoes) {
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
	if state, ok := form.Event(record).FullState(); ok {
		e.noteState(scan, state, r)
	} else if orZero(described.Source) == "agent" {
		e.final, e.finalCondenser = agentlog.Usage{}, agentlog.Usage{}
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

func (e *echoes) noteState(scan *scanner, state openhands.State, r *run) {
	if orZero(state.Status()) == "finished" {
		e.final, e.finalCondenser = state.Usage("default"), state.Usage("condenser")
	}
	if e.sawState {
		return
	}
	e.sawState = true
	settings, _ := scan.parse("agent_config_json", r.stated.modelSettings)
	recorded := state.Agent().Get("llm")
	for name, setting := range settings.Members() {
		// The model's id has its own check.
		other := recorded.Get(name.String())
		if !name.Is("model") && (differ(setting.Float(), other.Float()) || differ(setting.Bool(), other.Bool()) || differ(setting.Text(), other.Text())) {
			e.otherSetting = clip(name.String(), maxQuoted)
		}
	}
}

// checkEchoes compares a run's other rows with what its leading log repeats of them.
func (l *eventLog) checkEchoes(r *run, e echoes) {
	if r.prompt.contradicts(e.prompt) {
		l.doubtRun(r, nameOf[schema.Handoff](), "prompt", "the prompt is not the first message in the run's records")
	}
	if e.otherSetting != "" {
		l.doubtRun(r, nameOf[schema.Run](), "agent_config_json", "the model's %s is another here than in the run's first full_state event", show(e.otherSetting))
	}
	for _, tokens := range []struct {
		column        string
		cell, counted *int64
	}{
		{"prompt_tokens", r.lastUsage.Prompt, e.final.Prompt}, {"completion_tokens", r.lastUsage.Completion, e.final.Completion},
		{"condenser_prompt_tokens", r.condenserUsage.Prompt, e.finalCondenser.Prompt},
		{"condenser_completion_tokens", r.condenserUsage.Completion, e.finalCondenser.Completion},
	} {
		if r.savedUsage && differ(tokens.cell, tokens.counted) && *tokens.cell >= 0 {
			l.doubtRun(r, nameOf[schema.Run](), tokens.column, "the row says %s, but the run's records count %s at its end", show(tokens.cell), show(tokens.counted))
		}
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
