package viewer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/google/go-cmp/cmp"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/publishedtest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/repeatstudy"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

var repeatsPath = "/handoffs/" + repeatstudy.Tasks[0] + "/alpha/first_meaningful_modification_step_10"

func TestExactlyTheKnownRepeatsAreMarked(t *testing.T) {
	task, study := repeatstudy.Tasks[0], repeatstudy.Write(t)
	withTables := exported(t, export.Options{Runs: study})
	for name, dir := range map[string]string{
		"a release":          withTables,
		"without the tables": exported(t, export.Options{Runs: study, Omit: []string{"messages", "actions"}}),
		"a download":         publishedtest.From(t, withTables).Write(t),
	} {
		v := open(t, dir)
		page := get(t, v, repeatsPath)
		shows(t, page, "this tool’s own, not the Handoff Debt paper’s", "not always waste", "↻ 5 of 10 actions", "↻ 1 of 4 actions")

		var want []string
		for _, view := range []string{"repo_only", "summary_notes"} {
			id := repeatstudy.TakeoverID(task, view)
			var wantOnRun []string
			for i, call := range repeatstudy.Takeovers[view] {
				if call.Repeats == repeatstudy.New {
					continue
				}
				earlier := fmt.Sprintf("#e%d", repeatstudy.EventIndex(call.Repeats))
				want = append(want, fmt.Sprintf("/runs/%s#e%d", id, repeatstudy.EventIndex(i)), earlier)
				wantOnRun = append(wantOnRun, "/runs/"+repeatstudy.PredecessorID(task)+earlier)
			}
			if diff := cmp.Diff(wantOnRun, matches(get(t, v, "/runs/"+id), `class="repeat" href="([^"]*)"`)); diff != "" {
				t.Errorf("%s, %s: %s", name, id, diff)
			}
		}
		var got []string
		for _, line := range matches(page, `<div class="line">(.*?)</div>`) {
			if links := matches(line, `href="([^"]*)"`); len(links) > 1 {
				got = slices.Concat(got, links)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestRunsThatHaveOnlyTheirTrajectory(t *testing.T) {
	study := t.TempDir()
	if err := os.CopyFS(study, os.DirFS(testenv.Example(t)+"/study/runs")); err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{predecessorID, takeoversID + "raw_trace/r01"} {
		if err := os.Remove(filepath.Join(study, id, "events.jsonl")); err != nil {
			t.Fatal(err)
		}
	}
	v := open(t, exported(t, export.Options{Runs: study}))
	shows(t, get(t, v, "/runs/"+predecessorID), "no place in the timeline", "Checkpoint post first validation result", "8 takeovers")
	page := get(t, v, handoffPath)
	shows(t, page, "the checkpoint cannot be placed", "repeats unknown", "raw trace resolved Events 1", "summary notes resolved Events −")
	lacks(t, page, "↻")
}

func TestBrowserUnfoldsTheStepThatARepeatLinksTo(t *testing.T) {
	b := newBrowser(t, exported(t, export.Options{Runs: repeatstudy.Write(t)}))
	b.visit(repeatsPath)
	b.expect(`document.querySelector("#e1").checkVisibility()`, "false")
	b.must(chromedp.Do(b.ctx, chromedp.Click(".view a.repeat")))
	b.expect(`location.hash + " " + document.querySelector("#e1").checkVisibility()`, "#e1 true")
}
