package schema

import "encoding/json"

var (
	cases  = declare[Case]("cases", "One row for each case and condition of a continuity benchmark.")
	scores = declare[Score]("scores", "One row for each submission, case and condition. Present only if submissions were exported.")
)

// Case is a row of the cases table of a continuity release.
type Case struct {
	CaseID         string          `column:"case_id" doc:"The case. Unique together with condition."`
	Condition      string          `column:"condition" doc:"The form in which the earlier work is handed over."`
	Context        string          `column:"context,long" doc:"What the successor is shown."`
	CandidatesJSON json.RawMessage `column:"candidates_json,required" doc:"For each field, the ids and texts to choose from."`
	ExpectedJSON   json.RawMessage `column:"expected_json,required" doc:"The answer key."`
}

// Score is a row of the scores table of a continuity release.
type Score struct {
	Submission string  `column:"submission" doc:"The submission's name."`
	CaseID     string  `column:"case_id" doc:"The case."`
	Condition  string  `column:"condition" doc:"The condition."`
	Score      float64 `column:"score" doc:"The strict score, out of 100."`
}

// Table describes the cases table.
func (Case) Table() Table { return cases }

// Table describes the scores table.
func (Score) Table() Table { return scores }
