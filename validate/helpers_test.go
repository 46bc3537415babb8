package validate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

// Runs of the example.
const (
	predecessor = "toyworks__pagelet-12/qwen/initial"
	checkpoint  = "toyworks__pagelet-12/qwen_to_gemma/post_first_validation_result"
	takeover    = checkpoint + "/raw_trace/r01"
	repeat      = checkpoint + "/raw_trace/r02"
)

const runsShard = "data/runs/data-00000.parquet"

var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "validate-test"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

var exportExample = sync.OnceValues(func() (string, error) {
	out := filepath.Join(scratch, "release")
	return out, exportFrom(filepath.Join(testenv.Root(), "examples"), out)
})

// exportFrom exports a copy of the examples folder, without the tables that would repeat every damage to the others.
func exportFrom(examples, out string) error {
	result, err := export.Run(context.Background(), export.Options{Runs: runsOf(examples), Out: out, Config: configOf(examples), Omit: []string{"messages", "actions"}})
	if err == nil && !result.OK {
		err = fmt.Errorf("the export failed: %+v", result.Findings)
	}
	return err
}

func runsOf(examples string) string   { return filepath.Join(examples, "study", "runs") }
func configOf(examples string) string { return filepath.Join(examples, "config.toml") }

// goodRelease returns a writable export of the example.
func goodRelease(t testing.TB) string {
	t.Helper()
	dir, err := exportExample()
	must(t, err)
	return releasetest.Copy(t, dir)
}

func check(t testing.TB, dir string, opts validate.Options) *validate.Result {
	t.Helper()
	result, err := validate.Release(t.Context(), dir, opts)
	must(t, err)
	return result
}

// wantErrors demands errors of exactly these codes.
func wantErrors(t testing.TB, result *validate.Result, want ...schema.Code) {
	t.Helper()
	var got []schema.Code
	for _, finding := range result.Findings {
		if finding.Severity == schema.SeverityError {
			got = append(got, finding.Code)
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Compact(got)); diff != "" || result.OK != (len(want) == 0) {
		t.Errorf("ok is %t; error codes (-want +got):\n%s\n%s", result.OK, diff, list(result))
	}
}

// wantFinding returns the first finding of a code whose place, message or hint has all the words.
func wantFinding(t testing.TB, result *validate.Result, code schema.Code, words ...string) schema.Finding {
	t.Helper()
	for _, finding := range result.Findings {
		lacks := func(word string) bool { return !strings.Contains(line(finding), word) }
		if finding.Code == code && !slices.ContainsFunc(words, lacks) {
			return finding
		}
	}
	t.Fatalf("no %s with %q among:\n%s", code, words, list(result))
	return schema.Finding{}
}

func countOf(result *validate.Result, code schema.Code) (n int) {
	for _, finding := range result.Findings {
		if finding.Code == code {
			n++
		}
	}
	return n
}

func line(f schema.Finding) string {
	return strings.Join([]string{string(f.Severity), string(f.Code), f.RunID, f.Path, f.Table, f.Column, f.JSONPath, f.Message, f.Hint}, " | ")
}

func list(result *validate.Result) string {
	var lines []string
	for _, finding := range result.Findings {
		lines = append(lines, line(finding))
	}
	return strings.Join(lines, "\n")
}

// editRun changes the row of one run.
func editRun(t testing.TB, dir, id string, edit func(*schema.Run)) {
	t.Helper()
	releasetest.EditRows(t, dir, func(runs []*schema.Run) []*schema.Run {
		edit(runs[slices.IndexFunc(runs, func(r *schema.Run) bool { return r.RunID == id })])
		return runs
	})
}

// editEvents replaces the events of the takeover.
func editEvents(t testing.TB, dir string, edit func([]*schema.Event) []*schema.Event) {
	t.Helper()
	releasetest.EditRows(t, dir, func(events []*schema.Event) []*schema.Event {
		start := slices.IndexFunc(events, func(e *schema.Event) bool { return e.RunID == takeover })
		end := start
		for end < len(events) && events[end].RunID == takeover {
			end++
		}
		return slices.Concat(events[:start], edit(slices.Clone(events[start:end])), events[end:])
	})
}

// removeRun takes a run out of every table.
func removeRun(t testing.TB, dir, id string) {
	t.Helper()
	removeRows(t, dir, func(r *schema.Run) bool { return r.RunID == id })
	removeRows(t, dir, func(r *schema.Event) bool { return r.RunID == id })
	removeRows(t, dir, func(r *schema.TrajectoryEvent) bool { return r.RunID == id })
	removeRows(t, dir, func(r *schema.Handoff) bool { return r.RunID == id })
	removeRows(t, dir, func(r *schema.Checkpoint) bool { return r.InitialRunID == id })
}

func removeRows[R schema.Row](t testing.TB, dir string, remove func(*R) bool) {
	t.Helper()
	releasetest.EditRows(t, dir, func(rows []*R) []*R { return slices.DeleteFunc(rows, remove) })
}

// editClaims changes the manifest, and the card to match.
func editClaims(t testing.TB, dir string, edit func(*schema.Manifest)) {
	t.Helper()
	releasetest.EditManifest(t, dir, edit)
	releasetest.RewriteCard(t, dir)
}

func replace(old, replacement string) func(string) string {
	return func(text string) string { return strings.Replace(text, old, replacement, 1) }
}

// editRaw changes a file and reseals nothing.
func editRaw(t testing.TB, path string, edit func(string) string) {
	t.Helper()
	before := testenv.ReadFile(t, path)
	after := edit(before)
	if after == before {
		t.Fatalf("the edit did not change %s", path)
	}
	testenv.WriteFile(t, path, after)
}

// withField adds a member at the start of a JSON object.
func withField(object []byte, member string) []byte {
	return []byte("{" + member + "," + string(object[1:]))
}

func writeConfig(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	testenv.WriteFile(t, path, text)
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// damage is one way to break a good release.
type damage struct {
	name  string
	apply func(t *testing.T, dir string)
	// want holds all the error codes. The first is that of a finding that has the words.
	want  []schema.Code
	words []string
	// rowsOnly marks damage that only the rows of the event tables show.
	rowsOnly bool
}

func codes(all ...schema.Code) []schema.Code { return all }
func words(all ...string) []string           { return all }

func testDamage(t *testing.T, all []damage) {
	for _, d := range all {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			dir := goodRelease(t)
			d.apply(t, dir)
			result := check(t, dir, validate.Options{})
			wantErrors(t, result, d.want...)
			wantFinding(t, result, d.want[0], d.words...)
			if quick := check(t, dir, validate.Options{Quick: true}); quick.OK != d.rowsOnly {
				t.Errorf("the quick check's ok is %t:\n%s", quick.OK, list(quick))
			}
		})
	}
}

// oddity is a change that leaves a release valid, with one kind of warning.
type oddity struct {
	name  string
	apply func(t *testing.T, dir string)
	words []string
}

func testOddities(t *testing.T, code schema.Code, all []oddity) {
	for _, o := range all {
		t.Run(o.name, func(t *testing.T) {
			t.Parallel()
			dir := goodRelease(t)
			// Otherwise the counts of actions in runs would show many of these changes as errors too.
			releasetest.EditManifest(t, dir, func(m *schema.Manifest) { m.Derivation = 0 })
			o.apply(t, dir)
			result := check(t, dir, validate.Options{})
			wantErrors(t, result)
			wantFinding(t, result, code, append(o.words, "warning")...)
		})
	}
}

func wantClean(t testing.TB, result *validate.Result) {
	t.Helper()
	if len(result.Findings) > 0 {
		t.Errorf("want no finding, got:\n%s", list(result))
	}
}

func wantNotChecked(t testing.TB, result *validate.Result, what string) {
	t.Helper()
	if !strings.Contains(strings.Join(result.NotChecked, "\n"), what) {
		t.Errorf("%q is not among what was not checked: %q", what, result.NotChecked)
	}
}

// setField returns a JSON object with the value at a dotted path replaced.
func setField(t testing.TB, object []byte, path string, value any) []byte {
	t.Helper()
	var root map[string]any
	must(t, json.Unmarshal(object, &root))
	parent, names := root, strings.Split(path, ".")
	for _, name := range names[:len(names)-1] {
		parent = parent[name].(map[string]any)
	}
	parent[names[len(names)-1]] = value
	encoded, err := json.Marshal(root)
	must(t, err)
	return encoded
}
