package plot

import (
	"html/template"
	"slices"
)

// Forest is a plot of changes, one a row, around a line at zero.
type Forest struct {
	Title, Description string
	// Axis says what the values mean, and Unit follows each tick's number.
	Axis, Unit string
	Rows       []Row
}

// Row is one change. Rows that follow each other share the heading of their Group.
type Row struct {
	Marker
	Group, Label string
	// Value is nil if there is no estimate. Text is printed beside it either way.
	Value *Value
	Text  string
}

// Draw returns the plot.
func (f Forest) Draw() template.HTML {
	const top, rowHeight, headingHeight = 26.0, 23.0, 22.0
	const left, right = 130.0, panelWidth - 64
	xs := []float64{0}
	centres := make([]float64, len(f.Rows))
	bottom := top
	for i, row := range f.Rows {
		if f.startsGroup(i) {
			bottom += headingHeight
		}
		centres[i], bottom = bottom+rowHeight/2, bottom+rowHeight
		if row.Value != nil {
			xs = append(xs, row.Value.extent()...)
		}
	}
	steps := 4
	if slices.Max(xs) > 80 {
		steps = 3 // Longer labels need more room.
	}
	x := newAxis(xs, steps, left, right)

	c := newCanvas(panelWidth, bottom+44, f.Description)
	c.text("title", 2, 10, f.Title)
	c.text("axis middle", (left+right)/2, bottom+35, f.Axis)
	for _, tick := range x.ticks() {
		class, label := "grid", tickLabel(tick)+f.Unit
		if tick == 0 {
			class, label = "zero", "0"
		} else if tick > 0 {
			label = "+" + label
		}
		c.line(class, x.at(tick), top+headingHeight/2, x.at(tick), bottom+4)
		c.text("axis middle", x.at(tick), bottom+16, label)
	}
	for i, row := range f.Rows {
		y := centres[i]
		if f.startsGroup(i) {
			c.text("heading", 2, y-rowHeight+3, shorten(row.Group, panelWidth*0.8))
		}
		c.text("axis", 10, y, shorten(row.Label, left-22))
		c.text("value end", panelWidth-2, y, row.Text)
		if row.Value == nil {
			continue
		}
		if ends := row.Value.Inner; ends != nil {
			c.line(row.class("inner"), x.at(ends[0]), y, x.at(ends[1]), y)
		}
		if ends := row.Value.Outer; ends != nil {
			c.line(row.class("outer"), x.at(ends[0]), y, x.at(ends[1]), y)
			for _, end := range ends {
				c.line(row.class("outer"), x.at(end), y-5, x.at(end), y+5)
			}
		}
		c.marker(row.Marker, x.at(row.Value.At), y)
	}
	return c.done()
}

func (f Forest) startsGroup(i int) bool { return i == 0 || f.Rows[i].Group != f.Rows[i-1].Group }
