package timeline

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
)

// describer fills an entry from its step.
type describer struct {
	*Entry
	layout *Layout
	// parser is for the input of calls, so that the record stays valid.
	parser *jsonscan.Parser
	step   agentlog.Step
}

// setup matches how agents begin nearly every command, which would fill a title.
var setup = regexp.MustCompile(`^(?:(?:cd|source|conda activate) \S+ *&& *)+`)

func (d describer) describe(record jsonscan.Value, prompt string) {
	switch step := d.step; step.Kind {
	case agentlog.Agent, agentlog.User:
		d.message(prompt)
	case agentlog.Output:
		for _, result := range step.Results {
			d.result(result)
		}
	case agentlog.Failure:
		d.problem("Run error", step.Name, step.Text)
	case agentlog.System:
		d.name(State, "System prompt", "")
		d.folded("Text", Prose, step.Text)
	case agentlog.State:
		d.name(State, cmp.Or(step.Name, "State"), step.Text)
	case agentlog.Condensation:
		d.name(Other, "Condensation", display.Count(step.Forgotten, "event")+" replaced by a summary")
		d.show(Prose, step.Text)
	default:
		d.name(Other, cmp.Or(step.Name, "Record"), "")
		d.show(Prose, step.Text)
		d.json(step.Native)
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
	switch text := d.step.Text; {
	case d.step.Kind == agentlog.Agent:
		d.name(Message, "Agent", text)
		d.folded("Reasoning", Prose, d.step.Reasoning)
		d.show(Prose, text)
	case prompt != "" && strings.TrimSpace(text) == strings.TrimSpace(prompt):
		d.name(State, "Prompt", "as above")
	default:
		d.name(Message, "User", text)
		d.show(Prose, text)
	}
	d.folded("Added by skills", Prose, d.step.Added)
	for _, call := range d.step.Calls {
		d.call(call)
	}
}

func (d describer) call(call agentlog.Call) {
	action, _ := d.parser.Parse(call.Input)
	d.id = call.ID
	switch tool, command := call.Tool, action.Get("command").String(); {
	case call.Input == nil:
		d.name(Tool, "Invalid call", tool)
		d.show(Code, call.Arguments)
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

func (d describer) result(result agentlog.Result) {
	if d.answers = result.CallID; result.Refused {
		d.problem("Tool error", "", result.Text)
		return
	}
	tool, text := result.Tool, result.Text
	d.name(Output, "Output", tool)
	switch exit := *cmp.Or(result.ExitCode, new(int64)); {
	case result.TimedOut:
		d.Failure = "timed out"
	case exit > 0:
		d.Failure = fmt.Sprintf("exit %d", exit)
	case result.IsError:
		d.Failure = "error"
	}

	lines := display.Count(strings.Count(strings.TrimRight(text, "\n"), "\n")+1, "line")
	switch {
	case result.Opaque:
		d.json(d.step.Native)
	case d.Failure != "":
		d.show(Code, text)
	case tool == "file_editor" && result.Operation == "view":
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
