package main

import (
	"fmt"
	"strings"
)

// A checkpoint is a predecessor's work, frozen after one of its steps.
type checkpoint struct {
	run      *run
	id, kind string
	step     int
	stage    stage
	notes    notes
}

// notes is what a model would write about the work so far.
type notes struct{ cause, done, next string }

var checkpointReasons = map[string]string{
	firstEdit:   "A source file changed for the first time.",
	firstResult: "The first test result after a source change.",
	repairEdit:  "The first source change after a failing test.",
}

func (t *task) prompt() string {
	return "Fix this issue in the repository at /testbed. Do not change the tests.\n\n" + t.issue + "\n"
}

// begin starts a predecessor.
func begin(out files, t *task, agent string) *run {
	r := &run{out: out, task: t, id: t.id + "/" + agent + "/initial", agent: agent, prompt: t.prompt()}
	r.open()
	return r
}

func (r *run) checkpoint(kind string, n notes) *checkpoint {
	step := len(r.records) - 1
	if kind != firstResult {
		step-- // an edit shows in the repository from its action on
	}
	c := &checkpoint{run: r, id: fmt.Sprintf("%s_step_%d", kind, step), kind: kind, step: step, stage: r.stage, notes: n}
	r.checkpoints = append(r.checkpoints, c)
	return c
}

// takeOver starts a successor.
func (c *checkpoint) takeOver(agent, view, attempt string) *run {
	t := c.run.task
	prompt := "Another agent began this task. Its changes are in the repository, and may be unfinished or wrong.\n\n"
	if title, context := c.context(view); context != "" {
		prompt += fmt.Sprintf("=== PREVIOUS AGENT %s BEGINS ===\n\n%s\n\n=== PREVIOUS AGENT %[1]s ENDS ===\n\n", title, context)
	}
	r := &run{
		out: c.run.out, task: t, agent: agent, from: c, handoffView: view, start: c.stage,
		id:     fmt.Sprintf("%s/%s_to_%s/%s/%s/%s", t.id, c.run.agent, agent, c.kind, view, attempt),
		prompt: prompt + "=== ORIGINAL TASK PROMPT BEGINS ===\n\n" + t.prompt() + "\n=== ORIGINAL TASK PROMPT ENDS ===\n",
	}
	r.open()
	return r
}

func (c *checkpoint) context(view string) (title, context string) {
	switch view {
	case "raw_trace":
		var steps []string
		for _, record := range c.run.records[:c.step+1] {
			if record["text"] != "" {
				steps = append(steps, fmt.Sprintf("[step %d | %s | %s]\n%s", record["step"], record["source"], record["event_type"], record["text"]))
			}
		}
		return "RAW TRACE", strings.Join(steps, "\n\n")
	case "summary_notes":
		return "SUMMARY NOTES", c.notes.cause + " " + c.notes.done + " " + c.notes.next
	case "structured_notes":
		return "STRUCTURED HANDOFF NOTES", fmt.Sprintf("Changed files:\n- %s\n\nCause:\n%s\n\nDone:\n%s\n\nNext:\n%s", c.run.task.file, c.notes.cause, c.notes.done, c.notes.next)
	}
	return "", ""
}
