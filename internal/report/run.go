package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// unknownLabel stands for a null label, so that its runs still form a group.
const unknownLabel = "unknown"

// run is what the report needs of a row of the runs table.
type run struct {
	id       string
	subset   schema.Subset
	takeover bool
	checkpoint
	successor, view, attempt string
	// state is the checkpoint's handoff state.
	state          string
	solved, graded bool
	// Costs are NaN where they are null.
	events, promptTokens, lastPromptTokens float64

	// baseline is the repo_only run of this run's pair.
	baseline *run
	paired   bool
}

// checkpoint identifies frozen work. Its id alone is not unique, and nor is its
// kind: a predecessor that was rerun has new checkpoints of the old kinds.
type checkpoint struct {
	task, predecessor, initialRunID, checkpointID, kind string
}

// pairUp links each run with context to the repo_only run of the same
// checkpoint, successor and attempt. It never guesses: a run that shares all
// of those and its view with another stays unpaired.
func pairUp(runs []*run) {
	type slot struct {
		checkpoint
		successor, attempt, view string
	}
	slots := map[slot][]*run{}
	for _, r := range runs {
		if r.takeover {
			at := slot{r.checkpoint, r.successor, r.attempt, r.view}
			slots[at] = append(slots[at], r)
		}
	}
	for at, found := range slots {
		if at.view == runid.RepoOnly {
			continue
		}
		at.view = runid.RepoOnly
		if baselines := slots[at]; len(found) == 1 && len(baselines) == 1 {
			found[0].baseline = baselines[0]
			found[0].paired, baselines[0].paired = true, true
		}
	}
}

func (r *run) gap() Gap {
	return Gap{
		RunID:            r.id,
		Ungraded:         !r.graded,
		Unpaired:         r.takeover && !r.paired,
		NullEvents:       math.IsNaN(r.events),
		NullPromptTokens: math.IsNaN(r.promptTokens),
	}
}

func shortfall(runs []*run) (s Shortfall) {
	for _, r := range runs {
		gap := r.gap()
		s.Ungraded += oneIf(gap.Ungraded)
		s.Unpaired += oneIf(gap.Unpaired)
		s.NullEvents += oneIf(gap.NullEvents)
		s.NullPromptTokens += oneIf(gap.NullPromptTokens)
	}
	return s
}

// taskUnits numbers the runs' tasks from 0, and counts them.
func taskUnits(runs []*run) (units []int, tasks int) {
	numbers := map[string]int{}
	for _, r := range runs {
		if _, seen := numbers[r.task]; !seen {
			numbers[r.task] = len(numbers)
		}
		units = append(units, numbers[r.task])
	}
	return units, len(numbers)
}

func where(runs []*run, keep func(*run) bool) []*run {
	return slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return !keep(r) })
}

func valuesOf(runs []*run, value func(*run) float64) []float64 {
	values := make([]float64, len(runs))
	for i, r := range runs {
		values[i] = value(r)
	}
	return values
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// sectionOrder puts the repeats last, next to the section on attempts.
var sectionOrder = map[schema.Subset]int{schema.MainTakeovers: -3, schema.RobustnessTakeovers: -2, schema.RepeatedTakeovers: -1}

func compareKeys(a, b Key) int {
	return cmp.Or(
		cmp.Compare(sectionOrder[a.Subset], sectionOrder[b.Subset]),
		cmp.Compare(a.Subset, b.Subset),
		cmp.Compare(a.Predecessor, b.Predecessor),
		runid.CompareLabels(a.Level, b.Level),
		cmp.Compare(a.Successor, b.Successor),
		runid.CompareLabels(a.View, b.View),
	)
}
