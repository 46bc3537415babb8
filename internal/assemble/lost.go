package assemble

import (
	"fmt"

	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
	"github.com/handoff-dataset/handoff-dataset/redact"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

const (
	literalMarker = "<REDACTED_LITERAL>"
	emailMarker   = "<REDACTED_EMAIL>"
)

// HadLiteralsRemoved reports whether a release has the marker of a literal.
func HadLiteralsRemoved(m *schema.Manifest) bool { return m.Redactions[literalMarker] > 0 }

// HadReviewedRemoved reports whether a review removed values from a release. A subset or a join
// does not inherit their count, but it has the markers, and only a review removes an address.
func HadReviewedRemoved(m *schema.Manifest) bool {
	return m.Reviewed.Redacted > 0 || m.Redactions[emailMarker] > 0
}

// lostRedaction warns if the release that was replaced had values removed by its
// config, and the new one was made without such rules, which brings those values back.
func lostRedaction(old, next *schema.Manifest, rules redact.Options) []schema.Finding {
	if old == nil {
		return nil
	}
	var lost string
	switch {
	// A release that was made from another has that one's markers, and needs no rules to keep them.
	case HadReviewedRemoved(old) && len(rules.Remove) == 0 && !HadReviewedRemoved(next):
		lost = "reviewed values"
		if old.Reviewed.Redacted > 0 {
			lost = display.Count(old.Reviewed.Redacted, "reviewed value")
		}
		lost += " removed, and this export has no review that removes any"
	case HadLiteralsRemoved(old) && len(rules.Literals) == 0 && !HadLiteralsRemoved(next):
		lost = fmt.Sprintf("literals removed in %s, and this export has none", display.Count(old.Redactions[literalMarker], "place"))
	case old.OwnRules && len(rules.Rules) == 0 && !next.OwnRules:
		lost = "matches of a rules_file removed, and this export has no such rules"
	default:
		return nil
	}
	return []schema.Finding{{
		Code: schema.RedactionLost, Severity: schema.SeverityWarning, Message: "the release that was replaced had " + lost,
		Hint: "do not publish this one: export again with the --config of the earlier release",
	}}
}
