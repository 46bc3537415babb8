package openhands

import "cmp"

// Digest is what the records of events.jsonl say about their run. After a run
// error they know more than the saved state does.
type Digest struct {
	ToolCalls int64
	// Status is the last execution status, and ErrorCode that of the last ConversationErrorEvent.
	Status, ErrorCode *string
	// Usage is that of the last full_state event that has any.
	Usage Usage
}

// Add takes in the run's next record.
func (d *Digest) Add(event Event) {
	if state, ok := event.FullState(); ok {
		d.Status = cmp.Or(state.Status(), d.Status)
		if usage := state.Usage("default"); usage.Known() {
			d.Usage = usage
		}
	}
	switch {
	case event.Is("ActionEvent"):
		d.ToolCalls++
	case event.Is("ConversationErrorEvent"):
		d.ErrorCode = cmp.Or(event.Native.Get("code").Text(), d.ErrorCode)
	case event.Native.Get("key").Is("execution_status"):
		d.Status = cmp.Or(event.Native.Get("value").Text(), d.Status)
	}
}
