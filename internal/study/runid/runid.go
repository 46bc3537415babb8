// Package runid holds the rules that follow from a run's id, for the exporter
// and the validator alike.
package runid

import (
	"strings"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

// FirstAttempt is the attempt that the main design is made of.
const FirstAttempt = "r01"

// ID is a run's place in the study's design. A predecessor has only Task and Predecessor.
type ID struct {
	Task, Predecessor              string
	Successor, Kind, View, Attempt string
}

// Of returns the id that a row's columns spell. In a sound row it equals run_id.
func Of(run *schema.Run) ID {
	text := func(cell *string) string {
		if cell == nil {
			return ""
		}
		return *cell
	}
	return ID{run.InstanceID, run.Predecessor, text(run.Successor), text(run.CheckpointKind), text(run.HandoffView), text(run.Attempt)}
}

// String returns the run id, which is also the run's folder below the study's root.
func (id ID) String() string {
	if !id.IsTakeover() {
		return id.Task + "/" + id.Predecessor + "/initial"
	}
	return strings.Join([]string{id.Task, id.Predecessor + "_to_" + id.Successor, id.Kind, id.View, id.Attempt}, "/")
}

// IsTakeover reports whether the run continues another's work.
func (id ID) IsTakeover() bool { return id.Successor != "" }

// Initial returns the id of the run that began the task.
func (id ID) Initial() ID { return ID{Task: id.Task, Predecessor: id.Predecessor} }

// Agent returns the label of the agent that did this run's work.
func (id ID) Agent() string {
	if id.IsTakeover() {
		return id.Successor
	}
	return id.Predecessor
}

// Role returns the run's role.
func (id ID) Role() schema.Role {
	if id.IsTakeover() {
		return schema.Takeover
	}
	return schema.Initial
}

// Subset returns the run's subset in a study with the given main predecessor.
func (id ID) Subset(mainPredecessor string) schema.Subset {
	switch {
	case !id.IsTakeover():
		return schema.Predecessors
	case id.Attempt != FirstAttempt:
		return schema.RepeatedTakeovers
	case id.Predecessor == mainPredecessor:
		return schema.MainTakeovers
	}
	return schema.RobustnessTakeovers
}

// IsAttempt reports whether name is one of r01 to r99.
func IsAttempt(name string) bool {
	return len(name) == 3 && name[0] == 'r' && name[1]-'0' < 10 && name[2]-'0' < 10 && name != "r00"
}

// Covers reports whether a key of [exclude] or [accept] applies to a run. Keys
// match whole folder names, so "django__django-1" leaves "django__django-12" alone.
func Covers(key, runID string) bool {
	rest, ok := strings.CutPrefix(runID, strings.TrimRight(key, "/"))
	return ok && (rest == "" || rest[0] == '/')
}
