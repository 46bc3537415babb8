// Package study finds and reads the run directories that the handoff harness writes:
//
//	RUNS/<task>/<predecessor>/initial/
//	RUNS/<task>/<predecessor>_to_<successor>/<checkpoint kind>/<view>/rNN/
//
// Everything below RUNS ends up as a run, as left out with a reason, or as a
// problem. The package never writes, and never looks into a run's copies of the repository.
package study

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Reason says why something below RUNS is left out.
type Reason string

// The reasons.
const (
	NotCanonical       Reason = "not_canonical"
	UnselectedTask     Reason = "unselected_task"
	SummaryOnly        Reason = "summary_only"
	EmptyDirectory     Reason = "empty_directory"
	SkippedPlaceholder Reason = "skipped_placeholder"
	ExcludedByConfig   Reason = "excluded_by_config"
)

// Explain describes the reason to a reader of the dataset.
func (r Reason) Explain() string {
	return map[Reason]string{
		NotCanonical:       "Not where a run belongs: archives, backups, logs and other experiments",
		UnselectedTask:     "A task that the task list does not name",
		SummaryOnly:        "An attempt that left a summary, but neither metadata nor events",
		EmptyDirectory:     "A run's folder with none of a run's files",
		SkippedPlaceholder: "A placeholder for a checkpoint that never occurred",
		ExcludedByConfig:   "Removed by the authors",
	}[r]
}

// Run is a folder at a canonical path.
type Run struct {
	ID  runid.ID
	Dir string
	// BaseCommit is the commit that the run's predecessor started from, if known.
	BaseCommit string
}

// Task is a selected task and its runs, in order of id.
type Task struct {
	ID   string
	Runs []Run
}

// LeftOut is a file or folder that is not exported. Path is relative to the root and uses slashes.
type LeftOut struct {
	Path   string
	Reason Reason
}

// Study accounts for everything in a folder of runs.
type Study struct {
	// Root is the folder that run ids are relative to.
	Root string
	// Tasks holds the selected tasks in order of id, also those without runs.
	Tasks   []Task
	LeftOut []LeftOut
	// Problems holds an error for each run that could be neither read nor left out.
	Problems []schema.Finding
	// Folders holds every canonical folder, exported or not. Any of them may name a secret.
	Folders []Run
	// Links holds the linked folders, whose targets belong to the study too.
	Links []string
}

// Selection narrows a study.
type Selection struct {
	// Tasks is nil for every task that is found.
	Tasks []string
	// Exclude maps a run id, or a leading part of one, to a reason.
	Exclude map[string]string
}

// ReasonFor returns the reason under the longest key of an [exclude] or [accept] table that covers a run.
func ReasonFor(reasons map[string]string, runID string) (reason string, ok bool) {
	longest := -1
	for key, text := range reasons {
		if runid.Covers(key, runID) && len(key) > longest {
			longest, reason = len(key), text
		}
	}
	return reason, longest >= 0
}

// Runs returns the runs to export, in order of task and id.
func (s *Study) Runs() []Run {
	var runs []Run
	for _, task := range s.Tasks {
		runs = append(runs, task.Runs...)
	}
	return runs
}

// Find accounts for the folder dir, or for dir/runs if dir is an experiment's folder.
func Find(ctx context.Context, dir string, selection Selection, jobs int) (*Study, error) {
	root, trees, err := walkRoot(ctx, dir, jobs)
	if err != nil {
		return nil, err
	}
	tasks := map[string][]Run{}
	for _, id := range selection.Tasks {
		tasks[id] = nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for _, tree := range trees {
		_, listed := tasks[tree.name]
		group.Go(func() error { return tree.sort(ctx, listed || selection.Tasks == nil, selection.Exclude) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	study := &Study{Root: root}
	for _, tree := range trees {
		study.LeftOut = append(study.LeftOut, tree.leftOut...)
		study.Problems = append(study.Problems, tree.problems...)
		study.Folders = append(study.Folders, tree.folders...)
		study.Links = append(study.Links, tree.links...)
		if len(tree.runs) > 0 {
			tasks[tree.name] = tree.runs
		}
	}
	for _, id := range slices.Sorted(maps.Keys(tasks)) {
		study.Tasks = append(study.Tasks, Task{id, tasks[id]})
	}
	slices.SortFunc(study.LeftOut, func(a, b LeftOut) int { return cmp.Compare(a.Path, b.Path) })
	return study, nil
}

// Folders returns every canonical folder below dir without reading any.
func Folders(ctx context.Context, dir string, jobs int) ([]Run, error) {
	_, trees, err := walkRoot(ctx, dir, jobs)
	var folders []Run
	for _, tree := range trees {
		folders = append(folders, tree.folders...)
	}
	return folders, err
}

// ErrNoRuns is wrapped by the error for a folder that holds no run at all.
var ErrNoRuns = errors.New(`no runs were found; the layout should be
  RUNS/<task>/<predecessor>/initial/metadata.json
  RUNS/<task>/<predecessor>_to_<successor>/<checkpoint kind>/<view>/r01/metadata.json`)

// DefaultMainPredecessor returns qwen, the main predecessor of the first study,
// if a run has it, and else the first predecessor by name.
func DefaultMainPredecessor(runs []Run) string {
	first := ""
	for _, run := range runs {
		if label := run.ID.Predecessor; label == "qwen" {
			return label
		} else if first == "" || label < first {
			first = label
		}
	}
	return first
}
