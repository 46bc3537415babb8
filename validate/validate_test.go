package validate_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

func TestGoodRelease(t *testing.T) {
	dir := goodRelease(t)
	result := check(t, dir, validate.Options{})
	wantClean(t, result)

	coverage := map[schema.Subset]int64{schema.Predecessors: 3, schema.MainTakeovers: 12, schema.RepeatedTakeovers: 4, schema.RobustnessTakeovers: 4}
	if diff := cmp.Diff(coverage, result.Coverage) + cmp.Diff(coverage, result.Expect); diff != "" {
		t.Error(diff)
	}
	each := func(n int64) map[string]int64 {
		return map[string]int64{"repo_only": n, "raw_trace": n, "summary_notes": n, "structured_notes": n}
	}
	grid := []validate.Pairing{
		{Predecessor: "gemma", Successor: "qwen", Checkpoints: 1, FirstAttempts: each(1), Repeats: map[string]int64{}},
		{Predecessor: "qwen", Successor: "gemma", Checkpoints: 2, FirstAttempts: each(2), Repeats: each(1)},
		{Predecessor: "qwen", Successor: "qwen", Checkpoints: 1, FirstAttempts: each(1), Repeats: map[string]int64{}},
	}
	if diff := cmp.Diff(grid, result.Grid); diff != "" {
		t.Error(diff)
	}

	var fullStates int64
	for _, row := range releasetest.Rows[schema.Event](t, dir) {
		if isFullState(row.EventJSON) {
			fullStates++
		}
	}
	for _, row := range releasetest.Rows[schema.TrajectoryEvent](t, dir) {
		if isFullState(row.EventJSON) {
			fullStates++
		}
	}
	gemma, qwen := result.Models[0], result.Models[1]
	want := validate.Identity{Label: "gemma", Model: "openai/google/gemma-4-31B-it", Pinned: true, Runs: 13, Configurations: 13, FullStateEvents: fullStates - qwen.FullStateEvents}
	if diff := cmp.Diff(want, gemma); diff != "" || qwen.Runs != 10 || gemma.FullStateEvents == 0 {
		t.Errorf("%s\n%+v", diff, qwen)
	}
}

func TestQuickSaysWhatItSkipped(t *testing.T) {
	for _, quick := range []bool{false, true} {
		skipped := strings.Join(check(t, goodRelease(t), validate.Options{Quick: quick}).NotChecked, "\n")
		if strings.Contains(skipped, "rows of events") != quick || strings.Contains(skipped, "redaction counts") != quick {
			t.Errorf("with Quick %t, not checked:\n%s", quick, skipped)
		}
	}
}

func TestRecordedStudyRaisesNoFalseAlarm(t *testing.T) {
	study, out := testenv.RecordedStudy(t), filepath.Join(t.TempDir(), "release")
	_, err := export.Run(t.Context(), export.Options{Runs: study, Out: out, Tasks: filepath.Join(study, "selected.txt")})
	must(t, err)
	result := check(t, out, validate.Options{Source: study})
	wantClean(t, result)
	if result.Rows["runs"] != 35 || result.Rows["events"] != 893 {
		t.Errorf("rows: %v", result.Rows)
	}

	t.Run("as the published dataset", func(t *testing.T) {
		download := filepath.Join(t.TempDir(), "download")
		if output, err := exec.Command(testenv.Python(t), testenv.Shared(t, "tools/make-published"), out, download).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		result := check(t, download, validate.Options{})
		wantClean(t, result)
		wantNotChecked(t, result, "in runs, unknown_json")
		if result.Rows["runs"] != 35 || len(result.Models) != 3 || result.Models[0].FullStateEvents == 0 {
			t.Errorf("rows %v, models %+v", result.Rows, result.Models)
		}
	})
}

func TestCannotWork(t *testing.T) {
	dir := goodRelease(t)
	absent := filepath.Join(dir, "absent")
	for want, call := range map[string]struct {
		target string
		opts   validate.Options
	}{
		"no such folder":  {absent, validate.Options{}},
		"is not a folder": {filepath.Join(dir, "manifest.json"), validate.Options{}},
		"unknown key":     {dir, validate.Options{Config: writeConfig(t, "modles = 1")}},
		"absent":          {dir, validate.Options{Source: absent}},
		"need --source":   {dir, validate.Options{Links: "links.csv"}},
		"config text":     {dir, validate.Options{ConfigText: "modles = 1"}},
		"tasks.txt":       {dir, validate.Options{Config: writeConfig(t, `tasks = "tasks.txt"`)}},
	} {
		if _, err := validate.Release(t.Context(), call.target, call.opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := validate.Release(ctx, dir, validate.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancellation: %v", err)
	}
}

func TestConfigTakesTheManifestsPlace(t *testing.T) {
	dir := goodRelease(t)
	with := func(config string) *validate.Result {
		return check(t, dir, validate.Options{Config: writeConfig(t, config)})
	}
	wantErrors(t, check(t, dir, validate.Options{Config: configOf(testenv.Example(t))}))

	result := with("[models]\ngemma = 'other'")
	wantErrors(t, result, schema.ModelMismatch)
	wantFinding(t, result, schema.ModelMismatch, takeover, `stands for "other"`)
	wantFinding(t, result, schema.ModelUnpinned, `"qwen"`)

	wantFinding(t, with("[expect]\npredecessors = 225"), schema.CoverageMismatch, "predecessors has 3 runs", "225")
	wantFinding(t, with("main_predecessor = 'gemma'"), schema.CoverageMismatch, "main_predecessor")

	tasks := writeConfig(t, "toyworks__pagelet-12\ntoyworks__pagelet-99\n")
	result = with("tasks = '" + tasks + "'")
	wantFinding(t, result, schema.CoverageMismatch, "toyworks__pagelet-31")
	wantFinding(t, result, schema.TaskWithoutRuns, "toyworks__pagelet-99")

	editClaims(t, dir, func(m *schema.Manifest) { m.Expect[schema.Predecessors] = 225 })
	wantErrors(t, with("[expect]\npredecessors = 3"))
}

func TestBuiltInModelIsCalledThat(t *testing.T) {
	dir := goodRelease(t)
	editRun(t, dir, takeover, func(r *schema.Run) { r.Model = new("ollama/gemma3") })
	wantFinding(t, check(t, dir, validate.Options{}), schema.ModelMismatch, takeover, "a built-in default", `"gemma" = "ollama/gemma3" under [models]`)

	pinned := check(t, dir, validate.Options{ConfigText: "[models]\ngemma = 'openai/google/gemma-4-31B-it'"})
	if finding := wantFinding(t, pinned, schema.ModelMismatch, takeover); strings.Contains(finding.Message, "built-in") {
		t.Errorf("the config sets that id, but the message is %q", finding.Message)
	}
}

func TestTasksLeavesTheShardsOfOtherTasksAlone(t *testing.T) {
	dir := goodRelease(t)
	testenv.WriteFile(t, filepath.Join(dir, "data/events/data-00001.parquet"), "damaged")
	must(t, os.Remove(filepath.Join(dir, "data/handoffs/data-00001.parquet")))
	only := func(task string) *validate.Result {
		result, err := validate.Tasks(t.Context(), dir, []string{task}, validate.Options{})
		must(t, err)
		return result
	}
	result := only("toyworks__pagelet-12")
	wantClean(t, result)
	wantNotChecked(t, result, "3 shards")
	wantErrors(t, only("toyworks__pagelet-31"), schema.ChecksumMismatch, schema.FileMissing)

	dir = goodRelease(t)
	editRun(t, dir, takeover, func(r *schema.Run) { *r.ToolCalls++ })
	wantFinding(t, only("toyworks__pagelet-12"), schema.RowCountMismatch, takeover, "tool_calls")
}

func TestConfigMatchesARedactedModelID(t *testing.T) {
	dir := goodRelease(t)
	const released = "openai//home/<REDACTED_USER>/gemma"
	releasetest.EditManifest(t, dir, func(m *schema.Manifest) { m.Models["gemma"] = released })
	releasetest.EditRows(t, dir, func(runs []*schema.Run) []*schema.Run {
		for _, run := range runs {
			if strings.Contains(*run.Model, "gemma") {
				run.Model, run.AgentConfigJSON = new(released), nil
			}
		}
		return runs
	})
	with := func(id string) *validate.Result {
		return check(t, dir, validate.Options{Quick: true, Config: writeConfig(t, "[models]\ngemma = '"+id+"'")})
	}
	wantErrors(t, with("openai//home/ada/gemma"))
	wantErrors(t, with("openai//home/ada/gemma-small"), schema.ModelMismatch)
}

func rewriteWithPyarrow(t *testing.T, dir, style string) {
	t.Helper()
	if output, err := exec.Command(testenv.Python(t), filepath.Join("testdata", "rewrite.py"), dir, style).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	releasetest.Reseal(t, dir)
}

func TestShardsOfMessagesNeedTheSameColumns(t *testing.T) {
	examples := testenv.Example(t)
	dir := exported(t, export.Options{Runs: runsOf(examples), Config: configOf(examples)})
	rewriteWithPyarrow(t, dir, "uneven")
	wantFinding(t, check(t, dir, validate.Options{Quick: true}), schema.SchemaMismatch, "messages", "load_dataset fails")
}

func TestCRCsMayBeAbsent(t *testing.T) {
	dir := goodRelease(t)
	rewriteWithPyarrow(t, dir, "no_crc")
	result := check(t, dir, validate.Options{Source: runsOf(testenv.Example(t))})
	wantErrors(t, result)
	if !strings.Contains(strings.Join(result.NotChecked, "\n"), "no events_crc32c") {
		t.Errorf("not checked: %q", result.NotChecked)
	}
}

func TestANullWhereNoneIsAllowed(t *testing.T) {
	dir := goodRelease(t)
	rewriteWithPyarrow(t, dir, "null_subset")
	result := check(t, dir, validate.Options{})
	wantErrors(t, result, schema.SchemaMismatch)
	wantFinding(t, result, schema.SchemaMismatch, runsShard, "subset", "null")
}

func TestShardsRewrittenByPyarrow(t *testing.T) {
	for _, style := range []string{"default", "unusual", "later"} {
		t.Run(style, func(t *testing.T) {
			t.Parallel()
			dir := goodRelease(t)
			want := check(t, dir, validate.Options{})
			rewriteWithPyarrow(t, dir, style)
			if style == "later" {
				// The added column holds a marker, which a later version would count.
				editClaims(t, dir, func(m *schema.Manifest) { m.Redactions["<REDACTED_USER>"]++ })
				wantFinding(t, check(t, dir, validate.Options{}), schema.CardMismatch, "added_later", "load_dataset fails")
				releasetest.EditFile(t, dir, "README.md", func(text string) string {
					return strings.ReplaceAll(text, "    features:\n", "    features:\n      - name: added_later\n        dtype: string\n")
				})
				for _, table := range []string{"checkpoints", "handoffs", "trajectories", "events", "runs"} {
					want.NotChecked = slices.Insert(want.NotChecked, 0, "the cells of columns that this version does not know: in "+table+", added_later")
				}
			}
			if diff := cmp.Diff(want, check(t, dir, validate.Options{})); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestLaterKeysAndTablesAreIgnored(t *testing.T) {
	dir := goodRelease(t)
	testenv.WriteFile(t, filepath.Join(dir, "data/tests/data-00000.parquet"), "never parsed")
	releasetest.Reseal(t, dir)
	releasetest.EditManifest(t, dir, func(m *schema.Manifest) { m.Tables["tests"] = schema.TableSize{Rows: 5} })
	releasetest.EditFile(t, dir, "manifest.json", replace("{", `{"signature": {"by": "someone"},`))
	result := check(t, dir, validate.Options{})
	wantErrors(t, result)
	if !strings.Contains(strings.Join(result.NotChecked, "\n"), "tables that this version does not know") {
		t.Errorf("not checked: %q", result.NotChecked)
	}
}

func TestEveryCodeIsDocumented(t *testing.T) {
	sources, err := filepath.Glob(filepath.Join(testenv.Root(), "schema", "*.go"))
	must(t, err)
	declaration := regexp.MustCompile(`\bCode = "(\w+)"`)
	page, found := testenv.ReadFile(t, filepath.Join(testenv.Root(), "docs", "findings.md")), 0
	for _, source := range sources {
		for _, match := range declaration.FindAllStringSubmatch(testenv.ReadFile(t, source), -1) {
			if found++; !strings.Contains(page, "\n| `"+match[1]+"` | ") {
				t.Errorf("docs/findings.md has no row for %s", match[1])
			}
		}
	}
	if found == 0 {
		t.Error("package schema declares no codes")
	}
}
