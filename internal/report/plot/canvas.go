// Package plot draws the report's two kinds of figure as inline SVG. Colours
// come from the page's stylesheet, and a series also has its own shape, so a
// figure reads in light, dark and grey.
package plot

import (
	_ "embed"
	"fmt"
	"html"
	"html/template"
	"strings"

	"github.com/rivo/uniseg"
)

// CSS styles the figures, on top of webstyle.CSS.
//
//go:embed plot.css
var CSS string

// Marker says how a point is drawn.
type Marker struct {
	// Series chooses the colour and the shape, from 0.
	Series int
	Hollow bool
	// Tip is the tooltip.
	Tip string
}

// shapes are paths around the origin. Their number is prime to that of the colours,
// so that many series differ in one or the other.
var shapes = []string{
	"M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z",
	"M-4.4-4.4h8.8v8.8h-8.8z",
	"M0-6l5.8 10h-11.6z",
	"M0-6.2L6.2 0 0 6.2-6.2 0z",
	"M0 6l5.8-10h-11.6z",
}

const colours = 6

// canvas writes one svg element. Only its text and marker methods, and the
// description, take text from a release, and they escape it.
type canvas struct{ svg strings.Builder }

func newCanvas(width, height float64, description string) *canvas {
	c := new(canvas)
	fmt.Fprintf(&c.svg, `<svg class="plot" viewBox="0 0 %.0f %.0f" role="img" aria-label="%s">`, width, height, html.EscapeString(description))
	return c
}

func (c *canvas) line(class string, x1, y1, x2, y2 float64) {
	fmt.Fprintf(&c.svg, `<line class="%s" x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f"/>`, class, x1, y1, x2, y2)
}

func (c *canvas) text(class string, x, y float64, text string) {
	fmt.Fprintf(&c.svg, `<text class="%s" x="%.1f" y="%.1f">%s</text>`, class, x, y, html.EscapeString(text))
}

func (c *canvas) marker(m Marker, x, y float64) {
	class := m.class("mark")
	if m.Hollow {
		class += " hollow"
	}
	fmt.Fprintf(&c.svg, `<path class="%s" transform="translate(%.1f %.1f)" d="%s">`, class, x, y, shapes[m.Series%len(shapes)])
	if m.Tip != "" {
		fmt.Fprintf(&c.svg, "<title>%s</title>", html.EscapeString(m.Tip))
	}
	c.svg.WriteString("</path>")
}

func (c *canvas) done() template.HTML { return template.HTML(c.svg.String() + "</svg>") }

// class adds the series' colour to a class.
func (m Marker) class(base string) string { return fmt.Sprintf("%s s%d", base, m.Series%colours+1) }

// textWidth estimates the width of a label, which only the browser knows.
func textWidth(text string) float64 { return 6.2 * float64(uniseg.StringWidth(text)) }

// shorten cuts a label to a width. The tooltip and the tables have all of it.
func shorten(text string, width float64) string {
	if textWidth(text) <= width {
		return text
	}
	runes := []rune(text)
	runes = runes[:min(len(runes), int(width))]
	for len(runes) > 0 && textWidth(string(runes)+"…") > width {
		runes = runes[:len(runes)-1]
	}
	return string(runes) + "…"
}
