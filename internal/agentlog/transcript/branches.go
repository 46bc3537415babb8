package transcript

import "github.com/handoff-dataset/handoff-dataset/internal/agentlog"

// branches follows a log in which a conversation can be taken back to an earlier record and go on from there.
type branches struct {
	records []link
	byID    map[string]int
	// leaf is the last record that a model saw or wrote.
	leaf     int
	branched bool
}

// link is a record, and the position of the one that it follows.
type link struct {
	eventIndex int64
	parent     int
}

func (b *branches) add(step *agentlog.Step, eventIndex int64) {
	if step.ID == "" {
		return
	}
	if b.byID == nil {
		b.byID = map[string]int{}
	}
	position := len(b.records)
	parent, named := b.byID[step.Parent]
	if step.Parent == agentlog.NoParent {
		parent = -1
	} else if !named {
		parent = position - 1
	}
	b.records, b.byID[step.ID] = append(b.records, link{eventIndex, parent}), position
	b.branched = b.branched || parent != position-1
	if step.Kind != agentlog.State && step.Kind != agentlog.Other {
		b.leaf = position
	}
}

// abandoned returns the records that are not on the path from the leaf back to the start.
func (b *branches) abandoned() map[int64]bool {
	if !b.branched {
		return nil
	}
	all := map[int64]bool{}
	for _, record := range b.records {
		all[record.eventIndex] = true
	}
	for position := b.leaf; position >= 0; position = b.records[position].parent {
		delete(all, b.records[position].eventIndex)
	}
	return all
}
