package export_test

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func TestExcludedRunStaysDisclosed(t *testing.T) {
	const config = "[exclude]\n\"" + takeover + "\" = \"ran twice\""
	smaller := from(t, newFixture(t).written()).configured(config, nil).written()
	if found := from(t, smaller).configured(config, nil).export().Findings; slices.ContainsFunc(found, func(f schema.Finding) bool { return f.Code == schema.ConfigUnused }) {
		t.Errorf("the config that made the release is called a typo: %+v", found)
	}
	manifest := releasetest.Manifest(t, from(t, smaller).written())
	if want := []schema.Exception{{RunID: takeover, Reason: "ran twice"}}; manifest.Tables["runs"].Rows != 22 || !slices.Equal(manifest.ExcludedByConfig, want) {
		t.Errorf("got %+v and %+v", manifest.Tables, manifest.ExcludedByConfig)
	}
}

const creditConfig = `
main_predecessor = "gemma"
baseline_view = "raw_trace"
[dataset]
repo_id = "lab/handoffs"
pretty_name = "Lab's *handoffs* <1>"
description = "First line.\n\nBy no means the last."
authors = ["Ada_L & Co", "Grace H."]
license = "CC-BY-4.0"
copyright = "2026 The Lab"
citation = "@misc{lab,\n  title = {Handoffs}\n}"
`

var credit = schema.Dataset{
	RepoID: "lab/handoffs", PrettyName: "Lab's *handoffs* <1>", Description: "First line.\n\nBy no means the last.", Authors: []string{"Ada_L & Co", "Grace H."},
	License: "CC-BY-4.0", Copyright: "2026 The Lab", Citation: "@misc{lab,\n  title = {Handoffs}\n}",
}

func TestSettingsAreCarried(t *testing.T) {
	f := newFixture(t)
	f.edit(predecessor+"/metadata.json", func(text string) string { return `{"gpu": "H100",` + text[1:] })
	f.remove(secondTask + "/qwen/initial")
	earlier := f.configured(creditConfig+`version = "2.0"
published_names = true
sections_file = "card.md"
files = ["CHANGELOG.md"]
[benchmark]
name = "Toy-Bench"
[licenses]
"toyworks/pagelet" = "0BSD"
[models]
qwen = "openai/Qwen/Qwen3.6-27B"
[allow]
metadata_json = ["gpu"]
[accept]
"`+secondTask+`" = "lost"
[expect]
predecessors = 2
`, map[string]string{"card.md": "## Method\n\nOurs.\n", "CHANGELOG.md": "# Changes\n"}).written()
	again := from(t, earlier).written()
	wantSameTables(t, earlier, again)
	before, after := releasetest.Manifest(t, earlier), releasetest.Manifest(t, again)
	if diff := cmp.Diff(before, after, cmpopts.IgnoreFields(schema.Manifest{}, "Sources", "Files")); diff != "" {
		t.Error(diff)
	}
	if text := testenv.ReadFile(t, filepath.Join(again, "CHANGELOG.md")); text != "# Changes\n" {
		t.Errorf("the extra file holds %q", text)
	}

	if subset := releasetest.Manifest(t, from(t, earlier).only(firstTask).written()); subset.Dataset.RepoID != "" || subset.Expect != nil || len(subset.Accepted) > 0 {
		t.Errorf("a subset claims what holds only for the whole: %+v", subset)
	}
	plain := from(t, earlier).configured("[dataset]\npublished_names = false", nil)
	if releasetest.Manifest(t, plain.written()).Dataset.PublishedNames || rows[schema.Handoff](plain, takeover)[0].RenderedPrompt != nil {
		t.Error("the config cannot turn the published names off")
	}
}

func TestCreditOutlivesOtherAuthors(t *testing.T) {
	original := newFixture(t).configured(creditConfig, nil).written()
	second := from(t, original).configured("[dataset]\nauthors = \"Somebody Else\"", nil).written()
	third := from(t, second).only(firstTask).written()

	manifest := releasetest.Manifest(t, third)
	if own := manifest.Dataset; own.Citation != "" || own.Copyright != "" || !slices.Equal(own.Authors, []string{"Somebody Else"}) {
		t.Errorf("the dataset passes for the original: %+v", own)
	}
	got := manifest.Sources[0].Credit[0]
	if diff := cmp.Diff(credit, got, cmpopts.IgnoreFields(schema.Dataset{}, "Files")); diff != "" {
		t.Error(diff)
	}
	if testenv.ReadFile(t, filepath.Join(third, got.Files[0])) != testenv.ReadFile(t, filepath.Join(original, "LICENSE")) {
		t.Error("the original's licence is not kept")
	}
	if card := testenv.ReadFile(t, filepath.Join(third, "README.md")); !strings.Contains(card, "Grace H.") || !strings.Contains(card, credit.Citation) {
		t.Errorf("the card does not credit the original:\n%s", card)
	}
}

func TestReleaseOfTheFirstVersionIsASource(t *testing.T) {
	t.Parallel()
	manifest := releasetest.Manifest(t, from(t, filepath.Join(testenv.Root(), "validate", "testdata", "format1")).written())
	if authors := manifest.Sources[0].Credit[0].Authors; !slices.Equal(authors, []string{"The handoff-dataset authors"}) || !slices.Equal(manifest.Dataset.Authors, authors) {
		t.Errorf("got %+v and %+v", manifest.Sources, manifest.Dataset)
	}
}

func TestReviewOfAReleaseStillCounts(t *testing.T) {
	const address = "maintainer@toyworks-pagelet.org"
	kept := newFixture(t).configured("[redact]\nkeep = [\""+address+"\"]", nil).written()
	removed := from(t, kept).configured("[redact]", map[string]string{"review.toml": "version = 1\n[decisions]\n\"" + address + "\" = \"redact\""}).written()
	again := from(t, removed)
	if m := releasetest.Manifest(t, again.written()); m.Reviewed.Redacted != 1 || len(m.Kept) > 0 || strings.Contains(again.eventsText(), address) {
		t.Errorf("got %+v and %q", m.Reviewed, m.Kept)
	}
}

func TestDecisionOnAnAddressWinsOverOneOnItsDomain(t *testing.T) {
	const address = "maintainer@toyworks-pagelet.org"
	review := func(key, decision string) map[string]string {
		return map[string]string{"review.toml": "version = 1\n[decisions]\n\"" + key + "\" = \"" + decision + "\""}
	}
	for earlier, later := range map[string]string{"*@toyworks-pagelet.org": address, address: "*@toyworks-pagelet.org"} {
		kept := from(t, filepath.Join(testenv.Root(), "examples", "study")).configured("[redact]", review(earlier, "keep")).written()
		again := from(t, kept).configured("[redact]", review(later, "redact"))
		if again.written(); strings.Contains(again.eventsText(), address) != (earlier == address) {
			t.Errorf("the wrong one won of keeping %s, and removing %s later", earlier, later)
		}
	}
}

func TestEveryJoinedReleaseKeepsItsThanks(t *testing.T) {
	runs := newFixture(t).Runs
	texts := map[string]string{"card.md": "## Thanks\n\nTo the night shift.\n", "CITATION.cff": "title: Second\n"}
	second := from(t, runs).only(secondTask).configured("[dataset]\nsections_file = \"card.md\"\nfiles = [\"CITATION.cff\"]", texts).written()
	joined := from(t, from(t, runs).only(firstTask).written(), second).written()
	kept := slices.Collect(maps.Values(contents(t, from(t, joined).only(secondTask).written())))
	for name, text := range texts {
		if !slices.Contains(kept, text) {
			t.Errorf("%s is not kept", name)
		}
	}
}

func TestEmptyListDropsTheCarriedFiles(t *testing.T) {
	first := from(t, newFixture(t).Runs).only(firstTask).configured("[dataset]\nfiles = [\"NOTES.md\"]", map[string]string{"NOTES.md": "A draft.\n"}).written()
	for config, want := range map[string]bool{"[dataset]\nversion = \"2\"": true, "[dataset]\nfiles = []": false} {
		files := contents(t, from(t, first).configured(config, nil).written())
		if _, kept := files["NOTES.md"]; kept != want || strings.Contains(files["README.md"], "NOTES.md") != want {
			t.Errorf("with %q the file is kept: %t", config, kept)
		}
	}
}

func TestFirstVersionsFailedRunGetsItsError(t *testing.T) {
	t.Parallel()
	old := releasetest.Copy(t, filepath.Join(testenv.Root(), "validate", "testdata", "format1"))
	var failed string
	releasetest.EditRows(t, old, func(runs []*schema.Run) []*schema.Run {
		run := runs[slices.IndexFunc(runs, func(run *schema.Run) bool { return !run.HasRunError && run.TimingsJSON != nil })]
		failed, run.TimingsJSON = run.RunID, bytes.Replace(run.TimingsJSON, []byte(`"openhands_agent":{`), []byte(`"openhands_agent":{"failed":true,`), 1)
		return runs
	})
	again := from(t, old)
	if again.written(); !rows[schema.Run](again, failed)[0].HasRunError {
		t.Error("the failure is not reported")
	}
}
