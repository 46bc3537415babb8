package viewer

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Places in the bundled example.
const (
	predecessorID = "toyworks__pagelet-12/qwen/initial"
	takeoversID   = "toyworks__pagelet-12/qwen_to_gemma/post_first_validation_result/"
	crashedID     = "toyworks__pagelet-31/qwen_to_gemma/post_failed_repair_edit/raw_trace/r01"
	handoffPath   = "/handoffs/toyworks__pagelet-12/qwen/post_first_validation_result_step_11"
)

// example is an export of the bundled example, which tests must not change.
var example string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "viewer")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	example = filepath.Join(dir, "release")
	examples := filepath.Join(testenv.Root(), "examples")
	result, err := export.Run(context.Background(), export.Options{Runs: filepath.Join(examples, "study", "runs"), Out: example, Config: filepath.Join(examples, "config.toml")})
	if err != nil || !result.Written {
		panic(fmt.Sprintf("exporting the example: %v, %+v", err, result))
	}
	m.Run()
}

// exported returns the release that an export writes.
func exported(t *testing.T, options export.Options) string {
	t.Helper()
	options.Out = filepath.Join(t.TempDir(), "release")
	if result, err := export.Run(t.Context(), options); err != nil || !result.Written {
		t.Fatalf("exporting %s: %v, %+v", options.Runs, err, result)
	}
	return options.Out
}

func open(t testing.TB, dir string) *Viewer {
	t.Helper()
	v, err := Open(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func respond(v *Viewer, method, host, target string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
	request.Host = host
	v.ServeHTTP(response, request)
	return response
}

// fetch returns a page, which must have the given status.
func fetch(t testing.TB, v *Viewer, target string, status int) string {
	t.Helper()
	response := respond(v, http.MethodGet, "127.0.0.1:8642", target)
	if response.Code != status {
		t.Fatalf("%s: status %d, want %d: %.600s", target, response.Code, status, visible(response.Body.String()))
	}
	return response.Body.String()
}

func get(t testing.TB, v *Viewer, target string) string {
	t.Helper()
	return fetch(t, v, target, http.StatusOK)
}

var (
	inlineTag = regexp.MustCompile(`</?(span|strong)\b[^>]*>`)
	anyTag    = regexp.MustCompile(`<[^>]*>`)
)

// visible returns a page's text, with single spaces.
func visible(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(inlineTag.ReplaceAllString(page, ""), " "))), " ")
}

// shows checks that a page has these texts, in this order.
func shows(t *testing.T, page string, texts ...string) {
	t.Helper()
	rest := visible(page)
	for _, text := range texts {
		_, after, found := strings.Cut(rest, text)
		if !found {
			t.Fatalf("%q is not in the rest of the page: %.1500s", text, rest)
		}
		rest = after
	}
}

// lacks checks that a page has none of these texts.
func lacks(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if before, _, found := strings.Cut(visible(page), text); found {
			t.Errorf("%q is on the page, after %q", text, before[max(0, len(before)-200):])
		}
	}
}

// matches returns the first group of each match in a page.
func matches(page, pattern string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// withOutputs returns a copy of the example in which the first predecessor's events are these terminal outputs.
func withOutputs(t testing.TB, outputs ...string) string {
	t.Helper()
	var records []string
	for _, text := range outputs {
		records = append(records, output(text))
	}
	return withRecords(t, records...)
}

func output(text string) string {
	return fmt.Sprintf(`"raw":{"kind":"ObservationEvent","tool_name":"terminal","observation":{"content":%s}}`, jsonscan.AppendQuoted(nil, []byte(text)))
}

// withRecords is like withOutputs, for records with these members.
func withRecords(t testing.TB, records ...string) string {
	t.Helper()
	dir := releasetest.Copy(t, example)
	releasetest.EditRows(t, dir, func(rows []*schema.Event) []*schema.Event {
		at := slices.IndexFunc(rows, func(row *schema.Event) bool { return row.RunID == predecessorID })
		var added []*schema.Event
		for i, members := range records {
			row := *rows[at]
			row.EventIndex, row.EventJSON = int64(i), fmt.Appendf(nil, `{"step":%d,%s}`, i, members)
			added = append(added, &row)
		}
		return slices.Insert(slices.DeleteFunc(rows, func(row *schema.Event) bool { return row.RunID == predecessorID }), at, added...)
	})
	releasetest.RecountRecords(t, dir)
	return dir
}
