package agentlog

import (
	"cmp"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Usage is the tokens that one language model has used.
type Usage struct{ Prompt, Completion *int64 }

// Known reports whether anything was recorded.
func (u Usage) Known() bool { return u.Prompt != nil || u.Completion != nil }

// Digest is what a log's records say about their run. After a run error they
// know more than the run's other files do.
type Digest struct {
	ToolCalls int64
	// Status is the last execution status, and ErrorCode the code of the last error that ended the run.
	Status, ErrorCode *string
	// Usage is the run's usage as of the last record that tells it.
	Usage Usage
}

// Fill completes a run's row. Where the records say nothing, it keeps what the run's other files gave.
func (d *Digest) Fill(run *schema.Run) {
	run.ExecutionStatus = cmp.Or(d.Status, run.ExecutionStatus)
	run.ErrorCode = cmp.Or(d.ErrorCode, run.ErrorCode)
	last := Usage{run.PromptTokens, run.CompletionTokens}
	if !last.Known() {
		last = d.Usage
	}
	run.LastPromptTokens, run.LastCompletionTokens = last.Prompt, last.Completion
}
