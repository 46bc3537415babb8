package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A run plays one agent's steps and records them as OpenHands events.
type run struct {
	out           files
	task          *task
	id, agent     string
	prompt        string
	from          *checkpoint // nil for a predecessor
	handoffView   string
	start, stage  stage
	began, now    time.Time
	records       []object
	checkpoints   []*checkpoint
	context       int // characters that the model has to read at its next turn
	promptTokens  int
	outputTokens  int
	graderCrashes bool
}

func (r *run) open() {
	r.stage = r.start
	r.began = time.Date(2026, 3, 9, 9, 0, 0, 0, time.UTC).Add(time.Duration(len(r.out)) * time.Minute)
	r.now = r.began
	r.context = 24000 + len(r.prompt)
	r.update("full_state", r.state("idle"))
	r.record("SystemPromptEvent", "agent", "", object{"system_prompt": text("You are a coding agent. Work in small steps and test what you change.")[0], "tools": []any{}})
	r.record("MessageEvent", "user", "", object{"llm_message": object{"role": "user", "content": text(r.prompt)}})
	r.update("execution_status", "running")
}

func text(s string) []object { return []object{{"type": "text", "text": s}} }

func (r *run) uuid(salt any) string {
	h := sha256.Sum256(fmt.Append(nil, r.id, salt))
	return fmt.Sprintf("%x-%x-%x-%x-%x", h[:4], h[4:6], h[6:8], h[8:10], h[10:16])
}

func (r *run) record(kind, source, prose string, raw object) {
	step := len(r.records)
	r.now = r.now.Add(137 * time.Millisecond)
	maps.Copy(raw, object{"id": r.uuid(step), "kind": kind, "source": source, "timestamp": r.now.Format("2006-01-02T15:04:05.000000")})
	git := object{"step": step, "diff": r.task.diff(r.start, r.stage), "status_short": "", "modified_files": r.changed(untouched), "workspace": "/testbed"}
	if r.stage != untouched {
		git["status_short"] = " M " + r.task.file
	}
	r.records = append(r.records, object{"step": step, "event_type": kind, "source": source, "text": prose, "raw": raw, "git": git})
}

// changed lists the files that differ from an earlier stage.
func (r *run) changed(since stage) []string {
	if r.stage == since {
		return []string{}
	}
	return []string{r.task.file}
}

func (r *run) update(key string, value any) {
	r.record("ConversationStateUpdateEvent", "environment", "", object{"key": key, "value": value})
}

// call records an action of a tool and what came of it.
func (r *run) call(tool, class, thought string, action object, output string, observation object) {
	arguments, callID := line(action), fmt.Sprintf("call_%d", len(r.records))
	r.promptTokens += r.context / 4
	r.outputTokens += (len(thought) + len(arguments)) / 4
	r.context += len(thought) + len(arguments) + len(output)
	r.now = r.now.Add(time.Duration(len(thought)+len(arguments)) * 40 * time.Millisecond)

	action["kind"] = class + "Action"
	r.record("ActionEvent", "agent", strings.TrimSpace(thought+"\n"+tool+"\n"+arguments), object{
		"thought": text(thought), "action": action, "tool_name": tool, "tool_call_id": callID,
		"tool_call": object{"id": callID, "name": tool, "arguments": arguments},
	})
	maps.Copy(observation, object{"kind": class + "Observation", "content": text(output), "is_error": false})
	r.record("ObservationEvent", "environment", tool+"\n"+output, object{
		"action_id": r.uuid(len(r.records) - 1), "observation": observation, "tool_name": tool, "tool_call_id": callID,
	})
}

func (r *run) shell(thought, command, output string, exitCode int) {
	r.call("terminal", "Terminal", thought, object{"command": command}, output, object{"command": command, "exit_code": exitCode})
}

func (r *run) demo(thought string) {
	r.shell(thought, r.task.demo, r.task.versions[r.stage].demoOutput, 0)
}

func (r *run) list(thought string) {
	r.shell(thought, "ls -l /testbed && readlink /testbed/.venv", `total 12
-rw-r--r-- 1 tlindqvist tlindqvist  651 Mar  9 08:55 LICENSE
drwxr-xr-x 2 tlindqvist tlindqvist 4096 Mar  9 08:55 pagelet
drwxr-xr-x 2 tlindqvist tlindqvist 4096 Mar  9 08:55 tests
/home/tlindqvist/.virtualenvs/pagelet`, 0)
}

func (r *run) history(thought string) {
	r.shell(thought, "git log -1", "commit "+r.task.commit+"\nAuthor: Pagelet Maintainer <"+contact+">\n\n    Add link()", 0)
}

func (r *run) testCommand() string { return "python -m pytest -q --tb=no " + r.task.testFile() }

func (r *run) test(thought string) {
	const red, green, reset = "\x1b[31m", "\x1b[32m", "\x1b[0m"
	tests, failing := slices.Concat(r.task.passToPass, r.task.failToPass), r.task.versions[r.stage].failing
	var dots, failures string
	for _, name := range tests {
		if slices.Contains(failing, name) {
			dots += "F"
			failures += red + "FAILED" + reset + " " + r.task.testFile() + "::" + name + " - AssertionError\n"
		} else {
			dots += "."
		}
	}
	total := fmt.Sprintf("%s%d passed%s in 0.03s", green, len(tests)-len(failing), reset)
	if len(failing) > 0 {
		total = fmt.Sprintf("%s%d failed%s, %s", red, len(failing), reset, total)
	}
	r.shell(thought, r.testCommand(), dots+"  [100%]\n"+failures+total, min(len(failing), 1))
}

func (r *run) view(thought string) {
	path := "/testbed/" + r.task.file
	var listing strings.Builder
	for i, code := range slices.Collect(strings.Lines(r.task.text(r.stage))) {
		fmt.Fprintf(&listing, "%6d\t%s", i+1, code)
	}
	r.call("file_editor", "FileEditor", thought, object{"command": "view", "path": path}, listing.String(), object{"command": "view", "path": path})
}

func (r *run) edit(to stage, thought string) {
	path, before := "/testbed/"+r.task.file, r.task.versions[r.stage].code
	r.stage = to
	r.call("file_editor", "FileEditor", thought,
		object{"command": "str_replace", "path": path, "old_str": before, "new_str": r.task.versions[to].code},
		"Edited "+path+".", object{"command": "str_replace", "path": path})
}

func (r *run) think(thought string) {
	r.call("think", "Think", "", object{"thought": thought}, "Noted.", object{})
}

func (r *run) finish(message string) {
	r.call("finish", "Finish", "", object{"message": message}, message, object{})
	r.update("execution_status", "finished")
	r.save(r.state("finished"), nil)
}

// fail ends the run with an error. As in the real harness, the saved state is then stale.
func (r *run) fail(code, detail string) {
	r.record("ConversationErrorEvent", "environment", "", object{"code": code, "detail": detail})
	r.update("full_state", r.state("error"))
	stale := r.state("running")
	stale["stats"] = object{"usage_to_metrics": object{}}
	r.save(stale, object{"type": "ConversationRunError", "message": "The conversation stopped: " + detail})
}

func (r *run) state(status string) object {
	llm := func(usage string) object {
		return object{"model": models[r.agent], "usage_id": usage, "api_key": "**********", "base_url": endpoint, "native_tool_calling": true}
	}
	usage := func(prompt, completion int) object {
		return object{"accumulated_token_usage": object{"prompt_tokens": prompt, "completion_tokens": completion}}
	}
	metrics := object{}
	if r.promptTokens > 0 {
		metrics = object{"default": usage(r.promptTokens, r.outputTokens), "condenser": usage(0, 0)}
	}
	primary := llm("default")
	primary["extra_headers"] = object{"X-Lab-Gate": headerSecret}
	return object{
		"id": r.uuid("conversation"), "execution_status": status, "persistence_dir": "/home/tlindqvist/.openhands/conversations",
		"stats": object{"usage_to_metrics": metrics},
		"agent": object{
			"kind": "Agent", "llm": primary, "include_default_tools": []string{"FinishTool", "ThinkTool"},
			"tools":     []object{{"name": "terminal"}, {"name": "file_editor"}},
			"condenser": object{"kind": "LLMSummarizingCondenser", "llm": llm("condenser"), "max_size": 240, "keep_first": 2},
		},
	}
}
