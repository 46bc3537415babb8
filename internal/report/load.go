package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/parquet"
	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// The two places of a verdict. validation_passed is none: it is false for a crashed grader too.
const (
	resolvedColumn = "resolved"
	summaryVerdict = "summary_json.official_resolved"
)

// neededColumns are in the published dataset too.
var neededColumns = []string{
	"run_id", "instance_id", "subset", "predecessor", "successor", "checkpoint_id",
	"handoff_view", "attempt", "agent_events", "prompt_tokens",
}

// loader fills a dataset from the tables of a source.
type loader struct {
	*source
	dataset
	byID   map[string]*run
	parser jsonscan.Parser
}

func load(ctx context.Context, dir string) (*dataset, error) {
	s, err := open(dir)
	if err != nil {
		return nil, err
	}
	l := &loader{source: s, byID: map[string]*run{}}
	l.verdict, l.excludedByConfig, l.warnings = resolvedColumn, len(s.Manifest.ExcludedByConfig), s.changedShards(ctx)
	if err := l.readRuns(ctx); err != nil {
		return nil, err
	}
	if err := l.readFloatCosts(ctx); err != nil {
		return nil, err
	}
	for _, read := range []func(context.Context) error{l.readStates, l.readPrompts} {
		// People often download the runs alone, and another tool's other tables may be anything.
		err := read(ctx)
		if bad, ok := errors.AsType[*DataError](err); ok && (s.Download || bad.Code == schema.FileMissing) {
			bad.Severity, bad.Hint = schema.SeverityWarning, "the report does without this table"
			l.warnings = append(l.warnings, bad.Finding)
		} else if err != nil {
			return nil, err
		}
	}
	return &l.dataset, nil
}

// eachRow visits the rows of a table. For each shard, columns chooses what to read, or says what the shard lacks.
func eachRow[R schema.Row](ctx context.Context, s *source, columns func(release.Footer) ([]string, error), visit func(path string, row *R) error) error {
	var zero R
	for _, path := range s.Shards(zero.Table().Name) {
		footer, err := s.Footer(path)
		if err != nil {
			return unreadable(path, err)
		}
		wanted, err := columns(footer)
		if err != nil {
			return dataError(schema.SchemaMismatch, path, err.Error(), "the report reads releases, and downloads of kc-academy/handoff-debt")
		}
		for row, err := range release.ShardRows[R](ctx, s.Release, path, parquet.Query{Columns: wanted}) {
			if err != nil {
				return cmp.Or(ctx.Err(), error(unreadable(path, err)))
			}
			if err := visit(path, row); err != nil {
				return err
			}
		}
	}
	return nil
}

// require returns the columns, and an error if the file lacks any.
func require(f release.Footer, columns ...string) ([]string, error) {
	if lacking := slices.DeleteFunc(slices.Clone(columns), f.Has); len(lacking) > 0 {
		return nil, fmt.Errorf("the file has no column %s", strings.Join(lacking, ", "))
	}
	return columns, nil
}

func (l *loader) readRuns(ctx context.Context) error {
	columns := func(f release.Footer) ([]string, error) {
		verdict := resolvedColumn
		if !f.Has(verdict) {
			verdict, l.verdict = "summary_json", summaryVerdict
		}
		needed, err := require(f, slices.Concat(neededColumns, []string{verdict})...)
		return withoutFloats(f, append(needed, "role", "initial_run_id", "checkpoint_kind", "last_prompt_tokens")), err
	}
	return eachRow(ctx, l.source, columns, func(path string, row *schema.Run) error {
		if l.byID[row.RunID] != nil {
			bad := dataError(schema.DuplicateRun, path, "the run has two rows, and would count twice", "remove the stale or copied shard")
			bad.RunID = row.RunID
			return bad
		}
		if len(row.SummaryJSON) > 0 {
			summary, err := l.parser.Parse(row.SummaryJSON)
			if err != nil {
				l.warnings = append(l.warnings, schema.Finding{
					Code: schema.JSONInvalid, Severity: schema.SeverityWarning, Path: path, RunID: row.RunID, Column: "summary_json",
					Message: err.Error(), Hint: "the run counts as ungraded",
				})
			}
			row.Resolved = summary.Get("official_resolved").Bool()
		}
		r := newRun(row)
		l.byID[r.id], l.runs = r, append(l.runs, r)
		return nil
	})
}

func newRun(row *schema.Run) *run {
	return &run{
		id:       row.RunID,
		subset:   cmp.Or(row.Subset, unknownLabel),
		takeover: row.Role != schema.Initial && row.Subset != schema.Predecessors,
		checkpoint: checkpoint{
			task:         row.InstanceID,
			predecessor:  label(&row.Predecessor),
			initialRunID: label(row.InitialRunID),
			checkpointID: label(row.CheckpointID),
			kind:         label(row.CheckpointKind),
		},
		successor:        label(row.Successor),
		view:             label(row.HandoffView),
		attempt:          label(row.Attempt),
		state:            unknownLabel,
		solved:           row.Resolved != nil && *row.Resolved,
		graded:           row.Resolved != nil,
		events:           costOr(row.AgentEvents, math.NaN()),
		promptTokens:     costOr(row.PromptTokens, math.NaN()),
		lastPromptTokens: costOr(row.LastPromptTokens, math.NaN()),
	}
}

func label[S ~string](cell *S) string {
	if cell == nil || *cell == "" {
		return unknownLabel
	}
	return string(*cell)
}

// costOr returns the cost in a cell, or fallback if it holds none that a run could have.
func costOr[N int64 | float64](cell *N, fallback float64) float64 {
	if cell != nil && *cell >= 0 && *cell < 1<<62 {
		return float64(*cell)
	}
	return fallback
}

func (l *loader) readStates(ctx context.Context) error {
	states := map[[2]string]string{}
	columns := func(f release.Footer) ([]string, error) {
		return require(f, "initial_run_id", "checkpoint_id", "handoff_state")
	}
	err := eachRow(ctx, l.source, columns, func(_ string, row *schema.Checkpoint) error {
		states[[2]string{row.InitialRunID, row.CheckpointID}] = label(row.HandoffState)
		return nil
	})
	if err != nil {
		return err
	}
	l.hasStates = len(l.Shards(checkpointsTable)) > 0
	for _, r := range l.runs {
		r.state = cmp.Or(states[[2]string{r.initialRunID, r.checkpointID}], unknownLabel)
	}
	return nil
}

func (l *loader) readPrompts(ctx context.Context) error {
	chars := map[Key][]float64{}
	columns := func(f release.Footer) ([]string, error) {
		if f.Has("prompt") {
			return require(f, "run_id", "prompt")
		}
		return require(f, "run_id", "handoff_json")
	}
	err := eachRow(ctx, l.source, columns, func(_ string, row *schema.Handoff) error {
		length := utf8.RuneCountInString(row.Prompt)
		if row.HandoffJSON != nil {
			// A cell that does not parse has no prompt, and the count of prompts shows it.
			handoff, _ := l.parser.Parse(row.HandoffJSON)
			length = utf8.RuneCount(handoff.Get("prompt").AppendText(nil))
		}
		if r := l.byID[row.RunID]; r != nil && r.takeover && length > 0 {
			key := Key{Subset: r.subset, View: r.view}
			chars[key] = append(chars[key], float64(length))
		}
		return nil
	})
	if err == nil {
		l.promptChars = chars
	}
	return err
}
