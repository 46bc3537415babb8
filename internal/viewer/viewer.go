// Package viewer serves a release as read-only web pages on a loopback address.
//
// It keeps the short columns of runs and checkpoints in memory, and reads
// everything else for each request from the row groups that hold the run.
// Text from a release reaches a page only through html/template's escaping.
package viewer

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/handoff-dataset/handoff-dataset/internal/release"
)

// Viewer is the HTTP handler for one release.
type Viewer struct {
	dir    string
	routes *http.ServeMux
	// readers bounds the requests that read Parquet at once, and so the memory in use.
	readers chan struct{}

	mu       sync.Mutex
	catalog  *catalog
	manifest os.FileInfo
}

// Open reads what the overview needs of the release in dir.
func Open(dir string) (*Viewer, error) {
	v := &Viewer{dir: dir, routes: http.NewServeMux(), readers: make(chan struct{}, 2)}
	if _, err := v.current(); err != nil {
		return nil, err
	}
	v.routes.Handle("/{$}", v.handle(serveOverview))
	v.routes.Handle("/runs", v.handle(serveRunList))
	v.routes.Handle("/runs/{$}", v.handle(serveRunList))
	v.routes.Handle("/runs/{path...}", v.reading(v.handle(serveRunPath)))
	v.routes.Handle("/handoffs", v.handle(serveHandoffList))
	v.routes.Handle("/handoffs/{$}", v.handle(serveHandoffList))
	v.routes.Handle("/handoffs/{path...}", v.reading(v.handle(serveHandoff)))
	v.routes.Handle("/assets/{name}", v.handle(serveAsset))
	v.routes.Handle("/", v.handle(func(*request) error { return notFound("There is no such page.") }))
	return v, nil
}

// Runs returns the number of runs in the release.
func (v *Viewer) Runs() int {
	v.mu.Lock()
	defer v.mu.Unlock()
	return len(v.catalog.runs)
}

// current returns the catalog. It reads it again after an export has replaced
// the release, so that no page mixes two releases.
func (v *Viewer) current() (*catalog, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	now, err := os.Stat(filepath.Join(v.dir, release.ManifestName))
	if err == nil && v.manifest != nil && os.SameFile(now, v.manifest) && now.ModTime().Equal(v.manifest.ModTime()) {
		return v.catalog, nil
	}
	fresh, err := readCatalog(v.dir)
	if err != nil {
		return nil, err
	}
	v.catalog, v.manifest = fresh, now
	return fresh, nil
}

// request is one request, with the release as it was when the request arrived.
type request struct {
	*http.Request
	*catalog
	w http.ResponseWriter
	// problems are parts of the release that could not be read. The page shows the rest.
	problems []string
}

func (r *request) note(err error) {
	if err != nil {
		r.problems = append(r.problems, err.Error())
	}
}

// statusError is a request that cannot be met, worded for the reader.
type statusError struct {
	status  int
	message string
}

func (e statusError) Error() string { return e.message }

func notFound(format string, args ...any) error {
	return statusError{http.StatusNotFound, fmt.Sprintf(format, args...)}
}

func (v *Viewer) handle(serve func(*request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, httpRequest *http.Request) {
		r := &request{Request: httpRequest, w: w}
		var err error
		if r.catalog, err = v.current(); err == nil {
			err = serve(r)
		}
		if err == nil || r.Context().Err() != nil {
			return
		}
		failure, ok := errors.AsType[statusError](err)
		if r.problems = nil; !ok {
			failure.status = http.StatusInternalServerError
			r.note(err)
		}
		if err := r.renderStatus(failure.status, "error", http.StatusText(failure.status), failure.message); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
}

// reading makes a handler wait for its turn to read.
func (v *Viewer) reading(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case v.readers <- struct{}{}:
			defer func() { <-v.readers }()
		case <-r.Context().Done():
			return
		}
		// A client that stops receiving must not keep the turn. Only test recorders lack deadlines.
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(time.Minute))
		next.ServeHTTP(w, r)
	})
}
