package report

import (
	"fmt"
	"regexp"
	"strings"
)

// PlotFile is one plot as an SVG document that stands alone.
type PlotFile struct {
	// Name is safe as a file's name on every system, and no other plot of the report has it.
	Name, SVG string
}

const longestPlotName = 150

var notInPlotName = regexp.MustCompile(`[^a-z0-9]+`)

// Plots returns the plots of the page, and a sentence for each that has nothing to draw.
func (r *Report) Plots() (files []PlotFile, missing []string) {
	taken := map[string]bool{}
	for _, s := range r.outline() {
		for _, f := range s.Figures {
			for _, p := range f.Panels {
				stem := strings.Trim(notInPlotName.ReplaceAllString(strings.ToLower(p.name), "-"), "-")
				stem = stem[:min(len(stem), longestPlotName)]
				name := stem + ".svg"
				for n := 2; taken[name]; n++ {
					name = fmt.Sprintf("%s-%d.svg", stem, n)
				}
				taken[name] = true
				if p.Image == nil {
					missing = append(missing, "No "+name+". "+p.Missing)
				} else {
					files = append(files, PlotFile{name, p.Image.File(s.Title + ". " + f.Title + ". " + f.Caption)})
				}
			}
		}
	}
	return files, missing
}
