package viewer

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func TestTheBaselineViewCanBeChosen(t *testing.T) {
	dir := releasetest.Copy(t, example)
	releasetest.EditRows(t, dir, func(rows []*schema.Run) []*schema.Run {
		for _, row := range rows {
			if orZero(row.HandoffView) == "repo_only" {
				row.HandoffView = new("no_context")
			}
		}
		return rows
	})
	v := open(t, dir)
	for _, text := range []string{v.BaselineHint(), get(t, v, "/"), get(t, v, handoffPath)} {
		shows(t, text, "No run has the baseline view repo_only", "--baseline", "no_context")
	}
	lacks(t, get(t, v, handoffPath), "−35%")

	byFlag, err := Open(dir, "no_context")
	if err != nil {
		t.Fatal(err)
	}
	releasetest.EditManifest(t, dir, func(m *schema.Manifest) { m.BaselineView = "no_context" })
	for _, v := range []*Viewer{byFlag, open(t, dir)} {
		page := get(t, v, handoffPath)
		shows(t, page, "Percentages are against no context", "no context unresolved", "raw trace resolved Events −35% 11")
		lacks(t, page, "--baseline")
	}
}

func TestTheOverviewsTotalsOpenTheirRuns(t *testing.T) {
	v := open(t, example)
	page := get(t, v, "/")
	shows(t, page, "† includes runs without a verdict", "all 8 / 12 † 1 / 3 2 / 3 † 2 / 3 3 / 3", "All runs 17 / 23 † 3 / 5 4 / 5 † 3 / 5 † 5 / 5")
	for label, want := range map[string]int{"Resolved": 17, "Without a verdict": 2} {
		links := matches(page, `<dt>`+label+`</dt><dd><a href="/runs\?([^"]*)"`)
		if len(links) != 1 || len(listed(t, v, links[0])) != want {
			t.Errorf("%s has the links %v, want one to %d runs", label, links, want)
		}
	}
}

func TestACheckpointsStepLeadsToItsRecord(t *testing.T) {
	dir := releasetest.Copy(t, example)
	releasetest.EditRows(t, dir, func(rows []*schema.Event) []*schema.Event {
		// The log has lost its first line, so each step's index is one less.
		for _, row := range rows {
			if row.RunID == predecessorID {
				row.EventIndex--
			}
		}
		return slices.DeleteFunc(rows, func(row *schema.Event) bool { return row.EventIndex < 0 })
	})
	releasetest.RecountRecords(t, dir)
	v, step := open(t, dir), "/runs/"+predecessorID+"/steps/11"
	for _, target := range []string{"/handoffs", handoffPath} {
		if !strings.Contains(get(t, v, target), `href="`+step+`"`) {
			t.Errorf("%s does not link to the step", target)
		}
	}
	if got := respond(v, http.MethodGet, "localhost", step).Header().Get("Location"); got != "/runs/"+predecessorID+"#e10" {
		t.Errorf("the step leads to %q", got)
	}
	fetch(t, v, step+"1", http.StatusNotFound)
}
