package harness

import (
	"regexp"
	"strings"
)

var contextOpening = regexp.MustCompile(`=== PREVIOUS AGENT ([^=\n]+) BEGINS ===`)

// PredecessorContext returns the text of a prompt between the first opening line and
// the last closing line of the same title, or nil. A raw trace may quote both lines.
func PredecessorContext(prompt string) *string {
	match := contextOpening.FindStringSubmatchIndex(prompt)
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
