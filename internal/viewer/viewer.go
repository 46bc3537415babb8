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
	"slices"
	"sync"
	"time"

	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Viewer is the HTTP handler for one release.
type Viewer struct {
	dir, baselineView string
	routes            *http.ServeMux
	// readers bounds the requests that read Parquet at once, and so the memory in use.
	readers chan struct{}

	mu      sync.Mutex
	catalog *catalog
	stamps  []os.FileInfo
}

// Open reads what the overview needs of the release in dir, or of a download of the published dataset.
// baselineView is the view that others are compared with, or "" for the release's own choice.
func Open(dir, baselineView string) (*Viewer, error) {
	v := &Viewer{dir: dir, baselineView: baselineView, routes: http.NewServeMux(), readers: make(chan struct{}, 2)}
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

// BaselineHint says how to choose a baseline view if no run has the present one, and is else "".
func (v *Viewer) BaselineHint() string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.catalog.baseline.Hint
}

// current returns the catalog. It reads it again after an export has replaced
// the release or more of a download has arrived, so that no page mixes two releases.
func (v *Viewer) current() (*catalog, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	now := v.stamp()
	same := func(a, b os.FileInfo) bool { return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) }
	if v.catalog != nil && slices.EqualFunc(now, v.stamps, same) {
		return v.catalog, nil
	}
	fresh, err := readCatalog(v.dir, v.baselineView)
	if err != nil {
		return nil, err
	}
	v.catalog, v.stamps = fresh, now
	return fresh, nil
}

// stamp returns the state of the manifest and of the tables' folders, where they exist.
func (v *Viewer) stamp() (stamps []os.FileInfo) {
	paths := []string{release.ManifestName}
	for _, table := range schema.Tables(schema.KindTrajectories) {
		paths = append(paths, filepath.Join("data", table.Name))
	}
	for _, path := range paths {
		if info, err := os.Stat(filepath.Join(v.dir, path)); err == nil {
			stamps = append(stamps, info)
		}
	}
	return stamps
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
	if err != nil && !slices.Contains(r.problems, err.Error()) {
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
