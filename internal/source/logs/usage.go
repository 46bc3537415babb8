package logs

import (
	"github.com/handoff-dataset/handoff-dataset/internal/agentlog"
	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/atif"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

func usageOf(counts jsonscan.Value, prompt, completion string) agentlog.Usage {
	return agentlog.Usage{Prompt: counts.Get(prompt).Int(), Completion: counts.Get(completion).Int()}
}

// atifTotals adds up the tokens of a run's ATIF documents.
type atifTotals struct {
	steps, stated agentlog.Digest
	last          agentlog.Usage
	// unstated is set if a document has no totals.
	unstated bool
}

func (t *atifTotals) add(doc jsonscan.Value) {
	for _, step := range doc.Get("steps").Elements() {
		atif.Format{}.Digest(step, &t.steps)
	}
	t.last = usageOf(doc.Get("final_metrics"), "total_prompt_tokens", "total_completion_tokens")
	t.stated.AddUsage(t.last)
	t.unstated = t.unstated || !t.last.Known()
}

// usage returns the totals that the documents state. It is unknown where the sum of the steps is the better figure.
func (t *atifTotals) usage(takeover bool) agentlog.Usage {
	steps := t.steps.Usage.Prompt
	switch {
	case t.unstated, takeover && steps != nil: // A takeover's total may count the steps that it copied.
		return agentlog.Usage{}
	case steps != nil && t.last.Prompt != nil && *t.last.Prompt >= *steps: // The last total covers the earlier documents.
		return t.last
	}
	return t.stated.Usage
}

// openHandsUsage returns the tokens in an OpenHands model's metrics, less those of the responses in inherited.
func openHandsUsage(metrics jsonscan.Value, inherited map[string]bool) agentlog.Usage {
	usage := usageOf(metrics.Get("accumulated_token_usage"), "prompt_tokens", "completion_tokens")
	subtract := func(total, part *int64) {
		if total != nil && part != nil {
			*total -= *part
		}
	}
	for _, response := range metrics.Get("token_usages").Elements() {
		if inherited[response.Get("response_id").String()] {
			subtract(usage.Prompt, response.Get("prompt_tokens").Int())
			subtract(usage.Completion, response.Get("completion_tokens").Int())
		}
	}
	return usage
}

// inheritedResponses returns the ids of the responses that a takeover's predecessor paid
// for. A conversation that is resumed carries them on in its own metrics.
func (b *builder) inheritedResponses() map[string]bool {
	if b.run.from == nil || len(b.run.from.predecessor.parts) == 0 {
		return nil
	}
	ids := map[string]bool{}
	add := func(metrics jsonscan.Value) {
		for _, response := range metrics.Get("token_usages").Elements() {
			if id := response.Get("response_id").String(); id != "" {
				ids[id] = true
			}
		}
	}
	switch l := b.run.from.predecessor.parts[0]; l.kind {
	case benchmarkLog:
		add(b.document(l).Get("metrics"))
	case conversationLog:
		for _, metrics := range l.entry.conversation.state(b.files).Get("stats", "usage_to_metrics").Members() {
			add(metrics)
		}
	}
	return ids
}
