package hubtest

import (
	"encoding/json"
	"maps"
	"net/http"
)

// visibility is how a request asks for one, in either of the API's spellings.
type visibility struct {
	Private    bool
	Visibility string
}

func (v visibility) isPrivate() bool { return v.Private || v.Visibility == "private" }

func decode(w http.ResponseWriter, decoder *json.Decoder, into any) bool {
	err := decoder.Decode(into)
	if err != nil {
		refuse(w, http.StatusBadRequest, "")
	}
	return err == nil
}

func (h *Hub) serveCreate(w http.ResponseWriter, r *http.Request) {
	var request struct {
		visibility
		Name, Organization, Type string
	}
	if !h.authorized(w, r) || !decode(w, json.NewDecoder(r.Body), &request) {
		return
	}
	id := request.Organization + "/" + request.Name
	switch {
	case request.Type != "dataset":
		w.WriteHeader(http.StatusBadRequest)
	case h.repos[id] != nil:
		w.WriteHeader(http.StatusConflict)
	default:
		h.create(id, request.isPrivate())
	}
	reply(w, object{"url": h.URL + "/datasets/" + id})
}

func (h *Hub) servePreupload(w http.ResponseWriter, r *http.Request, _ *Repo, head Commit) {
	var request struct{ Files []struct{ Path string } }
	if !decode(w, json.NewDecoder(r.Body), &request) {
		return
	}
	var files []object
	for _, file := range request.Files {
		mode, hash := "regular", gitBlob
		if h.isLarge(file.Path) {
			mode, hash = "lfs", sum
		}
		answer := object{"path": file.Path, "uploadMode": mode, "shouldIgnore": false}
		if content, ok := head.Files[file.Path]; ok {
			answer["oid"] = hash(content)
		}
		files = append(files, answer)
	}
	reply(w, object{"files": files})
}

func (h *Hub) serveBatch(w http.ResponseWriter, r *http.Request, _ *Repo, _ Commit) {
	var request struct{ Objects []object }
	if !decode(w, json.NewDecoder(r.Body), &request) {
		return
	}
	for _, wanted := range request.Objects {
		wanted["actions"] = object{"upload": object{"href": h.storageURL + "/upload"}}
	}
	reply(w, object{"transfer": "basic", "objects": request.Objects})
}

func (h *Hub) serveCommit(w http.ResponseWriter, r *http.Request, repo *Repo, head Commit) {
	files := maps.Clone(head.Files)
	for lines := json.NewDecoder(r.Body); lines.More(); {
		var line struct {
			Key   string
			Value struct {
				Path, OID string
				Content   []byte
			}
		}
		if !decode(w, lines, &line) {
			return
		}
		switch line.Key {
		case "file":
			files[line.Value.Path] = string(line.Value.Content)
		case "lfsFile":
			files[line.Value.Path] = h.objects[line.Value.OID]
		case "deletedFile":
			delete(files, line.Value.Path)
		}
	}
	h.commit(repo, files)
	id := repo.Head().ID
	reply(w, object{"commitOid": id, "commitUrl": h.URL + "/datasets/" + r.PathValue("owner") + "/" + r.PathValue("name") + "/commit/" + id})
}

func (h *Hub) serveSquash(w http.ResponseWriter, _ *http.Request, repo *Repo, head Commit) {
	repo.Commits = nil
	h.commit(repo, head.Files)
	reply(w, object{"commitId": repo.Head().ID})
}

func (h *Hub) serveDeleteBranch(w http.ResponseWriter, r *http.Request, repo *Repo, _ Commit) {
	delete(repo.Refs, r.PathValue("branch"))
	h.convert(repo)
	reply(w, object{})
}

func serveSettings(w http.ResponseWriter, r *http.Request, repo *Repo, _ Commit) {
	var request visibility
	if decode(w, json.NewDecoder(r.Body), &request) {
		repo.Private = request.isPrivate()
		reply(w, object{})
	}
}
