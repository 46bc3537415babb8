package dataset

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/internal/continuity"
	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// example returns the options for a writable copy of the example, with both its submissions.
func example(t *testing.T) Options {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "examples", "continuity"))); err != nil {
		t.Fatal(err)
	}
	return Options{
		Benchmark: filepath.Join(dir, "benchmark.json"), Out: filepath.Join(dir, "out"),
		Submissions: []string{filepath.Join(dir, "submission.json"), filepath.Join(dir, "replies")},
	}
}

func edit(t *testing.T, path string, pairs ...string) {
	t.Helper()
	text := testenv.ReadFile(t, path)
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("no %q in %s", pairs[i], path)
		}
		text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
	}
	testenv.WriteFile(t, path, text)
}

func mustExport(t *testing.T, options Options) *Result {
	t.Helper()
	result, err := Export(t.Context(), options)
	if err != nil || !result.Written {
		t.Fatalf("Export = %+v, %v", result, err)
	}
	return result
}

func fileOf(t *testing.T, options Options, name string) string {
	t.Helper()
	return testenv.ReadFile(t, filepath.Join(options.Out, name))
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestScoresFollowFromTheExportedCells(t *testing.T) {
	options := example(t)
	if err := os.Remove(filepath.Join(options.Submissions[1], "greenhouse-sensor.memory.txt")); err != nil {
		t.Fatal(err)
	}
	mustExport(t, options)
	cases, scores := releasetest.Rows[schema.Case](t, options.Out), releasetest.Rows[schema.Score](t, options.Out)
	if len(cases) != 6 || len(scores) != 12 || scores[10].Answered {
		t.Fatalf("%d cases, scores %+v", len(cases), scores)
	}
	for i := range scores {
		if got, err := continuity.Rescore(cases[i%6], scores[i]); got != scores[i].Score || err != nil {
			t.Errorf("row %d has the score %v, but its cells give %v, %v", i, scores[i].Score, got, err)
		}
	}
	if fenced := scores[8]; fenced.Score != 0 || fenced.RepairedScore != 100 || fenced.AnswerJSON != nil || !cmp.Equal(fenced.Repairs, []string{"fence"}) {
		t.Errorf("the fenced reply's row is %+v", fenced)
	}
}

func TestTheSameInputGivesTheSameBytes(t *testing.T) {
	one, other := example(t), example(t)
	mustExport(t, one)
	mustExport(t, other)
	if diff := cmp.Diff(fileOf(t, one, release.ChecksumsName), fileOf(t, other, release.ChecksumsName)); diff != "" {
		t.Error(diff)
	}
}

func TestWithoutSubmissionsThereIsNoScoresTable(t *testing.T) {
	options := example(t)
	mustExport(t, options)
	options.Submissions = nil
	tables := mustExport(t, options).Manifest.Tables
	if _, err := os.Stat(filepath.Join(options.Out, "data", "scores")); len(tables) != 1 || err == nil {
		t.Errorf("tables %v; the old scores are there: %t", tables, err == nil)
	}
}

func TestSubmissionsOfOneNameStayApart(t *testing.T) {
	options := example(t)
	options.Submissions = []string{options.Submissions[1], example(t).Submissions[1]}
	mustExport(t, options)
	wantParts(t, fileOf(t, options, release.CardName), "| `replies` |", "| `replies-2` |")
}

func TestNothingPrivateReachesTheRelease(t *testing.T) {
	options, secret := example(t), testenv.Token("ghp_", 36)
	const literal, unlisted = "Bluebird", "only-on-this-machine"
	options.Config = filepath.Join(t.TempDir(), "config.toml")
	testenv.WriteFile(t, options.Config, "[redact]\nliterals_env = [\"PROJECT\"]\n")
	t.Setenv("PROJECT", literal)
	both := secret + " " + literal
	edit(t, options.Benchmark, "Example Continuity", both, "Two invented", both, "Chat log", both, "The handoff-dataset", both,
		"Merge the branch.", both, "No merge yet.", both, "field-work", both, "flaky-upload-test", literal)
	edit(t, options.Submissions[0], `"Example"`, `"`+both+`", "endpoint": "`+unlisted+`"`, `"slow_disk"`, `"`+both+`"`,
		`"owner"`, `"notes": "`+unlisted+`", "owner"`, "flaky-upload-test", literal)
	renamed := filepath.Join(t.TempDir(), literal+".json")
	testenv.WriteFile(t, renamed, testenv.ReadFile(t, options.Submissions[0]))
	options.Submissions = []string{renamed}

	result := mustExport(t, options)
	published := ""
	for _, finding := range result.Findings {
		published += finding.Message
	}
	wantParts(t, published, `not exported: "endpoint"`)
	for _, file := range result.Manifest.Files {
		published += fileOf(t, options, file.Path)
	}
	published += encoded(t, releasetest.Rows[schema.Case](t, options.Out)) + encoded(t, releasetest.Rows[schema.Score](t, options.Out))
	for _, private := range []string{secret, literal, unlisted} {
		if strings.Contains(published, private) {
			t.Errorf("%.8s... was published", private)
		}
	}
	if counts := result.Manifest.Redactions; counts["<REDACTED_CREDENTIAL>"] == 0 || counts["<REDACTED_LITERAL>"] == 0 {
		t.Errorf("redactions = %v", counts)
	}
}

func encoded(t *testing.T, rows any) string {
	t.Helper()
	data, err := json.Marshal(rows)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAFailedExportLeavesTheOldRelease(t *testing.T) {
	for name, damage := range map[string]func(*Options){
		"another version": func(o *Options) { edit(t, o.Submissions[0], `"1.0.0"`, `"2"`) },
		"ids that redaction makes equal": func(o *Options) {
			edit(t, o.Benchmark, "flaky-upload-test", testenv.Token("ghp_", 36), "greenhouse-sensor", testenv.Token("gho_", 36))
			o.Submissions = nil
		},
	} {
		options := example(t)
		mustExport(t, options)
		before := fileOf(t, options, release.ChecksumsName)
		damage(&options)
		if result, err := Export(t.Context(), options); err != nil || result.OK || result.Written || fileOf(t, options, release.ChecksumsName) != before {
			t.Errorf("%s: Export = %+v, %v", name, result, err)
		}
	}
}

func TestTheCardCarriesTheFilesLicenceAndCredit(t *testing.T) {
	for _, test := range []struct{ edits, want []string }{
		{nil, []string{"\nlicense: mit\n", "is by The handoff-dataset authors, and is licensed under MIT."}},
		{[]string{`"MIT"`, `"Ours <only>"`}, []string{"\nlicense: other\n", "licensed under Ours &lt;only&gt;."}},
		{[]string{`"license"`, `"x"`}, []string{"\nlicense: unknown\n", "states no licence"}},
		{
			[]string{"Example Continuity Benchmark", publishedName, `"authors"`, `"x"`, `"MIT"`, `"CC-BY-4.0"`},
			[]string{"\nlicense: cc-by-4.0\n", "by 44pixels Ltd", publishedURL},
		},
	} {
		options := example(t)
		edit(t, options.Benchmark, test.edits...)
		mustExport(t, options)
		wantParts(t, fileOf(t, options, release.CardName), test.want...)
	}
}

func TestDatasetsRunsTheCardsExample(t *testing.T) {
	python, options := testenv.Python(t), example(t)
	mustExport(t, options)
	_, rest, _ := strings.Cut(fileOf(t, options, release.CardName), "```python\n")
	program, _, _ := strings.Cut(rest, "```")
	cmd := exec.CommandContext(t.Context(), python, "-c", program)
	cmd.Dir, cmd.Env = options.Out, append(os.Environ(), "HF_HOME="+t.TempDir(), "HF_HUB_OFFLINE=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	wantParts(t, string(output), "=== RECORD BEGINS ===", "repaired_score", "replies")
}
