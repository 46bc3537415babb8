package viewer

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func numberedLines(count int) string {
	var text strings.Builder
	for line := range count {
		fmt.Fprintf(&text, "line %d %s\n", line+1, strings.Repeat(".", 100))
	}
	return text.String()
}

func wholeTextLinks(page string) []string {
	return matches(page, `class="omitted"[^>]* href="([^"]*)"`)
}

func TestTheWholeTextComesInPagesAndAsADownload(t *testing.T) {
	const lines = 21_000
	text := numberedLines(lines)
	v, run := open(t, withOutputs(t, "short", text)), "/runs/"+predecessorID
	first := wholeTextLinks(get(t, v, run))[0]
	if fromEvent := wholeTextLinks(get(t, v, run+"/events/1"))[0]; fromEvent != first {
		t.Errorf("the timeline links to %s, and the event to %s", first, fromEvent)
	}
	shows(t, get(t, v, first), "Download, 2.3 MB", "Lines 1–2,000 of 21,000", "line 1 ", "line 2000 ")

	var seen []string
	for next := []string{first}; len(next) > 0; {
		page := get(t, v, next[0])
		seen, next = append(seen, matches(page, `line (\d+) `)...), matches(page, `href="([^"]*)" rel="next"`)
	}
	if len(seen) != lines || seen[lines-1] != fmt.Sprint(lines) {
		t.Errorf("the pages have %d lines", len(seen))
	}

	download := respond(v, http.MethodGet, "localhost", matches(get(t, v, first), `href="([^"]*)" download`)[0])
	if download.Body.String() != text || download.Header().Get("Content-Disposition") != "attachment" {
		t.Errorf("the download has %d of %d bytes, and the headers %v", download.Body.Len(), len(text), download.Header())
	}
	fetch(t, v, run+"/events/1-9.txt", http.StatusNotFound)
}

func TestALongPatchOrDiffComesInPagesToo(t *testing.T) {
	text := numberedLines(3000)
	dir := withRuns(t, map[string]func(*schema.Run){"raw_trace/r01": func(row *schema.Run) { row.Patch = &text }})
	releasetest.EditRows(t, dir, func(rows []*schema.Checkpoint) []*schema.Checkpoint {
		for _, row := range rows {
			row.Diff = &text
		}
		return rows
	})
	v := open(t, dir)
	links := wholeTextLinks(get(t, v, handoffPath))
	if len(links) != 2 {
		t.Fatalf("the links are %v, want one for the diff and one for the patch", links)
	}
	for _, link := range links {
		shows(t, get(t, v, strings.Replace(link, "page=1", "page=2", 1)), "Lines 2,001–3,000 of 3,000", "line 2001 ", "line 3000 ")
	}
}
