package export_test

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/publishedtest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/internal/unpack"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

// wantSameFacts compares what the published dataset's columns can give back.
func wantSameFacts(t *testing.T, original, exported string) {
	t.Helper()
	facts := func(dir string) map[string][]any {
		byID := map[string][]any{}
		for _, r := range releasetest.Rows[schema.Run](t, dir) {
			byID[r.RunID] = []any{r.Subset, r.Role, r.Outcome, r.Resolved, r.Model, r.ToolCalls, r.AgentEvents, r.TrajectoryEvents, r.HasRunError}
		}
		for _, h := range releasetest.Rows[schema.Handoff](t, dir) {
			byID[h.RunID] = append(byID[h.RunID], h.Prompt, h.Context)
		}
		for _, c := range releasetest.Rows[schema.Checkpoint](t, dir) {
			byID[c.InitialRunID] = append(byID[c.InitialRunID], c.CheckpointID, c.Step, c.Diff)
		}
		return byID
	}
	if diff := cmp.Diff(facts(original), facts(exported)); diff != "" {
		t.Error(diff)
	}
}

func TestPublishedDatasetBecomesARelease(t *testing.T) {
	original := newFixture(t).written()
	dataset := publishedtest.From(t, original)
	// Its validation files may lack the grader's lists, and its records' numbers may have gaps.
	for _, run := range dataset.Runs {
		run.ValidationJSON = regexp.MustCompile(`"report":\{[^}]*\}`).ReplaceAll(run.ValidationJSON, []byte(`"report":{}`))
	}
	for _, event := range dataset.Events {
		event.EventIndex *= 2
	}
	dataset.Files = map[string]string{
		"README.md": "---\npretty_name: Their study\nlicense: other\n---\n# Title\n\nThanks to the night shift: ada@their-lab.org.\n\n" +
			"```bibtex\n@misc{x,\n  author = {Lovelace, Ada and Grace {H}opper},\n}\n```\n",
		"LICENSE": "MIT License\n\nCopyright (c) 2026 Their Lab\n\nPermission is hereby granted, free of charge, to any person\n",
		"source_licenses/toyworks_pagelet_LICENSE.txt": "The toy's terms.\n",
		"source_licenses/other.txt":                    "Somebody's terms.\n",
		"LICENSE.pdf":                                  "%PDF-1.4\n%\xe2\xe3\xcf\xd3\n\x00\xff",
		"NOTICE":                                       "Copyright \xa9 Their Lab\n",
	}
	exported := from(t, dataset.Write(t)).written()
	wantSameFacts(t, original, exported)
	if paths := changed(contents(t, filepath.Join(original, "data", "events")), contents(t, filepath.Join(exported, "data", "events"))); len(paths) > 0 {
		t.Errorf("the events differ in %q", paths)
	}

	// No review could decide on the address in the copied card.
	if got, want := releasetest.Manifest(t, exported).Flags, releasetest.Manifest(t, original).Flags; !maps.Equal(got, want) {
		t.Errorf("the flags are %v, want %v", got, want)
	}

	// All of it must outlast a further export.
	again := from(t, exported).written()
	wantSameTables(t, exported, again)
	source := releasetest.Manifest(t, again).Sources[0]
	want := schema.Dataset{
		PrettyName: "Their study", Authors: []string{"Ada Lovelace", "Grace Hopper"}, License: "MIT", Copyright: "Copyright (c) 2026 Their Lab",
		Citation: "@misc{x,\n  author = {Lovelace, Ada and Grace {H}opper},\n}",
	}
	if diff := cmp.Diff(want, source.Credit[0], cmpopts.IgnoreFields(want, "Files")); diff != "" || !source.Published {
		t.Error(diff, source.Published)
	}
	kept := slices.Collect(maps.Values(contents(t, filepath.Join(again, "source_licenses"))))
	for path, text := range dataset.Files {
		if !slices.Contains(kept, text) {
			t.Errorf("%s is not kept", path)
		}
	}
}

func TestDamagedPublishedDatasetIsRefused(t *testing.T) {
	original := newFixture(t).written()
	for want, damage := range map[schema.Code]func(*publishedtest.Dataset){
		schema.RowCountMismatch: func(d *publishedtest.Dataset) { d.Events = slices.Delete(d.Events, 5, 6) },
		schema.EventOrder:       func(d *publishedtest.Dataset) { d.Events[5].EventIndex = d.Events[6].EventIndex },
		schema.ModelMismatch: func(d *publishedtest.Dataset) {
			i := slices.IndexFunc(d.Events, func(event *schema.Event) bool { return bytes.Contains(event.EventJSON, []byte(`"model":"`+gemma)) })
			d.Events[i].EventJSON = bytes.ReplaceAll(d.Events[i].EventJSON, []byte(gemma), []byte("another/model"))
		},
	} {
		dataset := publishedtest.From(t, original)
		damage(dataset)
		from(t, dataset.Write(t)).refused(want)
	}
}

func TestPartOfThePublishedDataset(t *testing.T) {
	original := newFixture(t).written()
	counts := map[string][2]*int64{}
	for _, run := range releasetest.Rows[schema.Run](t, original) {
		counts[run.RunID] = [2]*int64{run.AgentEvents, run.TrajectoryEvents}
	}
	for name, absent := range map[string][]string{
		"only the runs":            {"data/events", "data/trajectories", "data/handoffs", "data/checkpoints", "manifest.json"},
		"some shards":              {"data/events/data-00002.parquet", "data/trajectories/data-00002.parquet", "data/runs/data-00000.parquet"},
		"first shards and no list": {"data/events/data-00004.parquet", "data/trajectories/data-00002.parquet", "manifest.json"},
	} {
		t.Run(name, func(t *testing.T) {
			download := publishedtest.From(t, original).Write(t)
			removeFiles(t, download, absent...)
			f := from(t, download)
			f.wantFinding(f.export(), schema.FileMissing, "", "the download lacks")
			withoutLog := 0
			for _, run := range releasetest.Rows[schema.Run](t, f.written()) {
				for i, count := range [2]*int64{run.AgentEvents, run.TrajectoryEvents} {
					if want := counts[run.RunID][i]; count == nil && want != nil {
						withoutLog++
					} else if !cmp.Equal(count, want) {
						t.Errorf("%s has %d of its %d records", run.RunID, *count, *want)
					}
				}
			}
			if withoutLog == 0 {
				t.Error("no run lacks a log")
			}
		})
	}
}

func TestLastShardOfADownloadIsMissed(t *testing.T) {
	original := newFixture(t).written()
	for _, shard := range []string{"runs/data-00001.parquet", "trajectories/data-00002.parquet", "handoffs/data-00001.parquet"} {
		download := publishedtest.From(t, original).Write(t)
		removeFiles(t, download, "data/"+shard, "manifest.json")
		var partial []string
		for _, finding := range from(t, download).export().Findings {
			if finding.Code == schema.FileMissing {
				partial = append(partial, filepath.Base(finding.Path))
			}
		}
		// Two shards of runs are fewer than the published four.
		if want := slices.Compact([]string{"runs", filepath.Dir(shard)}); !cmp.Equal(partial, want, cmpopts.SortSlices(strings.Compare)) {
			t.Errorf("without %s the partial tables are %q, want %q", shard, partial, want)
		}
	}
}

func TestGapInAnUncountedLogIsNotHidden(t *testing.T) {
	dataset := publishedtest.From(t, newFixture(t).written())
	dataset.Trajectories = slices.Delete(dataset.Trajectories, 2, 3)
	f := from(t, dataset.Write(t))
	f.wantFinding(f.export(), schema.RowImplausible, dataset.Trajectories[2].RunID, "skip after event 1")
}

func TestRecordedStudyInThePublishedShape(t *testing.T) {
	study, script := testenv.RecordedStudy(t), testenv.Shared(t, "tools/make-published")
	t.Parallel()
	original := from(t, study).only(testenv.ReadFile(t, filepath.Join(study, "selected.txt"))).written()
	download := filepath.Join(t.TempDir(), "download")
	python(t, study, t.TempDir(), script, original, download)
	f := from(t, download)
	f.wantFinding(f.export(), schema.FieldDropped, "", `"unknown_json"`)
	wantSameFacts(t, original, f.written())
}

func TestPublishedNames(t *testing.T) {
	f := newFixture(t).configured("[dataset]\npublished_names = true", nil)
	f.mustExport()
	const script = `
import pyarrow.dataset as ds
table = lambda name: ds.dataset("data/" + name).to_table().to_pylist()
print(sum(r["role"] == "predecessor" for r in table("runs")), all(h["rendered_prompt"] == h["prompt"] for h in table("handoffs")), table("events")[1]["step"])`
	if output := python(t, f.Out, t.TempDir(), "-c", script); strings.TrimSpace(output) != "3 True 1" {
		t.Error(output)
	}
}

func TestNewTakeoverJoinsThePublishedDataset(t *testing.T) {
	const added = "toyworks__pagelet-12/qwen_to_mine/post_first_validation_result/raw_trace/r01"
	f := newFixture(t)
	original := f.written()
	dataset := publishedtest.From(t, original)
	for _, run := range dataset.Runs {
		run.ValidationJSON = regexp.MustCompile(`"report":\{[^}]*\}`).ReplaceAll(run.ValidationJSON, []byte(`"report":{}`))
	}
	download := dataset.Write(t)
	for _, source := range []string{download, from(t, download).written(), original} {
		joined := from(t, filepath.Join(t.TempDir(), "runs"))
		if _, err := unpack.Run(t.Context(), unpack.Options{Release: source, Runs: joined.Runs, Predecessors: true}); err != nil {
			t.Fatal(err)
		}
		if source != original {
			joined.edit(predecessor+"/metadata.json", func(text string) string {
				return `{"base_commit": "` + strings.Repeat("a", 40) + `", "server_image": "toy",` + text[1:]
			})
		}
		if err := os.CopyFS(joined.path(added), os.DirFS(f.path(takeover))); err != nil {
			t.Fatal(err)
		}
		unpacked := joined.Runs
		with := from(t, source, unpacked)
		if m := releasetest.Manifest(t, with.written()); m.Sources[0].Runs != 23 || m.Sources[1].Runs != 1 || m.Excluded["same_run"] != 3 {
			t.Errorf("got %+v and %v", m.Sources, m.Excluded)
		}
		if got := rows[schema.Run](with, predecessor)[0].Outcome; got != rows[schema.Run](f, predecessor)[0].Outcome {
			t.Errorf("the predecessor's outcome became %s", got)
		}

		joined.replace(predecessor+"/state.json", `"prompt_tokens": `, `"prompt_tokens": 1`)
		from(t, source, unpacked).refused(schema.DuplicateRun)
	}
	// The runs know more than the download, which must not replace them unasked.
	download = publishedtest.From(t, original).Write(t)
	from(t, download, original).refused(schema.DuplicateRun)
	wantSameTables(t, original, from(t, original, download).written())
}

func TestPartOfADatasetNamesItsFolder(t *testing.T) {
	download := publishedtest.From(t, newFixture(t).written()).Write(t)
	for _, part := range []string{"data/", "data/runs", "data/runs/data-00000.parquet", "manifest.json"} {
		if _, err := export.Run(t.Context(), from(t, download+"/"+part).Options); err == nil || !strings.HasSuffix(err.Error(), "which is "+download) {
			t.Errorf("%s: got %v", part, err)
		}
	}
	result, err := validate.Release(t.Context(), filepath.Join(download, "data"), validate.Options{})
	if err != nil || result.OK || !strings.HasSuffix(result.Findings[0].Hint, "which is "+download) {
		t.Errorf("got %v, %+v", err, result)
	}
}

func TestPublishedDatasetWithOtherLayoutAndWords(t *testing.T) {
	original := newFixture(t)
	dataset := publishedtest.From(t, original.written())
	dataset.RunColumns, dataset.TrajectoryColumns = "outcome", "run_id source"
	for _, run := range dataset.Runs {
		run.Outcome = "graded"
	}
	f := from(t, dataset.Write(t))
	result, err := validate.Release(t.Context(), f.Runs, validate.Options{})
	if err != nil || !result.OK || !slices.Contains(result.NotChecked, "the rows of tables that this version does not know: trajectories") {
		t.Fatalf("got %v, %+v", err, result)
	}
	if finding := f.wantFinding(f.export(), schema.FieldDropped, "", "this table"); !strings.HasSuffix(finding.Path, "data/trajectories") {
		t.Errorf("got %+v", finding)
	}
	f.written()
	if got, want := rows[schema.Run](f, takeover)[0], rows[schema.Run](original, takeover)[0]; got.Outcome != want.Outcome || *got.AgentEvents != *want.AgentEvents {
		t.Errorf("got %s with %d events", got.Outcome, *got.AgentEvents)
	}
}
