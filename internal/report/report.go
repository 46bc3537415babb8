// Package report computes the handoff debt of a release: how often successors
// solve a task under each view, what it costs them, and how that differs from
// getting the repository alone. It writes the result as text, CSV or one HTML
// page; the Report itself is the JSON form.
//
// The same rows give the same report, whatever their order or files.
package report

import (
	"context"

	"github.com/handoff-dataset/handoff-dataset/internal/report/stats"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// A group with fewer pairs (or runs, if it has no contrast) or tasks is marked as a small sample.
const (
	smallPairs = 20
	smallTasks = 10
)

// Report is the analysis of one release. Rates and changes are fractions, and nil is unknown.
type Report struct {
	schema.Verdict
	Method Method `json:"method"`
	Totals Totals `json:"totals"`
	// Comparisons has one entry for each subset, predecessor, successor and view.
	Comparisons []Group `json:"comparisons"`
	// Predecessors describes the runs that began each task.
	Predecessors  []Group        `json:"predecessors"`
	Breakdowns    Breakdowns     `json:"breakdowns"`
	Consistency   []Consistency  `json:"consistency"`
	PromptLengths []PromptLength `json:"prompt_lengths"`
	Gaps          []Gap          `json:"gaps"`
}

// Method records how the figures were obtained.
type Method struct {
	// Verdict names the column that says whether a run solved its task.
	Verdict    string  `json:"verdict"`
	Confidence float64 `json:"confidence"`
	Resamples  int     `json:"resamples"`
	Seed       int     `json:"seed"`
}

// Totals counts the runs of the whole release.
type Totals struct {
	Runs      int `json:"runs"`
	Takeovers int `json:"takeovers"`
	Tasks     int `json:"tasks"`
	Shortfall
	// ExcludedByConfig counts the entries by which the author left runs out of the release.
	ExcludedByConfig int `json:"excluded_by_config"`
}

// Shortfall counts the runs that lack something. One run may count several times.
type Shortfall struct {
	// Ungraded runs have no verdict, and count as not solved.
	Ungraded int `json:"ungraded"`
	// Unpaired runs are takeovers that are in no pair.
	Unpaired int `json:"unpaired"`
	// Runs with a null cost are left out of its median.
	NullEvents       int `json:"null_events"`
	NullPromptTokens int `json:"null_prompt_tokens"`
}

// Gap names a run that counts in a Shortfall.
type Gap struct {
	RunID            string `json:"run_id"`
	Ungraded         bool   `json:"ungraded"`
	Unpaired         bool   `json:"unpaired"`
	NullEvents       bool   `json:"null_events"`
	NullPromptTokens bool   `json:"null_prompt_tokens"`
}

// Key names a group of runs. An empty field does not divide them.
type Key struct {
	Subset      schema.Subset `json:"subset,omitzero"`
	Predecessor string        `json:"predecessor,omitzero"`
	// Level is the checkpoint kind, handoff state or attempt of a breakdown.
	Level     string `json:"level,omitzero"`
	Successor string `json:"successor,omitzero"`
	View      string `json:"view,omitzero"`
}

// Group describes the runs that share a key.
type Group struct {
	Key
	Runs   int `json:"runs"`
	Tasks  int `json:"tasks"`
	Solved int `json:"solved"`
	Shortfall
	SolvedRate             float64  `json:"solved_rate"`
	MedianEvents           *float64 `json:"median_events"`
	MedianPromptTokens     *float64 `json:"median_prompt_tokens"`
	MedianLastPromptTokens *float64 `json:"median_last_prompt_tokens"`
	SmallSample            bool     `json:"small_sample"`
	// Intervals is nil in breakdowns.
	Intervals *GroupIntervals `json:"intervals,omitzero"`
	// Contrast is nil for repo_only and for predecessors.
	*Contrast
}

// GroupIntervals holds the intervals of a group's own rate and medians.
type GroupIntervals struct {
	SolvedRate         RunIntervals `json:"solved_rate"`
	MedianEvents       RunIntervals `json:"median_events"`
	MedianPromptTokens RunIntervals `json:"median_prompt_tokens"`
}

// RunIntervals are the two intervals of a figure that needs no pairs.
type RunIntervals struct {
	ByRuns  *stats.Interval `json:"by_runs"`
	ByTasks *stats.Interval `json:"by_tasks"`
}

// Contrast compares a view with repo_only, on matched pairs alone.
type Contrast struct {
	Pairs int `json:"pairs"`
	// UngradedPairs counts the pairs in which either run has no verdict.
	UngradedPairs int     `json:"ungraded_pairs"`
	SolvedContext int     `json:"solved_context"`
	SolvedRepo    int     `json:"solved_repo"`
	OnlyContext   int     `json:"only_context"`
	OnlyRepo      int     `json:"only_repo"`
	McNemarP      float64 `json:"mcnemar_p"`
	// SolvedChange is the difference of the two solved rates.
	SolvedChange Estimate `json:"solved_change"`
	// These two are the ratio of the two medians, minus one.
	EventsChange       Estimate `json:"events_change"`
	PromptTokensChange Estimate `json:"prompt_tokens_change"`
	// PairEventsChange is the mean of each pair's own relative change in events.
	PairEventsChange Estimate `json:"pair_events_change"`
}

// Estimate is a change against repo_only, with its own two intervals.
type Estimate struct {
	Value   *float64        `json:"value"`
	ByPairs *stats.Interval `json:"by_pairs"`
	ByTasks *stats.Interval `json:"by_tasks"`
}

// Breakdowns divides the takeovers in other ways.
type Breakdowns struct {
	// The first three cover first attempts. Predecessor pools the successors.
	CheckpointKind []Group `json:"checkpoint_kind"`
	HandoffState   []Group `json:"handoff_state"`
	Predecessor    []Group `json:"predecessor"`
	// Attempt covers the checkpoints that a successor tried more than once, r01 included.
	Attempt []Group `json:"attempt"`
}

// Consistency says how often the attempts at one checkpoint end alike.
type Consistency struct {
	Key
	// Checkpoints counts those with several attempts. The next three add up to it.
	Checkpoints     int `json:"checkpoints"`
	AlwaysSolved    int `json:"always_solved"`
	SometimesSolved int `json:"sometimes_solved"`
	NeverSolved     int `json:"never_solved"`
	// Ungraded counts runs, as elsewhere.
	Ungraded int `json:"ungraded"`
}

// PromptLength describes the first prompts of a view's runs, in characters.
type PromptLength struct {
	Key
	Prompts int     `json:"prompts"`
	Median  float64 `json:"median_chars"`
	P90     float64 `json:"p90_chars"`
	Max     float64 `json:"max_chars"`
}

// Build analyses the release, or the download of a dataset's tables, in dir.
// Bad data gives a *DataError.
func Build(ctx context.Context, dir string) (*Report, error) {
	data, err := load(ctx, dir)
	if err != nil {
		return nil, err
	}
	return analyse(ctx, data)
}
