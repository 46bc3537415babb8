package validate_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/hub/hubtest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/publishedtest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

const (
	remoteID      = "lab/study"
	remoteAddress = "hf://datasets/" + remoteID
	remoteEvents  = "data/events/data-00000.parquet"
)

func filesForHub(t *testing.T, dir string) hubtest.Files {
	t.Helper()
	files, err := hubtest.ReadFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// validateRemote checks that the errors include one with this code and path, or that there are none.
func validateRemote(t *testing.T, address string, code schema.Code, path string) *validate.Result {
	t.Helper()
	result, err := validate.Release(t.Context(), address, validate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	found := slices.ContainsFunc(result.Findings, func(f schema.Finding) bool { return f.Code == code && (path == "" || f.Path == path) })
	if result.OK != (code == "") || !result.OK && !found {
		t.Errorf("want %q at %q, got %+v", code, path, result.Findings)
	}
	return result
}

func flipFirstByte(content string) string { return "#" + content[1:] }

func TestRemoteReleaseWithoutItsEventShards(t *testing.T) {
	examples := testenv.Example(t)
	files := filesForHub(t, exported(t, export.Options{Runs: runsOf(examples), Config: configOf(examples)}))
	temp := t.TempDir()
	server := hubtest.Start(t)
	server.Put(remoteID, true, files)
	t.Setenv("TMPDIR", temp)

	result := validateRemote(t, remoteAddress, "", "")
	repo, _ := server.Repo(remoteID)
	if result.Commit != repo.Head().ID || result.Rows["runs"] == 0 || !strings.Contains(fmt.Sprint(result.NotChecked), "not downloaded") {
		t.Errorf("result = %+v", result)
	}
	for _, request := range server.Requests()[1:] {
		if !strings.Contains(request, result.Commit) || strings.Contains(request, "/events/") || strings.Contains(request, "/trajectories/") || strings.Contains(request, "/messages/") {
			t.Errorf("%s is not pinned, or fetches an event shard", request)
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestRemotePublishedDatasetMustBeDownloaded(t *testing.T) {
	files := filesForHub(t, publishedtest.From(t, goodRelease(t)).Write(t))
	hubtest.Start(t).Put(remoteID, true, files)
	wantFinding(t, validateRemote(t, remoteAddress, schema.ManifestInvalid, ""), schema.ManifestInvalid, "hf download")
}

func TestRemoteDamage(t *testing.T) {
	good := filesForHub(t, goodRelease(t))
	flip := func(files hubtest.Files, path string) { files[path] = flipFirstByte(files[path]) }
	grow := func(files hubtest.Files, path string) { files[path] += "x" }
	drop := func(files hubtest.Files, path string) { delete(files, path) }
	for _, tc := range []struct {
		name, path string
		damage     func(hubtest.Files, string)
		want       schema.Code
	}{
		{"changed shard", remoteEvents, flip, schema.ChecksumMismatch},
		{"longer shard", remoteEvents, grow, schema.ChecksumMismatch},
		{"missing shard", remoteEvents, drop, schema.FileMissing},
		{"extra shard", "data/events/data-00099.parquet", grow, schema.FileUnlisted},
		{"changed small table", runsShard, flip, schema.ChecksumMismatch},
		{"changed card", "README.md", flip, schema.ChecksumMismatch},
		{"missing checksums", "SHA256SUMS", drop, schema.FileMissing},
		{"missing manifest", "manifest.json", drop, schema.ManifestInvalid},
		{"manifest that leads outside", "manifest.json", func(files hubtest.Files, path string) {
			files[path] = strings.Replace(files[path], `"LICENSE"`, `"../LICENSE"`, 1)
			files["../LICENSE"] = files["LICENSE"]
		}, schema.ManifestInvalid},
		{"another tool's file", ".gitignore", grow, ""},
	} {
		for _, inGit := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, in git %v", tc.name, inGit), func(t *testing.T) {
				files := maps.Clone(good)
				tc.damage(files, tc.path)
				server := hubtest.Start(t)
				server.NoLFS = inGit
				server.Put(remoteID, false, files)
				validateRemote(t, remoteAddress, tc.want, tc.path)
			})
		}
	}
}

func TestRemoteRowsAreRecountedAtEachRevision(t *testing.T) {
	dir := goodRelease(t)
	good := filesForHub(t, dir)
	releasetest.EditRows(t, dir, func([]*schema.Checkpoint) []*schema.Checkpoint { return nil })
	server := hubtest.Start(t)
	server.Put(remoteID, false, good, filesForHub(t, dir))
	t.Setenv("HF_TOKEN", "")

	validateRemote(t, remoteAddress, schema.CheckpointMissing, "")
	repo, _ := server.Repo(remoteID)
	validateRemote(t, remoteAddress+"@"+repo.Commits[1].ID, "", "")
	for address, want := range map[string]string{remoteAddress + "@v9": "no such revision", "hf://datasets/lab/other": "not found", "hf://lab": "hf://datasets/OWNER/NAME"} {
		if _, err := validate.Release(t.Context(), address, validate.Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: error = %v, want %q", address, err, want)
		}
	}
}

func TestRemoteContentIsHeldToTheListing(t *testing.T) {
	files := filesForHub(t, goodRelease(t))
	server := hubtest.Start(t)
	server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		stale := strings.HasSuffix(r.URL.Path, "/README.md")
		if stale {
			fmt.Fprint(w, files["README.md"])
		}
		return stale
	}
	changed := maps.Clone(files)
	changed["README.md"] = flipFirstByte(files["README.md"])
	server.Put(remoteID, true, changed)
	validateRemote(t, remoteAddress, schema.ChecksumMismatch, "README.md")
}

// interrupter cancels a context as soon as something is written to it.
type interrupter struct {
	strings.Builder
	cancel context.CancelFunc
}

func (w *interrupter) Write(p []byte) (int, error) {
	w.cancel()
	return w.Builder.Write(p)
}

func TestRemoteWaitIsAnnounced(t *testing.T) {
	hubtest.Start(t).Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Retry-After", "9")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	log := &interrupter{cancel: cancel}
	if _, err := validate.Release(ctx, remoteAddress, validate.Options{Log: log}); !errors.Is(err, context.Canceled) || !strings.Contains(log.String(), "Waiting 9s") {
		t.Errorf("error %v after %q", err, log)
	}
}

func TestWrongConfigStopsBeforeTheHubIsAsked(t *testing.T) {
	server := hubtest.Start(t)
	_, err := validate.Release(t.Context(), remoteAddress, validate.Options{Config: writeConfig(t, "modles = 1")})
	if !strings.Contains(fmt.Sprint(err), "modles") || len(server.Requests()) > 0 {
		t.Errorf("error %v after %v", err, server.Requests())
	}
}
