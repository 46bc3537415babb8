package validate_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

func ofTakeover(edit func(*schema.Run)) func(*testing.T, string) {
	return func(t *testing.T, dir string) { editRun(t, dir, takeover, edit) }
}

func rowsEdited[R schema.Row](edit func([]*R) []*R) func(*testing.T, string) {
	return func(t *testing.T, dir string) { releasetest.EditRows(t, dir, edit) }
}

func firstEdited[R schema.Row](edit func(*R)) func(*testing.T, string) {
	return rowsEdited(func(rows []*R) []*R { edit(rows[0]); return rows })
}

func firstRepeated[R schema.Row](t *testing.T, dir string) {
	releasetest.EditRows(t, dir, func(rows []*R) []*R { return slices.Insert(rows, 0, rows[0]) })
}

func reversed[R schema.Row](t *testing.T, dir string) {
	releasetest.EditRows(t, dir, func(rows []*R) []*R { slices.Reverse(rows); return rows })
}

func TestDamagedIdentity(t *testing.T) {
	mismatch := codes(schema.ModelMismatch)
	testDamage(t, []damage{
		{name: "column", apply: ofTakeover(func(r *schema.Run) { r.Model = new("other") }), want: mismatch, words: words(takeover, `"other"`, "[exclude]")},
		{name: "column nulled", apply: ofTakeover(func(r *schema.Run) { r.Model = nil }), want: mismatch, words: words(takeover, "null")},
		{name: "configuration", apply: ofTakeover(func(r *schema.Run) { r.AgentConfigJSON = withOtherModel(r.AgentConfigJSON) }), want: mismatch, words: words(takeover, "agent_config_json")},
		{name: "manifest", want: mismatch, words: words(takeover, `stands for "other"`), apply: func(t *testing.T, dir string) {
			editClaims(t, dir, func(m *schema.Manifest) { m.Models["gemma"] = "other" })
		}},
		{name: "label taken out of the manifest", want: mismatch, words: words(takeover, "no model"), apply: func(t *testing.T, dir string) {
			editClaims(t, dir, func(m *schema.Manifest) { delete(m.Models, "gemma") })
		}},
		{name: "unpinned label with two ids", want: mismatch, words: words(takeover, "other runs"), apply: func(t *testing.T, dir string) {
			editClaims(t, dir, func(m *schema.Manifest) { m.Unpinned = []string{"gemma"} })
			editRun(t, dir, takeover, func(r *schema.Run) { r.Model = new("other") })
		}},
	})
}

func TestDamagedDesign(t *testing.T) {
	coverage := codes(schema.CoverageMismatch)
	testDamage(t, []damage{
		{name: "subset relabelled", want: coverage, words: words(takeover, "belongs to main_takeovers"), apply: func(t *testing.T, dir string) {
			editRun(t, dir, takeover, func(r *schema.Run) { r.Subset = schema.RobustnessTakeovers })
			editClaims(t, dir, func(m *schema.Manifest) { m.Expect = nil })
		}},
		{name: "attempt relabelled with its subset", want: coverage, words: words(repeat, "run_id"), apply: func(t *testing.T, dir string) {
			editRun(t, dir, repeat, func(r *schema.Run) { r.Attempt, r.Subset = new("r01"), schema.MainTakeovers })
		}},
		{name: "role", apply: ofTakeover(func(r *schema.Run) { r.Role = schema.Initial }), want: coverage, words: words(takeover, "role")},
		{name: "view against the metadata", want: coverage, words: words(takeover, "metadata_json"), apply: ofTakeover(func(r *schema.Run) {
			r.MetadataJSON = bytes.Replace(r.MetadataJSON, []byte(`"raw_trace"`), []byte(`"repo_only"`), 1)
		})},
		{name: "predecessor with an attempt", want: coverage, words: words(predecessor), apply: func(t *testing.T, dir string) {
			editRun(t, dir, predecessor, func(r *schema.Run) { r.Attempt = new("r01") })
		}},
		{name: "run removed", apply: func(t *testing.T, dir string) { removeRun(t, dir, repeat) }, want: coverage, words: words("repeated_takeovers has 3 runs", "demands 4")},
	})
}

func withoutPredecessor(t *testing.T, dir string) {
	removeRun(t, dir, predecessor)
	editClaims(t, dir, func(m *schema.Manifest) { m.Expect = nil })
}

func withoutCheckpoints(t *testing.T, dir string) {
	removeRows(t, dir, func(c *schema.Checkpoint) bool { return c.InitialRunID == predecessor })
}

func TestDamagedKeys(t *testing.T) {
	duplicate, orphan, order := codes(schema.DuplicateRun), codes(schema.OrphanRow), codes(schema.EventOrder)
	testDamage(t, []damage{
		{name: "run repeated", apply: firstRepeated[schema.Run], want: codes(schema.DuplicateRun, schema.CoverageMismatch, schema.CardMismatch), words: words("runs")},
		{name: "handoff repeated", apply: firstRepeated[schema.Handoff], want: duplicate, words: words("handoffs")},
		{name: "checkpoint repeated", apply: firstRepeated[schema.Checkpoint], want: duplicate, words: words("checkpoints")},
		{name: "runs reversed", apply: reversed[schema.Run], want: order, words: words("| runs |")},
		{name: "handoffs reversed", apply: reversed[schema.Handoff], want: order, words: words("handoffs")},
		{name: "checkpoints reversed", apply: reversed[schema.Checkpoint], want: order, words: words("checkpoints")},
		{name: "handoff of no run", apply: firstEdited(func(h *schema.Handoff) { h.RunID = "ghost" }), want: orphan, words: words("ghost", "handoffs")},
		{name: "handoff under another view", apply: firstEdited(func(h *schema.Handoff) { h.HandoffView = new("raw_trace") }), want: orphan, words: words("handoff_view")},
		{name: "checkpoint of no run", want: orphan, words: words("ghost", "checkpoints"), apply: rowsEdited(func(rows []*schema.Checkpoint) []*schema.Checkpoint {
			ghost := *rows[0]
			ghost.InitialRunID = "ghost"
			return append(rows, &ghost)
		})},
		{name: "checkpoint of another agent", apply: firstEdited(func(c *schema.Checkpoint) { c.Predecessor = "other" }), want: orphan, words: words("predecessor")},

		{name: "predecessor removed", apply: withoutPredecessor, want: codes(schema.PredecessorMissing), words: words(takeover, predecessor, "[accept]")},
		{name: "another predecessor named", want: codes(schema.PredecessorMissing, schema.OrphanRow), words: words(takeover, "initial_run_id"),
			apply: ofTakeover(func(r *schema.Run) { r.InitialRunID = new("toyworks__pagelet-12/gemma/initial") })},
		{name: "checkpoint removed", apply: withoutCheckpoints, want: codes(schema.CheckpointMissing), words: words(takeover, "[accept]")},
		{name: "checkpoint of another kind", want: codes(schema.CheckpointMissing), words: words(takeover, `kind "other"`), apply: rowsEdited(func(rows []*schema.Checkpoint) []*schema.Checkpoint {
			for _, row := range rows {
				row.CheckpointKind = new("other")
			}
			return rows
		})},
	})
}

func TestAcceptedLinksOnlyWarn(t *testing.T) {
	for code, apply := range map[schema.Code]func(*testing.T, string){schema.PredecessorMissing: withoutPredecessor, schema.CheckpointMissing: withoutCheckpoints} {
		dir := goodRelease(t)
		apply(t, dir)
		accept := func(key string) *validate.Result {
			editClaims(t, dir, func(m *schema.Manifest) { m.Accepted = []schema.Exception{{RunID: key, Reason: "it was rerun"}} })
			return check(t, dir, validate.Options{Quick: true})
		}
		result := accept(checkpoint + "/")
		wantErrors(t, result)
		wantFinding(t, result, code, "warning", takeover, "it was rerun")

		wantErrors(t, accept("toyworks__pagelet-1"), code)
		result = accept(takeover)
		wantFinding(t, result, code, "warning", takeover)
		wantFinding(t, result, code, "error", repeat)
	}
}

func TestDamagedCells(t *testing.T) {
	// The takeover loses its validation, as after a run error, and then gets what forge says.
	ungraded := func(forge func(*schema.Run)) func(*testing.T, string) {
		return ofTakeover(func(r *schema.Run) {
			r.Outcome, r.Resolved, r.HasValidation, r.ValidationPassed, r.ValidationJSON = schema.Missing, nil, false, nil, nil
			forge(r)
		})
	}
	outcome, field := codes(schema.OutcomeInconsistent), codes(schema.FieldNotAllowed)
	testDamage(t, []damage{
		{name: "missing validation made a success", want: outcome, words: words(takeover, `gives "missing"`),
			apply: ungraded(func(r *schema.Run) {
				r.Outcome, r.Resolved, r.HasValidation, r.ValidationPassed = schema.Resolved, new(true), true, new(true)
			})},
		{name: "passed without a report", want: outcome, words: words(takeover, "evaluation_error"), apply: ungraded(func(r *schema.Run) {
			r.Outcome, r.Resolved, r.HasValidation, r.ValidationPassed, r.ValidationJSON = schema.Resolved, new(true), true, new(true), []byte(`{"passed":true}`)
		})},
		{name: "unknown made false", apply: ungraded(func(r *schema.Run) { r.Resolved = new(false) }), want: outcome, words: words(takeover, "resolved")},
		{name: "has_validation", apply: ungraded(func(r *schema.Run) { r.HasValidation = true }), want: outcome, words: words("has_validation")},
		{name: "validation_passed", apply: ungraded(func(r *schema.Run) { r.ValidationPassed = new(true) }), want: outcome, words: words("validation_passed")},
		{name: "has_run_error", apply: ofTakeover(func(r *schema.Run) { r.HasRunError = !r.HasRunError }), want: outcome, words: words("has_run_error")},
		{name: "checkpoint's verdict", apply: firstEdited(func(c *schema.Checkpoint) { c.ValidationJSON = nil }), want: outcome, words: words("checkpoints", "outcome")},
		{name: "handoff_state", apply: firstEdited(func(c *schema.Checkpoint) { c.HandoffState = nil }), want: outcome, words: words("handoff_state")},

		{name: "local path", want: field, words: words(takeover, "summary_json", "run_dir"),
			apply: ofTakeover(func(r *schema.Run) { r.SummaryJSON = withField(r.SummaryJSON, `"run_dir":"/data"`) })},
		{name: "nested field", want: field, words: words("llm.base_url"), apply: ofTakeover(func(r *schema.Run) {
			r.AgentConfigJSON = bytes.Replace(r.AgentConfigJSON, []byte(`"llm":{`), []byte(`"llm":{"base_url":"x",`), 1)
		})},
		{name: "behind a repeated key", want: field, words: words("metadata_json"),
			apply: ofTakeover(func(r *schema.Run) { r.MetadataJSON = withField(r.MetadataJSON, `"task_id":{"hidden":1}`) })},
		{name: "object in place of a text", want: field, words: words("task_id"), apply: ofTakeover(func(r *schema.Run) {
			r.MetadataJSON = bytes.Replace(r.MetadataJSON, []byte(`"task_id":"toyworks__pagelet-12"`), []byte(`"task_id":{"hidden":1}`), 1)
		})},
		{name: "in a huge cell", want: field, words: words("metadata_json"),
			apply: ofTakeover(func(r *schema.Run) {
				r.MetadataJSON = withField(r.MetadataJSON, `"log":"`+strings.Repeat("x", 2<<20)+`"`)
			})},
		{name: "after many large cells", want: field, words: words("summary_json", "not an object of"), apply: rowsEdited(func(runs []*schema.Run) []*schema.Run {
			for _, r := range runs {
				r.SummaryJSON = withField(r.SummaryJSON, `"log":"`+strings.Repeat("x", 1_000_000)+`"`)
			}
			return runs
		})},
		{name: "not an object", apply: ofTakeover(func(r *schema.Run) { r.TimingsJSON = []byte(`"text"`) }), want: field, words: words("timings_json")},
		{name: "in a handoff", apply: firstEdited(func(h *schema.Handoff) { h.HandoffJSON = []byte(`{"workspace_path":"/w"}`) }), want: field, words: words("workspace_path")},
		{name: "in a checkpoint", apply: firstEdited(func(c *schema.Checkpoint) { c.ValidationJSON = withField(c.ValidationJSON, `"stdout":""`) }), want: field, words: words("stdout")},

		{name: "cut cell", apply: ofTakeover(func(r *schema.Run) { r.ValidationJSON = r.ValidationJSON[:9] }), want: codes(schema.JSONInvalid), words: words(takeover, "validation_json")},
		{name: "NaN", apply: ofTakeover(func(r *schema.Run) { r.SummaryJSON = []byte(`{"agent_seconds":NaN}`) }), want: codes(schema.JSONInvalid), words: words("NaN")},
	})
}

func TestManifestMayAllowMoreFields(t *testing.T) {
	dir := goodRelease(t)
	editRun(t, dir, takeover, func(r *schema.Run) { r.SummaryJSON = withField(r.SummaryJSON, `"my_metric": {"f1": 1}`) })
	// The others are what no config would hold, and must not upset the schema's compiler.
	odd := []string{".", "$ref", "%zz", "a/b~", "#", "run_error.x", "modified_source_files.x", "report.resolved_ids.x", "llm", "llm.x", "tools.x.y", "\x00"}
	releasetest.EditManifest(t, dir, func(m *schema.Manifest) {
		m.Allow = map[string][]string{"summary_json": append(odd, "my_metric"), "validation_json": odd, "agent_config_json": odd, "unknown": odd}
	})
	wantErrors(t, check(t, dir, validate.Options{}))
}

func TestWarnings(t *testing.T) {
	summary := func(text string) func(*testing.T, string) {
		return ofTakeover(func(r *schema.Run) { r.SummaryJSON = []byte(text) })
	}
	for name, test := range map[string]struct {
		code  schema.Code
		words []string
		apply func(*testing.T, string)
	}{
		"no configuration": {schema.ModelUnrecorded, words(takeover), ofTakeover(func(r *schema.Run) { r.Model, r.AgentConfigJSON = nil, nil })},
		"redacted patch":   {schema.PatchRedacted, words(takeover), ofTakeover(func(r *schema.Run) { r.Patch, r.PatchRedacted = new(*r.Patch+"+<REDACTED_USER>\n"), new(true) })},
		"stale events":     {schema.SummaryStale, words(takeover, "events is 1,"), summary(`{"events":1}`)},
		"stale tokens":     {schema.SummaryStale, words(takeover, "prompt_tokens is 1,"), summary(`{"prompt_tokens":1}`)},
		"stale verdict":    {schema.SummaryStale, words(takeover, "official_resolved is null"), summary(`{"official_resolved":null}`)},
		"unpinned label": {schema.ModelUnpinned, words(`"gemma" = "openai/google/`), func(t *testing.T, dir string) {
			editClaims(t, dir, func(m *schema.Manifest) { m.Unpinned = []string{"gemma"} })
		}},
		"task without runs": {schema.TaskWithoutRuns, words("toyworks__pagelet-99"), func(t *testing.T, dir string) {
			editClaims(t, dir, func(m *schema.Manifest) { m.Tasks = append(m.Tasks, "toyworks__pagelet-99") })
		}},
		"view not run": {schema.DesignGap, words(checkpoint+" |", "r01 under raw_trace |"), func(t *testing.T, dir string) {
			removeRun(t, dir, takeover)
			editClaims(t, dir, func(m *schema.Manifest) { m.Expect = nil })
		}},
		"notice taken out": {schema.LicenseMissing, words("NOTICE", "lacks it"), func(t *testing.T, dir string) {
			notice := `{"repo": "toyworks/pagelet", "path": "source_licenses/toyworks__pagelet/NOTICE", "sha256": "` + strings.Repeat("0", 64) + `"}`
			releasetest.EditFile(t, dir, "source_licenses.json", replace("[", "["+notice+","))
		}},
		"no licence text": {schema.LicenseMissing, words("toyworks/pagelet"), func(t *testing.T, dir string) {
			releasetest.EditFile(t, dir, "source_licenses.json", func(string) string { return "[]" })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := goodRelease(t)
			test.apply(t, dir)
			result := check(t, dir, validate.Options{})
			wantErrors(t, result)
			wantFinding(t, result, test.code, test.words...)
		})
	}
}

func TestFindingsHoldNoCredentialAndNoHugeCell(t *testing.T) {
	dir, token := goodRelease(t), testenv.Token("ghp_", 36)
	editRun(t, dir, takeover, func(r *schema.Run) {
		r.Model = new(token)
		r.SummaryJSON = withField(r.SummaryJSON, `"`+token+`":1,"`+strings.Repeat("k", 100_000)+`":1`)
	})
	result := check(t, dir, validate.Options{})
	wantErrors(t, result, schema.FieldNotAllowed, schema.ModelMismatch)
	if text := list(result); strings.Contains(text, token) || len(text) > 10_000 {
		t.Errorf("the findings have %d bytes: %.2000s", len(text), text)
	}
}
