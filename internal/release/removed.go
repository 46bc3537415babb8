package release

import "github.com/handoff-dataset/handoff-dataset/schema"

// These are the keys of a manifest's redactions that only a config can cause.
const (
	LiteralMarker = "<REDACTED_LITERAL>"
	emailMarker   = "<REDACTED_EMAIL>"
)

// HadLiteralsRemoved reports whether a release has the marker of a literal.
func HadLiteralsRemoved(m *schema.Manifest) bool { return m.Redactions[LiteralMarker] > 0 }

// HadReviewedRemoved reports whether a review removed values from a release. A subset or a join
// does not inherit their count, but it has the markers, and only a review removes an address.
func HadReviewedRemoved(m *schema.Manifest) bool {
	return m.Reviewed.Redacted > 0 || m.Redactions[emailMarker] > 0
}
