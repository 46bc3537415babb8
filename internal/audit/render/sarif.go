package render

import (
	"encoding/json"
	"io"
	"net/url"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/audit"
	"github.com/handoff-dataset/handoff-dataset/internal/support/version"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

type object = map[string]any

// SARIF writes the result as a SARIF 2.1.0 log: a rule for each code, and a
// result for each item. Paths are relative to the audited folder.
func SARIF(w io.Writer, result *audit.Result) error {
	rules, results := []object{}, []object{}
	for index, section := range sections(result.Items) {
		rules = append(rules, object{"id": section.Code, "shortDescription": message(title(section.Code))})
		for _, item := range section.Items {
			entry := sarifResult(item, result.Strict)
			entry["ruleIndex"] = index
			results = append(results, entry)
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":    object{"driver": object{"name": "handoff-dataset", "version": version.String(), "rules": rules}},
			"results": results,
		}},
	})
}

func sarifResult(item audit.Item, strict bool) object {
	level := "warning"
	if strict && item.Severity == schema.SeverityReview || item.Severity == schema.SeverityError {
		level = "error"
	}
	entry := object{
		"ruleId":          item.Code,
		"level":           level,
		"message":         message(Headline(item) + "; " + item.Hint),
		"occurrenceCount": max(item.Count, 1),
		"locations":       []object{{"physicalLocation": physical(item.Path)}},
	}
	// A result's locations would all have to change for one fix, so further places are related ones.
	var places []object
	for i, place := range item.Places {
		places = append(places, sarifLocation(place))
		places[i]["id"] = i
	}
	if len(places) > 0 {
		entry["locations"], entry["relatedLocations"] = places[:1], places[1:]
	}
	return entry
}

func sarifLocation(place audit.Place) object {
	file := physical(place.Path)
	if place.Line > 0 {
		file["region"] = object{"startLine": place.Line}
	}
	where := join(place.Within(), place.Origin())
	c := place.Context
	return object{
		"physicalLocation": file,
		"message":          message(display.Line(strings.TrimPrefix(where+": ", ": ") + c.Before + c.Match + c.After)),
		"properties":       place,
	}
}

func physical(path string) object {
	if path == "" {
		path = "."
	}
	return object{"artifactLocation": object{"uri": (&url.URL{Path: path}).String()}}
}

// messageEscapes keeps text from being read as a SARIF placeholder or link.
var messageEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)

func message(text string) object { return object{"text": messageEscapes.Replace(text)} }
