package agentlog

import (
	"encoding/json"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

// Kind says what a step is.
type Kind string

// The kinds.
const (
	// System is the system prompt, and User a message from a person or from the harness.
	System Kind = "system"
	User   Kind = "user"
	// Agent is the model's turn or a part of it, with any calls.
	Agent Kind = "agent"
	// Output holds only the results of calls.
	Output Kind = "output"
	// Failure is an error of the run as a whole.
	Failure Kind = "failure"
	// Condensation replaces earlier steps with a summary.
	Condensation Kind = "condensation"
	// State is bookkeeping that the model never saw.
	State Kind = "state"
	// Other is a record that the format does not know.
	Other Kind = "other"
)

// Step is what one record says.
type Step struct {
	Kind Kind
	// Name is the log's own word for a failure, a piece of state or an unknown record.
	Name string
	// Turn is the id of the model's response. Neighbouring steps that share it are one turn.
	Turn string
	// Text is what was said, Reasoning what the model thought first, and Added what the agent appended to a message.
	Text, Reasoning, Added string
	Calls                  []Call
	Results                []Result
	// Forgotten counts the steps that a condensation replaces.
	Forgotten int
	// Native is the agent's own record, valid as long as the one that was decoded.
	Native jsonscan.Value
}

// Call is the model's request to use a tool.
type Call struct {
	// ID is what the call's result names.
	ID, Tool string
	// Arguments is what the model wrote, which need not be JSON.
	Arguments string
	// Input is the object that the tool was given, or nil if the call was not valid.
	Input json.RawMessage
}

// Result is the answer to a call.
type Result struct {
	CallID, Tool string
	// Operation is the tool's own command, such as "view", where the result repeats it.
	Operation string
	Text      string
	// Opaque marks content that is not text, such as an image, or whose shape is not known.
	Opaque bool
	// Refused marks the agent's own answer to a call that it did not carry out.
	Refused           bool
	ExitCode          *int64
	TimedOut, IsError bool
}
