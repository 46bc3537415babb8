package timeline

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
)

// describer fills an entry from its native OpenHands event.
type describer struct {
	*Entry
	layout *Layout
	event  jsonscan.Value
}

// setup matches how agents begin nearly every command, which would fill a title.
var setup = regexp.MustCompile(`^(?:(?:cd|source|conda activate) \S+ *&& *)+`)

func (d describer) describe(eventType string, record jsonscan.Value, prompt string) {
	switch eventType {
	case "ActionEvent":
		d.action()
	case "ObservationEvent":
		d.observation()
	case "MessageEvent":
		d.message(prompt)
	case "AgentErrorEvent":
		d.problem("Tool error", "", d.event.Get("error").String())
		d.answers = d.id
	case "ConversationErrorEvent":
		d.problem("Run error", d.event.Get("code").String(), d.event.Get("detail").String())
	case "SystemPromptEvent":
		d.name(State, "System prompt", "")
		d.folded("Text", Prose, content(d.event.Get("system_prompt")))
	case "ConversationStateUpdateEvent":
		value := d.event.Get("value")
		d.name(State, cmp.Or(d.event.Get("key").String(), "State"), cmp.Or(value.String(), value.Get("execution_status").String()))
	case "CondensationRequest":
		d.name(State, "Condensation requested", "")
	case "Condensation":
		forgotten := 0
		for range d.event.Get("forgotten_event_ids").Elements() {
			forgotten++
		}
		d.name(Other, "Condensation", display.Count(forgotten, "event")+" replaced by a summary")
		d.show(Prose, d.event.Get("summary").String())
	default:
		d.name(Other, cmp.Or(eventType, "Record"), "")
		d.show(Prose, record.Get("text").String())
		d.json(d.event)
	}
	// A record of a known kind whose content is not where it is expected.
	if len(d.Parts) == 0 && len(d.Title) == 0 && d.Kind != State {
		d.show(Code, record.Get("text").String())
	}
}

func (d describer) unparsed(text string) {
	d.name(Error, "Unparsed record", "the source was not valid JSON")
	d.Failure = "unparsed"
	d.show(Code, text)
}

func (d describer) problem(label, code, detail string) {
	d.name(Error, label, code)
	d.Failure = "error"
	d.show(Code, detail)
}

func (d describer) message(prompt string) {
	text := content(d.event.Get("llm_message", "content"))
	switch {
	case !d.event.Get("source").Is("user"):
		d.name(Message, "Agent", text)
		d.folded("Reasoning", Prose, d.event.Get("llm_message", "reasoning_content").String())
		d.show(Prose, text)
	case prompt != "" && strings.TrimSpace(text) == strings.TrimSpace(prompt):
		d.name(State, "Prompt", "as above")
	default:
		d.name(Message, "User", text)
		d.show(Prose, text)
	}
	d.folded("Added by skills", Prose, content(d.event.Get("extended_content")))
}

func (d describer) action() {
	reasoning := d.event.Get("reasoning_content").String()
	d.folded("Reasoning", Prose, cmp.Or(reasoning, content(d.event.Get("thinking_blocks"))))
	d.show(Prose, content(d.event.Get("thought")))

	action, tool := d.event.Get("action"), d.event.Get("tool_name").String()
	command := action.Get("command").String()
	switch {
	case !action.Known():
		// The SDK leaves the action out when the model's arguments did not validate.
		d.name(Tool, "Invalid call", tool)
		d.show(Code, d.event.Get("tool_call", "arguments").String())
	case (tool == "terminal" || tool == "execute_bash") && command != "":
		d.name(Shell, "Shell", setup.ReplaceAllString(command, ""))
		d.show(Command, command)
	case tool == "file_editor" || tool == "str_replace_editor":
		d.fileAction(command, action)
	case tool == "think":
		d.name(Think, "Think", action.Get("thought").String())
		d.show(Prose, action.Get("thought").String())
	case tool == "finish":
		d.name(Finish, "Finish", action.Get("message").String())
		d.show(Prose, action.Get("message").String())
	case tool == "task_tracker" && command == "plan":
		d.name(Tool, "Plan", "")
		d.show(Prose, taskList(action.Get("task_list")))
	default:
		d.name(Tool, cmp.Or(tool, "Action"), "")
		d.json(action)
	}
}

func (d describer) fileAction(command string, action jsonscan.Value) {
	// SWE-bench has every repository in this folder.
	path := strings.TrimPrefix(action.Get("path").String(), "/testbed/")
	switch command {
	case "view":
		if lines := action.Get("view_range"); lines.Known() {
			path += " " + string(lines.Raw())
		}
		d.name(Read, "Read", path)
	case "create":
		d.name(Edit, "Create", path)
		d.show(Diff, editDiff("", action.Get("file_text").String()))
	case "str_replace":
		d.name(Edit, "Edit", path)
		d.show(Diff, editDiff(action.Get("old_str").String(), action.Get("new_str").String()))
	case "insert":
		d.name(Edit, "Insert", fmt.Sprintf("%s after line %s", path, action.Get("insert_line").Raw()))
		d.show(Diff, editDiff("", action.Get("new_str").String()))
	case "undo_edit":
		d.name(Edit, "Undo edit", path)
	default:
		d.name(Tool, "file_editor", path)
		d.json(action)
	}
}

func (d describer) observation() {
	observation, tool := d.event.Get("observation"), d.event.Get("tool_name").String()
	d.name(Output, "Output", tool)
	d.answers = d.id
	switch exit := cmp.Or(observation.Get("exit_code").Int(), observation.Get("metadata", "exit_code").Int(), new(int64)); {
	case isTrue(observation.Get("timeout")):
		d.Failure = "timed out"
	case *exit > 0:
		d.Failure = fmt.Sprintf("exit %d", *exit)
	case isTrue(observation.Get("is_error")):
		d.Failure = "error"
	}

	text := content(observation.Get("content"))
	lines := display.Count(strings.Count(strings.TrimRight(text, "\n"), "\n")+1, "line")
	switch {
	case !observation.Get("content").Known() || text == "" && len(observation.Get("content").Raw()) > 200:
		// Content that is not text, such as an image, or a shape that is not known.
		d.json(d.event)
	case d.Failure != "":
		d.show(Code, text)
	case tool == "file_editor" && observation.Get("command").Is("view"):
		d.folded(lines, Code, text)
	case tool == "file_editor" || tool == "think" || tool == "finish" || tool == "task_tracker":
		// These only confirm or repeat the action.
		d.folded("Result", Code, text)
	case strings.HasPrefix(text, "diff --git "):
		d.show(Diff, text)
	default:
		d.show(Code, text)
	}
}

func isTrue(value jsonscan.Value) bool { return string(value.Raw()) == "true" }

// content returns the text of a string, of a content block, or of a list of either.
func content(value jsonscan.Value) string {
	switch value.Kind() {
	case jsonscan.Object:
		return cmp.Or(value.Get("text").String(), value.Get("thinking").String())
	case jsonscan.Array:
		var texts []string
		for _, block := range value.Elements() {
			if text := content(block); text != "" {
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, "\n")
	}
	return value.String()
}

var taskBoxes = map[string]string{"done": "☑", "in_progress": "◐"}

func taskList(tasks jsonscan.Value) string {
	var list strings.Builder
	for _, task := range tasks.Elements() {
		fmt.Fprintf(&list, "%s %s", cmp.Or(taskBoxes[task.Get("status").String()], "☐"), task.Get("title"))
		if notes := task.Get("notes").String(); notes != "" {
			list.WriteString(": " + notes)
		}
		list.WriteByte('\n')
	}
	return list.String()
}

func (d describer) name(kind Kind, label, title string) {
	const longestLabel = 60
	d.Kind, d.Label, d.Title = kind, display.Line(prefix(label, 1, longestLabel)), Line(title)
}

func (d describer) show(style Style, text string) { d.folded("", style, text) }

func (d describer) folded(label string, style Style, text string) {
	if d.layout != nil && strings.TrimSpace(text) != "" {
		part := d.layout.Part(style, text, d.URL)
		part.Fold = label
		d.Parts = append(d.Parts, part)
	}
}

func (d describer) json(value jsonscan.Value) {
	if d.layout != nil {
		d.Parts = append(d.Parts, d.layout.JSON(value, d.URL))
	}
}
