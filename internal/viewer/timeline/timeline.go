// Package timeline turns a run's records into steps that a person can read:
// thoughts, commands, output, edits and errors. It produces text and class
// names, never markup.
package timeline

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Kind is what an entry shows.
type Kind string

// The kinds.
const (
	Message Kind = "message"
	Shell   Kind = "shell"
	Read    Kind = "read"
	Edit    Kind = "edit"
	Think   Kind = "think"
	Tool    Kind = "tool"
	Finish  Kind = "finish"
	Output  Kind = "output"
	Error   Kind = "error"
	State   Kind = "state"
	Other   Kind = "other"
)

// Entry is one record.
type Entry struct {
	Index int64
	// Step is the harness's number for the record, which checkpoints refer to.
	Step  int64
	URL   string
	Kind  Kind
	Label string
	// Title says in a line what the entry is about.
	Title []Span
	// Failure is a short reason why the entry counts as failed, such as "exit 1".
	Failure            string
	Timestamp, Elapsed string
	Parts              []Part

	id, answers string
}

// Step is what is shown as one: an action with its result, a series of state
// records, or any other entry by itself.
type Step []*Entry

// First returns the entry that gives the step its kind.
func (s Step) First() *Entry { return s[0] }

// Failure returns the first failure in the step.
func (s Step) Failure() string {
	for _, entry := range s {
		if entry.Failure != "" {
			return entry.Failure
		}
	}
	return ""
}

// Builder collects the steps of one run from its rows, in their order.
type Builder struct {
	// Decoder reads the run's records.
	Decoder agentlog.Decoder
	// Layout sets the passages. Without one, entries have titles only.
	Layout *Layout
	// URL, with an event's index after it, is that event's page.
	URL string
	// Prompt is the run's prompt if the page shows it already.
	Prompt string
	Steps  []Step

	parser, inputParser jsonscan.Parser
	began               time.Time
	repoDiff            []byte
}

// Add appends a row to the timeline.
func (b *Builder) Add(row *schema.Event) *Entry {
	record, err := b.parser.Parse(row.EventJSON)
	entry := &Entry{
		Index: row.EventIndex, Step: *cmp.Or(record.Get("step").Int(), &row.EventIndex),
		URL: b.URL + strconv.FormatInt(row.EventIndex, 10),
	}
	entry.Timestamp, entry.Elapsed = b.clock(row)
	d := describer{entry, b.Layout, &b.inputParser, b.Decoder.Decode(record)}
	switch {
	case err != nil:
		d.unparsed(string(row.EventJSON))
	case !row.SourceJSONValid:
		d.unparsed(record.Get("unparsed").String())
	default:
		d.describe(record, b.Prompt)
	}
	// Commands change files too, and only the harness's own diff shows that.
	if diff := record.Get("git", "diff"); b.noteDiff(diff) && entry.Kind != Edit {
		d.folded("Repository diff at this step", Diff, cmp.Or(diff.String(), "No changes."))
	}

	if last := len(b.Steps) - 1; last >= 0 && b.Steps[last].takes(entry) {
		b.Steps[last] = append(b.Steps[last], entry)
	} else {
		b.Steps = append(b.Steps, Step{entry})
	}
	return entry
}

// Skip passes over a row that comes before those shown.
func (b *Builder) Skip(row *schema.Event) {
	record, _ := b.parser.Parse(row.EventJSON)
	b.Decoder.Decode(record) // A decoder may need the record for those that follow.
	b.clock(row)
	b.noteDiff(record.Get("git", "diff"))
}

func (s Step) takes(entry *Entry) bool {
	if s.First().Kind == State {
		return entry.Kind == State
	}
	return len(s) == 1 && entry.answers != "" && entry.answers == s.First().id
}

// noteDiff reports whether the repository differs from what the last record saw.
func (b *Builder) noteDiff(diff jsonscan.Value) bool {
	if diff.Kind() != jsonscan.String {
		return false
	}
	changed := string(diff.Raw()) != cmp.Or(string(b.repoDiff), `""`)
	b.repoDiff = append(b.repoDiff[:0], diff.Raw()...)
	return changed
}

func (b *Builder) clock(row *schema.Event) (timestamp, elapsed string) {
	if row.Timestamp == nil {
		return "", ""
	}
	at := agentlog.ParseTime(*row.Timestamp)
	if at == nil {
		const longest = 40
		return display.Line(prefix(*row.Timestamp, 1, longest)), ""
	}
	if b.began.IsZero() {
		b.began = *at
	}
	if seconds := int(at.Sub(b.began).Seconds()); seconds >= 0 {
		elapsed = fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
	}
	return *row.Timestamp, elapsed
}
