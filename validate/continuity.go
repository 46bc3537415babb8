package validate

import (
	"context"
	"errors"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

// checkContinuity checks the rows of a continuity release.
func (c *checker) checkContinuity(ctx context.Context) error {
	if c.opts.Source != "" {
		return errors.New("a continuity release has no run folders to be compared with; leave out --source")
	}
	type caseKey struct{ id, condition string }
	cases, s := map[caseKey]bool{}, c.newScanner()
	for row := range rowsOf[schema.Case](ctx, s, stateOf[schema.Case](c).shards) {
		key := caseKey{row.CaseID, row.Condition}
		if cases[key] {
			s.reject(schema.DuplicateRun, "case_id", hintEdited, "case %s has a second row for condition %s", show(key.id), show(key.condition))
		}
		cases[key] = true
		c.budget.retain(100, key.id, key.condition)
		s.parse("candidates_json", row.CandidatesJSON)
		s.parse("expected_json", row.ExpectedJSON)
	}

	type scoreKey struct {
		submission string
		caseKey
	}
	scores := map[scoreKey]bool{}
	for row := range rowsOf[schema.Score](ctx, s, stateOf[schema.Score](c).shards) {
		key := scoreKey{row.Submission, caseKey{row.CaseID, row.Condition}}
		if scores[key] {
			s.reject(schema.DuplicateRun, "submission", hintEdited, "%s has a second score for case %s and condition %s", show(key.submission), show(key.id), show(key.condition))
		}
		scores[key] = true
		c.budget.retain(100, key.submission, key.id, key.condition)
		if !cases[key.caseKey] && stateOf[schema.Case](c).complete() {
			s.reject(schema.OrphanRow, "case_id", hintEdited, "cases has no row for case %s and condition %s", show(key.id), show(key.condition))
		}
		if inRange := row.Score >= 0 && row.Score <= 100; !inRange {
			s.reject(schema.OutcomeInconsistent, "score", hintEdited, "%v is not a score out of 100", row.Score)
		}
	}
	if len(scores) > 0 {
		c.skip("the scores against the answer key: a release does not hold the submissions")
	}
	return nil
}
