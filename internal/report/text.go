package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
)

const (
	proseWidth = 100
	gutter     = "  "
	// shownGaps is how many runs with gaps a terminal lists by name.
	shownGaps = 20
)

// WriteText writes the report as aligned text. To stay readable in a terminal,
// it breaks only the first section down by checkpoint kind and handoff state.
func (r *Report) WriteText(w io.Writer) {
	t := r.Totals
	fmt.Fprintf(w, "%s of %s, with %s: %s.\n", display.Count(t.Runs, "run"), display.Count(t.Tasks, "task"),
		display.Count(t.Takeovers, "takeover"), strings.Join(t.phrases(true), ", "))
	for _, remark := range r.remarks() {
		writeProse(w, "", remark)
	}
	for i, s := range r.outline() {
		writeHeading(w, s.Title)
		writeProse(w, "", s.Note)
		if i == 0 {
			s.Grids = append(s.Grids, s.Breakdowns...)
		}
		for _, g := range s.Grids {
			g.writeText(w)
		}
		if i > 0 && len(s.Breakdowns) > 0 {
			fmt.Fprintln(w, "\n--html, --csv and --json also break these runs down by checkpoint.")
		}
	}
	if len(r.Gaps) > 0 {
		writeHeading(w, "Runs with gaps")
		gapGrid(r.Gaps[:min(len(r.Gaps), shownGaps)]).writeText(w)
		if rest := len(r.Gaps) - shownGaps; rest > 0 {
			fmt.Fprintf(w, "%sand %s more; --html and --json list them all\n", gutter, display.Number(rest))
		}
	}
	writeHeading(w, "Method")
	for _, entry := range glossary() {
		writeProse(w, fmt.Sprintf("%-14s", entry.Name), entry.Meaning)
	}
}

func writeHeading(w io.Writer, title string) {
	fmt.Fprintf(w, "\n%s\n%s\n", title, strings.Repeat("=", uniseg.StringWidth(title)))
}

// writeProse wraps text, with a hanging indent below its prefix.
func writeProse(w io.Writer, prefix, text string) {
	var line string
	for word := range strings.FieldsSeq(text) {
		if line != "" && len(prefix)+len(line)+len(word) > proseWidth {
			fmt.Fprintln(w, prefix+strings.TrimSpace(line))
			prefix, line = strings.Repeat(" ", len(prefix)), ""
		}
		line += word + " "
	}
	if line != "" {
		fmt.Fprintln(w, prefix+strings.TrimSpace(line))
	}
}

func (g grid) writeText(w io.Writer) {
	g = g.forTerminal()
	fmt.Fprintln(w)
	if g.Title != "" {
		fmt.Fprintln(w, g.Title)
	}
	writeProse(w, "", g.Note)

	names := make([]string, len(g.Columns))
	widths := make([]int, len(g.Columns))
	for i, c := range g.Columns {
		names[i], widths[i] = c.Name, len(c.Name)
		for _, r := range g.Rows {
			widths[i] = max(widths[i], uniseg.StringWidth(r.Cells[i]))
		}
	}
	writeLine := func(cells []string) {
		fmt.Fprintln(w, strings.TrimRight(gutter+strings.Join(cells, gutter), " "))
	}
	writeRow := func(cells []string) {
		padded := make([]string, len(cells))
		for i, cell := range cells {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(cell))
			if s := g.Columns[i].Style; s == labelStyle || s == noteStyle {
				padded[i] = cell + padding
			} else {
				padded[i] = padding + cell
			}
		}
		writeLine(padded)
	}
	if upper := upperHeadings(g.Spans(), widths); upper != nil {
		writeLine(upper)
	}
	writeRow(names)
	for _, r := range g.Rows {
		if r.Banner != "" {
			writeLine([]string{r.Banner + ":"})
		}
		writeRow(r.Cells)
	}
}

// upperHeadings centres each name over its columns, and widens those that are too narrow for it.
func upperHeadings(spans []span, widths []int) (cells []string) {
	for _, s := range spans {
		room := len(gutter) * (s.Size - 1)
		for _, width := range widths[s.First : s.First+s.Size] {
			room += width
		}
		if s.Name == "" {
			cells = append(cells, strings.Repeat(" ", room))
			continue
		}
		name := " " + s.Name + " "
		spare := max(room-len(name), 2)
		widths[s.First] += len(name) + spare - room
		cells = append(cells, strings.Repeat("-", spare/2)+name+strings.Repeat("-", spare-spare/2))
	}
	return cells
}

// forTerminal returns the grid without the columns that only the page shows.
func (g grid) forTerminal() grid {
	g.Rows = slices.Clone(g.Rows)
	for i, c := range slices.Backward(g.Columns) {
		if c.pageOnly {
			g.Columns = slices.Concat(g.Columns[:i], g.Columns[i+1:])
			for n, r := range g.Rows {
				g.Rows[n].Cells = slices.Concat(r.Cells[:i], r.Cells[i+1:])
			}
		}
	}
	return g
}
