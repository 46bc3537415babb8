package viewer

import (
	"net/url"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

type overviewPage struct {
	Manifest    *schema.Manifest
	All         tally
	Checkpoints int64
	Events      int64
	Outcomes    []group
	Views       []string
	Subsets     []subsetRows
	Models      []string
	Tasks       []gridRow
}

type subsetRows struct {
	Subset string
	Runs   int
	Rows   []gridRow
}

// gridRow is a row of a coverage grid: a tally for each column, and one of them all.
type gridRow struct {
	Label string
	Cells []tally
	All   tally
}

// tally sums up the runs that a list's URL selects.
type tally struct {
	URL                      string
	Runs, Resolved, Ungraded int
	Bar                      []segment
}

// segment is one outcome's share of a bar, in runs.
type segment struct {
	Outcome      string
	Start, Width int
}

func serveOverview(r *request) error {
	manifest := r.release.Manifest
	page := overviewPage{
		Manifest: manifest, All: tallyOf(r.runs),
		Checkpoints: manifest.Tables["checkpoints"].Rows, Events: manifest.Tables[eventsTable].Rows,
		Outcomes: groupBy(r.runs, outcomeOf), Views: labelsOf(groupBy(r.runs, viewOf)),
	}
	for _, subset := range groupBy(r.runs, subsetOf) {
		rows := subsetRows{Subset: subset.Label, Runs: len(subset.Runs)}
		for _, models := range groupBy(subset.Runs, (*run).Models) {
			row := gridRow{Label: models.Label, All: tallyOf(models.Runs, "subset", "predecessor", "successor")}
			for _, view := range page.Views {
				runs := where(models.Runs, func(r *run) bool { return r.View == view })
				row.Cells = append(row.Cells, tallyOf(runs, "subset", "predecessor", "successor", "view"))
			}
			rows.Rows = append(rows.Rows, row)
		}
		page.Subsets = append(page.Subsets, rows)
	}

	page.Models = labelsOf(groupBy(r.runs, (*run).Models))
	for _, task := range groupBy(r.runs, taskOf) {
		row := gridRow{Label: task.Label, All: tallyOf(task.Runs, "task"), Cells: make([]tally, len(page.Models))}
		for _, models := range groupBy(task.Runs, (*run).Models) {
			cell := tallyOf(models.Runs, "task", "predecessor", "successor")
			if first := models.Runs[0]; !first.IsTakeover() {
				cell.URL = first.URL()
			}
			row.Cells[slices.Index(page.Models, models.Label)] = cell
		}
		page.Tasks = append(page.Tasks, row)
	}
	return r.render("overview", "Overview", page)
}

// tallyOf counts runs that agree on the named filters.
func tallyOf(runs []*run, shared ...string) tally {
	t := tally{Runs: len(runs)}
	if len(runs) == 0 {
		return t
	}
	query := url.Values{}
	for _, f := range filters {
		if value := f.of(runs[0]); value != "" && slices.Contains(shared, f.Key) {
			query.Set(f.Key, value)
		}
	}
	t.URL = withQuery("/runs", query)
	start := 0
	for _, outcome := range groupBy(runs, outcomeOf) {
		size := len(outcome.Runs)
		t.Bar, start = append(t.Bar, segment{outcome.Label, start, size}), start+size
		if verdict := schema.Outcome(outcome.Label).Verdict(); verdict == nil {
			t.Ungraded += size
		} else if *verdict {
			t.Resolved += size
		}
	}
	return t
}
