package validate

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/handoff-dataset/handoff-dataset/internal/rows"
	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/internal/source/detect"
	"github.com/handoff-dataset/handoff-dataset/internal/support/findings"
	"github.com/handoff-dataset/handoff-dataset/redact"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// origin is the source of runs that a release is compared with.
type origin struct {
	*source.Study
	redaction redact.Options
	// licenses maps a repository to its SPDX id: the config's, or else the release's.
	licenses map[string]string
}

// openSource selects the runs that the export would select today. It comes
// before the rows are read, so that a mistake in the options shows at once.
func (s *studyChecker) openSource(ctx context.Context) (*origin, error) {
	redaction, err := source.Rules(s.config)
	if err != nil {
		return nil, err
	}
	redaction.Kept = append(redaction.Kept, s.manifest.Kept...)

	selection := source.Selection{Exclude: newExceptions(s.manifest.ExcludedByConfig)}
	maps.Copy(selection.Exclude, s.config.Exclude)
	// Unless the export left tasks out, a task that it does not list is new.
	if s.config.Tasks != "" || s.manifest.Excluded[string(source.UnselectedTask)] > 0 {
		if selection.Tasks, err = s.unredactedTasks(ctx, redaction); err != nil {
			return nil, err
		}
		s.skip("the run folders of tasks that are not on the task list")
	}
	found, err := detect.Find(ctx, s.opts.Source, detect.Options{Report: s.opts.Report, Links: s.opts.Links, Models: s.design.models, Benchmark: s.manifest.Benchmark}, selection, s.opts.Jobs)
	if err != nil {
		return nil, err
	}
	return &origin{Study: found, redaction: redaction, licenses: map[string]string{}}, nil
}

// unredactedTasks returns the design's tasks, and the folders whose names redaction turns into one of them.
func (s *studyChecker) unredactedTasks(ctx context.Context, redaction redact.Options) ([]string, error) {
	tasks := slices.Clone(s.design.tasks)
	if !slices.ContainsFunc(tasks, redacted) {
		return tasks, nil
	}
	folders, err := detect.All(ctx, s.opts.Source, s.opts.Jobs)
	redactor := redact.New(redaction)
	for _, folder := range folders {
		if slices.Contains(s.design.tasks, redactor.Text(folder.ID.Task)) {
			tasks = append(tasks, folder.ID.Task)
		}
	}
	return tasks, err
}

// checkSource derives each run's rows again, and names the runs that differ from the release's.
func (s *studyChecker) checkSource(ctx context.Context) (err error) {
	if !stateOf[schema.Run](s.checker).complete() {
		s.skip("the rows against the run folders: the runs table could not be read")
		return nil
	}
	if s.source.redaction.Learnt, err = source.Learn(ctx, s.source.All, s.opts.Jobs, func() {}); err != nil {
		return err
	}
	maps.Copy(s.source.licenses, s.config.Licenses)
	settings := rows.Settings{MainPredecessor: s.manifest.MainPredecessor, Licenses: s.source.licenses, Allowlist: s.allowed}

	var (
		problems findings.List
		next     atomic.Int64
		folders  = s.source.Runs()
		matched  = make([]atomic.Bool, len(s.runs))
		failures = make([]error, min(s.opts.Jobs, len(folders)))
		redactor = redact.New(s.source.redaction)
	)
	s.parallel(ctx, len(failures), func(job int) {
		worker := rows.NewWorker(settings, redactor.Clone(), &problems)
		defer worker.Close()
		for i := next.Add(1) - 1; i < int64(len(folders)) && ctx.Err() == nil && failures[job] == nil; i = next.Add(1) - 1 {
			failures[job] = s.compareRun(ctx, worker, folders[i], matched)
		}
	})
	for _, failure := range failures {
		if failure != nil {
			return failure
		}
	}

	// What else the source has to say was said at the export, or shows as a change.
	problems.Add(s.source.Problems...)
	for _, problem := range problems.Findings() {
		if problem.Code == schema.SourceUnreadable {
			s.fail(problem)
		}
	}
	for _, r := range s.runs {
		if !matched[r.position].Load() {
			s.reportDifference(r.id, "removed since the export: the release has this run, but the run folders do not give it")
		}
	}
	return nil
}

func (s *studyChecker) compareRun(ctx context.Context, worker *rows.Worker, folder source.Run, matched []atomic.Bool) error {
	records := hashingSink{checker: s.checker}
	got, err := worker.Derive(ctx, folder, &records)
	if err != nil {
		return err
	}
	r := s.runByID[got.Run.RunID]
	if r == nil {
		s.reportDifference(got.Run.RunID, "added since the export: the run folders have this run, but the release does not")
		return nil
	}
	matched[r.position].Store(true)

	derived := newFingerprint(got.Run)
	if got.Handoff != nil {
		derived.addHandoff(*got.Handoff, stateOf[schema.Handoff](s.checker))
	}
	for _, checkpoint := range got.Checkpoints {
		derived.addCheckpoint(*checkpoint, stateOf[schema.Checkpoint](s.checker))
	}
	if parts := s.differences(r, derived, records); len(parts) > 0 {
		s.reportDifference(r.id, "changed since the export: its folder now gives other "+strings.Join(parts, "; other "))
	}
	return nil
}

// differences names the columns of runs, and the other tables, in which a run differs.
func (s *studyChecker) differences(r *run, derived *fingerprint, records hashingSink) []string {
	released := r.fingerprint
	var columns, tables, parts []string
	for i, column := range (schema.Run{}).Table().Columns {
		if released.columns[i] != derived.columns[i] && stateOf[schema.Run](s.checker).has(column.Name) {
			columns = append(columns, column.Name)
		}
	}
	compare := func(table string, a, b rowHash) {
		if a != b && s.tables[table].complete() {
			tables = append(tables, table)
		}
	}
	compare(eventRecords.table, orZero(r.events.found).hash, records.events)
	compare(trajectoryRecords.table, orZero(r.trajectory.found).hash, records.trajectory)
	compare(nameOf[schema.Handoff](), released.handoff, derived.handoff)
	compare(nameOf[schema.Checkpoint](), released.checkpoints, derived.checkpoints)

	if len(columns) > 0 {
		parts = append(parts, "values of "+strings.Join(columns, ", "))
	}
	if len(tables) > 0 {
		parts = append(parts, "rows in "+strings.Join(tables, ", "))
	}
	return parts
}

func (s *studyChecker) reportDifference(runID, message string) {
	hint := "export again to bring the release up to date; if the run folders have not changed, the release has"
	// A release cannot say which values its author had removed.
	removed := s.manifest.Redactions["<REDACTED_LITERAL>"] + s.manifest.Redactions["<REDACTED_EMAIL>"] + int64(s.manifest.Reviewed.Redacted)
	if removed > 0 && len(s.source.redaction.Literals)+len(s.source.redaction.Remove) == 0 {
		hint = "the export replaced literals or reviewed values that only its config knows, which may be the cause; check again with that --config"
	}
	s.fail(schema.Finding{Code: schema.SourceDiffers, RunID: runID, Message: message, Hint: hint})
}

// hashingSink hashes one run's derived rows of the event tables.
type hashingSink struct {
	*checker
	events, trajectory rowHash
}

func (h *hashingSink) Event(row *schema.Event) error {
	h.events.add(row, stateOf[schema.Event](h.checker))
	return nil
}

func (h *hashingSink) Trajectory(row *schema.TrajectoryEvent) error {
	h.trajectory.add(row, stateOf[schema.TrajectoryEvent](h.checker))
	return nil
}
