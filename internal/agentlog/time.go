package agentlog

import (
	"strings"
	"time"
)

// ParseTime reads a time as Python's isoformat and str write it. The harness's times are UTC even without a zone.
func ParseTime(text string) *time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return new(t.UTC().Truncate(time.Microsecond))
		}
	}
	return nil
}
