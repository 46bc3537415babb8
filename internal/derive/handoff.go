package derive

import (
	"regexp"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/study"
	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func (b *builder) readHandoff() {
	id, prompt := b.run.ID, b.files.Text(study.PromptFile)
	handoff := &schema.Handoff{
		RunID:          id.String(),
		InstanceID:     id.Task,
		InitialRunID:   b.Run.InitialRunID,
		CheckpointID:   b.Run.CheckpointID,
		HandoffView:    b.Run.HandoffView,
		GeneratorModel: b.generatorModel,
		PromptVersion:  b.promptVersion,
	}
	if id.IsTakeover() {
		handoffPackage := b.files.Object(study.HandoffFile(id.View))
		handoff.HandoffJSON = b.allowed("handoff_json", handoffPackage)
		if prompt == nil {
			prompt = handoffPackage.Get("prompt").Text()
		}
	}
	if prompt == nil {
		return
	}
	if handoff.Prompt = *prompt; id.IsTakeover() && id.View != runid.RepoOnly {
		handoff.Context = predecessorContext(*prompt)
	}
	b.Handoff = handoff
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
