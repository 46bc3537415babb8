package report

import (
	"math"

	"github.com/handoff-dataset/handoff-dataset/internal/report/stats"
	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
)

func solvedOf(r *run) float64       { return float64(oneIf(r.solved)) }
func eventsOf(r *run) float64       { return r.events }
func promptTokensOf(r *run) float64 { return r.promptTokens }

// lastPromptTokensOf falls back on the prompt tokens, which are all that a download has.
func lastPromptTokensOf(r *run) float64 {
	if math.IsNaN(r.lastPromptTokens) {
		return r.promptTokens
	}
	return r.lastPromptTokens
}

// describe computes the figures of one group, which has at least one run.
// Its changes always get intervals, and its own rate and medians on request.
func describe(key Key, runs []*run, ownIntervals bool) Group {
	n := len(runs)
	units, tasks := taskUnits(runs)
	rate := stats.Mean(valuesOf(runs, solvedOf))
	events := stats.Median(valuesOf(runs, eventsOf))
	tokens := stats.Median(valuesOf(runs, promptTokensOf))
	group := Group{
		Key:                    key,
		Runs:                   n,
		Tasks:                  tasks,
		Solved:                 len(where(runs, func(r *run) bool { return r.solved })),
		Shortfall:              shortfall(runs),
		SolvedRate:             rate.Of(n),
		MedianEvents:           ifKnown(events.Of(n)),
		MedianPromptTokens:     ifKnown(tokens.Of(n)),
		MedianLastPromptTokens: ifKnown(stats.Median(valuesOf(runs, lastPromptTokensOf)).Of(n)),
		SmallSample:            isSmall(runs),
	}
	if ownIntervals {
		byRuns := stats.Bootstrap(stats.Each(n), rate, events, tokens)
		byTasks := stats.Bootstrap(units, rate, events, tokens)
		group.Intervals = &GroupIntervals{
			SolvedRate:         RunIntervals{byRuns[0], byTasks[0]},
			MedianEvents:       RunIntervals{byRuns[1], byTasks[1]},
			MedianPromptTokens: RunIntervals{byRuns[2], byTasks[2]},
		}
	}
	if key.View != "" && key.View != runid.RepoOnly {
		pairs := where(runs, func(r *run) bool { return r.paired })
		group.Contrast = contrast(pairs)
		group.SmallSample = isSmall(pairs)
	}
	return group
}

// contrast compares runs with their baselines.
func contrast(pairs []*run) *Contrast {
	c := &Contrast{Pairs: len(pairs)}
	for _, r := range pairs {
		c.UngradedPairs += oneIf(!r.graded || !r.baseline.graded)
		c.SolvedContext += oneIf(r.solved)
		c.SolvedRepo += oneIf(r.baseline.solved)
		c.OnlyContext += oneIf(r.solved && !r.baseline.solved)
		c.OnlyRepo += oneIf(!r.solved && r.baseline.solved)
	}
	c.McNemarP = stats.McNemar(c.OnlyContext, c.OnlyRepo)

	ratioOfMedians := func(cost func(*run) float64) stats.Statistic {
		before := valuesOf(pairs, func(r *run) float64 { return cost(r.baseline) })
		return stats.Change(stats.Median(valuesOf(pairs, cost)), stats.Median(before))
	}
	statistics := []stats.Statistic{
		stats.Mean(valuesOf(pairs, func(r *run) float64 { return solvedOf(r) - solvedOf(r.baseline) })),
		ratioOfMedians(eventsOf),
		ratioOfMedians(promptTokensOf),
		stats.Mean(valuesOf(pairs, func(r *run) float64 { return stats.Relative(r.events, r.baseline.events) })),
	}
	units, _ := taskUnits(pairs)
	byPairs := stats.Bootstrap(stats.Each(len(pairs)), statistics...)
	byTasks := stats.Bootstrap(units, statistics...)
	for i, estimate := range []*Estimate{&c.SolvedChange, &c.EventsChange, &c.PromptTokensChange, &c.PairEventsChange} {
		*estimate = Estimate{ifKnown(statistics[i].Of(len(pairs))), byPairs[i], byTasks[i]}
	}
	return c
}

func isSmall(runs []*run) bool {
	_, tasks := taskUnits(runs)
	return len(runs) < smallPairs || tasks < smallTasks
}

func ifKnown(value float64) *float64 {
	if math.IsNaN(value) {
		return nil
	}
	return &value
}
