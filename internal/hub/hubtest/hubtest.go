// Package hubtest is a Hub on the loopback interface, for tests. It has what the
// real hf command needs for an upload, and what package hub calls. As on the real
// one, listings are paged, Parquet files are LFS objects on another host, and old
// commits stay readable until they are squashed.
package hubtest

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

// Files maps paths to their content.
type Files map[string]string

// Repo is the state of a dataset repository.
type Repo struct {
	Private bool
	Commits []Commit // oldest first
	// Refs holds the commits of each tag and other branch, by a name such as refs/tags/v1.
	Refs map[string][]Commit
	// Gated refuses the content of files to everybody.
	Gated bool
}

// Commit is one state of a repository's files.
type Commit struct {
	ID    string
	Files Files
}

// Head returns the newest commit.
func (r Repo) Head() Commit { return r.Commits[len(r.Commits)-1] }

// Hub is a running server.
type Hub struct {
	URL   string
	Token string

	// Intercept, if set before the first request, sees each one first, and returns true if it has answered it.
	Intercept func(http.ResponseWriter, *http.Request) bool
	// NoLFS, if set likewise, stores Parquet files in git too.
	NoLFS bool

	// Convert, if set likewise, makes the dataset viewer's copy of a shard. The
	// viewer then commits to its branch after every change, and makes it anew when it is deleted.
	Convert func(shard string) string

	storageURL string

	mu       sync.Mutex
	repos    map[string]*Repo
	objects  map[string]string // by SHA-256
	commits  int
	requests []string
	exposed  map[string]bool
}

// Start starts a Hub and points this process's environment at it.
func Start(t testing.TB) *Hub {
	t.Helper()
	h := New(t)
	for name, value := range h.Env(t.TempDir()) {
		t.Setenv(name, value)
	}
	return h
}

// New starts a Hub. The test fails if the token ever reaches its storage host.
func New(t testing.TB) *Hub {
	h := &Hub{Token: testenv.Token("hf_", 34), repos: map[string]*Repo{}, objects: map[string]string{}, exposed: map[string]bool{}}
	routes := h.routes()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		h.requests = append(h.requests, r.Method+" "+r.URL.Path)
		h.mu.Unlock()
		if h.Intercept != nil && h.Intercept(w, r) {
			return
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		routes.ServeHTTP(w, r)
		h.noteExposure()
	}))
	t.Cleanup(api.Close)
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s %s took the token to another host", r.Method, r.URL.Path)
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		h.serveObject(w, r)
	}))
	t.Cleanup(storage.Close)
	h.URL, h.storageURL = api.URL, storage.URL
	return h
}

// Env returns the variables that keep a client, the real hf included, on this Hub and in the folder home.
func (h *Hub) Env(home string) map[string]string {
	return map[string]string{
		"HF_ENDPOINT": h.URL, "HF_TOKEN": h.Token, "HF_HOME": home, "HF_TOKEN_PATH": filepath.Join(home, "token"),
		"HUGGING_FACE_HUB_TOKEN": "", "HUGGINGFACE_CO_STAGING": "", "HF_HUB_OFFLINE": "", "HF_OIDC_RESOURCE": "",
		"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1",
		"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1", "HF_HUB_DISABLE_TELEMETRY": "1",
	}
}

// Put makes a repository anew: the Hub's own first commit, then one for each set of files.
func (h *Hub) Put(id string, private bool, commits ...Files) {
	h.mu.Lock()
	defer h.mu.Unlock()
	repo := h.create(id, private)
	for _, files := range commits {
		h.commit(repo, files)
	}
	h.noteExposure()
}

// Change lets a test edit a repository.
func (h *Hub) Change(id string, edit func(*Repo)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	edit(h.repos[id])
}

// Repo returns a repository, and whether it exists.
func (h *Hub) Repo(id string) (Repo, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if repo, ok := h.repos[id]; ok {
		return *repo, true
	}
	return Repo{}, false
}

// Requests lists the method and path of each request so far.
func (h *Hub) Requests() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests)
}

// EverPublic reports whether, at any moment, a commit of a public repository had a file with this content.
func (h *Hub) EverPublic(content string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.exposed[content]
}

// ReadFolder returns the files below dir.
func ReadFolder(dir string) (Files, error) {
	files, root := Files{}, os.DirFS(dir)
	return files, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, path)
		files[path] = string(content)
		return err
	})
}

func (h *Hub) create(id string, private bool) *Repo {
	repo := &Repo{Private: private, Refs: map[string][]Commit{}}
	h.repos[id] = repo
	h.commit(repo, nil)
	return repo
}

func (h *Hub) commit(repo *Repo, files Files) {
	repo.Commits = append(repo.Commits, h.newCommit(files))
	h.convert(repo)
}

func (h *Hub) newCommit(files Files) Commit {
	all := Files{".gitattributes": "*.parquet filter=lfs diff=lfs merge=lfs -text\n"}
	maps.Copy(all, files)
	h.commits++
	return Commit{ID: fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, h.commits))), Files: all}
}

// ConvertRef is the dataset viewer's branch.
const ConvertRef = "refs/convert/parquet"

func (h *Hub) convert(repo *Repo) {
	if h.Convert == nil {
		return
	}
	copies := Files{}
	for name, content := range repo.Head().Files {
		if shard, ok := strings.CutPrefix(name, "data/"); ok {
			copies[strings.Replace(shard, "/data-0", "/records/", 1)] = h.Convert(content)
		}
	}
	repo.Refs[ConvertRef] = append(repo.Refs[ConvertRef], h.newCommit(copies))
}

// branches returns the commits of the main branch and of each other ref.
func (r Repo) branches() [][]Commit {
	return slices.AppendSeq([][]Commit{r.Commits}, maps.Values(r.Refs))
}

// upTo returns the history that ends with a commit, or nil if no ref leads to it.
func (r Repo) upTo(id string) []Commit {
	for _, commits := range r.branches() {
		if i := slices.IndexFunc(commits, func(c Commit) bool { return c.ID == id }); i >= 0 {
			return commits[:i+1]
		}
	}
	return nil
}

func (h *Hub) noteExposure() {
	for _, repo := range h.repos {
		if repo.Private {
			continue
		}
		for _, commit := range slices.Concat(repo.branches()...) {
			for _, content := range commit.Files {
				h.exposed[content] = true
			}
		}
	}
}
