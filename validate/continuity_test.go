package validate_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/continuity/dataset"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

func continuityRelease(t *testing.T, submissions ...string) string {
	t.Helper()
	examples, out := filepath.Join(testenv.Root(), "examples", "continuity"), filepath.Join(t.TempDir(), "release")
	options := dataset.Options{Benchmark: filepath.Join(examples, "benchmark.json"), Out: out}
	for _, name := range submissions {
		options.Submissions = append(options.Submissions, filepath.Join(examples, name))
	}
	_, err := dataset.Export(t.Context(), options)
	must(t, err)
	return out
}

func TestContinuityWithoutScores(t *testing.T) {
	dir := continuityRelease(t)
	result := check(t, dir, validate.Options{})
	wantErrors(t, result)
	if _, ok := result.Rows["scores"]; ok || result.Rows["cases"] == 0 || result.Kind != schema.KindContinuity {
		t.Errorf("got %+v", result)
	}
	if _, err := validate.Release(t.Context(), dir, validate.Options{Source: dir}); err == nil {
		t.Error("a source was accepted and not compared")
	}
}

func TestDamagedContinuity(t *testing.T) {
	good := continuityRelease(t, "submission.json", "replies")
	wantErrors(t, check(t, good, validate.Options{}))
	for name, test := range map[string]struct {
		code  schema.Code
		word  string
		apply func(*testing.T, string)
	}{
		"case repeated":    {schema.DuplicateRun, "second row", firstRepeated[schema.Case]},
		"score repeated":   {schema.DuplicateRun, "second score", firstRepeated[schema.Score]},
		"score of no case": {schema.OrphanRow, "ghost", firstEdited(func(s *schema.Score) { s.CaseID = "ghost" })},
		"cut key":          {schema.JSONInvalid, "expected_json", firstEdited(func(c *schema.Case) { c.ExpectedJSON = []byte("{") })},
		"cut answer":       {schema.JSONInvalid, "answer_json", firstEdited(func(s *schema.Score) { s.AnswerJSON = []byte("{") })},
		"score changed":    {schema.OutcomeInconsistent, "answer_json scores", firstEdited(func(s *schema.Score) { s.Score = 99.5 })},
		"not a score":      {schema.OutcomeInconsistent, "repaired_score", firstEdited(func(s *schema.Score) { s.RepairedScore = math.NaN() })},
		"table size": {schema.RowCountMismatch, "cases", func(t *testing.T, dir string) {
			releasetest.EditManifest(t, dir, func(m *schema.Manifest) { m.Tables["cases"] = schema.TableSize{Rows: 1} })
		}},
		"card loads other files": {schema.CardMismatch, "scores", func(t *testing.T, dir string) {
			releasetest.EditFile(t, dir, "README.md", replace("data/scores/", "data/cases/"))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := releasetest.Copy(t, good)
			test.apply(t, dir)
			wantFinding(t, check(t, dir, validate.Options{}), test.code, "error", test.word)
		})
	}
}
