package export_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func (f *fixture) writeBesideConfig(name, text string) {
	testenv.WriteFile(f.t, filepath.Join(filepath.Dir(f.Config), name), text)
}

func TestCardCarriesTheAuthorsOwnParts(t *testing.T) {
	f := newFixture(t)
	f.writeBesideConfig("card.md", "## Method\r\n\r\nRun in /home/"+"jdoe/study.\r\n\r\n```sh\r\nnever closed")
	f.writeBesideConfig("notes/CHANGELOG.md", "Moved from /home/"+"jdoe/old.\n")
	f.setConfig(`
[dataset]
version = "2.0"
description = "Short.\n\n## Thanks\n\nTo all. \n\n<!-- never closed"
tags = ["code", "my-lab"]
links = { Paper = "https://example.org/a(b)", "[Code]" = "https://example.org/c" }
sections_file = "card.md"
files = ["notes/CHANGELOG.md"]
`)
	result := f.mustExport()
	files := contents(t, f.Out)
	for _, want := range []string{
		"  - swe-bench\n  - my-lab\n", "Version 2.0. [Paper](https://example.org/a%28b%29) · [\\[Code\\]](https://example.org/c)\n",
		"<!-- never closed\n-->\n\n## What this is\n", " runs of 2 tasks from SWE-bench, recorded from OpenHands.",
		"not expert demonstrations", "not a train or test split", "- `raw_trace`: ",
		"Run in /home/<REDACTED_USER>/study.\n\n```sh\nnever closed\n```\n", "- [notes/CHANGELOG.md](notes/CHANGELOG.md)",
	} {
		if !strings.Contains(files["README.md"], want) {
			t.Errorf("the card lacks %q", want)
		}
	}
	if got := files["notes/CHANGELOG.md"]; got != "Moved from /home/<REDACTED_USER>/old.\n" || strings.Contains(files["manifest.json"], "jdoe") {
		t.Errorf("got %q and %+v", got, result.Manifest.Dataset)
	}
	f.wantNoFinding(f.mustExport())
}

func TestExtraFileThatCannotBeCarriedIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"readme.md": {"x", "taken"}, "data/x.txt": {"x", "taken"}, ".env": {"x", "hidden"}, "plot.png": {"\x89PNG\r\n\x00", "not UTF-8 text"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.writeBesideConfig(name, c.text)
			f.setConfig(`dataset.files = ["` + name + `"]`)
			if _, err := export.Run(t.Context(), f.Options); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAnotherLabsStudySpeaksOnlyOfWhatItHas(t *testing.T) {
	f := newFixture(t)
	f.Tasks, f.Runs = "", testenv.Tree(t, map[string]string{
		"sort-a-list/mine/initial/metadata.json":   `{"task_id": "sort-a-list"}`,
		"sort-a-list/mine/initial/validation.json": `{"backend": "pytest", "passed": true}`,
		"sort-a-list/mine/initial/trajectory.json": `[{"kind": "MessageEvent", "source": "user"}]`,
	})
	f.writeBesideConfig("tasks-LICENSE", "Do as you please.\n")
	f.setConfig(`benchmark = { name = "Small Jobs", verdict = "passed", license_file = "tasks-LICENSE" }`)
	f.mustExport()
	if run := rows[schema.Run](f, "")[0]; run.Outcome != schema.Resolved {
		t.Errorf("the outcome is %s", run.Outcome)
	}
	files := contents(t, f.Out)
	// The features name every column, successor among them.
	if found := regexp.MustCompile(`(?i)swe-bench|takeover|as successor|config_name: (events|checkpoints|handoffs)`).FindString(files["README.md"]); found != "" {
		t.Errorf("the card speaks of %s", found)
	}
	if _, ok := files["SWEBENCH_LICENSE"]; ok || strings.Contains(files["THIRD_PARTY_NOTICES.md"], "SWE-bench") || !strings.Contains(files["README.md"], "1 run of 1 task from Small Jobs") {
		t.Errorf("got the card\n%s", files["README.md"])
	}
}
