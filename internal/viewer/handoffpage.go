package viewer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/handoff-dataset/handoff-dataset/internal/parquet"
	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/internal/viewer/timeline"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// latestSteps is how many of the predecessor's steps are shown unfolded.
const latestSteps = 2

type handoffPage struct {
	*handoff
	Earlier, Latest []step
	// NotShown counts the predecessor's events before Earlier.
	NotShown int64
	Reason   string
	Diff     *timeline.Part
	Tests    []testCount
	// Attempts has one run of each successor and attempt, and Shown is that of the columns.
	Attempts []*run
	Shown    *run
	Columns  []viewColumn
}

// viewColumn is what became of one view. Run is nil if the view was not run.
type viewColumn struct {
	View        string
	Run         *run
	Costs       []cost
	Context     *timeline.Part
	ContextSize int
	Steps       []timeline.Step
	MoreEvents  int64
	Patch       *timeline.Part
}

func (c viewColumn) IsBaseline() bool { return c.View == runid.RepoOnly }

// cost is one measure of a run, beside that of the other views.
type cost struct {
	Label, Text string
	// Change is against the baseline view, and Share the percentage of the costliest view.
	Change string
	Share  int
}

// attempt returns a successor's runs of one attempt, by view. An empty name stands for the first there is.
func (h *handoff) attempt(successor, attempt string) []*run {
	runs := h.Takeovers
	for _, choice := range []struct {
		label string
		of    func(*run) string
	}{{successor, successorOf}, {attempt, attemptOf}} {
		groups := groupBy(runs, choice.of)
		at := slices.IndexFunc(groups, func(g group) bool { return choice.label == "" || g.Label == choice.label })
		if at < 0 {
			return nil
		}
		runs = groups[at].Runs
	}
	slices.SortFunc(runs, compareInDesign)
	return runs
}

func serveHandoff(r *request) error {
	h := r.handoffByID[strings.TrimSuffix(r.PathValue("path"), "/")]
	if h == nil {
		return notFound("This release has no checkpoint %q.", r.PathValue("path"))
	}
	successor, attempt := r.URL.Query().Get("successor"), r.URL.Query().Get("attempt")
	runs := h.attempt(successor, attempt)
	if len(runs) == 0 && successor+attempt != "" {
		return notFound("That successor did not make that attempt at %s.", h.id())
	}

	page := handoffPage{handoff: h}
	page.Attempts = slices.CompactFunc(slices.SortedFunc(slices.Values(h.Takeovers), compareInDesign), func(a, b *run) bool {
		return a.Successor == b.Successor && a.Attempt == b.Attempt
	})
	if len(runs) > 0 {
		page.Shown = runs[0]
		for _, view := range labelsOf(groupBy(r.runs, viewOf)) {
			column := viewColumn{View: view}
			if at := slices.IndexFunc(runs, func(r *run) bool { return r.View == view }); at >= 0 {
				column = r.readColumn(runs[at], runs)
			}
			page.Columns = append(page.Columns, column)
		}
	}
	if h.Row != nil {
		r.note(page.readCheckpoint(r))
	}
	if h.Row != nil && h.Row.Step != nil && h.Initial != nil {
		page.readPredecessor(r)
	}
	return r.render("handoff", "Handoff "+h.id(), page)
}

func (p *handoffPage) readCheckpoint(r *request) error {
	p.Tests = testCounts(p.Row.FailToPassSuccess, p.Row.FailToPassTotal, p.Row.PassToPassSuccess, p.Row.PassToPassTotal)
	for row, err := range release.Rows[schema.Checkpoint](r.Context(), r.release, parquet.Query{Columns: []string{"initial_run_id", "checkpoint_id", "reason", "diff"}}) {
		if err != nil {
			return err
		}
		if row.InitialRunID == p.InitialRunID && row.CheckpointID == p.CheckpointID {
			// The record at the checkpoint's step has the whole diff.
			whole := fmt.Sprintf("/runs/%s/events/%d.json", escapePath(p.InitialRunID), orZero(p.Row.Step))
			p.Reason, p.Diff = orZero(row.Reason), passage(timeline.Folding(), timeline.Diff, orZero(row.Diff), whole)
			break
		}
	}
	return nil
}

func (p *handoffPage) readPredecessor(r *request) {
	events := runLog{p.Initial, eventsTable}
	builder := events.timeline(timeline.Folding())
	last := *p.Row.Step
	for row, err := range r.records(events) {
		if r.note(err); err != nil {
			break
		}
		if row.EventIndex <= min(last, events.Len()-1)-eventsPerPage {
			p.NotShown++
			builder.Skip(row)
		} else if builder.Add(row).Step >= last {
			break
		}
	}
	steps := withCheckpoints(builder.Steps, nil)
	split := max(0, len(steps)-latestSteps)
	p.Earlier, p.Latest = steps[:split], steps[split:]
}

func (r *request) readColumn(of *run, peers []*run) viewColumn {
	layout := timeline.Scrolling()
	column := viewColumn{View: of.View, Run: of, Costs: costs(of, peers), MoreEvents: max(0, of.Log().Len()-eventsPerPage)}
	told, err := rowOf[schema.Handoff](r, of, "context")
	r.note(err)
	column.Context, column.ContextSize = contextPassage(layout, of, told.Context), utf8.RuneCountInString(orZero(told.Context))

	ended, err := rowOf[schema.Run](r, of, "patch")
	r.note(err)
	column.Patch = passage(layout, timeline.Diff, orZero(ended.Patch), of.URL()+"/patch.diff")

	titles := of.Log().timeline(nil)
	r.note(r.build(titles, of.Log(), 0, eventsPerPage))
	column.Steps = slices.DeleteFunc(titles.Steps, func(s timeline.Step) bool {
		return s.First().Kind == timeline.State || s.First().Label == "User"
	})
	return column
}

func costs(of *run, peers []*run) []cost {
	all := []cost{
		compareCost("Events", of, peers, func(r *run) *int64 { return r.Row.AgentEvents }, number),
		compareCost("Prompt tokens", of, peers, func(r *run) *int64 { return r.Row.PromptTokens }, number),
		compareCost("Agent time", of, peers, func(r *run) *float64 { return r.Row.AgentSeconds }, duration),
	}
	if of.TokensArePartial() {
		all[1].Text = "≥ " + number(of.Tokens())
	}
	return all
}

func compareCost[N int64 | float64](label string, of *run, peers []*run, measure func(*run) *N, format func(*N) string) cost {
	c := cost{Label: label, Text: format(measure(of))}
	if measure(of) == nil {
		return c
	}
	own, most := float64(*measure(of)), 0.0
	for _, peer := range peers {
		other := float64(orZero(measure(peer)))
		most = max(most, other)
		if peer.View == runid.RepoOnly && peer != of && other > 0 {
			c.Change = percentChange(own, other)
		}
	}
	c.Share = int(100 * own / cmp.Or(most, 1))
	return c
}

func percentChange(after, before float64) string {
	change := math.Round(100 * (after/before - 1))
	if change == 0 {
		return "0%"
	}
	return strings.Replace(fmt.Sprintf("%+.0f%%", change), "-", "−", 1)
}
