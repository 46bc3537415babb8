package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/report/plot"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
	"github.com/handoff-dataset/handoff-dataset/internal/text/webstyle"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
)

// WriteHTML writes the report as one page that has no script and makes no request.
func (r *Report) WriteHTML(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{"number": display.Number[int], "line": display.Line}).Parse(pageHTML)
	if err != nil {
		return err
	}
	type illustrated struct {
		section
		Figures []figure
	}
	var sections []illustrated
	views := newPalette(r.Comparisons)
	for _, s := range r.outline() {
		sections = append(sections, illustrated{s, views.figures(s.groups)})
	}
	return page.Execute(w, map[string]any{
		"CSS":      template.CSS(webstyle.CSS + plot.CSS + pageCSS),
		"Totals":   r.Totals,
		"Warnings": r.Findings,
		"Remarks":  r.remarks(),
		"Sections": sections,
		"Gaps":     gapGrid(r.Gaps),
		"Glossary": glossary(),
	})
}

// pageRow is a row of a grid as the page shows it.
type pageRow struct {
	Banner string
	// Starts is set where the labels change, apart from the last of them.
	Starts bool
	Cells  []pageCell
}

type pageCell struct {
	Text, Class string
	Header      bool
}

// PageRows adds to the grid's rows what the stylesheet needs to know.
func (g grid) PageRows() []pageRow {
	outer := max(slices.IndexFunc(g.Columns, func(c heading) bool { return c.Style != labelStyle })-1, 0)
	rows := make([]pageRow, len(g.Rows))
	for n, r := range g.Rows {
		starts := n == 0 || r.Banner != "" || outer == 0 || !slices.Equal(r.Cells[:outer], g.Rows[n-1].Cells[:outer])
		rows[n] = pageRow{Banner: r.Banner, Starts: starts}
		for i, text := range r.Cells {
			s := g.Columns[i].Style
			cell := pageCell{Text: text, Class: string(s), Header: s == labelStyle}
			switch {
			case i < outer && !starts:
				cell.Class += " repeated"
			case text == absent && s != labelStyle, text == "0" && s == shortfallStyle:
				cell.Class += " quiet"
			case s == changeStyle || s == intervalStyle:
				cell.Text = typeset(text)
			}
			rows[n].Cells = append(rows[n].Cells, cell)
		}
	}
	return rows
}
