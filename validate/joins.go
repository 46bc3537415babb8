package validate

import (
	"context"
	"fmt"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/study/grading"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

type checkpointKey struct{ initialRunID, id string }

// owner returns the run that the scanner's row belongs to, or nil after reporting that there is none.
func (s *studyChecker) owner(scan *scanner, column, runID, task string) *run {
	scan.runID = runID
	r := s.runByID[runID]
	switch {
	case r != nil:
		agrees(scan, "instance_id", &task, &r.place.Task)
	case stateOf[schema.Run](s.checker).complete():
		scan.reject(schema.OrphanRow, column, hintEdited, "the runs table has no such run")
	default:
		s.budget.faults.Add(1) // Unreported, but it must not be read for ever either.
	}
	return r
}

// agrees checks a column that repeats one of the runs table.
func agrees(scan *scanner, column string, got, want *string) {
	if !same(got, want) {
		scan.reject(schema.OrphanRow, column, hintEdited, "the row says %s, but its run has %s", show(got), show(want))
	}
}

// checkFollows checks that a table's rows follow the order of the runs table.
func checkFollows(scan *scanner, previous, next *run) {
	if previous != nil && previous.position > next.position {
		scan.reject(schema.EventOrder, "", hintEdited, "rows are ordered by task and run id, but this run follows %s", show(previous.id))
	}
}

func (s *studyChecker) readHandoffs(ctx context.Context) {
	scan, seen := s.newScanner(), make([]bool, len(s.runs))
	var previous *run
	for row := range rowsOf[schema.Handoff](ctx, scan, stateOf[schema.Handoff](s.checker).shards) {
		r := s.owner(scan, "run_id", row.RunID, row.InstanceID)
		scan.parseAllowed(s.allowed, "handoff_json", row.HandoffJSON)
		if r == nil {
			continue
		}
		if seen[r.position] {
			scan.reject(schema.DuplicateRun, "", hintEdited, "the run has more than one row")
			continue
		}
		checkFollows(scan, previous, r)
		seen[r.position], previous = true, r
		if s.source != nil {
			r.fingerprint.handoff.add(row, stateOf[schema.Handoff](s.checker))
		}

		agrees(scan, "initial_run_id", row.InitialRunID, r.initialRunID)
		agrees(scan, "checkpoint_id", row.CheckpointID, r.checkpointID)
		var view *string
		if r.place.IsTakeover() {
			view = &r.place.View
		}
		agrees(scan, "handoff_view", row.HandoffView, view)
	}
}

func (s *studyChecker) readCheckpoints(ctx context.Context) {
	scan := s.newScanner()
	var previous *run
	for row := range rowsOf[schema.Checkpoint](ctx, scan, stateOf[schema.Checkpoint](s.checker).shards) {
		if r := s.owner(scan, "initial_run_id", row.InitialRunID, row.InstanceID); r != nil {
			if r.place.IsTakeover() {
				scan.reject(schema.OrphanRow, "initial_run_id", hintEdited, "the run is a takeover, and only predecessors have checkpoints")
			}
			agrees(scan, "predecessor", &row.Predecessor, &r.place.Predecessor)
			checkFollows(scan, previous, r)
			previous = r
			if s.source != nil {
				r.fingerprint.checkpoints.add(row, stateOf[schema.Checkpoint](s.checker))
			}
		}
		key := checkpointKey{row.InitialRunID, row.CheckpointID}
		if _, seen := s.checkpoints[key]; seen {
			scan.reject(schema.DuplicateRun, "checkpoint_id", hintEdited, "the checkpoint %s has more than one row", show(key.id))
			continue
		}
		s.checkpoints[key] = row.CheckpointKind
		s.budget.retain(100, key.initialRunID, key.id, orZero(row.CheckpointKind))

		if validation, ok := scan.parseAllowed(s.allowed, "validation_json", row.ValidationJSON); ok {
			checkVerdict(scan, validation, row.InstanceID, row.Outcome, row.Resolved)
		}
		if want := grading.HandoffState(row); !same(row.HandoffState, want) {
			scan.reject(schema.OutcomeInconsistent, "handoff_state", hintEdited,
				"the checkpoint %s says %s, but its verdict and test counts give %s", show(key.id), show(row.HandoffState), show(want))
		}
	}
}

// checkLinks checks that each takeover's predecessor and checkpoint are in the release.
func (s *studyChecker) checkLinks() {
	accepted := newExceptions(s.manifest.Accepted)
	for _, r := range s.runs {
		if !r.place.IsTakeover() {
			continue
		}
		finding := schema.Finding{RunID: r.id, Table: nameOf[schema.Run](), Hint: hintAccept}
		if initial := r.place.Initial().String(); !same(r.initialRunID, &initial) {
			finding.Code, finding.Column, finding.Hint = schema.PredecessorMissing, "initial_run_id", hintEdited
			finding.Message = fmt.Sprintf("the row names %s, but the run's predecessor is %s", show(r.initialRunID), show(initial))
			s.fail(finding)
			continue
		}
		if finding.Code, finding.Message = s.brokenLink(r); finding.Code == "" {
			continue
		}
		if reason, ok := accepted.covering(r.id); ok {
			finding.Hint = "the author accepted this: " + reason
			s.warn(finding)
		} else {
			s.fail(finding)
		}
	}
}

// brokenLink says what a takeover cannot be joined to, if anything.
func (s *studyChecker) brokenLink(r *run) (schema.Code, string) {
	initial := *r.initialRunID
	kind, found := s.checkpoints[checkpointKey{initial, orZero(r.checkpointID)}]
	switch {
	case s.runByID[initial] == nil && stateOf[schema.Run](s.checker).complete():
		return schema.PredecessorMissing, fmt.Sprintf("its predecessor %s is not in the release", show(initial))
	case r.checkpointID == nil:
		return schema.CheckpointMissing, "its metadata names no checkpoint"
	case !found && stateOf[schema.Checkpoint](s.checker).complete():
		return schema.CheckpointMissing, fmt.Sprintf("its predecessor %s has no checkpoint %s", show(initial), show(r.checkpointID))
	case kind != nil && *kind != r.place.Kind:
		return schema.CheckpointMissing, fmt.Sprintf("its checkpoint %s is of the kind %s, not %s", show(r.checkpointID), show(kind), show(r.place.Kind))
	}
	return "", ""
}

// exceptions maps a run id, or a leading part of one, to the author's reason.
// Looking up a run's folders stays fast however long a manifest's list is.
type exceptions map[string]string

func newExceptions(list []schema.Exception) exceptions {
	reasons := exceptions{}
	for _, exception := range list {
		reasons[strings.TrimRight(exception.RunID, "/")] = exception.Reason
	}
	return reasons
}

// covering returns the reason of the shortest key for which runid.Covers holds.
func (e exceptions) covering(runID string) (reason string, ok bool) {
	const depth = 5 // of a takeover's folder
	folders := strings.SplitN(runID, "/", depth)
	for i := 0; i < len(folders) && !ok && len(e) > 0; i++ {
		reason, ok = e[strings.Join(folders[:i+1], "/")]
	}
	return reason, ok
}
