package harness

import (
	"context"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/openhands"
	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/redact"
)

// Learn implements [source.Reader].
func (r *reader) Learn(_ context.Context, run source.Run, learnt *redact.Learnt) {
	folder := r.open(run)
	learnt.Observe(folder.Object(MetadataFile))
	learnt.Observe(folder.Object(ValidationFile))
	learnt.ObserveAgent(folder.configuration().Value)
}

// configuration returns the state that holds the run's native configuration:
// state.json, else the first full_state event. It is absent if there is none.
func (f runFolder) configuration() openhands.State {
	if state := (openhands.State{Value: f.Object(StateFile)}); state.Agent().Known() {
		return state
	}
	for _, log := range logFiles {
		for record := range log.read(f.Folder, log.name) {
			if state, ok := log.format.Event(record.Value).FullState(); ok {
				return state
			}
		}
	}
	return openhands.State{}
}
