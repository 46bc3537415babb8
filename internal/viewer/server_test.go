package viewer

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// serve runs a viewer on a free port until the test ends, and returns its origin.
func serve(t *testing.T, dir string) string {
	t.Helper()
	v := open(t, dir)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	stopped := make(chan error)
	go func() { stopped <- v.Serve(t.Context(), listener) }()
	t.Cleanup(func() {
		if err := <-stopped; !errors.Is(err, context.Canceled) {
			t.Errorf("Serve returned %v", err)
		}
	})
	return "http://" + listener.Addr().String()
}

func TestParseAddr(t *testing.T) {
	for addr, want := range map[string]string{
		"127.0.0.1:0": "127.0.0.1:0", "LocalHost:80": "127.0.0.1:80", "[::1]:9": "[::1]:9",
		":80": "not a loopback", "0.0.0.0:80": "not a loopback", "[::]:80": "not a loopback", "192.0.2.1:80": "not a loopback", "example.com:80": "not a loopback",
		"8080": "not HOST:PORT", "localhost:http": "not HOST:PORT", "localhost:70000": "not HOST:PORT",
	} {
		parsed, err := ParseAddr(addr)
		if err == nil && parsed.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("ParseAddr(%q) = %v, %v; want %s", addr, parsed, err, want)
		}
	}
}

func TestOnlyLoopbackHostsAreAnswered(t *testing.T) {
	v := open(t, example)
	for host, want := range map[string]int{
		"127.0.0.1:8642": 200, "localhost:9000": 200, "localhost": 200, "[::1]:8642": 200,
		"": 403, "example.com:8642": 403, "localhost.example.com": 403, "127.0.0.1.example.com": 403, "0.0.0.0:8642": 403,
	} {
		for _, target := range []string{"/", "/runs/" + predecessorID + "/events/0.json", "/assets/viewer.js"} {
			if got := respond(v, http.MethodGet, host, target).Code; got != want {
				t.Errorf("Host %q, %s: status %d, want %d", host, target, got, want)
			}
		}
	}
}

func TestOnlyReadingMethodsAreAnswered(t *testing.T) {
	v := open(t, example)
	for method, want := range map[string]int{"GET": 200, "HEAD": 200, "POST": 405, "PUT": 405, "DELETE": 405, "OPTIONS": 405} {
		if got := respond(v, method, "localhost", "/runs").Code; got != want {
			t.Errorf("%s: status %d, want %d", method, got, want)
		}
	}
}

func TestEveryResponseHasItsTypeAndThePolicy(t *testing.T) {
	v, run := open(t, example), "/runs/"+predecessorID
	for target, want := range map[string]string{
		"/": "text/html", "/nowhere": "text/html", "/assets/viewer.js": "text/javascript", "/assets/viewer.css": "text/css",
		run + "/events/5.json": "application/json", run + "/prompt.txt": "text/plain", run + "/patch.diff": "text/plain",
	} {
		header := respond(v, http.MethodGet, "localhost", target).Header()
		if header.Get("Content-Type") != want+"; charset=utf-8" || header.Get("X-Content-Type-Options") != "nosniff" ||
			!strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none';") {
			t.Errorf("%s: headers %v", target, header)
		}
	}
}

func TestNoFileIsServedByItsPath(t *testing.T) {
	dir := releasetest.Copy(t, example)
	testenv.WriteFile(t, filepath.Join(dir, ".env"), "private")
	v, run := open(t, dir), "/runs/"+predecessorID
	for _, target := range []string{
		"/.env", "/manifest.json", "/runs/..%2F.env", "/assets/..%2Ftemplates%2Frun.html", "/assets/", "/handoffs/x",
		run + "/.env", run + "/context.txt", run + "/events/-1", run + "/events/999", run + "/events/1/x", run + "?page=2", "/runs?page=0",
		handoffPath + "?successor=nobody",
	} {
		fetch(t, v, target, http.StatusNotFound)
	}
}

func TestOpenSaysWhatAFolderIs(t *testing.T) {
	continuity := releasetest.Copy(t, example)
	releasetest.EditManifest(t, continuity, func(m *schema.Manifest) {
		m.Kind, m.Tables = schema.KindContinuity, map[string]schema.TableSize{"cases": {}, "scores": {}}
	})
	noRuns := releasetest.Copy(t, example)
	if err := os.RemoveAll(filepath.Join(noRuns, "data", "runs")); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{t.TempDir(): "is not a release", continuity: "is a continuity release", noRuns: "data/runs/data-00000.parquet"} {
		if _, err := Open(dir, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyTheShardsOfARunAreNeeded(t *testing.T) {
	dir := releasetest.Copy(t, example)
	for _, table := range []string{"events", "trajectories", "handoffs"} {
		testenv.WriteFile(t, filepath.Join(dir, "data", table, "data-00000.parquet"), "damaged")
	}
	v := open(t, dir)
	get(t, v, "/")
	shows(t, get(t, v, "/runs/"+crashedID), "Run error")
	shows(t, fetch(t, v, "/runs/"+predecessorID, http.StatusInternalServerError), "cannot be read", "data/events/data-00000.parquet", "Outcome", "+ text = html.escape(title)")
}

func TestARunIsFoundInAnyShards(t *testing.T) {
	dir := releasetest.Copy(t, example)
	rows := releasetest.Rows[schema.Event](t, dir)
	releasetest.WriteShards(t, dir, rows[:3], rows[3:len(rows)-3], rows[len(rows)-3:])
	before, after := open(t, example), open(t, dir)
	for _, id := range []string{rows[0].RunID, rows[len(rows)-1].RunID} {
		if want, got := matches(get(t, before, "/runs/"+id), `id="e(\d+)"`), matches(get(t, after, "/runs/"+id), `id="e(\d+)"`); len(got) != len(want) {
			t.Errorf("%s has events %v, want %v", id, got, want)
		}
	}
}

func TestMissingRecordsAreReported(t *testing.T) {
	dir := releasetest.Copy(t, example)
	var id string
	releasetest.EditRows(t, dir, func(rows []*schema.Event) []*schema.Event {
		id = rows[len(rows)-1].RunID
		return rows[:len(rows)-1]
	})
	shows(t, fetch(t, open(t, dir), "/runs/"+id, http.StatusInternalServerError), "the events table has", "records of "+id)
}

func TestAReplacedReleaseIsReadAgain(t *testing.T) {
	dir := releasetest.Copy(t, example)
	v, next := open(t, dir), withOutputs(t, "after the new export")
	if err := errors.Join(os.RemoveAll(dir), os.Rename(next, dir)); err != nil {
		t.Fatal(err)
	}
	shows(t, get(t, v, "/runs/"+predecessorID), "Events 1 ", "after the new export")
}

func TestConcurrentRequestsGetTheSamePages(t *testing.T) {
	v := open(t, example)
	var requests sync.WaitGroup
	for _, target := range []string{"/", "/runs?sort=-events", "/runs/" + crashedID, handoffPath, "/handoffs"} {
		want := get(t, v, target)
		for range 6 {
			requests.Go(func() {
				if respond(v, http.MethodGet, "localhost", target).Body.String() != want {
					t.Errorf("%s differs", target)
				}
			})
		}
	}
	requests.Wait()
}
