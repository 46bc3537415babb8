package viewer

import (
	"path"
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
	// name is the last part of that URL. The page at back, which is about owner, shows the text in its place.
	name, owner, back string
	style             timeline.Style
	text              string
}

// serveText serves a text as it is, or, with the parameter page, a page of its lines.
func (r *request) serveText(t wholeText) error {
	if !r.URL.Query().Has("page") {
		r.sendFile(t.name, []byte(t.text))
		return nil
	}
	text := t.text
	if path.Ext(t.name) == ".json" {
		text = timeline.IndentedText(text)
	}
	pieces := timeline.Pages(text)
	page := textPage{Title: t.name + " of " + t.owner, Back: t.back, Download: r.URL.EscapedPath(), Bytes: len(t.text)}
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
	t := wholeText{name: name, owner: of.Row.RunID, back: of.URL(), style: timeline.Code}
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
				t.text = string(cell.json)
			}
		}
	}
	if t.text == "" {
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
