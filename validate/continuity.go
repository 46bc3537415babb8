package validate

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/continuity"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

type caseKey struct{ id, condition string }

// continuityChecker checks the rows of a continuity release.
type continuityChecker struct {
	*scanner
	// cases holds each case's answer key and rubric, or nil if they do not parse.
	cases map[caseKey]*schema.Case
	// rescored counts the bytes of keys and rubrics that scoring has parsed.
	rescored int
}

func (c *checker) checkContinuity(ctx context.Context) error {
	if c.opts.Source != "" {
		return errors.New("a continuity release has no run folders to be compared with; leave out --source")
	}
	s := &continuityChecker{scanner: c.newScanner(), cases: map[caseKey]*schema.Case{}}
	s.readCases(ctx)
	s.readScores(ctx)
	return nil
}

func (s *continuityChecker) strict(column string, cell []byte) bool {
	_, ok := s.parse(column, cell)
	return ok
}

func (s *continuityChecker) readCases(ctx context.Context) {
	for row := range rowsOf[schema.Case](ctx, s.scanner, stateOf[schema.Case](s.checker).shards) {
		key := caseKey{row.CaseID, row.Condition}
		if _, seen := s.cases[key]; seen {
			s.reject(schema.DuplicateRun, "case_id", hintEdited, "case %s has a second row for condition %s", show(key.id), show(key.condition))
		}
		s.budget.retain(300+len(row.ExpectedJSON)+len(row.RubricJSON), key.id, key.condition)
		s.strict("candidates_json", row.CandidatesJSON)
		s.cases[key] = nil
		if keyOK, rubricOK := s.strict("expected_json", row.ExpectedJSON), s.strict("rubric_json", row.RubricJSON); keyOK && rubricOK {
			s.cases[key] = &schema.Case{ExpectedJSON: row.ExpectedJSON, RubricJSON: row.RubricJSON}
		}
	}
}

func (s *continuityChecker) readScores(ctx context.Context) {
	type scoreKey struct {
		submission string
		caseKey
	}
	seen := map[scoreKey]bool{}
	for row := range rowsOf[schema.Score](ctx, s.scanner, stateOf[schema.Score](s.checker).shards) {
		key := scoreKey{row.Submission, caseKey{row.CaseID, row.Condition}}
		if seen[key] {
			s.reject(schema.DuplicateRun, "submission", hintEdited, "%s has a second score for case %s and condition %s", show(key.submission), show(key.id), show(key.condition))
		}
		seen[key] = true
		s.budget.retain(100, key.submission, key.id, key.condition)

		item, found := s.cases[key.caseKey]
		if !found && stateOf[schema.Case](s.checker).complete() {
			s.reject(schema.OrphanRow, "case_id", hintEdited, "cases has no row for case %s and condition %s", show(key.id), show(key.condition))
		}
		s.strict("dimensions_json", row.DimensionsJSON)
		s.strict("system_json", row.SystemJSON)
		s.checkRange("score", row.Score)
		s.checkRange("repaired_score", row.RepairedScore)
		if s.strict("answer_json", row.AnswerJSON) && item != nil {
			s.rescore(item, row)
		}
	}
	if len(seen) > 0 {
		s.skip("the repaired scores and the scores of single fields: only the strict totals are computed again")
	}
}

// scoreTolerance covers the rounding of a score, and of the weights that it is the sum of.
const scoreTolerance = 0.005

func (s *continuityChecker) checkRange(column string, score float64) {
	if inRange := score >= 0 && score <= 100+scoreTolerance; !inRange {
		s.reject(schema.OutcomeInconsistent, column, hintEdited, "%v is not a score out of 100", score)
	}
}

func (s *continuityChecker) rescore(item *schema.Case, row *schema.Score) {
	if s.rescored += len(item.ExpectedJSON) + len(item.RubricJSON); s.rescored > maxRescored {
		s.reject(schema.FileUnreadable, "score", hintEdited, "the answer keys are too large to score this many answers by")
		return
	}
	// Redaction can make different ids equal.
	if slices.ContainsFunc([][]byte{item.ExpectedJSON, item.RubricJSON, row.AnswerJSON}, anyMarker.Match) {
		s.skip("the scores of answers that redaction changed, or whose key it changed")
		return
	}
	switch score, err := continuity.Rescore(item, row); {
	case err != nil:
		s.reject(schema.OutcomeInconsistent, "score", hintEdited, "the answer cannot be scored: %v", err)
	case math.Abs(score-row.Score) > scoreTolerance:
		s.reject(schema.OutcomeInconsistent, "score", hintEdited, "the row says %v, but its answer_json scores %v", row.Score, score)
	}
}
