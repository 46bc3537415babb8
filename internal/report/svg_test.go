package report

import (
	"encoding/xml"
	"regexp"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

func TestEachPlotIsAFileThatStandsAlone(t *testing.T) {
	var runs []*schema.Run
	for _, successor := range []string{"a/b", "A.B", "../<\uffff"} {
		runs = append(runs, wins(successor, 6, nil)...)
	}
	report := reportOn(t, runs...)
	files, missing := report.Plots()
	if _, page := render(t, report); len(files) != 6 || strings.Count(page, "<svg") != 6 || missing != nil {
		t.Fatalf("%d files, and %v", len(files), missing)
	}
	names := map[string]bool{}
	for _, file := range files {
		if !regexp.MustCompile(`^[a-z0-9-]+\.svg$`).MatchString(file.Name) || names[file.Name] {
			t.Errorf("the name %q is unsafe or taken", file.Name)
		}
		names[file.Name] = true
		var svg struct {
			XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
			Lines   []struct {
				Stroke string `xml:"stroke,attr"`
			} `xml:"g>line"`
			Texts []string `xml:"g>text"`
		}
		must(t, xml.Unmarshal([]byte(file.SVG), &svg))
		says(t, strings.Join(svg.Texts, " "), `Main takeovers from qwen\. .* 95% intervals`)
		for _, line := range svg.Lines {
			if !strings.HasPrefix(line.Stroke, "#") {
				t.Errorf("%s has a line that only a stylesheet would show", file.Name)
			}
		}
		if len(svg.Lines) == 0 {
			t.Errorf("%s has no lines", file.Name)
		}
	}
}
