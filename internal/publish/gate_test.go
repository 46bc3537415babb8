package publish

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/hub/hubtest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func TestGateSendsNothing(t *testing.T) {
	good, _ := exportExample(t, reviewed)
	unreviewed, _ := exportExample(t, "")
	config := func(text string) Options {
		path := filepath.Join(t.TempDir(), "config.toml")
		testenv.WriteFile(t, path, text)
		return Options{Config: path}
	}
	t.Setenv("PRIVATE_WORD", "pagelet")
	for _, tc := range []struct {
		want   schema.Code
		dir    string
		opts   Options
		damage func(dir string)
	}{
		{want: schema.Email, dir: unreviewed},
		{want: schema.ManifestInvalid, dir: t.TempDir()},
		{want: schema.CoverageMismatch, dir: good, opts: config("[expect]\npredecessors = 99")},
		{want: schema.LeftoverLiteral, dir: good, opts: config("[redact]\nliterals_env = ['PRIVATE_WORD']")},
		{want: schema.FileUnlisted, damage: func(dir string) { testenv.WriteFile(t, filepath.Join(dir, "notes.txt"), "mine") }},
		{want: schema.LeftoverCredential, damage: func(dir string) {
			releasetest.EditFile(t, dir, "LICENSE", func(text string) string { return text + testenv.Token("ghp_", 36) })
		}},
		{want: schema.LeftoverCredential, damage: func(dir string) { // It fails validation as well.
			testenv.WriteFile(t, filepath.Join(dir, "LICENSE"), testenv.Token("ghp_", 36))
		}},
		{want: schema.Email, dir: releasetest.Copy(t, unreviewed), damage: func(dir string) { // So does this.
			if err := os.Remove(filepath.Join(dir, "SHA256SUMS")); err != nil {
				t.Error(err)
			}
		}},
		{want: schema.LicenseMissing, damage: func(dir string) {
			releasetest.EditFile(t, dir, "source_licenses.json", func(string) string { return "[]" })
		}},
		{want: schema.EventOrder, damage: func(dir string) {
			releasetest.EditRows(t, dir, func(rows []*schema.Event) []*schema.Event {
				rows[0], rows[1] = rows[1], rows[0]
				return rows
			})
		}},
	} {
		t.Run(string(tc.want), func(t *testing.T) {
			if tc.dir == "" {
				tc.dir = releasetest.Copy(t, good)
			}
			if tc.damage != nil {
				tc.damage(tc.dir)
			}
			server := hubtest.Start(t)
			if result := publishes(t, tc.dir, tc.opts, tc.want); result.Uploaded || result.Command != "" || len(server.Requests()) > 0 {
				t.Errorf("result %+v after %v", result, server.Requests())
			}
		})
	}
}

func TestChangeDuringTheGateIsCaught(t *testing.T) {
	good, files := exportExample(t, reviewed)
	for _, path := range []string{"README.md", shard, "manifest.json", "SHA256SUMS"} {
		dir := releasetest.Copy(t, good)
		noted, err := noteContents(dir)
		if err != nil {
			t.Fatal(err)
		}
		testenv.WriteFile(t, filepath.Join(dir, path), files[path]+"\n")
		if _, err := noted.copyTo(t.Context(), t.TempDir()); !strings.Contains(fmt.Sprint(err), path+" changed") {
			t.Errorf("%s: error = %v", path, err)
		}
	}
}

func TestIncompleteStudyNeedsTheAuthorsWord(t *testing.T) {
	const first = "toyworks__pagelet-12/qwen_to_gemma/post_first_validation_result/repo_only/r01"
	copied := strings.TrimSuffix(first, "1") + "4"
	for _, tc := range []struct {
		want   schema.Code
		run    string
		damage func(runs string) error
	}{
		{schema.LogMissing, first, func(runs string) error { return os.Remove(filepath.Join(runs, first, "events.jsonl")) }},
		{schema.DuplicateRecords, copied, func(runs string) error {
			return os.CopyFS(filepath.Join(runs, copied), os.DirFS(filepath.Join(runs, first)))
		}},
		{schema.PredecessorRerun, "toyworks__pagelet-12", func(runs string) error {
			paths, err := filepath.Glob(filepath.Join(runs, "toyworks__pagelet-12/qwen/initial/*.json*"))
			for _, path := range paths {
				testenv.WriteFile(t, path, strings.ReplaceAll(testenv.ReadFile(t, path), `"2026-`, `"2027-`))
			}
			return err
		}},
	} {
		t.Run(string(tc.want), func(t *testing.T) {
			study := filepath.Join(testenv.Example(t), "study")
			if err := tc.damage(filepath.Join(study, "runs")); err != nil {
				t.Fatal(err)
			}
			publishes(t, exportStudy(t, study, reviewed), Options{DryRun: true}, tc.want)
			publishes(t, exportStudy(t, study, reviewed+fmt.Sprintf("[accept]\n%q = 'known'", tc.run)), Options{DryRun: true}, "")
		})
	}
}

func TestTaskWithoutRunsNeedsNoLicence(t *testing.T) {
	study := filepath.Join(testenv.Example(t), "study")
	selected := filepath.Join(study, "selected.txt")
	testenv.WriteFile(t, selected, testenv.ReadFile(t, selected)+"\nother__library-1\n")
	publishes(t, exportStudy(t, study, reviewed), Options{DryRun: true}, "")
}

func TestCardThatLoadsAnotherRepository(t *testing.T) {
	for id, warnings := range map[string]int{"Lab/Study": 0, "lab/other": 1} {
		dir, _ := exportExample(t, reviewed+"[dataset]\nrepo_id = '"+id+"'")
		found := publishes(t, dir, Options{DryRun: true}, "").Findings
		found = slices.DeleteFunc(found, func(f schema.Finding) bool { return f.Code != schema.RepoIDMismatch })
		if len(found) != warnings || warnings > 0 && !strings.Contains(found[0].Message, "load lab/other") {
			t.Errorf("%s: findings %v", id, found)
		}
	}
}
