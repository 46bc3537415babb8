package validate

import (
	"cmp"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

// checkTaskFacts checks that the runs of one task agree on what is true of the task.
func (s *studyChecker) checkTaskFacts() {
	s.checkAlike("difficulty", func(r *run) *string { return r.difficulty })
	s.checkAlike("base_commit", func(r *run) *string {
		if s.checkInheritedCommit(r) {
			return nil
		}
		return r.baseCommit
	})
}

// checkInheritedCommit holds a takeover to the commit that the exporter takes from its
// predecessor's folder. It reports whether that settles the run's commit.
func (s *studyChecker) checkInheritedCommit(r *run) bool {
	predecessor := s.runByID[orZero(r.initialRunID)]
	if predecessor == nil || predecessor == r || !s.isFromRunFolders() || s.fromPublished || !r.stated.known {
		return false
	}
	// Where the predecessor's cell is the one that is wrong, its own row has the finding.
	if want := cmp.Or(predecessor.stated.baseCommit, r.stated.baseCommit); !copies(r.baseCommit, want) && !copies(r.baseCommit, predecessor.baseCommit) {
		s.contradictRun(r, nameOf[schema.Run](), "base_commit", "the row says %s, but its predecessor started from %s", show(r.baseCommit), show(want))
	}
	return true
}

// checkAlike warns of each run whose cell is not the one that most runs of its task have.
func (s *studyChecker) checkAlike(column string, cellOf func(*run) *string) {
	type taskValue struct{ task, value string }
	cells, votes, commonest := make([]*string, len(s.runs)), map[taskValue]int{}, map[string]*string{}
	for i, r := range s.runs {
		if cells[i] = cellOf(r); cells[i] == nil || redacted(r.place.Task) {
			continue
		}
		task := r.place.Task
		votes[taskValue{task, *cells[i]}]++
		if commonest[task] == nil || votes[taskValue{task, *cells[i]}] > votes[taskValue{task, *commonest[task]}] {
			commonest[task] = cells[i]
		}
	}
	for i, r := range s.runs {
		if want := commonest[r.place.Task]; differ(cells[i], want) {
			s.doubtRun(r, nameOf[schema.Run](), column, "the row says %s, but other runs of the task say %s", show(cells[i]), show(want))
		}
	}
}
