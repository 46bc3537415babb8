package main

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/handoff-dataset/handoff-dataset/internal/source/harness"
)

const gradingTime = 4 * time.Second

// save writes the files that the harness leaves when a run ends.
func (r *run) save(state, runError object) {
	dir := r.out.root().In("runs/" + r.id)
	var lines strings.Builder
	var native []any
	for _, record := range r.records {
		lines.WriteString(line(record) + "\n")
		native = append(native, record["raw"])
	}
	dir.File(harness.EventsFile, []byte(lines.String()))
	writeJSON(dir, harness.TrajectoryFile, native[:len(native)-1]) // it is saved before the last event arrives
	writeJSON(dir, harness.StateFile, state)
	dir.File(harness.PromptFile, []byte(r.prompt))

	metadata := object{"run_id": r.id, "task_id": r.task.id, "difficulty": r.task.difficulty}
	summary := maps.Clone(metadata)
	maps.Copy(metadata, object{"agent_config": "configs/agents/" + r.agent + ".toml", "remote_repo_path": "/testbed", "events_path": runsRoot + r.id + "/events.jsonl"})
	agentTime := r.now.Sub(r.began)
	phases := object{"openhands_agent": object{"duration_seconds": seconds(agentTime)}}
	maps.Copy(summary, object{
		"role": "initial", "run_dir": runsRoot + r.id, "events": len(r.records), "agent_seconds": seconds(agentTime), "run_error": runError,
		"prompt_tokens": nil, "completion_tokens": nil, "official_resolved": nil, "validation_passed": nil,
	})
	if runError != nil {
		writeJSON(dir, harness.RunErrorFile, runError)
	} else {
		r.now = r.now.Add(gradingTime)
		maps.Copy(summary, r.grade(dir, r.stage))
		maps.Copy(summary, object{"prompt_tokens": r.promptTokens, "completion_tokens": r.outputTokens, "modified_source_files": r.changed(untouched)})
		phases["validation"] = object{"duration_seconds": seconds(gradingTime), "passed": summary["validation_passed"]}
	}
	if r.from == nil {
		r.savePredecessor(dir, metadata)
	} else {
		r.saveTakeover(dir, metadata, summary)
	}
	const utc = "2006-01-02T15:04:05.000000-07:00"
	summary["total_seconds"] = seconds(r.now.Sub(r.began))
	writeJSON(dir, harness.TimingsFile, object{"role": summary["role"], "started_at": r.began.Format(utc), "ended_at": r.now.Format(utc), "total_seconds": summary["total_seconds"], "phases": phases})
	writeJSON(dir, harness.MetadataFile, metadata)
	writeJSON(dir, harness.SummaryFile, summary)
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

func (r *run) savePredecessor(dir harness.DirWriter, metadata object) {
	metadata["base_commit"] = r.task.commit
	dir.File("pagelet/LICENSE", []byte(repoLicense))
	dir.File("pagelet/"+r.task.file, []byte(r.task.text(untouched)))

	var lifecycle, validations []object
	for _, c := range r.checkpoints {
		entry := object{"checkpoint_id": c.id, "kind": c.kind, "step": c.step, "reason": checkpointReasons[c.kind], "modified_source_files": []string{r.task.file}, "validation_command": nil}
		if c.kind != firstEdit {
			entry["validation_command"] = r.testCommand()
		}
		counts := r.grade(dir.Checkpoint(c.id), c.stage)
		maps.Copy(counts, object{"checkpoint_id": c.id, "checkpoint_kind": c.kind, "checkpoint_step": c.step})
		lifecycle, validations = append(lifecycle, entry), append(validations, counts)
	}
	writeJSON(dir, harness.CheckpointsFile, lifecycle)
	writeJSON(dir, harness.CheckpointTestsFile, validations)
}

func (r *run) saveTakeover(dir harness.DirWriter, metadata, summary object) {
	initial := runsRoot + r.from.run.id
	maps.Copy(metadata, object{"role": "takeover", "handoff_view": r.handoffView, "checkpoint_id": r.from.id, "initial_run": initial, "prompt_version": "example-v1"})
	if r.handoffView != "repo_only" {
		metadata["handoff_generator_model"] = models[r.from.run.agent]
	}
	maps.Copy(summary, object{"role": "takeover", "handoff_view": r.handoffView, "takeover_checkpoint_id": r.from.id})
	writeJSON(dir, harness.HandoffFile(r.handoffView), object{
		"task_id": r.task.id, "checkpoint_id": r.from.id, "view": r.handoffView, "prompt": r.prompt,
		"workspace_path": initial + "/checkpoints/" + r.from.id + "/workspace",
	})
	if passed := summary["validation_passed"]; passed != nil {
		writeJSON(dir, harness.ScoreFile, object{"changed_files": r.changed(untouched), "final_diff_matches_checkpoint": r.stage == r.start, "validation_passed": passed})
	}
}

// grade writes the grader's files for a stage, and returns what summaries say of them.
func (r *run) grade(dir harness.DirWriter, s stage) object {
	dir.File(harness.PatchFile, []byte(r.task.diff(untouched, s)))
	resolved := s == fixed && !r.graderCrashes
	validation := object{"backend": "swebench_official", "passed": resolved}
	result := object{"validation_passed": resolved}
	if r.graderCrashes {
		maps.Copy(validation, object{"exit_code": 1, "stderr": "OSError: no space left in /home/tlindqvist/.cache/grader"})
		writeJSON(dir, harness.ValidationFile, validation)
		return result
	}

	verdict := "unresolved_ids"
	switch s {
	case fixed:
		verdict = "resolved_ids"
	case untouched:
		verdict = "empty_patch_ids"
	}
	none := []string{}
	report := object{"resolved_ids": none, "unresolved_ids": none, "empty_patch_ids": none, "error_ids": none, "incomplete_ids": []string{"toyworks__pagelet-7"}}
	report[verdict] = []string{r.task.id}
	validation["report"] = report
	writeJSON(dir, harness.ValidationFile, validation)

	maps.Copy(result, object{"official_resolved": resolved, "official_empty_patch": s == untouched})
	for group, tests := range map[string][]string{"fail_to_pass": r.task.failToPass, "pass_to_pass": r.task.passToPass} {
		if s == untouched {
			tests = nil // an empty patch is not run
		}
		passing := slices.DeleteFunc(slices.Clone(tests), func(name string) bool { return slices.Contains(r.task.versions[s].failing, name) })
		maps.Copy(result, object{group + "_success": len(passing), group + "_failure": len(tests) - len(passing), group + "_total": len(tests)})
	}
	return result
}
