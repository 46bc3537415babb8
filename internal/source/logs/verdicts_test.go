package logs_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func batchReport(list string, tasks ...string) object {
	return with(object{"resolved_ids": []string{}, "schema_version": 2}, list+"_ids", tasks)
}

func TestEachRunGetsTheReportThatGradedIt(t *testing.T) {
	e := tree{
		// By the folder.
		"1/near/t.json": mini("t1", "lab/near", "1"), "1/far/t.json": mini("t1", "lab/far", "2"), "1/near/report.json": batchReport("resolved", "t1", "private-task"),
		// By the model in its name.
		"2/x/t.json": mini("t2", "lab/big", "3"), "2/y/t.json": mini("t2", "lab/big-mini", "4"),
		"2/lab__big.first.json": batchReport("resolved", "t2"), "2/lab__big-mini.first.json": batchReport("empty_patch", "t2"),
		// By the batch in its name.
		"3/run1/t.json": mini("t3", "lab/m", "5"), "3/run10/t.json": mini("t3", "lab/m", "6"),
		"3/lab__m.run1.json": batchReport("unresolved", "t3"), "3/lab__m.run10.json": batchReport("error", "t3"),
		// Reports on one task.
		"4/t4.json": mini("t4", "lab/m", "7"), "4/logs/t4/report.json": object{"resolved": true},
		"4/t5.json": mini("t5", "lab/m", "8"), "4/logs/x/report.json.gz": gzipped(object{"t5": object{"resolved": false, "patch_exists": false}}),
		// Two that disagree.
		"5/t.json": mini("t6", "lab/m", "9"), "5/a.json": batchReport("resolved", "t6"), "5/b.json": batchReport("unresolved", "t6"),
	}.export(t)
	want := map[string]string{
		"t1/near/initial": "resolved", "t1/far/initial": "missing", "t2/big/initial": "resolved", "t2/big-mini/initial": "empty_patch",
		"t3/m/initial": "unresolved", "t3/m/initial_r02": "evaluation_error", "t4/m/initial": "resolved", "t5/m/initial": "empty_patch", "t6/m/initial": "missing",
	}
	for id := range want {
		want[id] += " 4 1 100 -"
	}
	e.wantRuns(want)
	e.wantFinding(schema.VerdictUncertain, "5/t.json", "5/a.json says resolved, but 5/b.json says unresolved")
	if strings.Contains(e.text(), "private-task") || e.Manifest.Benchmark.Name != schema.SWEBench {
		t.Errorf("the release names another task, or its benchmark is %+v", e.Manifest.Benchmark)
	}
}

func TestNamedReportComesFirst(t *testing.T) {
	dir := tree{
		"logs/a.json": mini("a", "lab/m", "1"), "logs/a2.json": mini("a", "lab/m", "2"), "logs/b.json": mini("b", "lab/m", "3"),
		"logs/report.json":      batchReport("resolved", "a", "b"),
		"logs/c__1/result.json": with(trialResult("c"), "verifier_result.rewards.reward", 1),
		"mine.json":             batchReport("unresolved", "a", "c"), "other.json": batchReport("resolved", "z"), "preds.json": object{"a": object{}},
	}.write(t)
	options := export.Options{Runs: filepath.Join(dir, "logs"), Report: filepath.Join(dir, "mine.json")}
	e := mustExport(t, options)
	e.wantRuns(map[string]string{
		"a/m/initial": "unresolved 4 1 100 -", "a/m/initial_r02": "unresolved 4 1 100 -", "b/m/initial": "resolved 4 1 100 -", "c/m/initial": "unresolved - - - -",
	})
	e.wantFinding(schema.VerdictUncertain, "mine.json", "2 runs")

	options.Report, options.DryRun = filepath.Join(dir, "other.json"), true
	tryExport(t, options).wantFinding(schema.ConfigUnused, "other.json", "names none")
	for name, want := range map[string]string{"preds.json": "neither resolved_ids", "absent.json": "no such file", "logs": "a folder"} {
		options.Report, options.Out = filepath.Join(dir, name), t.TempDir()
		if _, err := export.Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
