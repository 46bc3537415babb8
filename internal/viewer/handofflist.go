package viewer

import "slices"

type handoffListPage struct {
	// IsStudy is false for a release that has no handoff at all.
	IsStudy           bool
	Task              string
	Tasks             []string
	Successors, Views []string
	Outcomes          []string
	Rows              []handoffRow
	Pager             pager
}

// handoffRow has, for each successor, the runs of its first attempt by view. A view that was not run is nil.
type handoffRow struct {
	*handoff
	BySuccessor [][]*run
}

// CutShort groups the takeovers of all attempts that failed or were stopped.
func (h handoffRow) CutShort() []group { return groupBy(h.Takeovers, endingOf) }

func serveHandoffList(r *request) error {
	page := handoffListPage{
		Task: r.URL.Query().Get("task"), Tasks: labelsOf(groupBy(r.runs, taskOf)), IsStudy: len(r.handoffs) > 0,
		Successors: labelsOf(groupBy(r.runs, successorOf)), Views: r.views,
		Outcomes: labelsOf(groupBy(r.runs, outcomeOf)),
	}
	if page.Task != "" && !slices.Contains(page.Tasks, page.Task) {
		page.Tasks = append(page.Tasks, page.Task)
	}
	handoffs := slices.DeleteFunc(slices.Clone(r.handoffs), func(h *handoff) bool { return page.Task != "" && h.Task != page.Task })
	var err error
	if page.Pager, err = r.paginate(len(handoffs), rowsPerPage); err != nil {
		return err
	}
	for _, h := range handoffs[page.Pager.Start:page.Pager.End] {
		row := handoffRow{h, make([][]*run, len(page.Successors))}
		for _, successor := range groupBy(h.Takeovers, successorOf) {
			byView := make([]*run, len(page.Views))
			for _, run := range h.attempt(successor.Label, "") {
				if at := slices.Index(page.Views, run.View); at >= 0 {
					byView[at] = run
				}
			}
			row.BySuccessor[slices.Index(page.Successors, successor.Label)] = byView
		}
		page.Rows = append(page.Rows, row)
	}
	return r.render("handoffs", "Handoffs", page)
}
