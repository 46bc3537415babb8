package synth

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/source/harness"
)

// The chances that a finished run, and the work at a checkpoint, solve the task.
const (
	runSolves        = 0.47
	checkpointSolves = 0.34
)

// writer writes the run folders of one task.
type writer struct {
	*task
	runs   harness.DirWriter
	buffer []byte
}

func (t *task) write(ctx context.Context, put sink) error {
	w := &writer{task: t, runs: harness.InMemory(func(name string, content []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return put(name, content)
	}).In("runs")}
	for _, predecessor := range agents {
		if w.runs.Err() == nil {
			w.predecessor(predecessor)
		}
	}
	return w.runs.Err()
}

func (w *writer) json(dir harness.DirWriter, name string, l layout, value any) {
	w.buffer = append(l.append(w.buffer[:0], value, 0), '\n')
	dir.File(name, w.buffer)
}

// checkpoint is a predecessor's frozen work.
type checkpoint struct {
	predecessor        agent
	id, kind, snapshot string
	// trace is the predecessor's conversation up to here.
	trace string
}

func (w *writer) predecessor(a agent) {
	id := w.id + "/" + a.label + "/initial"
	c := w.converse(a.model, w.issue, max(13, w.length(a.medianEvents[0])))
	w.run(id, a, w.issue, c, object{{"base_commit", w.commit}}, object{{"role", "initial"}, {"handoff_view", nil}, {"takeover_checkpoint_id", nil}})
	w.runs.In(id).File(repos[w.index%len(repos)].name+"/LICENSE", []byte("Sample licence of "+w.id+".\n"))

	var checkpoints, validations list
	for n, kind := range checkpointKinds(w.index, a) {
		step := len(c.events)/2 + n
		point := checkpoint{predecessor: a, id: fmt.Sprintf("%s_step_%d", kind, step), kind: kind, trace: trace(c.events[:step+1])}
		dir := id + "/checkpoints/" + point.id
		point.snapshot = runsRoot + "/" + dir + "/workspace"
		checkpoints = append(checkpoints, object{
			{"checkpoint_id", point.id}, {"kind", kind}, {"step", step}, {"reason", "Synthetic " + kind + "."},
			{"modified_source_files", list{"pkg/a.py"}}, {"validation_command", nil}, {"metadata", object{}}, {"workspace_snapshot", point.snapshot},
		})
		validations = append(validations, w.grade(dir, checkpointSolves, c.events[step].diff).with(object{
			{"backend", "swebench_official"}, {"checkpoint_id", point.id}, {"checkpoint_kind", kind}, {"checkpoint_step", step},
		}))
		for view := range views {
			w.takeovers(point, view)
		}
	}
	w.json(w.runs.In(id), harness.CheckpointsFile, harnessLayout, checkpoints)
	w.json(w.runs.In(id), harness.CheckpointTestsFile, harnessLayout, validations)
}

func trace(events []event) string {
	var steps []string
	for step, e := range events {
		if e.text != "" {
			steps = append(steps, fmt.Sprintf("[step %d]\n%s", step, e.text))
		}
	}
	return strings.Join(steps, "\n\n")
}

// takeovers writes every successor's attempts at a checkpoint under one view.
func (w *writer) takeovers(point checkpoint, viewIndex int) {
	view, from := views[viewIndex], point.predecessor
	prompt := "=== TAKEOVER CONTEXT ===\n\nAnother agent began this task.\n\n"
	if view.title != "" {
		notes := point.trace
		if view.name != "raw_trace" {
			notes = w.say(w.size(380, 10))
		}
		prompt += fmt.Sprintf("=== PREVIOUS AGENT %[1]s BEGINS ===\n\n%s\n\n=== PREVIOUS AGENT %[1]s ENDS ===\n\n", view.title, notes)
	}
	prompt += "=== ORIGINAL TASK PROMPT BEGINS ===\n\n" + w.issue + "\n\n=== ORIGINAL TASK PROMPT ENDS ===\n"

	handoff := object{{"task_id", w.id}, {"checkpoint_id", point.id}, {"view", view.name}, {"prompt", prompt}, {"workspace_path", point.snapshot}}
	summary := object{{"role", "takeover"}, {"handoff_view", view.name}, {"takeover_checkpoint_id", point.id}}
	metadata := object{
		{"role", "takeover"}, {"handoff_view", view.name}, {"checkpoint_id", point.id},
		{"initial_run", runsRoot + "/" + w.id + "/" + from.label + "/initial"},
		{"prompt_version", "takeover-v2"}, {"handoff_generator_model", from.model},
	}
	for _, successor := range agents {
		for attempt := range attempts(w.index, from, successor, point.kind) {
			id := fmt.Sprintf("%s/%s_to_%s/%s/%s/r%02d", w.id, from.label, successor.label, point.kind, view.name, attempt+1)
			w.run(id, successor, prompt, w.converse(successor.model, prompt, w.length(successor.medianEvents[viewIndex])), metadata, summary)
			w.json(w.runs.In(id), harness.HandoffFile(view.name), harnessLayout, handoff)
		}
	}
}

// run writes the files that every run has. The first member of summary is its role.
func (w *writer) run(id string, a agent, prompt string, c *conversation, metadata, summary object) {
	var trajectory list
	w.buffer = w.buffer[:0]
	for step, e := range c.events {
		git := object{
			{"step", step}, {"workspace", "/testbed"}, {"head", w.commit}, {"diff", e.diff},
			{"status_short", ""}, {"modified_files", list{}}, {"diff_name_status", list{}},
		}
		record := object{{"step", step}, {"event_type", e.kind}, {"source", e.source}, {"text", e.text}, {"raw", e.native}, {"git", git}}
		w.buffer = append(lineLayout.append(w.buffer, record, 0), '\n')
		trajectory = append(trajectory, e.native)
	}
	w.runs.In(id).File(harness.EventsFile, w.buffer)
	w.json(w.runs.In(id), harness.TrajectoryFile, nativeLayout, trajectory)
	w.json(w.runs.In(id), harness.StateFile, nativeLayout, c.state)
	w.runs.In(id).File(harness.PromptFile, []byte(prompt))

	milliseconds := len(c.events) * w.between(3000, 9000)
	agentSeconds, totalSeconds := float64(milliseconds)/1000, float64(milliseconds+60_000)/1000
	identity := object{{"run_id", id}, {"task_id", w.id}, {"difficulty", "15 min - 1 hour"}}
	w.json(w.runs.In(id), harness.MetadataFile, harnessLayout, identity.with(metadata).with(object{
		{"agent_config", "configs/agents/" + a.label + ".toml"}, {"events_path", runsRoot + "/" + id + "/events.jsonl"},
	}))
	w.json(w.runs.In(id), harness.TimingsFile, harnessLayout, object{
		summary[0], {"started_at", "2026-05-12T10:00:00.000001+00:00"}, {"total_seconds", totalSeconds},
		{"phases", object{{"openhands_agent", object{{"duration_seconds", agentSeconds}}}}},
	})
	w.json(w.runs.In(id), harness.SummaryFile, harnessLayout, identity.with(summary).with(c.usage()).with(w.grade(id, runSolves, c.diff)).with(object{
		{"run_dir", runsRoot + "/" + id}, {"events", len(c.events)},
		{"agent_seconds", agentSeconds}, {"total_seconds", totalSeconds}, {"run_error", nil}, {"skipped", nil},
	}))
}

// grade writes a validation into dir, and returns its part of a summary.
func (w *writer) grade(dir string, chance float64, patch string) object {
	solved := w.random.Float64() < chance
	resolved, unresolved := list{}, list{w.id}
	if solved {
		resolved, unresolved = unresolved, resolved
	}
	w.json(w.runs.In(dir), harness.ValidationFile, harnessLayout, object{
		{"backend", "swebench_official"}, {"passed", solved}, {"stdout_path", runsRoot + "/" + dir + "/swebench_official/validation.live.log"},
		{"report", object{
			{"resolved_ids", resolved}, {"unresolved_ids", unresolved}, {"empty_patch_ids", list{}}, {"error_ids", list{}}, {"submitted_ids", list{w.id}},
		}},
	})
	w.runs.In(dir).File(harness.PatchFile, []byte(cmp.Or(patch, "diff --git a/pkg/a.py b/pkg/a.py\n")))
	return object{
		{"validation_passed", solved}, {"official_resolved", solved}, {"official_empty_patch", false},
		{"official_error", false}, {"official_patch_applied", true},
		{"fail_to_pass_success", len(resolved)}, {"fail_to_pass_failure", len(unresolved)}, {"fail_to_pass_total", 1},
		{"pass_to_pass_success", 40}, {"pass_to_pass_failure", 0}, {"pass_to_pass_total", 40},
	}
}
