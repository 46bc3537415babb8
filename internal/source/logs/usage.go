package logs

import (
	"cmp"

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

func plus(a, b agentlog.Usage) agentlog.Usage {
	sum := agentlog.Digest{Usage: a}
	sum.AddUsage(b)
	return sum.Usage
}

func minus(total, part agentlog.Usage) agentlog.Usage {
	less := func(total, part *int64) *int64 {
		if total == nil || part == nil {
			return total
		}
		return new(*total - *part)
	}
	return agentlog.Usage{Prompt: less(total.Prompt, part.Prompt), Completion: less(total.Completion, part.Completion)}
}

// openHandsUsage returns the tokens in an OpenHands model's metrics, less those of the responses in inherited.
func openHandsUsage(metrics jsonscan.Value, inherited map[string]bool) agentlog.Usage {
	usage := usageOf(metrics.Get("accumulated_token_usage"), "prompt_tokens", "completion_tokens")
	for _, response := range metrics.Get("token_usages").Elements() {
		if inherited[response.Get("response_id").String()] {
			usage = minus(usage, usageOf(response, "prompt_tokens", "completion_tokens"))
		}
	}
	return usage
}

// accounts holds an OpenHands conversation's tokens, which it counts by usage id. The agent has several
// of those if its model was switched. Others are the condenser's, the subagents' and those of side questions.
type accounts struct {
	agentID, condenserID string
	condenser            agentlog.Usage
	byID                 map[string]agentlog.Usage
	// payer holds the usage id of each response, and answered the ids that paid for a turn of the agent.
	payer    map[string]string
	answered map[string]bool
}

func newAccounts(agent jsonscan.Value) *accounts {
	return &accounts{
		agentID: cmp.Or(agent.Get("llm", "usage_id").String(), "default"), condenserID: cmp.Or(agent.Get("condenser", "llm", "usage_id").String(), "condenser"),
		byID: map[string]agentlog.Usage{}, payer: map[string]string{}, answered: map[string]bool{},
	}
}

// read takes the figures of a state's stats, in place of earlier ones.
func (a *accounts) read(stats jsonscan.Value, inherited map[string]bool) {
	for key, metrics := range stats.Get("usage_to_metrics").Members() {
		id := key.String()
		// A condenser that shares the agent's usage id is counted with the agent.
		if usage := openHandsUsage(metrics, inherited); id == a.condenserID && id != a.agentID {
			a.condenser = usage
		} else {
			a.byID[id] = usage
		}
		for _, response := range metrics.Get("token_usages").Elements() {
			if responseID := response.Get("response_id").String(); responseID != "" {
				a.payer[responseID] = id
			}
		}
	}
}

// note sees who paid for an event.
func (a *accounts) note(event jsonscan.Value) {
	if id, ok := a.payer[event.Get("llm_response_id").String()]; ok && event.Get("source").Is("agent") {
		a.answered[id] = true
	}
}

// split returns the agent's tokens, and those of all others.
func (a *accounts) split() (agent, others agentlog.Usage) {
	others = a.condenser
	for id, usage := range a.byID {
		if id == a.agentID || a.answered[id] {
			agent = plus(agent, usage)
		} else {
			others = plus(others, usage)
		}
	}
	return agent, others
}

func (b *builder) setUsage(usage agentlog.Usage) {
	b.Run.PromptTokens, b.Run.CompletionTokens = usage.Prompt, usage.Completion
}

func (b *builder) setCondenserUsage(usage agentlog.Usage) {
	b.Run.CondenserPromptTokens, b.Run.CondenserCompletionTokens = usage.Prompt, usage.Completion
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
