package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/handoff-dataset/handoff-dataset/internal/hub/hubtest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

const study = "lab/study"

func connect(t *testing.T) *Client {
	t.Helper()
	client, err := NewClient(nil)
	if err != nil {
		t.Fatal(err)
	}
	client.http.RetryWaitMin = time.Millisecond
	return client
}

func download(t *testing.T, client *Client, file File) (string, File) {
	t.Helper()
	dst, err := os.Create(filepath.Join(t.TempDir(), "file"))
	if err != nil {
		t.Fatal(err)
	}
	arrived, err := client.Download(t.Context(), study, MainBranch, file, dst)
	if err := errors.Join(err, dst.Close()); err != nil {
		t.Fatal(err)
	}
	return testenv.ReadFile(t, dst.Name()), arrived
}

func TestParseAddress(t *testing.T) {
	for address, want := range map[string]string{
		"hf://datasets/lab/study":               "main",
		"hf://datasets/lab/study/":              "main",
		"hf://datasets/lab/study@v1.0":          "v1.0",
		"hf://datasets/lab/study@refs/pr/1":     "refs/pr/1",
		"hf://datasets/lab/study@refs%2Fpr%2F1": "refs/pr/1",
	} {
		if repo, revision, err := ParseAddress(address); repo != study || revision != want || err != nil {
			t.Errorf("ParseAddress(%q) = %q, %q, %v", address, repo, revision, err)
		}
	}
	for _, address := range []string{"hf://lab/study", "hf://datasets/study", "hf://datasets/lab/study/data", "hf://datasets/lab/study@", "hf://datasets/lab/study@..", "hf://datasets/lab/study@%"} {
		if _, _, err := ParseAddress(address); err == nil {
			t.Errorf("ParseAddress(%q) succeeded", address)
		}
	}
	for _, id := range []string{"", "study", "-lab/study", "--token/x", "lab/a b", "lab/a?b", "../study", "lab/a--b", "lab/study.git", "lab/study\n", "lab/" + strings.Repeat("n", 97)} {
		if _, err := ParseRepo(id); err == nil {
			t.Errorf("ParseRepo(%q) succeeded", id)
		}
	}
}

func TestTokenPlacesInOrder(t *testing.T) {
	dir := t.TempDir()
	names := []string{"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HOME", "XDG_CACHE_HOME"}
	values := []string{" first\n", "second", "~/named", filepath.Join("$HOME", "hf"), filepath.Join(dir, "xdg")}
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
	for i, name := range names {
		t.Setenv(name, values[i])
	}
	for path, token := range map[string]string{"named": "\ufeffthird\r\n", "hf/token": "fourth", "xdg/huggingface/token": "fifth", ".cache/huggingface/token": "sixth"} {
		testenv.WriteFile(t, filepath.Join(dir, path), token)
	}
	for i, want := range []string{"first", "second", "third", "fourth", "fifth", "sixth"} {
		if got, err := findToken(); got != want || err != nil {
			t.Errorf("token = %q, %v, want %q", got, err, want)
		}
		t.Setenv(names[min(i, len(names)-1)], "")
	}
	t.Setenv("HF_TOKEN", "two\nlines")
	if _, err := findToken(); err == nil || strings.Contains(err.Error(), "lines") {
		t.Errorf("error = %v, want one without the value", err)
	}
}

func TestListsEveryPageAndDownloads(t *testing.T) {
	server := hubtest.Start(t)
	files := hubtest.Files{"odd name #1?%.txt": "hello\n", "empty": ""}
	for i := range 20 {
		files[fmt.Sprintf("data/%d.parquet", i)] = fmt.Sprint("shard ", i)
	}
	server.Put(study, true, files)
	client := connect(t)

	listed, err := client.Files(t.Context(), study, MainBranch)
	if err != nil || len(listed) != len(files)+1 {
		t.Fatalf("listed %d files, %v", len(listed), err)
	}
	for path, want := range files {
		got, arrived := download(t, client, listed[path])
		if got != want || !listed[path].Holds(arrived) {
			t.Errorf("%s: got %q as %+v, listed as %+v", path, got, arrived, listed[path])
		}
		if other, _ := Copy(io.Discard, strings.NewReader(strings.ToUpper(want)), arrived.Size); want != "" && listed[path].Holds(other) {
			t.Errorf("%s matches other content", path)
		}
	}
	// As `echo hello | git hash-object --stdin` prints it.
	if _, arrived := download(t, client, listed["odd name #1?%.txt"]); arrived.GitBlob != "ce013625030ba8dba906f756967f9e9ca394464a" {
		t.Errorf("blob hash = %s", arrived.GitBlob)
	}
}

func TestTokenStaysWithTheHub(t *testing.T) {
	var visits atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visits.Add(1)
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s got the token", r.URL.Path)
		}
		fmt.Fprint(w, "[]")
	}))
	defer other.Close()
	server := hubtest.Start(t)
	server.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case strings.Contains(r.URL.Path, "/tree/"):
			w.Header().Set("Link", `</first>; rel="prev", </moved>; rel="next"`)
			fmt.Fprint(w, "[]")
		case r.URL.Path == "/moved":
			http.Redirect(w, r, other.URL+"/redirected", http.StatusFound)
		case strings.Contains(r.URL.Path, "/commits/"):
			w.Header().Set("Link", "<"+other.URL+"/linked>; rel=next")
			fmt.Fprint(w, "[]")
		default:
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprintf(w, `{"error": "\u001b[2J no use for %s"}`, r.Header.Get("Authorization"))
		}
		return true
	}
	client := connect(t)
	_, filesErr := client.Files(t.Context(), study, MainBranch)
	_, historyErr := client.History(t.Context(), study, Main)
	if filesErr != nil || historyErr != nil || visits.Load() != 2 {
		t.Errorf("%d visits; %v; %v", visits.Load(), filesErr, historyErr)
	}
	_, err := client.Resolve(t.Context(), study, MainBranch)
	if message := fmt.Sprint(err); !strings.Contains(message, "no use for") || strings.Contains(message, server.Token) || strings.Contains(message, "\x1b") {
		t.Errorf("error = %q", message)
	}
}

func TestRetries(t *testing.T) {
	for _, tc := range []struct {
		status, failures, wantRequests int
		wantError                      string
	}{
		{408, 1, 2, ""}, {429, 2, 3, ""}, {503, 5, 6, ""},
		{500, 6, 6, "500 Internal Server Error (busy): try again later"}, {403, 1, 1, "hf auth login"},
	} {
		t.Run(fmt.Sprint(tc.status), func(t *testing.T) {
			server := hubtest.Start(t)
			server.Put(study, true)
			server.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
				failing := len(server.Requests()) <= tc.failures
				if failing {
					http.Error(w, `{"error": "busy"}`, tc.status)
				}
				return failing
			}
			_, err := connect(t).Resolve(t.Context(), study, MainBranch)
			if got := len(server.Requests()); got != tc.wantRequests || (err == nil) != (tc.wantError == "") || !strings.Contains(fmt.Sprint(err), tc.wantError) {
				t.Errorf("%d requests, error %v", got, err)
			}
		})
	}
}

func TestDownloadThatBreaksOffStartsAgain(t *testing.T) {
	server := hubtest.Start(t)
	server.Put(study, true, hubtest.Files{"file": "whole"})
	server.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		first := len(server.Requests()) == 1
		if first {
			w.Header().Set("Content-Length", "5")
			fmt.Fprint(w, "cut")
		}
		return first
	}
	client := connect(t)
	if got, _ := download(t, client, File{Path: "file", Size: 5}); got != "whole" {
		t.Errorf("got %q", got)
	}
	if got, _ := download(t, client, File{Path: "file", Size: 1}); got != "wh" {
		t.Errorf("got %q of a file listed with one byte", got)
	}
}

func TestAskedWait(t *testing.T) {
	now := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	for _, tc := range []struct {
		status        int
		header, value string
		want          time.Duration
	}{
		{503, "Retry-After", "7", 7 * time.Second},
		{429, "Retry-After", now.Add(time.Minute).Format(http.TimeFormat), time.Minute},
		{429, "Retry-After", "86400", longestWait},
		{429, "Retry-After", "soon", 0},
		{429, "RateLimit", `"api";r=0;t=55`, 55 * time.Second},
		{500, "RateLimit", `"api";r=400;t=55`, 0},
	} {
		response := &http.Response{StatusCode: tc.status, Header: http.Header{}}
		response.Header.Set(tc.header, tc.value)
		if got, asked := askedWait(response, now); got != tc.want || asked != (tc.want > 0) {
			t.Errorf("%d with %s: %s gives %v, %v", tc.status, tc.header, tc.value, got, asked)
		}
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) { f(p); return len(p), nil }

func TestLongWaitIsAnnouncedAndCanBeInterrupted(t *testing.T) {
	hubtest.Start(t).Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Retry-After", "300")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var said string
	client, err := NewClient(writerFunc(func(p []byte) { said = string(p); cancel() }))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := client.Resolve(ctx, study, MainBranch); !errors.Is(err, context.Canceled) || !strings.Contains(said, "5m0s") {
		t.Errorf("error %v after %q", err, said)
	}
}

func TestEndlessListing(t *testing.T) {
	hubtest.Start(t).Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Link", `</again>; rel="next"`)
		fmt.Fprint(w, "[]")
		return true
	}
	if _, err := connect(t).Files(t.Context(), study, MainBranch); !strings.Contains(fmt.Sprint(err), "does not end") {
		t.Errorf("error = %v", err)
	}
}

func TestResolveTellsAbsentFromRefused(t *testing.T) {
	server := hubtest.Start(t)
	server.Put(study, true)
	if _, err := connect(t).Resolve(t.Context(), "lab/other", MainBranch); !errors.Is(err, ErrNotFound) {
		t.Errorf("no repository: %v", err)
	}
	if _, err := connect(t).Resolve(t.Context(), study, "refs/pr/9"); !errors.Is(err, ErrNoRevision) {
		t.Errorf("no revision: %v", err)
	}
	t.Setenv("HF_TOKEN", "")
	if _, err := connect(t).Resolve(t.Context(), study, MainBranch); !errors.Is(err, ErrNotFound) {
		t.Errorf("no token: %v", err)
	}
	// A refused token says nothing about the repository, which may well be public.
	t.Setenv("HF_TOKEN", "expired")
	if _, err := connect(t).Resolve(t.Context(), study, MainBranch); err == nil || errors.Is(err, ErrNotFound) {
		t.Errorf("wrong token: %v", err)
	}
}
