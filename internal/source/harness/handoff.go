package harness

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
)

func (b *builder) readHandoff() {
	id, prompt := b.run.ID, b.files.Text(PromptFile)
	var allowed json.RawMessage
	if id.IsTakeover() {
		handoffPackage := b.files.Object(HandoffFile(id.View))
		allowed = b.allowed("handoff_json", handoffPackage)
		prompt = cmp.Or(prompt, handoffPackage.Get("prompt").Text())
	}
	if prompt == nil {
		return
	}
	b.Handoff = b.NewHandoff(*prompt)
	b.Handoff.GeneratorModel, b.Handoff.PromptVersion, b.Handoff.HandoffJSON = b.generatorModel, b.promptVersion, allowed
	if id.IsTakeover() && id.View != runid.RepoOnly {
		b.Handoff.Context = predecessorContext(*prompt)
	}
}

var contextBegins = regexp.MustCompile(`=== PREVIOUS AGENT ([^=\n]+) BEGINS ===`)

// predecessorContext returns the text between the first opening line and the
// last closing line of the same title. A raw trace may quote both.
func predecessorContext(prompt string) *string {
	match := contextBegins.FindStringSubmatchIndex(prompt)
	if match == nil {
		return nil
	}
	title, rest := prompt[match[2]:match[3]], prompt[match[1]:]
	end := strings.LastIndex(rest, "=== PREVIOUS AGENT "+title+" ENDS ===")
	if end < 0 {
		return nil
	}
	return new(strings.TrimSpace(rest[:end]))
}
