package continuity

import (
	"errors"
	"slices"
	"time"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// CaseRows returns the rows of the cases table. They are not yet redacted.
func (b *Benchmark) CaseRows() []schema.Case {
	var rows []schema.Case
	for c, condition := range b.slots() {
		rows = append(rows, schema.Case{
			CaseID: c.ID, Condition: condition.ID, ConditionLabel: optional(condition.Label),
			Title: optional(c.Title), Domain: optional(c.Domain), Task: optional(c.Task),
			Context: c.Contexts[condition.ID], Prompt: b.prompt(c, condition),
			CandidatesJSON: encode(byField(b, func(f Field) []Candidate { return c.Candidates[f.Name] })),
			ExpectedJSON: encode(byField(b, func(f Field) any {
				if f.Single {
					return c.Expected[f.Name][0]
				}
				return c.Expected[f.Name]
			})),
			RubricJSON: encode(byField(b, func(f Field) float64 { return f.Weight })),
		})
	}
	return rows
}

// ScoreRows returns a submission's rows of the scores table. They are not yet redacted.
func (b *Benchmark) ScoreRows(submission *Submission) []schema.Score {
	result := b.Score(submission, time.Time{})
	rows := make([]schema.Score, len(result.Rows))
	for i, row := range result.Rows {
		reply := submission.replies[slot{row.CaseID, row.Condition}]
		rows[i] = schema.Score{
			Submission: submission.Name, CaseID: row.CaseID, Condition: row.Condition,
			Provider: optional(submission.system.Get("provider").String()), Model: optional(submission.system.Get("model").String()),
			Answered: row.Answered, Score: row.Score, RepairedScore: result.Repaired.Rows[i].Score,
			Repairs: append([]string{}, reply.repairs...), DimensionsJSON: encode(row.Dimensions),
			AnswerJSON: keepKeys(reply.given, b.hasField), SystemJSON: keepKeys(submission.system, isSystemKey),
		}
	}
	return rows
}

// DroppedKeys words the keys of the submission's "system" that [Benchmark.ScoreRows] leaves out.
func (s *Submission) DroppedKeys() []string {
	var dropped []string
	for key := range s.system.Members() {
		if !isSystemKey(key.String()) {
			dropped = append(dropped, quote(key.String()))
		}
	}
	return dropped
}

func isSystemKey(key string) bool { return slices.Contains(systemKeys, key) }

// keepKeys returns an object with only the wanted keys, or nil for any other value.
func keepKeys(value jsonscan.Value, wanted func(string) bool) []byte {
	if value.Kind() != jsonscan.Object {
		return nil
	}
	kept := []byte{'{'}
	for key, member := range value.Members() {
		if wanted(key.String()) {
			kept = member.AppendCompact(append(key.AppendCompact(jsonscan.Comma(kept)), ':'))
		}
	}
	return append(kept, '}')
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// maxFields is the JSON Schema's limit on a rubric. It bounds the work on a release from anyone.
const maxFields = 100

// Rescore returns the strict score of a release's answer, from its cells and those of its case.
// Redaction can make different ids equal, so a row with a marker may have had another score.
func Rescore(item *schema.Case, row *schema.Score) (float64, error) {
	rubric, rubricErr := new(jsonscan.Parser).Parse(item.RubricJSON)
	key, keyErr := new(jsonscan.Parser).Parse(item.ExpectedJSON)
	if err := errors.Join(rubricErr, keyErr); err != nil || !row.Answered {
		return 0, err
	}
	var given jsonscan.Value
	if row.AnswerJSON != nil {
		var err error
		if given, err = new(jsonscan.Parser).Parse(row.AnswerJSON); err != nil {
			return 0, err
		}
	}
	var b Benchmark
	for name, weight := range rubric.Members() {
		if weight.Float() == nil || len(b.Fields) == maxFields {
			return 0, errors.New("rubric_json is not a rubric")
		}
		b.Fields = append(b.Fields, Field{name.String(), *weight.Float(), key.Get(name.String()).Kind() == jsonscan.String})
	}
	score, _ := b.scoreAnswer(&Case{Expected: b.strictAnswer(key)}, b.strictAnswer(given))
	return score, nil
}
