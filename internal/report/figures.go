package report

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/report/plot"
	"github.com/handoff-dataset/handoff-dataset/internal/report/stats"
	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
)

// figure is a row of plots with one caption.
type figure struct {
	Title, Caption string
	Plots          []template.HTML
}

// palette lists the views by series, so that each looks the same in every figure of every report.
type palette []string

func newPalette(groups []Group) palette {
	views := runid.Views()
	for _, g := range groups {
		views = append(views, g.View)
	}
	slices.SortFunc(views, runid.CompareLabels)
	return slices.Compact(views)
}

func (p palette) marker(g Group, tip string) plot.Marker {
	tip = strings.Join(append([]string{g.Successor + ", " + g.View + ": " + tip}, g.caveats()...), "; ")
	return plot.Marker{Series: slices.Index(p, g.View), Hollow: g.SmallSample, Tip: display.Line(tip)}
}

// figures plots the comparisons of one subset and predecessor.
func (p palette) figures(groups []Group) []figure {
	figures := []figure{p.scatter(groups), p.forests(groups)}
	for i := range figures {
		if slices.ContainsFunc(groups, func(g Group) bool { return g.SmallSample }) {
			figures[i].Caption += " Hollow markers are small samples."
		}
	}
	return slices.DeleteFunc(figures, func(f figure) bool { return len(f.Plots) == 0 })
}

func (p palette) scatter(groups []Group) figure {
	f := figure{
		Title:   "Solved rate against median events",
		Caption: "One panel a successor; up and to the left is better.",
	}
	if slices.ContainsFunc(groups, func(g Group) bool { return g.Intervals.SolvedRate.ByTasks != nil }) {
		f.Caption += " Whiskers are 95% intervals by tasks."
	}
	var panels []plot.Panel
	for _, own := range split(groups, func(g Group) string { return g.Successor }) {
		panel := plot.Panel{Title: display.Line(own[0].Successor)}
		var tips []string
		for _, g := range own {
			marker := p.marker(g, fmt.Sprintf("%s of %s solved, median %s events", percent(g.SolvedRate), display.Count(g.Runs, "run"), amount(g.MedianEvents)))
			if g.MedianEvents == nil {
				f.Caption += display.Line(fmt.Sprintf(" %s with %s has no event count and is not drawn.", g.Successor, g.View))
				continue
			}
			tips = append(tips, marker.Tip)
			panel.Points = append(panel.Points, plot.Point{
				Marker: marker,
				Label:  display.Line(g.View),
				XText:  amount(g.MedianEvents) + " events",
				YText:  percent(g.SolvedRate),
				X:      plot.Value{At: *g.MedianEvents, Outer: (*[2]float64)(g.Intervals.MedianEvents.ByTasks)},
				Y:      plot.Value{At: 100 * g.SolvedRate, Outer: hundredths(g.Intervals.SolvedRate.ByTasks)},
			})
		}
		panel.Description = f.Title + ". " + strings.Join(tips, ". ")
		panels = append(panels, panel)
	}
	f.Plots = plot.Scatter(panels, "median agent events", "solved")
	return f
}

func (p palette) forests(groups []Group) figure {
	f := figure{
		Title:   "What context changes, against repo_only",
		Caption: "Matched pairs alone.",
	}
	if !slices.ContainsFunc(groups, func(g Group) bool { return g.Contrast != nil && g.Pairs > 0 }) {
		return f
	}
	if slices.ContainsFunc(groups, func(g Group) bool { return g.Contrast != nil && g.SolvedChange.ByPairs != nil }) {
		f.Caption += " Bands are 95% intervals by pairs, and capped lines are those by tasks."
	}
	f.Plots = []template.HTML{
		p.forest("Agent events", "change in the median; left is cheaper", eventsMeasure, groups),
		p.forest("Prompt tokens", "change in the median; left is cheaper", tokensMeasure, groups),
		p.forest("Solved rate", "change in points; right is better", solvedMeasure, groups),
	}
	return f
}

func (p palette) forest(title, axis string, m measure, groups []Group) template.HTML {
	forest := plot.Forest{Title: title, Axis: axis, Unit: m.unit, Description: title + ", " + axis}
	for _, g := range groups {
		if g.Contrast == nil {
			continue
		}
		e := m.of(g.Contrast)
		change := signed(e.Value, m.unit)
		row := plot.Row{
			Marker: p.marker(g, fmt.Sprintf("%s on %s, by pairs %s, by tasks %s", change, display.Count(g.Pairs, "pair"), bracket(e.ByPairs), bracket(e.ByTasks))),
			Group:  display.Line(g.Successor),
			Label:  display.Line(g.View),
			Text:   typeset(change),
		}
		if e.Value != nil {
			row.Value = &plot.Value{At: 100 * *e.Value, Inner: hundredths(e.ByPairs), Outer: hundredths(e.ByTasks)}
		}
		forest.Rows = append(forest.Rows, row)
		forest.Description += ". " + row.Tip
	}
	return forest.Draw()
}

func hundredths(interval *stats.Interval) *[2]float64 {
	if interval == nil {
		return nil
	}
	return &[2]float64{100 * interval[0], 100 * interval[1]}
}

// typeset gives a number a real minus sign.
func typeset(number string) string { return strings.ReplaceAll(number, "-", "−") }
