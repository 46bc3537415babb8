package plot

import (
	"fmt"
	"html/template"
)

// Image is a finished plot.
type Image struct {
	elements, description string
	height                float64
}

func (c *canvas) done(height float64, description string) *Image {
	return &Image{c.svg.String(), description, height}
}

// Inline returns the plot as an element of a page.
func (i *Image) Inline() template.HTML {
	return template.HTML(i.root(panelWidth, i.height) + i.elements + "</svg>")
}

// File returns the plot as a document on white, above a caption that explains it.
func (i *Image) File(caption string) string {
	const margin = 12.0
	var below canvas
	bottom := below.paragraph("axis", 2, i.height+lineHeight, panelWidth, caption)
	width, height := panelWidth+2*margin, bottom+margin
	return fmt.Sprintf(`%s<rect width="%.0f" height="%.0f" fill="#fff"/><g transform="translate(%.0[4]f %.0[4]f)">%s%s</g></svg>`+"\n",
		i.root(width, height), width, height, margin, i.elements, below.svg.String())
}

func (i *Image) root(width, height float64) string {
	return fmt.Sprintf(`<svg class="plot" xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" `+
		`font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size="12" fill="#1c2024" role="img" aria-label="%[3]s">`,
		width, height, escape(i.description))
}
