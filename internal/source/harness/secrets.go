package harness

import (
	"context"
	"hash/maphash"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/openhands"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/redact"
)

// Learn implements [source.Reader]. A killed run has no state.json, so its first full_state event stands in.
func (r *reader) Learn(_ context.Context, run source.Run, learnt *redact.Learnt) {
	folder := r.open(run)
	learnt.Observe(folder.Object(MetadataFile))
	learnt.Observe(folder.Object(ValidationFile))
	state := openhands.State{Value: folder.Object(StateFile)}
	if r.states.observe(state, learnt); state.Agent().Known() {
		return
	}
	for _, log := range logFiles {
		for record := range log.read(folder.Folder, log.name) {
			if state, ok := log.format.Event(record.Value).FullState(); ok {
				r.states.observe(state, learnt)
				return
			}
		}
	}
}

// LearnFromLogs implements [source.LogLearner].
func (r *reader) LearnFromLogs(ctx context.Context, run source.Run, learnt *redact.Learnt) {
	folder := r.open(run)
	for _, log := range logFiles {
		for record := range log.read(folder.Folder, log.name) {
			if ctx.Err() != nil {
				return
			}
			r.states.observeEvent(log.format.Event(record.Value), learnt)
		}
	}
}

// stateLearner learns from conversation states. They repeat a quarter of a megabyte
// of configuration several times a run, so it reads each distinct field once.
type stateLearner struct {
	// seen holds the hashes of the fields that learnt has been shown.
	seen   map[uint64]bool
	learnt *redact.Learnt
	parser jsonscan.Parser
	field  []byte
}

var fieldSeed = maphash.MakeSeed()

// observeEvent learns from an event that updates the whole state, or one field of it.
func (l *stateLearner) observeEvent(event openhands.Event, learnt *redact.Learnt) {
	key := event.Native.Get("key")
	switch {
	case key.Kind() != jsonscan.String:
	case key.Is("full_state"):
		l.observe(openhands.State{Value: event.Native.Get("value")}, learnt)
	default:
		l.observeField(key, event.Native.Get("value"), learnt)
	}
}

func (l *stateLearner) observe(state openhands.State, learnt *redact.Learnt) {
	for key, value := range state.Members() {
		l.observeField(key, value, learnt)
	}
}

func (l *stateLearner) observeField(key, value jsonscan.Value, learnt *redact.Learnt) {
	if !value.Known() || key.Is("stats") {
		return
	}
	if l.learnt != learnt {
		l.learnt, l.seen = learnt, map[uint64]bool{}
	}
	hash := maphash.Comparable(fieldSeed, [2]uint64{maphash.Bytes(fieldSeed, key.Raw()), maphash.Bytes(fieldSeed, value.Raw())})
	if l.seen[hash] {
		return
	}
	l.seen[hash] = true
	// What a value means depends on its key, so the two are shown together.
	l.field = append(append(l.field[:0], '{'), key.Raw()...)
	l.field = append(append(append(l.field, ':'), value.Raw()...), '}')
	field, _ := l.parser.Parse(l.field)
	learnt.ObserveAgent(field)
}
