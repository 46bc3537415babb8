package publish

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/hub/hubtest"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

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
	for _, status := range []int{http.StatusOK, http.StatusForbidden} {
		t.Run(fmt.Sprint("a deletion without effect opens nothing: ", status), func(t *testing.T) {
			server := start(t, copied, earlier)
			server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
				if r.Method == http.MethodDelete {
					w.WriteHeader(status)
				}
				return r.Method == http.MethodDelete
			}
			publishes(t, dir, Options{Squash: true}, "")
			if publishes(t, dir, squash, schema.HistoryUnchecked); server.EverPublic(oldText) {
				t.Error("an old conversion was public")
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
