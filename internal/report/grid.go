package report

import (
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
)

// grid is a table of finished text. The terminal and the page show the same grids.
type grid struct {
	Title, Note string
	Columns     []heading
	Rows        []row
}

// heading names a column. Neighbours with the same Group share it as an upper heading.
type heading struct {
	Group, Name string
	Style       style
	// pageOnly marks a column for which a terminal is too narrow.
	pageOnly bool
}

// style says what a column holds. It is also the CSS class of its cells.
type style string

const (
	labelStyle    style = "label"
	numberStyle   style = "num"
	changeStyle   style = "num change"
	intervalStyle style = "num interval"
	// shortfallStyle is a count that deserves notice unless it is zero.
	shortfallStyle style = "num shortfall"
	noteStyle      style = "notes"
)

type row struct {
	// Banner is a heading that goes above the row.
	Banner string
	Cells  []string
}

// column derives one column of a grid from items of type T.
type column[T any] struct {
	heading
	cell func(T) string
}

func newColumn[T any](group, name string, s style, cell func(T) string) column[T] {
	return column[T]{heading{Group: group, Name: name, Style: s}, cell}
}

func countColumn[T any](group, name string, s style, count func(T) int) column[T] {
	return newColumn(group, name, s, func(item T) string { return display.Number(count(item)) })
}

func pageOnly[T any](columns ...column[T]) []column[T] {
	for i := range columns {
		columns[i].pageOnly = true
	}
	return columns
}

// newGrid makes a row of each item. A banner, if not nil, heads the rows for which it is the same.
// Labels come from a release, so control characters in them are made visible.
func newGrid[T any](title, note string, items []T, banner func(T) string, columns ...[]column[T]) grid {
	g := grid{Title: display.Line(title), Note: note}
	all := slices.Concat(columns...)
	for _, c := range all {
		g.Columns = append(g.Columns, c.heading)
	}
	for i, item := range items {
		var r row
		if banner != nil && (i == 0 || banner(item) != banner(items[i-1])) {
			r.Banner = display.Line(banner(item))
		}
		for _, c := range all {
			r.Cells = append(r.Cells, display.Line(c.cell(item)))
		}
		g.Rows = append(g.Rows, r)
	}
	return g
}

// span is a series of columns below one upper heading.
type span struct {
	Name        string
	First, Size int
}

// Spans returns the upper headings, or nil if no column has one.
func (g grid) Spans() (spans []span) {
	for i, c := range g.Columns {
		if i == 0 || c.Group != g.Columns[i-1].Group {
			spans = append(spans, span{Name: c.Group, First: i})
		}
		spans[len(spans)-1].Size++
	}
	if len(spans) == 1 && spans[0].Name == "" {
		return nil
	}
	return spans
}
