package transcript

import "github.com/handoff-dataset/handoff-dataset/internal/agentlog"

// branches follows a log in which a conversation can be taken back to an earlier record and go on from there.
type branches struct {
	records []link
	byID    map[string]int
	// last is the position of the last record that a model saw or wrote.
	last int
}

// link is a record, and the id of the one that it follows, which the log may hold further on.
type link struct {
	eventIndex int64
	parent     string
}

func (b *branches) add(step *agentlog.Step, eventIndex int64) {
	if _, repeated := b.byID[step.ID]; repeated || step.ID == "" {
		return
	}
	if b.byID == nil {
		b.byID = map[string]int{}
	}
	if step.Kind != agentlog.State && step.Kind != agentlog.Other {
		b.last = len(b.records)
	}
	b.byID[step.ID] = len(b.records)
	b.records = append(b.records, link{eventIndex, step.Parent})
}

// parent returns the position of the record that another follows, or -1.
func (b *branches) parent(position int) int {
	id := b.records[position].parent
	if id == agentlog.NoParent {
		return -1
	}
	if named, ok := b.byID[id]; ok {
		return named
	}
	return position - 1
}

// leaf returns the position of the record that ends the conversation: the one with that id, or else the last.
func (b *branches) leaf(id string) int {
	if named, ok := b.byID[id]; ok {
		return named
	}
	// A result can be logged ahead of the last call.
	leaf := b.last
	for position := range b.last {
		if b.parent(position) == leaf {
			leaf = position
		}
	}
	return leaf
}

// abandoned returns the records that are not on the path from the leaf back to the start.
func (b *branches) abandoned(leafID string) map[int64]bool {
	if b.records == nil {
		return nil
	}
	live := make([]bool, len(b.records))
	for position := b.leaf(leafID); position >= 0; position = b.parent(position) {
		if live[position] {
			return nil // Parents that go in a circle say nothing.
		}
		live[position] = true
	}
	all := map[int64]bool{}
	for position, record := range b.records {
		if !live[position] {
			all[record.eventIndex] = true
		}
	}
	return all
}
