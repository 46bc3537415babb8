package logs

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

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
)

var eventName = regexp.MustCompile(`^event-(\d{1,18})-.*\.json$`)

// conversation is the files of one.
type conversation struct {
	// dir is the folder in which the state is, or would be.
	dir    string
	events []eventFile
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
	for _, e := range folded {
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
	for _, file := range c.events {
		for record := range folder.Whole(file.name, 0) {
			isConversation = isConversation || record.Unparsed != nil || record.Value.Get("kind").Known()
			x.examineEvent(l, record.Value)
		}
	}
	if isConversation {
		e.kind, e.logs = conversationLog, []*log{l}
	}
}

// examineEvent reads an event that repeats or changes the configuration.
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
	if b.files.Stamp(e.name) != e.stamp {
		b.files.Fail(e.name, files.StillWritten)
	}
	state := e.conversation.state(b.files)
	b.describe("conversation", state.Value)
	b.takeAgent(state)
	b.Run.ExecutionStatus = state.Status()
	metricsOf := func(llm jsonscan.Value, usualID string) jsonscan.Value {
		return state.Get("stats", "usage_to_metrics", cmp.Or(llm.Get("usage_id").String(), usualID))
	}
	b.setUsage(openHandsUsage(metricsOf(state.Agent().Get("llm"), "default"), inherited))
	// A condenser that shares the agent's usage id is counted with the agent.
	if own, condenser := state.Agent().Get("llm"), state.Agent().Get("condenser", "llm"); !condenser.Get("usage_id").Is(own.Get("usage_id").String()) {
		usage := openHandsUsage(metricsOf(condenser, "condenser"), inherited)
		b.Run.CondenserPromptTokens, b.Run.CondenserCompletionTokens = usage.Prompt, usage.Completion
	}

	var ending conversationEnding
	for position, file := range e.conversation.events {
		for record := range b.files.Whole(file.name, int64(position)) {
			if b.takeEvent(record.Value, &ending); !yield(record) {
				return
			}
		}
	}
	b.takeEnding(ending)
}

// warnOfGap names the first event whose file is missing.
func (r *run) warnOfGap(c *conversation) {
	var next int64
	for _, file := range c.events {
		if file.index > next {
			r.warn(schema.LogMissing, file.name, fmt.Sprintf("the file of event %d, which comes before this one, is missing", next),
				"restore it, or list the run under [exclude] in the config")
			return
		}
		next = file.index + 1
	}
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
