package study

import "github.com/handoff-dataset/handoff-dataset/internal/agentlog/openhands"

// Configuration returns the state that holds the run's native configuration:
// state.json, else the first full_state event. It is absent if there is none.
func (f *Files) Configuration() openhands.State {
	if state := (openhands.State{Value: f.Object(StateFile)}); state.Agent().Known() {
		return state
	}
	for _, log := range []Log{Events, Trajectory} {
		for record := range f.Records(log.File) {
			if state, ok := log.Wrap(record.Value).FullState(); ok {
				return state
			}
		}
	}
	return openhands.State{}
}
