// Package openhands knows the shape of OpenHands events and conversation
// states. The exporter reads source records through it, and the validator
// reads exported ones.
package openhands

import (
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Words returns the keys and values by which this package finds its way through a record.
func Words() []string {
	return strings.Fields(`raw event_type kind source tool_name timestamp key value code full_state execution_status
		ActionEvent ConversationErrorEvent agent llm model
		stats usage_to_metrics default accumulated_token_usage prompt_tokens completion_tokens`)
}

// Event is one parsed record of either event table.
type Event struct {
	// Record is the whole record, and Native the OpenHands event in it.
	Record, Native jsonscan.Value
}

// FromEvents wraps a record of events.jsonl, which keeps the native event under "raw".
func FromEvents(record jsonscan.Value) Event { return Event{record, record.Get("raw")} }

// FromTrajectory wraps a record of trajectory.json, which is the native event.
func FromTrajectory(record jsonscan.Value) Event { return Event{record, record} }

// Describe sets the columns that repeat fields of the record.
func (e Event) Describe(row *schema.Event) {
	row.EventType = firstText(e.Record.Get("event_type"), e.Native.Get("kind"))
	row.Source = firstText(e.Record.Get("source"), e.Native.Get("source"))
	row.ToolName = e.Native.Get("tool_name").Text()
	row.Timestamp = e.Native.Get("timestamp").Text()
}

// Is reports whether the event is of a kind, such as "ActionEvent".
func (e Event) Is(kind string) bool {
	if eventType := e.Record.Get("event_type"); eventType.Kind() == jsonscan.String {
		return eventType.Is(kind)
	}
	return e.Native.Get("kind").Is(kind)
}

// FullState returns the state that the event embeds, if it is a full_state event.
func (e Event) FullState() (State, bool) {
	if !e.Native.Get("key").Is("full_state") {
		return State{}, false
	}
	return State{e.Native.Get("value")}, true
}

func firstText(preferred, fallback jsonscan.Value) *string {
	if text := preferred.Text(); text != nil {
		return text
	}
	return fallback.Text()
}
