package publish

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/hub/hubtest"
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
