package assemble

import (
	"maps"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// carryOver adds to a manifest what the earlier releases disclosed, as far as it still holds.
func (s *Study) carryOver(m *schema.Manifest) {
	var ids []string
	for _, run := range s.Runs() {
		ids = append(ids, run.ID.String())
	}
	lists := func(list []schema.Exception, runID string) bool {
		return slices.ContainsFunc(list, func(e schema.Exception) bool { return e.RunID == runID })
	}
	for _, earlier := range s.Earlier {
		for _, accepted := range earlier.Accepted {
			if slices.Contains(ids, accepted.RunID) && !lists(m.Accepted, accepted.RunID) {
				m.Accepted = append(m.Accepted, accepted)
			}
		}
		for _, excluded := range earlier.ExcludedByConfig {
			isBack := slices.ContainsFunc(ids, func(id string) bool { return runid.Covers(excluded.RunID, id) })
			applies := earlier.Whole || slices.Contains(m.Tasks, runid.TaskOf(excluded.RunID))
			if applies && !isBack && !lists(m.ExcludedByConfig, excluded.RunID) {
				m.ExcludedByConfig = append(m.ExcludedByConfig, excluded)
				m.Excluded[string(source.ExcludedByConfig)]++
			}
		}
		// The other counts do not say which task they are of, and another source may hold a task that was not selected.
		for reason, count := range earlier.Excluded {
			if earlier.Whole && reason != string(source.ExcludedByConfig) && (reason != string(source.UnselectedTask) || len(s.Sources) == 1) {
				m.Excluded[reason] += count
			}
		}
		// Two sources may have lost the same value, which must not count twice.
		if earlier.Whole && len(s.Sources) == 1 {
			m.Reviewed.Redacted = earlier.Reviewed.Redacted
		}
		if len(m.Expect) == 0 && earlier.Whole && maps.Equal(earlier.Coverage, m.Coverage) {
			m.Expect = earlier.Expect
		}
	}
	for _, list := range [][]schema.Exception{m.Accepted, m.ExcludedByConfig} {
		slices.SortStableFunc(list, func(a, b schema.Exception) int { return strings.Compare(a.RunID, b.RunID) })
	}
}
