package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/report/stats"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// section is a part of the report as people read it.
type section struct {
	Title, Note string
	// groups are the comparisons that the page plots, if any.
	groups     []Group
	Grids      []grid
	Breakdowns []grid
}

const pooledNote = "Pooled pairs share checkpoints, which only the intervals by tasks allow for."

var subsetTitles = map[schema.Subset]string{
	schema.MainTakeovers:       "Main takeovers",
	schema.RobustnessTakeovers: "Robustness takeovers",
	schema.RepeatedTakeovers:   "Repeated takeovers",
}

// outline arranges the report: a section for each subset and predecessor, then those that cut across them.
func (r *Report) outline() []section {
	var sections []section
	for _, groups := range split(r.Comparisons, func(g Group) Key { return Key{Subset: g.Subset, Predecessor: g.Predecessor} }) {
		sections = append(sections, r.takeoverSection(groups))
	}
	sections = append(sections, r.attemptSection(), r.predecessorSection(), r.promptSection())
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.Grids) == 0 })
}

func (r *Report) takeoverSection(groups []Group) section {
	subset, predecessor := groups[0].Subset, groups[0].Predecessor
	title, known := subsetTitles[subset]
	if !known {
		title = string(subset)
	}
	s := section{Title: display.Line(title + " from " + predecessor), groups: groups}
	if subset == schema.RepeatedTakeovers {
		s.Note = "Second and later attempts, pooled. " + pooledNote
	}
	labels := columns{successorColumn, viewColumn}
	contrasts := slices.DeleteFunc(slices.Clone(groups), func(g Group) bool { return g.Contrast == nil })
	s.Grids = filled(
		newGrid("Outcome and cost", "", groups, nil,
			labels, columns{runsColumn, solvedColumn, rateColumn}, medianColumns(groups),
			columns{ungradedColumn, unpairedColumn}, nullColumns, columns{smallColumn}),
		newGrid("Solved rate against repo_only", "", contrasts, nil,
			labels, columns{pairsColumn, ungradedPairsColumn}, discordantColumns, solvedMeasure.columns(), columns{smallColumn}),
		newGrid("Cost against repo_only", "", contrasts, nil,
			labels, eventsMeasure.columns(), tokensMeasure.columns(),
			pageOnly(pairEventsMeasure.change(), pairEventsMeasure.byTasks()), columns{smallColumn}),
	)
	here := func(all []Group) []Group {
		return slices.DeleteFunc(slices.Clone(all), func(g Group) bool { return g.Subset != subset || g.Predecessor != predecessor })
	}
	s.Breakdowns = filled(
		breakdownGrid("By checkpoint kind", "", here(r.Breakdowns.CheckpointKind), levelOf, successorColumn),
		breakdownGrid("By handoff state", "", here(r.Breakdowns.HandoffState), levelOf, successorColumn),
	)
	return s
}

func levelOf(g Group) string { return g.Level }

// breakdownGrid shows the main figures alone, so that its notes stay in sight.
func breakdownGrid(title, note string, groups []Group, banner func(Group) string, label column[Group]) grid {
	return newGrid(title, note, groups, banner,
		columns{label, viewColumn, runsColumn, rateColumn, eventsColumn, pairsColumn},
		columns{solvedMeasure.change(), solvedMeasure.byTasks(), eventsMeasure.change(), eventsMeasure.byTasks()},
		pageOnly(tokensMeasure.change(), tokensMeasure.byTasks()), columns{notesColumn})
}

func (r *Report) predecessorSection() section {
	own := r.Predecessors
	return section{Title: "Predecessors", Grids: filled(
		newGrid("Their own runs", "", own, nil,
			columns{predecessorColumn, runsColumn, solvedColumn, rateColumn}, medianColumns(own),
			columns{ungradedColumn}, nullColumns, columns{smallColumn}),
		breakdownGrid("Takeovers by predecessor", "First attempts, with all successors pooled. "+pooledNote, r.Breakdowns.Predecessor, nil, predecessorColumn),
	)}
}

func (r *Report) attemptSection() section {
	type item = Consistency
	banner := func(g Group) string {
		if g.Level == allAttempts {
			return "all attempts, from " + g.Predecessor
		}
		return g.Level + ", from " + g.Predecessor
	}
	return section{
		Title: "Repeated attempts",
		Note:  "Only the checkpoints that a successor tried more than once, first attempts included.",
		Grids: filled(
			breakdownGrid("By attempt", pooledNote, r.Breakdowns.Attempt, banner, successorColumn),
			newGrid("Agreement between attempts", "", r.Consistency, nil, []column[item]{
				newColumn("", "predecessor", labelStyle, func(c item) string { return c.Predecessor }),
				newColumn("", "successor", labelStyle, func(c item) string { return c.Successor }),
				newColumn("", "view", labelStyle, func(c item) string { return c.View }),
				countColumn("", "checkpoints", numberStyle, func(c item) int { return c.Checkpoints }),
				countColumn("solved", "always", numberStyle, func(c item) int { return c.AlwaysSolved }),
				countColumn("solved", "sometimes", numberStyle, func(c item) int { return c.SometimesSolved }),
				countColumn("solved", "never", numberStyle, func(c item) int { return c.NeverSolved }),
				countColumn("", "ungraded runs", shortfallStyle, func(c item) int { return c.Ungraded }),
			}),
		),
	}
}

func (r *Report) promptSection() section {
	type item = PromptLength
	return section{Title: "Prompt length", Grids: filled(
		newGrid("", "The successor's first prompt, after redaction.", r.PromptLengths, nil, []column[item]{
			newColumn("", "subset", labelStyle, func(p item) string { return string(p.Subset) }),
			newColumn("", "view", labelStyle, func(p item) string { return p.View }),
			countColumn("", "prompts", numberStyle, func(p item) int { return p.Prompts }),
			newColumn("characters", "median", numberStyle, func(p item) string { return amount(&p.Median) }),
			newColumn("characters", "90th percentile", numberStyle, func(p item) string { return amount(&p.P90) }),
			newColumn("characters", "maximum", numberStyle, func(p item) string { return amount(&p.Max) }),
		}),
	)}
}

func gapGrid(gaps []Gap) grid {
	return newGrid("", "", gaps, nil, []column[Gap]{
		newColumn("", "run", labelStyle, func(g Gap) string { return g.RunID }),
		newColumn("", "gaps", noteStyle, func(g Gap) string { return strings.Join(g.phrases(), ", ") }),
	})
}

// remarks says what the report could not cover.
func (r *Report) remarks() (remarks []string) {
	if n := r.Totals.ExcludedByConfig; n > 0 {
		remarks = append(remarks, "The author left runs out by hand: the manifest lists "+display.Count(n, "exclusion")+".")
	}
	if r.Totals.Takeovers == 0 {
		return append(remarks, "There are no takeovers, so there is nothing to compare.")
	}
	if r.Method.Verdict != resolvedColumn {
		remarks = append(remarks, "The runs table has no resolved column, so verdicts come from "+r.Method.Verdict+".")
	}
	if len(r.Breakdowns.HandoffState) == 0 && len(r.Breakdowns.CheckpointKind) > 0 {
		remarks = append(remarks, "Without a checkpoints table there is no breakdown by handoff state.")
	}
	if len(r.PromptLengths) == 0 {
		remarks = append(remarks, "Without prompts in a handoffs table there are no prompt lengths.")
	}
	return remarks
}

// term is an entry of the glossary that ends a report.
type term struct{ Name, Meaning string }

func glossary() []term {
	return []term{
		{"solved", "The official grader's verdict. An ungraded run has none, and counts as not solved. An ungraded pair has such a run on either side."},
		{"pair", "A run with context and the repo_only run of the same checkpoint, successor and attempt. Changes use pairs alone; an unpaired run counts in its own view's rate and medians."},
		{"cost", "Agent events, and prompt tokens. The change is the ratio of the two medians, minus one; it is n/a if the repo_only median is zero."},
		{"null", "A null cost is left out of its median, which flatters a view whose runs fail. Last tokens adds what failed runs had used when last seen, and is shown where it differs."},
		{"intervals", fmt.Sprintf("%.0f%% percentile bootstrap, %s resamples, seed %d. Checkpoints nest in tasks, so one interval resamples pairs and the other whole tasks. Fewer than %d of them give none.",
			100*stats.Confidence, display.Number(stats.Resamples), stats.Seed, stats.MinUnits)},
		{"p", "McNemar's exact two-sided test on the pairs that only one side solved, not corrected for multiple comparisons."},
		{smallNote, fmt.Sprintf("Fewer than %d pairs (runs, for repo_only and predecessors) or %d tasks. Its intervals tend to be too narrow.", smallPairs, smallTasks)},
	}
}

// filled returns the grids that have rows.
func filled(grids ...grid) []grid {
	return slices.DeleteFunc(grids, func(g grid) bool { return len(g.Rows) == 0 })
}

// split cuts groups wherever their key changes.
func split[K comparable](groups []Group, key func(Group) K) (parts [][]Group) {
	for i, g := range groups {
		if i == 0 || key(g) != key(groups[i-1]) {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], g)
	}
	return parts
}
