package report

import (
	"encoding/csv"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/handoff-dataset/handoff-dataset/internal/report/stats"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
)

// WriteCSV writes every table of the report as one: the column "table" says
// which a row belongs to. A cell that is unknown or does not apply is empty.
func (r *Report) WriteCSV(w io.Writer) error {
	var records []record
	for _, part := range []struct {
		table  string
		groups []Group
	}{
		{"comparisons", r.Comparisons},
		{"predecessors", r.Predecessors},
		{"by_checkpoint_kind", r.Breakdowns.CheckpointKind},
		{"by_handoff_state", r.Breakdowns.HandoffState},
		{"by_predecessor", r.Breakdowns.Predecessor},
		{"by_attempt", r.Breakdowns.Attempt},
	} {
		for _, g := range part.groups {
			records = append(records, slices.Concat(g.Key.record(part.table), g.record()))
		}
	}
	for _, c := range r.Consistency {
		records = append(records, slices.Concat(c.Key.record("consistency"), c.record()))
	}
	for _, p := range r.PromptLengths {
		records = append(records, slices.Concat(p.Key.record("prompt_lengths"), p.record()))
	}

	// The header is the same for every release.
	var header []string
	for _, f := range slices.Concat(Key{}.record(""), Group{Intervals: &GroupIntervals{}, Contrast: &Contrast{}}.record(), Consistency{}.record(), PromptLength{}.record()) {
		if !slices.Contains(header, f.name) {
			header = append(header, f.name)
		}
	}
	lines := [][]string{header}
	for _, fields := range records {
		line := make([]string, len(header))
		for _, f := range fields {
			line[slices.Index(header, f.name)] = f.cell
		}
		lines = append(lines, line)
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// record holds the cells of one row.
type record []field

type field struct{ name, cell string }

func (k Key) record(table string) record {
	return record{
		{"table", table}, textField("subset", string(k.Subset)), textField("predecessor", k.Predecessor),
		textField("level", k.Level), textField("successor", k.Successor), textField("view", k.View),
	}
}

func (g Group) record() record {
	fields := record{
		countField("runs", g.Runs), countField("tasks", g.Tasks), countField("solved", g.Solved),
		countField("ungraded", g.Ungraded), countField("unpaired", g.Unpaired),
		countField("null_events", g.NullEvents), countField("null_prompt_tokens", g.NullPromptTokens),
		numberField("solved_rate", &g.SolvedRate), numberField("median_events", g.MedianEvents),
		numberField("median_prompt_tokens", g.MedianPromptTokens), numberField("median_last_prompt_tokens", g.MedianLastPromptTokens),
		{"small_sample", strconv.FormatBool(g.SmallSample)},
	}
	if c := g.Contrast; c != nil {
		fields = slices.Concat(fields, record{
			countField("pairs", c.Pairs), countField("ungraded_pairs", c.UngradedPairs),
			countField("solved_context", c.SolvedContext), countField("solved_repo", c.SolvedRepo),
			countField("only_context", c.OnlyContext), countField("only_repo", c.OnlyRepo), numberField("mcnemar_p", &c.McNemarP),
		},
			c.SolvedChange.record("solved_change"), c.EventsChange.record("events_change"),
			c.PromptTokensChange.record("prompt_tokens_change"), c.PairEventsChange.record("pair_events_change"))
	}
	if own := g.Intervals; own != nil {
		fields = slices.Concat(fields, own.SolvedRate.record("solved_rate"),
			own.MedianEvents.record("median_events"), own.MedianPromptTokens.record("median_prompt_tokens"))
	}
	return fields
}

func (e Estimate) record(name string) record {
	return slices.Concat(record{numberField(name, e.Value)}, intervalFields(name+"_by_pairs", e.ByPairs), intervalFields(name+"_by_tasks", e.ByTasks))
}

func (i RunIntervals) record(name string) record {
	return slices.Concat(intervalFields(name+"_by_runs", i.ByRuns), intervalFields(name+"_by_tasks", i.ByTasks))
}

func (c Consistency) record() record {
	return record{
		countField("checkpoints", c.Checkpoints), countField("always_solved", c.AlwaysSolved),
		countField("sometimes_solved", c.SometimesSolved), countField("never_solved", c.NeverSolved), countField("ungraded", c.Ungraded),
	}
}

func (p PromptLength) record() record {
	return record{
		countField("prompts", p.Prompts), numberField("median_chars", &p.Median),
		numberField("p90_chars", &p.P90), numberField("max_chars", &p.Max),
	}
}

func countField(name string, n int) field { return field{name, strconv.Itoa(n)} }

func numberField(name string, value *float64) field {
	switch {
	case value == nil:
		return field{name: name}
	case math.Abs(*value) < 1e-6:
		return field{name, strconv.FormatFloat(*value, 'g', -1, 64)}
	}
	return field{name, strconv.FormatFloat(*value, 'f', -1, 64)}
}

func intervalFields(name string, interval *stats.Interval) record {
	if interval == nil {
		return record{{name: name + "_low"}, {name: name + "_high"}}
	}
	return record{numberField(name+"_low", &interval[0]), numberField(name+"_high", &interval[1])}
}

var (
	// A spreadsheet may read anything that does not start with a letter as a formula, a number or a date.
	notPlainText = regexp.MustCompile(`^(?:\PL|(?i:true|false)$)`)
	// Where the list separator is a semicolon, a new cell starts after each.
	formulaAfterSemicolon = regexp.MustCompile(`;([\s"]*[-+=@])`)
)

// textField guards a label from a release with an apostrophe, so that it stays text.
func textField(name, label string) field {
	label = formulaAfterSemicolon.ReplaceAllString(display.Line(label), ";'$1")
	if notPlainText.MatchString(label) {
		label = "'" + label
	}
	return field{name, label}
}
