package logs

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/openhands"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/source/files"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// The OpenHands SDK keeps a conversation as <id>/base_state.json and <id>/events/event-<index>-<uuid>.json.
const (
	stateFile    = "base_state.json"
	eventsFolder = "events"
	lockFile     = ".eventlog.lock"
	// subagentsFolder holds the conversations that one delegated to.
	subagentsFolder = "subagents"
)

var eventName = regexp.MustCompile(`^event-(\d{1,18})-.*\.json$`)

// conversation is the files of one.
type conversation struct {
	// dir is the folder in which the state is, or would be.
	dir       string
	events    []eventFile
	subagents []*entry
	// missing names the events that have no file.
	missing []string
}

type eventFile struct {
	index int64
	name  string
}

func (c *conversation) state(folder *files.Folder) openhands.State {
	return openhands.State{Value: folder.Object(path.Join(c.dir, stateFile))}
}

// foldConversations replaces the entries of each conversation's files with one for its folder.
func (t *tree) foldConversations() {
	var folded []*entry
	byDir := map[string]*conversation{}
	t.entries = slices.DeleteFunc(t.entries, func(e *entry) bool {
		dir, name := path.Dir(e.name), path.Base(e.name)
		event := eventName.FindStringSubmatch(name)
		if event == nil && name != stateFile || e.reason != "" || e.kind == damaged {
			return false
		}
		if event != nil && filepath.Base(t.abs(dir)) == eventsFolder {
			dir = path.Join(dir, "..")
		}
		if byDir[dir] == nil {
			byDir[dir] = &conversation{dir: dir}
			whole := &entry{path: dir, name: path.Join(dir, stateFile), conversation: byDir[dir]}
			if dir == ".." { // The source is the events alone.
				whole.path = "."
			}
			folded = append(folded, whole)
		}
		if event != nil {
			index, _ := strconv.ParseInt(event[1], 10, 64)
			byDir[dir].events = append(byDir[dir].events, eventFile{index, e.name})
		}
		return true
	})
	slices.SortFunc(folded, func(a, b *entry) int { return comparePaths(a.path, b.path) })
	for _, e := range folded {
		if above := path.Dir(e.path); path.Base(above) == subagentsFolder && byDir[path.Dir(above)] != nil {
			parent := byDir[path.Dir(above)]
			parent.subagents = append(parent.subagents, e)
		}
		slices.SortStableFunc(e.conversation.events, func(a, b eventFile) int { return cmp.Compare(a.index, b.index) })
	}
	t.entries = append(t.entries, folded...)
}

func (x *examiner) examineConversation(folder *files.Folder, e *entry) {
	c := e.conversation
	l := &log{entry: e, kind: conversationLog, agent: string(schema.LogOpenHands), records: int64(len(c.events))}
	e.stamp = folder.Stamp(e.name)
	state := c.state(folder)
	x.learnFromSettings(state.Value)
	if !state.Known() {
		x.learnFromRemains(folder.Opening(e.name).Text)
	}
	l.model = state.Agent().Get("llm", "model").String()
	isConversation := state.Agent().Known()
	leaf := state.Get("leaf_event_id").String()
	for _, file := range c.events {
		for record := range folder.Whole(file.name, 0) {
			if record.Value.Get("id").Is(leaf) || strings.Contains(path.Base(file.name), leaf) {
				leaf = ""
			}
			isConversation = isConversation || record.Unparsed != nil || record.Value.Get("kind").Known()
			x.examineEvent(l, record.Value)
		}
	}
	// Only the state can tell that the last events are gone.
	if c.missing = c.gaps(); leaf != "" && c.missing == nil {
		c.missing = []string{"event " + leaf}
	}
	if isConversation {
		e.kind, e.logs = conversationLog, []*log{l}
	}
}

// examineEvent reads an event that repeats or changes the configuration. It gives l the first model that one names.
func (x *examiner) examineEvent(l *log, record jsonscan.Value) {
	if key := record.Get("key"); key.Is("full_state") {
		x.learnFromSettings(record.Get("value"))
	} else if key.Known() {
		x.learn(key.String(), record.Get("value"))
	}
	if model := openhands.Native.Model(record); l.model == "" && model != nil {
		l.model = *model
	}
}

func (b *builder) readConversation(yield func(files.Record) bool) {
	e, inherited := b.run.parts[0].entry, b.inheritedResponses()
	state := b.state(e)
	b.describe("conversation", state.Value)
	b.takeAgent(state)
	b.Run.ExecutionStatus = state.Status()
	accounts := newAccounts(state.Agent())
	accounts.read(state.Get("stats"), inherited)

	var ending conversationEnding
	for position, file := range e.conversation.events {
		for record := range b.files.Whole(file.name, int64(position)) {
			accounts.note(record.Value)
			if b.takeEvent(record.Value, &ending); !yield(record) {
				return
			}
		}
	}
	b.takeEnding(ending)
	own, _ := accounts.split()
	b.setUsage(own)
	b.setCondenserUsage(accounts.condenser)
	for _, subagent := range b.run.subagents {
		if !yield(files.Record{Value: b.parse(b.subconversationRecord(subagent.entry))}) {
			return
		}
	}
}

// subconversationRecord returns a subagent's conversation with its events whole, and its state through the allowlists.
func (b *builder) subconversationRecord(e *entry) []byte {
	var record object
	record.setText("kind", "subagent")
	state := b.state(e)
	record.set("conversation", b.allowedMember(metadataColumn, "conversation", state.Value))
	record.set("agent", b.allowed(agentColumn, state.Agent()))
	events := []byte{'['}
	for position, file := range e.conversation.events {
		for event := range b.files.Whole(file.name, int64(position)) {
			if events = jsonscan.Comma(events); event.Value.Kind() == jsonscan.Absent {
				events = jsonscan.AppendQuoted(events, event.Unparsed)
			} else {
				events = append(events, event.Value.Raw()...)
			}
		}
	}
	record.set("events", append(events, ']'))
	return record
}

// state parses a conversation's state again. It must be the one that Find saw, whose secrets were learnt.
func (b *builder) state(e *entry) openhands.State {
	if b.files.Stamp(e.name) != e.stamp {
		b.files.Fail(e.name, files.StillWritten)
	}
	return e.conversation.state(b.files)
}

// gaps names the events before the last whose files are missing.
func (c *conversation) gaps() (names []string) {
	var next int64
	for _, file := range c.events {
		switch {
		case file.index == next+1:
			names = append(names, fmt.Sprintf("event %d", next))
		case file.index > next:
			names = append(names, fmt.Sprintf("events %d to %d", next, file.index-1))
		}
		next = file.index + 1
	}
	return names
}

// takeAgent records the first configuration of the agent.
func (b *builder) takeAgent(state openhands.State) {
	if b.Run.AgentConfigJSON == nil {
		b.Run.AgentConfigJSON = b.allowed(agentColumn, state.Agent())
	}
}

// conversationEnding is the error, if any, that no turn of the agent followed.
type conversationEnding struct {
	failed       bool
	code, detail string
}

func (b *builder) takeEvent(event jsonscan.Value, ending *conversationEnding) {
	if state, ok := openhands.Native.Event(event).FullState(); ok {
		b.takeAgent(state)
	} else if event.Get("kind").Is("ConversationErrorEvent") {
		*ending = conversationEnding{true, event.Get("code").String(), event.Get("detail").String()}
	} else if event.Get("llm_response_id").Known() {
		*ending = conversationEnding{}
	}
}

func (b *builder) takeEnding(ending conversationEnding) {
	status := b.Run.ExecutionStatus
	if ending.failed {
		b.fail(ending.code, ending.detail)
	} else if status != nil && (*status == "error" || *status == "stuck") {
		b.fail(*status, "")
	}
}
