package export

import (
	"fmt"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/formats"
	"github.com/handoff-dataset/handoff-dataset/internal/rows/allowlist"
	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// checkLiterals refuses a literal, such as the first name "tim", that is part of a word
// of the format, such as "timestamp". Replacing it everywhere would break the tables.
func checkLiterals(literals []string) error {
	if len(literals) == 0 {
		return nil
	}
	for _, word := range formatWords() {
		for _, literal := range literals {
			if strings.Contains(word, literal) {
				return fmt.Errorf("a literal under [redact] is part of %q, which a release cannot do without; "+
					"make the literal longer, or remove it: account names in home paths are replaced without one", word)
			}
		}
	}
	return nil
}

// formatWords returns the labels and field names that readers and the validator rely on.
func formatWords() []string {
	words := append(recordWords(), "unparsed", runid.FirstAttempt,
		string(schema.Initial), string(schema.Takeover),
		string(schema.AlreadySolved), string(schema.BehaviorBroken), string(schema.NeedsCompletion))
	for _, outcome := range runid.Outcomes() {
		words = append(words, string(outcome))
	}
	for _, subset := range schema.Subsets() {
		words = append(words, string(subset))
	}
	allowed := allowlist.New(nil)
	for _, table := range schema.Tables(schema.KindTrajectories) {
		for _, column := range table.Columns {
			if name := allowlist.Name(table, column); allowed.Covers(name) {
				for _, field := range allowed.Fields(name) {
					words = append(words, strings.Split(field, ".")...)
				}
			}
		}
	}
	return words
}

func recordWords() (words []string) {
	for _, format := range formats.All() {
		words = append(words, format.Words()...)
	}
	return words
}
