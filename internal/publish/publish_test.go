package publish

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/hub/hubtest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

const (
	study   = "lab/study"
	shard   = "data/events/data-00000.parquet"
	oldText = "what a later export removed"
	// reviewed settles the example's one review item.
	reviewed = "[redact]\nkeep = ['maintainer@toyworks-pagelet.org']\n"
)

var earlier = hubtest.Files{"data/events/data-00042.parquet": oldText, "notes/old.md": oldText}

func exportExample(t *testing.T, config string) (string, hubtest.Files) {
	t.Helper()
	dir := exportStudy(t, filepath.Join(testenv.Root(), "examples", "study"), config)
	files, err := hubtest.ReadFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	return dir, files
}

func exportStudy(t *testing.T, study, config string) string {
	t.Helper()
	dir := t.TempDir()
	options := export.Options{
		Runs: filepath.Join(study, "runs"), Tasks: filepath.Join(study, "selected.txt"),
		Config: filepath.Join(dir, "config.toml"), Out: filepath.Join(dir, "release"),
	}
	testenv.WriteFile(t, options.Config, config)
	if result, err := export.Run(t.Context(), options); err != nil || !result.OK {
		t.Fatalf("export: %+v, %v", result, err)
	}
	return options.Out
}

// publishes runs the command, and wants it to fail with the code or, if that is "", to succeed.
func publishes(t *testing.T, dir string, opts Options, want schema.Code) *Result {
	t.Helper()
	result, err := Run(t.Context(), dir, study, opts)
	if err != nil {
		t.Fatal(err)
	}
	found := slices.ContainsFunc(result.Findings, func(f schema.Finding) bool { return f.Code == want && f.Severity != schema.SeverityWarning })
	if result.OK != (want == "") || !result.OK && !found {
		t.Fatalf("want %q, got %+v", want, result)
	}
	return result
}

func holdsExactly(t *testing.T, server *hubtest.Hub, want hubtest.Files) hubtest.Repo {
	t.Helper()
	repo, _ := server.Repo(study)
	got := maps.Clone(repo.Head().Files)
	delete(got, attributesName)
	if !maps.Equal(got, want) {
		t.Errorf("the repository holds other content than %d files: %v", len(want), slices.Sorted(maps.Keys(got)))
	}
	return repo
}

func onlyRead(t *testing.T, server *hubtest.Hub) {
	t.Helper()
	for _, request := range server.Requests() {
		if !strings.HasPrefix(request, "GET ") {
			t.Errorf("the Hub got %s", request)
		}
	}
}

func TestVisibilityAndHistory(t *testing.T) {
	dir, files := exportExample(t, reviewed)
	part := hubtest.Files{shard: files[shard], "manifest.json": files["manifest.json"]}
	moved := hubtest.Files{"data/events/of-a-private-task.parquet": files[shard]}
	public, squash := Options{Public: true}, Options{Public: true, Squash: true}
	for _, tc := range []struct {
		name    string
		commits []hubtest.Files // nil: no repository
		isOpen  bool
		tags    []string
		opts    Options
		want    schema.Code
	}{
		{name: "new"},
		{name: "new and public", opts: public},
		{name: "private stays private", commits: []hubtest.Files{earlier}, tags: []string{"v1"}},
		{name: "private and squashed", commits: []hubtest.Files{earlier}, opts: Options{Squash: true}},
		{name: "public without the flag", commits: []hubtest.Files{}, isOpen: true, want: schema.RepositoryPublic},
		{name: "public", commits: []hubtest.Files{earlier}, isOpen: true, opts: public},
		{name: "opening an empty one", commits: []hubtest.Files{}, opts: public},
		{name: "opening the same release", commits: []hubtest.Files{files}, opts: public},
		{name: "opening the same, uploaded in parts", commits: []hubtest.Files{part, files}, opts: public},
		{name: "opening an interrupted upload", commits: []hubtest.Files{part}, opts: public},
		{name: "opening a tag of the same", commits: []hubtest.Files{files}, tags: []string{"v1"}, opts: public},
		{name: "opening the same under another name", commits: []hubtest.Files{moved, files}, opts: public, want: schema.HistoryUnchecked},
		{name: "opening another release", commits: []hubtest.Files{earlier}, opts: public, want: schema.HistoryUnchecked},
		{name: "opening the same after another", commits: []hubtest.Files{earlier, files}, opts: public, want: schema.HistoryUnchecked},
		{name: "opening an emptied one", commits: []hubtest.Files{earlier, {}}, opts: public, want: schema.HistoryUnchecked},
		{name: "opening with a squash", commits: []hubtest.Files{earlier}, opts: squash},
		{name: "opening with a tag", commits: []hubtest.Files{earlier}, tags: []string{"v1"}, opts: squash, want: schema.HistoryUnchecked},
	} {
		t.Run(tc.name, func(t *testing.T) {
			server := hubtest.Start(t)
			if tc.commits != nil {
				server.Put(study, !tc.isOpen, tc.commits...)
				server.Change(study, func(repo *hubtest.Repo) {
					for _, tag := range tc.tags {
						repo.Refs["refs/tags/"+tag] = repo.Commits
					}
				})
			}
			result := publishes(t, dir, tc.opts, tc.want)
			if !tc.isOpen && server.EverPublic(oldText) {
				t.Error("an old commit was public")
			}
			if tc.want != "" {
				onlyRead(t, server)
				return
			}
			repo := holdsExactly(t, server, files)
			if repo.Private == tc.opts.Public || (len(repo.Commits) == 1) != tc.opts.Squash || result.Commit != repo.Head().ID {
				t.Errorf("private %v with %d commits; result %+v", repo.Private, len(repo.Commits), result)
			}
		})
	}
}

func TestTheDatasetViewersBranch(t *testing.T) {
	dir, files := exportExample(t, reviewed)
	public, squash := Options{Public: true}, Options{Public: true, Squash: true}
	start := func(t *testing.T, convert func(string) string, commits ...hubtest.Files) *hubtest.Hub {
		server := hubtest.Start(t)
		server.Convert = convert
		server.Put(study, true, commits...)
		return server
	}
	copied := func(shard string) string { return shard }

	t.Run("copies of this release are no history", func(t *testing.T) {
		start(t, copied, files)
		publishes(t, dir, public, "")
	})
	t.Run("it outlives a squash by hand, but not one by publish", func(t *testing.T) {
		server := start(t, copied, earlier, files)
		server.Change(study, func(repo *hubtest.Repo) { repo.Commits = repo.Commits[2:] })
		if result := publishes(t, dir, public, schema.HistoryUnchecked); !strings.Contains(result.Findings[0].Hint, "add --squash") {
			t.Errorf("findings %v", result.Findings)
		}
		if result := publishes(t, dir, squash, ""); !slices.Equal(result.DroppedRefs, []string{hubtest.ConvertRef}) || server.EverPublic(oldText) {
			t.Errorf("result %+v", result)
		}
	})
	t.Run("files that it encoded anew need a squash", func(t *testing.T) {
		server := start(t, func(shard string) string { return shard + "!" }, earlier)
		publishes(t, dir, squash, "")
		if server.EverPublic(oldText + "!") {
			t.Error("an old conversion was public")
		}
	})
	t.Run("a deletion without effect opens nothing", func(t *testing.T) {
		server := start(t, copied, earlier)
		server.Intercept = func(_ http.ResponseWriter, r *http.Request) bool { return r.Method == http.MethodDelete }
		if publishes(t, dir, squash, schema.HistoryUnchecked); server.EverPublic(oldText) {
			t.Error("an old conversion was public")
		}
	})
}

func TestLoginThatHFDoesNotShare(t *testing.T) {
	dir, _ := exportExample(t, reviewed)
	server := hubtest.Start(t)
	t.Setenv("HF_TOKEN", "")
	t.Setenv(standInLogin, server.Token)
	if _, err := Run(t.Context(), dir, study, Options{}); !strings.Contains(fmt.Sprint(err), "hf has a login that this command could not get") {
		t.Errorf("error = %v", err)
	}

	// With OIDC that is known beforehand, so nothing is sent.
	server = hubtest.Start(t)
	t.Setenv("HF_TOKEN", "")
	t.Setenv("HF_OIDC_RESOURCE", "datasets/"+study)
	if _, err := Run(t.Context(), dir, study, Options{}); !strings.Contains(fmt.Sprint(err), "HF_OIDC_RESOURCE is set") || len(server.Requests()) > 0 {
		t.Errorf("error = %v after %v", err, server.Requests())
	}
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

func TestOnlyTheReleaseIsUploaded(t *testing.T) {
	dir, files := exportExample(t, reviewed)
	temp := t.TempDir()
	testenv.WriteFile(t, filepath.Join(dir, ".env"), "private")
	testenv.WriteFile(t, filepath.Join(dir, "data", ".DS_Store"), "\x00\x00\x00\x01Bud1")
	if command := publishes(t, dir, Options{DryRun: true}, "").Command; !strings.HasSuffix(command, " --exclude=data/.DS_Store") {
		t.Errorf("the dry run prints %s", command)
	}
	server := hubtest.Start(t)
	server.Put(study, true, earlier)
	server.Intercept = func(http.ResponseWriter, *http.Request) bool {
		testenv.WriteFile(t, filepath.Join(dir, "late.txt"), "added after the gate")
		testenv.WriteFile(t, filepath.Join(dir, "README.md"), "changed after the gate")
		return false
	}
	t.Setenv("TMPDIR", temp)

	result := publishes(t, dir, Options{}, "")
	holdsExactly(t, server, files)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(earlier)), result.Removed); diff != "" || !result.OlderCommits || result.Files != len(files) {
		t.Errorf("result = %+v", result)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left %v", left)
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

func TestBadUploadIsNeitherSquashedNorOpened(t *testing.T) {
	dir, _ := exportExample(t, reviewed)
	for want, damage := range map[schema.Code]func(hubtest.Files){
		schema.ChecksumMismatch: func(files hubtest.Files) { files["LICENSE"] = strings.ToLower(files["LICENSE"]) },
		schema.FileMissing:      func(files hubtest.Files) { delete(files, shard) },
		schema.FileUnlisted:     func(files hubtest.Files) { files[".env"] = oldText },
	} {
		t.Run(string(want), func(t *testing.T) {
			server := hubtest.Start(t)
			server.Put(study, true, earlier)
			server.Intercept = func(http.ResponseWriter, *http.Request) bool {
				server.Change(study, func(repo *hubtest.Repo) {
					if len(repo.Commits) == 3 {
						damage(repo.Head().Files)
					}
				})
				return false
			}
			result := publishes(t, dir, Options{Public: true, Squash: true}, want)
			if repo, _ := server.Repo(study); !repo.Private || len(repo.Commits) != 3 || !result.Uploaded {
				t.Errorf("private %v with %d commits", repo.Private, len(repo.Commits))
			}
		})
	}
}

func TestStepThatTheHubDoesNotTake(t *testing.T) {
	dir, _ := exportExample(t, reviewed)
	for _, tc := range []struct {
		route     string
		status    int
		want      schema.Code
		wantError string
	}{
		{route: "/revision/", status: http.StatusForbidden, wantError: "cannot look up"},
		{route: "/refs", status: http.StatusForbidden, wantError: "cannot list the branches"},
		{route: "/commit/", status: http.StatusForbidden, wantError: "hf upload failed"},
		{route: "/super-squash/", status: http.StatusForbidden, wantError: "cannot squash"},
		{route: "/super-squash/", status: http.StatusOK, want: schema.HistoryUnchecked},
		{route: "/settings", status: http.StatusOK, want: schema.VisibilityMismatch},
	} {
		t.Run(fmt.Sprint(tc.route, tc.status), func(t *testing.T) {
			server := hubtest.Start(t)
			server.Put(study, true, earlier)
			server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
				struck := strings.Contains(r.URL.Path, tc.route)
				if struck {
					w.WriteHeader(tc.status)
				}
				return struck
			}
			opts := Options{Public: true, Squash: true}
			if tc.want != "" {
				publishes(t, dir, opts, tc.want)
			} else if _, err := Run(t.Context(), dir, study, opts); !strings.Contains(fmt.Sprint(err), tc.wantError) {
				t.Errorf("error = %v", err)
			}
			if repo, _ := server.Repo(study); !repo.Private {
				t.Error("the repository was opened")
			}
		})
	}
}

func TestRepositoryThatTurnsPublicIsReported(t *testing.T) {
	dir, _ := exportExample(t, reviewed)
	server := hubtest.Start(t)
	server.Intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "/commit/") {
			server.Change(study, func(repo *hubtest.Repo) { repo.Private = false })
		}
		return false
	}
	publishes(t, dir, Options{}, schema.VisibilityMismatch)
}

func TestRepositoryThatAppearsLateIsNotOpened(t *testing.T) {
	dir, _ := exportExample(t, reviewed)
	server := hubtest.Start(t)
	server.Put(study, true, earlier)
	var lookedUp atomic.Bool
	server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		hidden := strings.Contains(r.URL.Path, "/revision/") && !lookedUp.Swap(true)
		if hidden {
			w.WriteHeader(http.StatusNotFound)
		}
		return hidden
	}
	publishes(t, dir, Options{Public: true}, schema.HistoryUnchecked)
	if server.EverPublic(oldText) {
		t.Error("an old commit was public")
	}
}
