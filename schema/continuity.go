package schema

import "encoding/json"

var (
	cases  = declare[Case]("cases", "One row for each case and condition of a continuity benchmark.")
	scores = declare[Score]("scores", "One row for each submission, case and condition. Present only if submissions were exported.").optional()
)

// Codes of errors in a continuity benchmark or a submission to it.
const (
	BenchmarkInvalid  Code = "benchmark_invalid"
	SubmissionInvalid Code = "submission_invalid"
)

// Codes of warnings about a continuity benchmark or a submission to it.
const (
	BenchmarkUnused  Code = "benchmark_unused"
	UnknownCase      Code = "unknown_case"
	UnknownCondition Code = "unknown_condition"
	UnknownID        Code = "unknown_id"
	AnswerMissing    Code = "answer_missing"
	AnswerRepeated   Code = "answer_repeated"
	AnswerUnparsed   Code = "answer_unparsed"
)

// Case is a row of the cases table of a continuity release.
type Case struct {
	CaseID         string          `column:"case_id,key" doc:"The case. Unique together with condition."`
	Condition      string          `column:"condition,key" doc:"The form in which the earlier work is handed over."`
	ConditionLabel *string         `column:"condition_label" doc:"The condition's name for people."`
	Title          *string         `column:"title" doc:"The case's title."`
	Domain         *string         `column:"domain" doc:"The kind of work."`
	Task           *string         `column:"task,long" doc:"What the successor is asked to do."`
	Context        string          `column:"context,long" doc:"What the successor is shown of the earlier work."`
	Prompt         string          `column:"prompt,long" doc:"The task, the context and the candidates in this tool's wording, without the key. A submission may have used another."`
	CandidatesJSON json.RawMessage `column:"candidates_json,required" doc:"For each field, the ids and texts to choose from."`
	ExpectedJSON   json.RawMessage `column:"expected_json,required" doc:"The answer key: for each field, an id or a list of ids."`
	RubricJSON     json.RawMessage `column:"rubric_json,required" doc:"The points of each field. They total 100."`
}

// Score is a row of the scores table of a continuity release.
type Score struct {
	Submission     string          `column:"submission,key" doc:"The name of the submission's file or folder. Unique together with case_id and condition."`
	CaseID         string          `column:"case_id,key" doc:"The case. Joins cases together with condition."`
	Condition      string          `column:"condition,key" doc:"The condition."`
	Provider       *string         `column:"provider" doc:"Who makes the system that answered. Null for a folder of replies, like model and system_json."`
	Model          *string         `column:"model" doc:"The system that answered."`
	Answered       bool            `column:"answered" doc:"False if the submission has no answer here. Both scores are then 0."`
	Score          float64         `column:"score" doc:"The strict score, out of 100. This is the official one."`
	RepairedScore  float64         `column:"repaired_score" doc:"The score after formatting repairs."`
	Repairs        []string        `column:"repairs,required" doc:"The repairs that the answer needed: fence, surrounding_text, array_of_one, bare_id, text_for_id."`
	DimensionsJSON json.RawMessage `column:"dimensions_json,required" doc:"For each field, the strict score and the maximum."`
	AnswerJSON     json.RawMessage `column:"answer_json" doc:"The answer's scored fields, as given. Null if there was none, or it was not a JSON object."`
	SystemJSON     json.RawMessage `column:"system_json" doc:"The submission's provider, model, modelVersion, temperature, runAt, host and retryPolicy."`
}

// Table describes the cases table.
func (Case) Table() Table { return cases }

// Table describes the scores table.
func (Score) Table() Table { return scores }
