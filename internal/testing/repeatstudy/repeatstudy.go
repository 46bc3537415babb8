// Package repeatstudy writes a small study in the harness's layout whose repeats are known by construction.
//
// On each of [Tasks] the predecessor "alpha" does [Predecessor], and "beta" takes over once for each view in [Takeovers].
package repeatstudy

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Call is a tool call, and what the actions table must say about it.
type Call struct {
	Tool      string
	Arguments map[string]string
	Kind      schema.ActionKind
	Target    string
	Failed    bool
	// Repeats is the position in [Predecessor] of the call that this one repeats, or [New].
	Repeats int
}

// New marks a call that repeats nothing.
const New = -1

// Tasks lists the study's tasks, which differ only in their names.
var Tasks = []string{"toyworks__pagelet-1", "toyworks__pagelet-2", "toyworks__pagelet-3"}

// handedOver is the number of the predecessor's calls before the checkpoint.
const handedOver = 5

// Predecessor holds the predecessor's calls. The checkpoint follows its edit.
var Predecessor = []Call{
	shell("cd /testbed && grep -rn escape .", schema.ActionSearch, "grep -rn escape .", New),
	editor("view", "render.py", schema.ActionRead, New),
	shell("cat tests/test_render.py", schema.ActionRead, "tests/test_render.py", New),
	failing(shell("cd /testbed && pytest -q 2>&1 | tail -5", schema.ActionTest, "pytest -q", New)),
	editor("str_replace", "render.py", schema.ActionEdit, New),
	editor("view", "README.md", schema.ActionRead, New),
	finish,
}

// Takeovers holds the successor's calls by view. Under repo_only 5 of 10 repeat, two files are read
// again, and 7 come before the first edit. Under summary_notes the figures are 1 of 4, none, and 1.
var Takeovers = map[string][]Call{
	"repo_only": {
		shell("grep -rn escape . | head -20", schema.ActionSearch, "grep -rn escape .", 0),
		shell("sed -n '1,40p' /testbed/render.py", schema.ActionRead, "render.py", 1),
		editor("view", "tests/test_render.py", schema.ActionRead, 2),
		// The predecessor read this only after the checkpoint.
		editor("view", "README.md", schema.ActionRead, New),
		editor("view", "render.py", schema.ActionRead, 1),
		{Tool: "think", Arguments: map[string]string{"thought": "The title is still raw."}, Kind: schema.ActionThink, Repeats: New},
		failing(shell("python check.py", schema.ActionRun, "python check.py", New)),
		// An edit never repeats, not even one of the same file.
		shell("sed -i 's/title/escape(title)/' render.py", schema.ActionEdit, "render.py", New),
		shell("source env/bin/activate && pytest -q", schema.ActionTest, "pytest -q", 3),
		finish,
	},
	"summary_notes": {
		shell("git diff", schema.ActionSearch, "git diff", New),
		editor("str_replace", "render.py", schema.ActionEdit, New),
		shell("pytest -q", schema.ActionTest, "pytest -q", 3),
		finish,
	},
}

var finish = Call{Tool: "finish", Arguments: map[string]string{"message": "Titles are escaped."}, Kind: schema.ActionFinish, Repeats: New}

func shell(command string, kind schema.ActionKind, target string, repeats int) Call {
	return Call{Tool: "terminal", Arguments: map[string]string{"command": command}, Kind: kind, Target: target, Repeats: repeats}
}

func editor(command, file string, kind schema.ActionKind, repeats int) Call {
	return Call{Tool: "file_editor", Arguments: map[string]string{"command": command, "path": "/testbed/" + file}, Kind: kind, Target: file, Repeats: repeats}
}

func failing(call Call) Call {
	call.Failed = true
	return call
}

// EventIndex returns the event_index of a run's call. The prompt comes first, and a result follows each call.
func EventIndex(call int) int64 { return int64(1 + 2*call) }

// PredecessorID returns the run id of a task's predecessor.
func PredecessorID(task string) string { return task + "/alpha/initial" }

// TakeoverID returns the run id of a task's takeover under a view.
func TakeoverID(task, view string) string {
	return task + "/alpha_to_beta/" + checkpointKind + "/" + view + "/r01"
}

const checkpointKind = "first_meaningful_modification"

type object = map[string]any

// Write writes the study into a new folder and returns it. It exports without a config, with warnings.
func Write(t testing.TB) string {
	t.Helper()
	step := EventIndex(handedOver) - 1
	checkpoint := fmt.Sprintf("%s_step_%d", checkpointKind, step)
	files := map[string]string{}
	for _, task := range Tasks {
		id := PredecessorID(task)
		addRun(files, id, "alpha", "Escape the title.", Predecessor, object{})
		files[id+"/lifecycle_checkpoints.json"] = encode([]object{{"checkpoint_id": checkpoint, "kind": checkpointKind, "step": step}})
		for view, calls := range Takeovers {
			prompt := "Finish escaping the title."
			if view != "repo_only" {
				prompt += "\n\n=== PREVIOUS AGENT SUMMARY NOTES BEGINS ===\n\nSee render.py.\n\n=== PREVIOUS AGENT SUMMARY NOTES ENDS ==="
			}
			addRun(files, TakeoverID(task, view), "beta", prompt, calls, object{"checkpoint_id": checkpoint, "handoff_view": view, "role": "takeover"})
		}
	}
	return testenv.Tree(t, files)
}

func addRun(files map[string]string, id, label, prompt string, calls []Call, metadata object) {
	task, _, _ := strings.Cut(id, "/")
	metadata["run_id"], metadata["task_id"] = id, task
	usage := object{"accumulated_token_usage": object{"prompt_tokens": 1000 * len(calls), "completion_tokens": 10 * len(calls)}}
	files[id+"/metadata.json"], files[id+"/prompt.md"] = encode(metadata), prompt
	files[id+"/state.json"] = encode(object{
		"agent": object{"llm": object{"model": "toyworks/" + label}}, "execution_status": "finished", "stats": object{"usage_to_metrics": object{"default": usage}},
	})
	files[id+"/validation.json"] = encode(object{"backend": "swebench_official", "passed": true, "report": object{"resolved_ids": []string{task}}})
	files[id+"/swebench_official/model.patch"] = "diff --git a/render.py b/render.py\n"

	events := []object{{"kind": "MessageEvent", "source": "user", "llm_message": object{"role": "user", "content": []object{{"text": prompt}}}}}
	for i, call := range calls {
		callID, exitCode := fmt.Sprint("call_", i), 0
		if call.Failed {
			exitCode = 1
		}
		events = append(events, object{
			"kind": "ActionEvent", "source": "agent", "tool_name": call.Tool, "tool_call_id": callID,
			"action": call.Arguments, "tool_call": object{"arguments": encode(call.Arguments)},
		}, object{
			"kind": "ObservationEvent", "source": "environment", "tool_name": call.Tool, "tool_call_id": callID,
			"observation": object{"content": []object{{"text": "Done."}}, "exit_code": exitCode},
		})
	}
	var log strings.Builder
	for step, event := range events {
		event["id"] = fmt.Sprint(id, "#", step)
		log.WriteString(encode(object{"step": step, "event_type": event["kind"], "source": event["source"], "raw": event}) + "\n")
	}
	files[id+"/events.jsonl"] = log.String()
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
