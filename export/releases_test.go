package export_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/redact"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

// The selected tasks of the bundled example.
const firstTask, secondTask = "toyworks__pagelet-12", "toyworks__pagelet-31"

// from returns the fixture that exports these sources, without a config.
func from(t *testing.T, source string, added ...string) *fixture {
	return &fixture{t: t, Options: export.Options{Runs: source, Add: added, Out: filepath.Join(t.TempDir(), "release")}}
}

func (f *fixture) only(tasks ...string) *fixture {
	f.Tasks = filepath.Join(testenv.Tree(f.t, map[string]string{"tasks.txt": strings.Join(tasks, "\n")}), "tasks.txt")
	return f
}

// configured gives the fixture a config, and the files beside it.
func (f *fixture) configured(config string, beside map[string]string) *fixture {
	f.Config = filepath.Join(testenv.Tree(f.t, beside), "config.toml")
	f.setConfig(config)
	return f
}

// written exports, demands a release that is valid for an outside reader, and returns its folder.
func (f *fixture) written() string {
	f.t.Helper()
	if result := f.export(); !result.Written {
		f.t.Fatalf("not exported: %+v", result.Findings)
	}
	if validation, err := validate.Release(f.t.Context(), f.Out, validate.Options{}); err != nil || !validation.OK {
		f.t.Fatalf("not valid: %v, %+v", err, validation)
	}
	return f.Out
}

// refused demands that the export fails with a code, and writes nothing.
func (f *fixture) refused(code schema.Code) schema.Finding {
	f.t.Helper()
	result := f.export()
	i := slices.IndexFunc(result.Findings, func(finding schema.Finding) bool {
		return finding.Code == code && finding.Severity == schema.SeverityError
	})
	if _, err := os.Stat(f.Out); result.OK || result.Written || err == nil || i < 0 {
		f.t.Fatalf("want the error %s and no release, got %+v", code, result.Findings)
	}
	return result.Findings[i]
}

func wantSameTables(t *testing.T, a, b string) {
	t.Helper()
	if paths := changed(contents(t, filepath.Join(a, "data")), contents(t, filepath.Join(b, "data"))); len(paths) > 0 {
		t.Errorf("these shards differ: %q", paths)
	}
}

func removeFiles(t *testing.T, dir string, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if err := os.RemoveAll(filepath.Join(dir, path)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSplitAndJoinedReleaseHasTheSameRows(t *testing.T) {
	t.Parallel()
	for name, source := range map[string]func(*testing.T) *fixture{
		"example with damaged records": func(t *testing.T) *fixture {
			f := newFixture(t)
			damage(f)
			return f
		},
		"recorded": func(t *testing.T) *fixture {
			study := testenv.RecordedStudy(t)
			t.Parallel()
			return from(t, study).only(testenv.ReadFile(t, filepath.Join(study, "selected.txt")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			whole := source(t).written()
			before := releasetest.Manifest(t, whole)
			first, second := from(t, whole).only(before.Tasks[0]).written(), from(t, whole).only(before.Tasks[1]).written()
			joined := from(t, second, first).written()
			wantSameTables(t, whole, joined)

			after := releasetest.Manifest(t, joined)
			sums := redact.Digest(testenv.ReadFile(t, filepath.Join(first, "SHA256SUMS")))
			if s := after.Sources; len(s) != 2 || s[1].Kind != schema.SourceRelease || s[1].SHA256 != sums || s[0].Runs+s[1].Runs != before.Tables["runs"].Rows {
				t.Errorf("the sources are %+v", s)
			}
			if testenv.ReadFile(t, filepath.Join(whole, "source_licenses.json")) != testenv.ReadFile(t, filepath.Join(joined, "source_licenses.json")) {
				t.Error("the licence texts differ")
			}
		})
	}
}

func TestSubsetNeedsOnlyItsOwnShards(t *testing.T) {
	whole := newFixture(t).written()
	want := from(t, whole).only(secondTask).written()
	shards, _ := filepath.Glob(filepath.Join(whole, "data", "*", "data-00001.parquet"))
	for _, shard := range shards {
		removeFiles(t, filepath.Dir(shard), "data-00000.parquet")
	}
	testenv.WriteFile(t, filepath.Join(whole, "data", "events", "data-00000.parquet"), "damaged")
	wantSameTables(t, want, from(t, whole).only(secondTask).written())
	from(t, whole).only(firstTask).refused(schema.FileMissing)
}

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

func TestDamagedSourceIsRefused(t *testing.T) {
	sound := newFixture(t).written()
	for name, test := range map[string]struct {
		damage func(t *testing.T, dir string)
		want   schema.Code
	}{
		"no manifest": {func(t *testing.T, dir string) { removeFiles(t, dir, "manifest.json") }, schema.ManifestInvalid},
		"an edited licence": {func(t *testing.T, dir string) {
			testenv.WriteFile(t, filepath.Join(dir, "LICENSE"), "mine")
		}, schema.ChecksumMismatch},
		"a changed record under new checksums": {func(t *testing.T, dir string) {
			releasetest.EditRows(t, dir, func(rows []*schema.Event) []*schema.Event {
				rows[3].EventJSON = []byte(`{"step":3}`)
				return rows
			})
		}, schema.ChecksumMismatch},
		"two records swapped": {func(t *testing.T, dir string) {
			releasetest.EditRows(t, dir, func(rows []*schema.Event) []*schema.Event {
				rows[3].EventIndex, rows[4].EventIndex = rows[4].EventIndex, rows[3].EventIndex
				return rows
			})
		}, schema.ChecksumMismatch},
		"a changed outcome": {func(t *testing.T, dir string) {
			releasetest.EditRows(t, dir, func(rows []*schema.Run) []*schema.Run {
				rows[0].Outcome, rows[0].Resolved = schema.EmptyPatch, new(false)
				return rows
			})
		}, schema.OutcomeInconsistent},
	} {
		t.Run(name, func(t *testing.T) {
			dir := releasetest.Copy(t, sound)
			test.damage(t, dir)
			if finding := from(t, dir).refused(test.want); !strings.HasPrefix(finding.Path, filepath.ToSlash(dir)) {
				t.Errorf("%+v does not name the source", finding)
			}
		})
	}
}

func (f *fixture) eventsText() string {
	var text strings.Builder
	for _, event := range rows[schema.Event](f, "") {
		text.Write(event.EventJSON)
	}
	return text.String()
}

func TestReleaseIsRedactedAgain(t *testing.T) {
	const earlier, later, keptMail, removedMail = "project-heron", "cluster-osprey", "kept@lab-one.org", "gone@lab-two.org"
	keptToken := testenv.Token("ghp_", 36)
	f := newFixture(t)
	f.append(predecessor+"/events.jsonl", `{"text": "`+strings.Join([]string{earlier, later, keptMail, removedMail, keptToken}, " ")+`"}`+"\n")
	f.append(predecessor+"/swebench_official/model.patch", "+# "+earlier+"\n")
	f.configured("[dataset]\ndescription = \"Run on "+later+".\"\ncopyright = \""+later+"\"\n[redact]\nliterals_file = \"literals.txt\"\nkeep = [\""+keptMail+"\", \""+keptToken+"\"]",
		map[string]string{"literals.txt": earlier})

	again := from(t, f.written()).configured("[redact]\nliterals_file = \"literals.txt\"", map[string]string{"literals.txt": later + "\n" + removedMail})
	again.written()
	if want := "<REDACTED_LITERAL> <REDACTED_LITERAL> " + keptMail + " <REDACTED_LITERAL> " + keptToken; !strings.Contains(again.eventsText(), want) {
		t.Errorf("no event holds %q", want)
	}
	for path, content := range contents(t, again.Out) {
		if strings.Contains(content, later) {
			t.Errorf("%s holds the literal", path)
		}
	}
	if run := rows[schema.Run](again, predecessor)[0]; !*run.PatchRedacted {
		t.Error("the earlier change to the patch is forgotten")
	}
	if kept := releasetest.Manifest(t, again.Out).Kept; !slices.Contains(kept, redact.Digest(keptMail)) {
		t.Errorf("kept is %q", kept)
	}
}

func TestRunThatTwoSourcesHold(t *testing.T) {
	f := newFixture(t)
	earlier := f.written()
	join := func() *fixture { return from(t, earlier, f.Runs).only(firstTask, secondTask) }

	same := join().written()
	wantSameTables(t, earlier, same)
	if m := releasetest.Manifest(t, same); m.Sources[0].Runs != 23 || m.Sources[1].Runs != 0 || m.Excluded["same_run"] != 23 {
		t.Errorf("got %+v and %v", m.Sources, m.Excluded)
	}

	f.append(takeover+"/prompt.md", "One more line.\n")
	if finding := join().refused(schema.DuplicateRun); finding.RunID != takeover || finding.Message != earlier+" and "+f.Runs+" both hold this run, and differ in handoffs.prompt" {
		t.Errorf("got %+v", finding)
	}
	last := join()
	last.PreferLast = true
	if m := releasetest.Manifest(t, last.written()); m.Excluded["replaced_run"] != 1 || !strings.HasSuffix(rows[schema.Handoff](last, takeover)[0].Prompt, "One more line.\n") {
		t.Errorf("the later run was not taken: %v", m.Excluded)
	}
}

func TestSecretOfOneSourceLeavesTheOthers(t *testing.T) {
	f, key := newFixture(t), testenv.Token("", 24)
	f.append(predecessor+"/events.jsonl", `{"text": "it printed `+key+`"}`+"\n")
	earlier := from(t, f.Runs).only(firstTask)
	if earlier.written(); !strings.Contains(earlier.eventsText(), key) {
		t.Fatal("a rule knows the key without learning")
	}
	f.remove(firstTask)
	f.edit(secondTask+"/qwen/initial/metadata.json", func(text string) string { return `{"api_key": "` + key + `",` + text[1:] })
	joined := from(t, earlier.Out, f.Runs)
	if joined.written(); !strings.Contains(joined.eventsText(), "it printed <REDACTED_CREDENTIAL>") {
		t.Error("the key is still in the release's run")
	}
}

func TestRunsThatJoinAReleaseNeedItsLiterals(t *testing.T) {
	f := newFixture(t)
	f.append(predecessor+"/events.jsonl", `{"text": "project-heron"}`+"\n")
	earlier := from(t, f.Runs).only(firstTask).configured("[redact]\nliterals_file = \"l.txt\"", map[string]string{"l.txt": "project-heron"}).written()
	f.remove(firstTask)
	f.wantFinding(from(t, earlier, f.Runs).export(), schema.RedactionLost, "", "literals were removed")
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

func TestLinkedLogsAreTheSameFromTheirRelease(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(testenv.Root(), "examples", "linked")
	f := from(t, filepath.Join(dir, "logs"))
	f.Links, f.Config = filepath.Join(dir, "links.csv"), filepath.Join(dir, "config.toml")
	earlier := f.written()
	wantSameTables(t, earlier, from(t, earlier).written())

	// The logs get their labels from the release.
	joined := from(t, earlier, f.Runs)
	joined.Links = f.Links
	wantSameTables(t, earlier, joined.written())
}

func TestLiteralInTheSourcesChecksumLeavesItWhole(t *testing.T) {
	earlier := newFixture(t).written()
	sum := redact.Digest(testenv.ReadFile(t, filepath.Join(earlier, "SHA256SUMS")))
	again := from(t, earlier).configured("[redact]\nliterals_file = \"l.txt\"", map[string]string{"l.txt": sum[10:22]}).written()
	if got := releasetest.Manifest(t, again).Sources[0].SHA256; got != sum {
		t.Errorf("got %s", got)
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
