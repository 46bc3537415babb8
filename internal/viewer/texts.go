package viewer

import (
	"encoding/json"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/viewer/timeline"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// textPage is one page of a text that is too long for the page that links to it.
type textPage struct {
	Title, Back, Download string
	Bytes                 int
	Part                  timeline.Part
	Pager                 pager
}

// wholeText is a text that has a URL of its own.
type wholeText struct {
	// name is the last part of that URL. The page at back shows the text in its place.
	name, title, back string
	style             timeline.Style
	// Either text or json is set.
	text string
	json json.RawMessage
}

// serveText serves a text as it is, or, with the parameter page, a page of its lines.
func (r *request) serveText(t wholeText) error {
	text := t.text
	switch paged := r.URL.Query().Has("page"); {
	case !paged && t.json != nil:
		r.sendFile(t.name, t.json)
		return nil
	case !paged:
		r.sendFile(t.name, []byte(text))
		return nil
	case t.json != nil:
		text = timeline.IndentedText(t.json)
	}
	pieces := timeline.Pages(text)
	page := textPage{Title: t.title, Back: t.back, Download: r.URL.EscapedPath(), Bytes: len(t.text) + len(t.json)}
	var err error
	if page.Pager, err = r.paginate(len(pieces), 1); err != nil {
		return err
	}
	start := 0
	for _, piece := range pieces[:page.Pager.Start] {
		start += len(piece)
	}
	end := start + len(strings.Join(pieces[page.Pager.Start:page.Pager.End], ""))
	page.Part = timeline.Unfolded().Part(t.style, text[start:end], page.Download)
	page.Pager.Unit = "Lines"
	page.Pager.Start, page.Pager.End, page.Pager.Total = strings.Count(text[:start], "\n"), countLines(text[:end]), countLines(text)
	return r.render("whole-text", page.Title, page)
}

func countLines(text string) int { return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1 }

// serveRunText serves one long cell of a run.
func serveRunText(r *request, of *run, name string) error {
	t := wholeText{name: name, title: name + " of " + of.Row.RunID, back: of.URL(), style: timeline.Code}
	if name == "prompt.txt" || name == "context.txt" {
		told, err := r.readTold(of)
		if err != nil {
			return err
		}
		if t.style, t.text = timeline.Prose, told.Prompt; name == "context.txt" {
			t.style, t.text = contextStyle(of), orZero(told.Context)
		}
	} else {
		row, err := rowOf[schema.Run](r, of)
		if err != nil {
			return err
		}
		if name == "patch.diff" {
			t.style, t.text = timeline.Diff, orZero(row.Patch)
		}
		for _, cell := range jsonCells(row) {
			if cell.name == name {
				t.json = cell.json
			}
		}
	}
	if t.text == "" && len(t.json) == 0 {
		return notFound("The run %s has no %q.", of.Row.RunID, name)
	}
	return r.serveText(t)
}

// passage sets a text, or returns nil if there is none.
func passage(layout *timeline.Layout, style timeline.Style, text, more string) *timeline.Part {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return new(layout.Part(style, strings.TrimLeft(text, "\n"), more))
}
