package export_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

// Runs of the bundled example.
const (
	predecessor = "toyworks__pagelet-12/qwen/initial"
	takeover    = "toyworks__pagelet-12/qwen_to_gemma/post_first_validation_result/raw_trace/r01"
)

// fixture is a copy of the bundled example that a test may change, and the options that export it.
type fixture struct {
	export.Options
	t *testing.T
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	dir := testenv.Example(t)
	return &fixture{t: t, Options: export.Options{
		Runs: filepath.Join(dir, "study", "runs"), Out: filepath.Join(dir, "release"),
		Config: filepath.Join(dir, "config.toml"), Tasks: filepath.Join(dir, "study", "selected.txt"),
	}}
}

func (f *fixture) path(name string) string { return filepath.Join(f.Runs, filepath.FromSlash(name)) }

func (f *fixture) setConfig(text string) { testenv.WriteFile(f.t, f.Config, text) }

func (f *fixture) edit(name string, change func(string) string) {
	f.t.Helper()
	before := testenv.ReadFile(f.t, f.path(name))
	if change(before) == before {
		f.t.Fatalf("the edit leaves %s as it was", name)
	}
	testenv.WriteFile(f.t, f.path(name), change(before))
}

func (f *fixture) replace(name, old, replacement string) {
	f.t.Helper()
	f.edit(name, func(text string) string { return strings.ReplaceAll(text, old, replacement) })
}

func (f *fixture) append(name, more string) {
	f.t.Helper()
	f.edit(name, func(text string) string { return text + more })
}

func (f *fixture) remove(names ...string) {
	f.t.Helper()
	for _, name := range names {
		if err := os.RemoveAll(f.path(name)); err != nil {
			f.t.Fatal(err)
		}
	}
}

func (f *fixture) export() *export.Result {
	f.t.Helper()
	result, err := export.Run(f.t.Context(), f.Options)
	if err != nil {
		f.t.Fatal(err)
	}
	return result
}

// mustExport also demands that the release passes the full validation, which export does not run,
// both for an outside reader and for its author.
func (f *fixture) mustExport() *export.Result {
	f.t.Helper()
	result := f.export()
	if !result.OK || !result.Written {
		f.t.Fatalf("not exported: %+v", result.Findings)
	}
	f.wantValid()
	return result
}

func (f *fixture) wantValid() {
	f.t.Helper()
	for _, options := range []validate.Options{{}, {Config: f.Config, Source: f.Runs}} {
		if validation, err := validate.Release(f.t.Context(), f.Out, options); err != nil || !validation.OK {
			f.t.Fatalf("not valid with %+v: %v, %+v", options, err, validation)
		}
	}
}

// wantFinding demands a finding with that code and run whose message holds a text.
func (f *fixture) wantFinding(result *export.Result, code schema.Code, runID, text string) schema.Finding {
	f.t.Helper()
	i := slices.IndexFunc(result.Findings, func(finding schema.Finding) bool {
		return finding.Code == code && finding.RunID == runID && strings.Contains(finding.Message, text)
	})
	if i < 0 {
		f.t.Fatalf("no %s for %q says %q in %+v", code, runID, text, result.Findings)
	}
	return result.Findings[i]
}

// rows returns a run's rows, or with "" all rows.
func rows[R schema.Row](f *fixture, runID string) []R {
	f.t.Helper()
	var all []R
	for row, err := range export.Rows[R](f.t.Context(), f.Out, export.Filter{RunID: runID}) {
		if err != nil {
			f.t.Fatal(err)
		}
		all = append(all, *row)
	}
	return all
}

// contents returns every file below a folder, by its path there.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = testenv.ReadFile(t, filepath.Join(dir, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// changed returns the paths whose content differs, in order.
func changed(before, after map[string]string) []string {
	var paths []string
	for _, files := range []map[string]string{before, after} {
		for path := range files {
			if before[path] != after[path] {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
