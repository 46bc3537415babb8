package plot

import "html/template"

// Panel is one scatter plot. Its Y values are percentages.
type Panel struct {
	Title, Description string
	Points             []Point
}

// Point is a point with whiskers. The key below its panel gives its label and,
// as text, its values: labels beside close points would hide each other.
type Point struct {
	Marker
	Label, XText, YText string
	X, Y                Value
}

// The frame of a scatter panel.
const (
	panelWidth, panelHeight = 370.0, 290.0
	panelLeft, panelRight   = 42.0, panelWidth - 14
	panelTop, panelBottom   = 48.0, panelHeight - 42
	keyRowHeight            = 19.0
)

// Scatter draws panels that share their y axis. Each has its own x axis, which
// starts at zero so that distances show ratios.
func Scatter(panels []Panel, xTitle, yTitle string) []template.HTML {
	var ys []float64
	for _, panel := range panels {
		for _, point := range panel.Points {
			// The margin keeps points off the frame, and a tiny difference from filling it.
			ys = append(append(ys, point.Y.extent()...), max(point.Y.At-5, 0), min(point.Y.At+5, 100))
			if point.Y.Outer == nil {
				ys = append(ys, 0, 100) // Without a whisker, a close-up would suggest precision.
			}
		}
	}
	if len(ys) == 0 {
		return nil
	}
	y := newAxis(ys, 6, panelBottom, panelTop)
	figures := make([]template.HTML, len(panels))
	for i, panel := range panels {
		figures[i] = panel.draw(y, xTitle, yTitle)
	}
	return figures
}

func (p Panel) draw(y axis, xTitle, yTitle string) template.HTML {
	xs := []float64{0}
	for _, point := range p.Points {
		xs = append(append(xs, point.X.extent()...), point.X.At*1.1)
	}
	x := newAxis(xs, 6, panelLeft, panelRight)

	c := newCanvas(panelWidth, panelHeight+8+keyRowHeight*float64(len(p.Points)), p.Description)
	c.text("title", 2, 10, shorten(p.Title, panelWidth*0.8))
	c.text("axis", 2, 29, yTitle)
	c.text("axis middle", (panelLeft+panelRight)/2, panelHeight-9, xTitle)
	for _, tick := range y.ticks() {
		c.line("grid", panelLeft, y.at(tick), panelRight, y.at(tick))
		c.text("axis end", panelLeft-7, y.at(tick), tickLabel(tick)+"%")
	}
	for _, tick := range x.ticks() {
		c.line("grid", x.at(tick), panelTop, x.at(tick), panelBottom)
		c.text("axis middle", x.at(tick), panelBottom+14, tickLabel(tick))
	}

	for _, point := range p.Points {
		px, py := x.at(point.X.At), y.at(point.Y.At)
		if ends := point.X.Outer; ends != nil {
			c.line(point.class("whisker"), x.at(ends[0]), py, x.at(ends[1]), py)
		}
		if ends := point.Y.Outer; ends != nil {
			c.line(point.class("whisker"), px, y.at(ends[0]), px, y.at(ends[1]))
		}
	}
	for i, point := range p.Points {
		c.marker(point.Marker, x.at(point.X.At), y.at(point.Y.At))
		row := panelHeight + keyRowHeight*(float64(i)+0.8)
		c.marker(point.Marker, panelLeft+5, row)
		c.text("value", panelLeft+18, row, shorten(point.Label, 145))
		c.text("axis end", panelRight-92, row, point.YText)
		c.text("axis end", panelRight, row, point.XText)
	}
	return c.done()
}
