package hubtest

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
)

const pageSize = 7

type object = map[string]any

func (h *Hub) routes() *http.ServeMux {
	const api = "/api/datasets/{owner}/{name}/"
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/repos/create", h.serveCreate)
	// Any OIDC login and any refresh succeeds.
	mux.HandleFunc("POST /oauth/token", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, object{"access_token": h.Token, "expires_in": 3600})
	})
	mux.HandleFunc("POST /api/validate-yaml", func(w http.ResponseWriter, _ *http.Request) { reply(w, object{}) })
	for pattern, serve := range map[string]func(http.ResponseWriter, *http.Request, *Repo, Commit){
		"GET " + api + "revision/{rev}":                        serveRevision,
		"GET " + api + "tree/{rev}":                            h.serveTree,
		"GET " + api + "commits/{rev}":                         serveCommits,
		"GET " + api + "refs":                                  serveRefs,
		"GET /datasets/{owner}/{name}/resolve/{rev}/{path...}": h.serveFile,
		"POST " + api + "preupload/{rev}":                      h.servePreupload,
		"POST /datasets/{owner}/{name}/info/lfs/objects/batch": h.serveBatch,
		"POST " + api + "commit/{rev}":                         h.serveCommit,
		"POST " + api + "super-squash/{rev}":                   h.serveSquash,
		"DELETE " + api + "branch/{branch}":                    h.serveDeleteBranch,
		"PUT " + api + "settings":                              serveSettings,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if repo, commit, ok := h.find(w, r); ok {
				serve(w, r, repo, commit)
			}
		})
	}
	return mux
}

// find returns what a request is about, or answers it with the Hub's refusal.
func (h *Hub) find(w http.ResponseWriter, r *http.Request) (*Repo, Commit, bool) {
	repo := h.repos[r.PathValue("owner")+"/"+strings.TrimSuffix(r.PathValue("name"), ".git")]
	anyoneMay := r.Method == http.MethodGet && repo != nil && !repo.Private && r.Header.Get("Authorization") == ""
	if !anyoneMay && !h.authorized(w, r) {
		return nil, Commit{}, false
	}
	if repo == nil {
		refuse(w, http.StatusNotFound, "RepoNotFound")
		return nil, Commit{}, false
	}
	revision := r.PathValue("rev")
	if revision == "" || revision == "main" {
		return repo, repo.Head(), true
	}
	if history := repo.upTo(revision); history != nil {
		return repo, history[len(history)-1], true
	}
	refuse(w, http.StatusNotFound, "RevisionNotFound")
	return nil, Commit{}, false
}

func (h *Hub) authorized(w http.ResponseWriter, r *http.Request) bool {
	ok := r.Header.Get("Authorization") == "Bearer "+h.Token
	if !ok {
		refuse(w, http.StatusUnauthorized, "")
	}
	return ok
}

func serveRevision(w http.ResponseWriter, r *http.Request, repo *Repo, commit Commit) {
	reply(w, object{"id": r.PathValue("owner") + "/" + r.PathValue("name"), "sha": commit.ID, "private": repo.Private})
}

func (h *Hub) serveTree(w http.ResponseWriter, r *http.Request, _ *Repo, commit Commit) {
	byPath := map[string]object{}
	for name, content := range commit.Files {
		byPath[name] = object{"type": "file", "path": name, "size": len(content), "oid": gitBlob(content)}
		if h.isLarge(name) {
			pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", sum(content), len(content))
			byPath[name]["oid"] = gitBlob(pointer)
			byPath[name]["lfs"] = object{"oid": sum(content), "size": len(content), "pointerSize": len(pointer)}
		}
		if folder := path.Dir(name); folder != "." {
			byPath[folder] = object{"type": "directory", "path": folder, "size": 0, "oid": gitBlob(folder)}
		}
	}
	var entries []object
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		entries = append(entries, byPath[name])
	}
	replyPage(w, r, entries)
}

func serveCommits(w http.ResponseWriter, r *http.Request, repo *Repo, newest Commit) {
	var commits []object
	for _, commit := range slices.Backward(repo.upTo(newest.ID)) {
		commits = append(commits, object{"id": commit.ID})
	}
	replyPage(w, r, commits)
}

func serveRefs(w http.ResponseWriter, _ *http.Request, repo *Repo, _ Commit) {
	lists := map[string]string{"heads": "branches", "tags": "tags", "convert": "converts", "pr": "pullRequests"}
	answer := map[string][]object{"branches": {{"name": "main", "ref": "refs/heads/main", "targetCommit": repo.Head().ID}}}
	for _, ref := range slices.Sorted(maps.Keys(repo.Refs)) {
		list, commits := lists[strings.Split(ref, "/")[1]], repo.Refs[ref]
		answer[list] = append(answer[list], object{"name": path.Base(ref), "ref": ref, "targetCommit": commits[len(commits)-1].ID})
	}
	reply(w, answer)
}

func (h *Hub) serveFile(w http.ResponseWriter, r *http.Request, repo *Repo, commit Commit) {
	content, ok := commit.Files[r.PathValue("path")]
	switch {
	case repo.Gated && r.Header.Get("Authorization") == "":
		refuse(w, http.StatusUnauthorized, "GatedRepo")
	case repo.Gated:
		refuse(w, http.StatusForbidden, "GatedRepo")
	case !ok:
		refuse(w, http.StatusNotFound, "EntryNotFound")
	case h.isLarge(r.PathValue("path")):
		h.objects[sum(content)] = content
		http.Redirect(w, r, h.storageURL+"/"+sum(content), http.StatusFound)
	default:
		fmt.Fprint(w, content)
	}
}

func (h *Hub) serveObject(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		fmt.Fprint(w, h.objects[r.URL.Path[1:]])
	} else if content, err := io.ReadAll(r.Body); err == nil {
		h.objects[sum(string(content))] = string(content)
	}
}

func (h *Hub) isLarge(name string) bool { return !h.NoLFS && strings.HasSuffix(name, ".parquet") }

func sum(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func gitBlob(content string) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}

func replyPage(w http.ResponseWriter, r *http.Request, items []object) {
	start, _ := strconv.Atoi(r.URL.Query().Get("cursor"))
	end := min(start+pageSize, len(items))
	if end < len(items) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?recursive=true&cursor=%d>; rel="next"`, r.Host, r.URL.Path, end))
	}
	reply(w, items[start:end])
}

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // A client that has gone is the test's to notice.
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("X-Error-Code", code)
	w.WriteHeader(status)
	reply(w, object{"error": http.StatusText(status)})
}
