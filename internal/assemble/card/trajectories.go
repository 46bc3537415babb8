package card

import (
	"cmp"
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"text/template"

	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

//go:embed card.md.tmpl
var pageText string

var page = template.Must(template.New("card").Funcs(template.FuncMap{
	"text": display.Markdown, "code": display.Code, "fenced": display.Fenced, "quote": strconv.Quote, "join": strings.Join,
	"tables": tableFigures, "coverage": coverageFigures, "models": modelFigures, "excluded": excludedFigures,
	"markers": markerFigures, "review": reviewFigures, "removed": removedFigures, "accepted": acceptedFigures,
}).Parse(pageText))

// Study is what the card of a trajectory release is made from. All its text must be redacted.
type Study struct {
	Manifest *schema.Manifest
	Dataset  schema.Dataset
	Counts   *Counts
	// Licenses maps each quoted repository to its SPDX id.
	Licenses map[string]string
	// LicenseTextsMissing is set if some repository's licence text was not found.
	LicenseTextsMissing bool
}

// Trajectories returns the card of a trajectory release.
func Trajectories(study Study) ([]byte, error) {
	study.Dataset.PrettyName = cmp.Or(strings.Join(strings.Fields(study.Dataset.PrettyName), " "), "Coding-agent handoff trajectories")
	study.Dataset.License = cmp.Or(study.Dataset.License, "MIT")
	study.Dataset.Description = strings.TrimSpace(study.Dataset.Description)
	header, err := Header(Meta{
		PrettyName: study.Dataset.PrettyName,
		// The quoted repositories keep their own terms, so no single licence covers a release.
		License: "other", LicenseName: "mixed-source", LicenseLink: "LICENSE",
		Tags:           []string{"agents", "agent-traces", "code", "handoff", "openhands", "swe-bench"},
		TaskCategories: []string{"text-generation"},
	}, study.Manifest)
	if err != nil {
		return nil, err
	}
	var body strings.Builder
	if err := page.Execute(&body, study); err != nil {
		return nil, fmt.Errorf("writing the card: %w", err)
	}
	return []byte(header + "\n" + body.String()), nil
}

// Redaction returns the section on redaction and review, for a card of any kind.
func Redaction(manifest *schema.Manifest) (string, error) {
	var section strings.Builder
	err := page.ExecuteTemplate(&section, "redaction", manifest)
	return section.String(), err
}
