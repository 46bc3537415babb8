package validate

import (
	"fmt"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

// owner returns the run that the scanner's row belongs to, or nil after reporting that there is none.
func (s *studyChecker) owner(scan *scanner, column, runID, task string) *run {
	scan.runID = runID
	r := s.runByID[runID]
	switch {
	case r != nil:
		agrees(scan, "instance_id", &task, &r.place.Task)
	case stateOf[schema.Run](s.checker).complete():
		scan.reject(schema.OrphanRow, column, hintEdited, "the runs table has no such run")
	case s.release.Download: // It may be in a shard that was not downloaded.
	default:
		s.budget.faults.Add(1) // Unreported, but it must not be read for ever either.
	}
	return r
}

// agrees checks a column that repeats one of the runs table.
func agrees(scan *scanner, column string, got, want *string) {
	if !same(got, want) && !scan.isUnknown(got == nil || want == nil) {
		scan.reject(schema.OrphanRow, column, hintEdited, "the row says %s, but its run has %s", show(got), show(want))
	}
}

// checkFollows checks that a table's rows follow the order of the runs table.
func checkFollows(scan *scanner, previous, next *run) {
	if previous != nil && previous.position > next.position && !scan.release.Download {
		scan.reject(schema.EventOrder, "", hintEdited, "rows are ordered by task and run id, but this run follows %s", show(previous.id))
	}
}

// checkLinks checks that each takeover's predecessor and checkpoint are in the release.
func (s *studyChecker) checkLinks() {
	for _, r := range s.runs {
		if !r.place.IsTakeover() {
			continue
		}
		finding := schema.Finding{RunID: r.id, Table: nameOf[schema.Run](), Hint: hintAccept}
		if initial := r.place.Initial().String(); !same(r.initialRunID, &initial) && (r.initialRunID == nil || !s.hasOwnID(r.id)) {
			finding.Code, finding.Column, finding.Hint = schema.PredecessorMissing, "initial_run_id", hintEdited
			finding.Message = fmt.Sprintf("the row names %s, but the run's predecessor is %s", show(r.initialRunID), show(initial))
			s.fail(finding)
			continue
		}
		if finding.Code, finding.Message = s.brokenLink(r); finding.Code == "" {
			continue
		}
		if reason, ok := s.accepted.covering(r.id); ok {
			finding.Hint = hintAccepted + reason
			s.warn(finding)
		} else {
			s.fail(finding)
		}
	}
}

// brokenLink says what a takeover cannot be joined to, if anything.
func (s *studyChecker) brokenLink(r *run) (schema.Code, string) {
	initial := *r.initialRunID
	frozen, found := s.checkpoints[checkpointKey{initial, orZero(r.checkpointID)}]
	switch {
	case s.runByID[initial] == nil && stateOf[schema.Run](s.checker).complete():
		return schema.PredecessorMissing, fmt.Sprintf("its predecessor %s is not in the release", show(initial))
	case !stateOf[schema.Run](s.checker).has("checkpoint_id"):
	case r.checkpointID == nil:
		return schema.CheckpointMissing, "its metadata names no checkpoint"
	case !found && stateOf[schema.Checkpoint](s.checker).complete():
		return schema.CheckpointMissing, fmt.Sprintf("its predecessor %s has no checkpoint %s", show(initial), show(r.checkpointID))
	case found && frozen.kind != nil && *frozen.kind != r.place.Kind:
		return schema.CheckpointMissing, fmt.Sprintf("its checkpoint %s is of the kind %s, not %s", show(r.checkpointID), show(frozen.kind), show(r.place.Kind))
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
