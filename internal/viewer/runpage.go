package viewer

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/internal/viewer/timeline"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

const eventsPerPage = 500

type runPage struct {
	Run *run
	// Log is the one shown, of Logs.
	Log   runLog
	Logs  []runLog
	Peers []*run
	// Prompt is the prompt in up to three parts, of which the middle one is the predecessor's context.
	Prompt, Context, AfterContext *timeline.Part
	Steps                         []step
	Pager                         pager
	Patch                         *timeline.Part
	RunError                      *timeline.Part
	Tests                         []testCount
	Records                       []timeline.Part
}

// step is a step of a timeline, and the checkpoints that were taken at it.
type step struct {
	timeline.Step
	Checkpoints []*handoff
}

type testCount struct {
	Label         string
	Passed, Total *int64
}

// serveRunPath serves a run, or what its URL names below it. Run ids hold
// slashes, so the run is the longest start of the path that is one.
func serveRunPath(r *request) error {
	id, below := strings.TrimSuffix(r.PathValue("path"), "/"), []string(nil)
	for r.runByID[id] == nil {
		slash := strings.LastIndexByte(id, '/')
		if slash < 0 || len(below) == 2 {
			return notFound("This release has no run %q.", r.PathValue("path"))
		}
		id, below = id[:slash], append([]string{id[slash+1:]}, below...)
	}
	run := r.runByID[id]
	switch {
	case len(below) == 0:
		return serveRun(r, run.Log())
	case below[0] != eventsTable && below[0] != trajectoriesTable:
		return serveRunText(r, run, strings.Join(below, "/"))
	case len(below) == 1:
		return serveRun(r, runLog{run, below[0]})
	}
	return serveEvent(r, runLog{run, below[0]}, below[1])
}

func serveRun(r *request, l runLog) error {
	run, layout := l.Run, timeline.Folding()
	page := runPage{Run: run, Log: l, Logs: []runLog{{run, eventsTable}, {run, trajectoriesTable}}}
	var err error
	if page.Pager, err = r.paginate(int(l.Len()), eventsPerPage); err != nil {
		return err
	}
	if run.From != nil {
		page.Peers = run.From.attempt(run.Successor, run.Attempt)
	}

	told, err := rowOf[schema.Handoff](r, run, "prompt", "context")
	r.note(err)
	if page.Pager.Page == 1 {
		page.setPrompt(layout, told)
	}
	ended, err := rowOf[schema.Run](r, run)
	r.note(err)
	page.setEnding(layout, ended)

	builder := l.timeline(layout)
	builder.Prompt = told.Prompt
	r.note(r.build(builder, l, int64(page.Pager.Start), int64(page.Pager.End)))
	checkpoints := run.Checkpoints
	if l.Table == trajectoriesTable {
		checkpoints = nil // Its records have no step numbers.
	}
	page.Steps = withCheckpoints(builder.Steps, checkpoints)
	return r.render("run", run.Row.RunID, page)
}

// build adds a log's records from start to before end to a timeline.
func (r *request) build(builder *timeline.Builder, l runLog, start, end int64) error {
	for row, err := range r.records(l) {
		if err != nil {
			return err
		}
		if row.EventIndex < start {
			builder.Skip(row)
			continue
		}
		if builder.Add(row); row.EventIndex+1 >= end {
			break
		}
	}
	return nil
}

func withCheckpoints(steps []timeline.Step, checkpoints []*handoff) []step {
	marked := make([]step, len(steps))
	for i, s := range steps {
		marked[i].Step = s
		for _, entry := range s {
			for _, h := range checkpoints {
				if h.Row.Step != nil && *h.Row.Step == entry.Step {
					marked[i].Checkpoints = append(marked[i].Checkpoints, h)
				}
			}
		}
	}
	return marked
}

// passage sets a text, or returns nil if there is none.
func passage(layout *timeline.Layout, style timeline.Style, text, more string) *timeline.Part {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return new(layout.Part(style, strings.TrimLeft(text, "\n"), more))
}

func contextPassage(layout *timeline.Layout, of *run, context *string) *timeline.Part {
	style := timeline.Prose
	if of.View == runid.RawTrace {
		style = timeline.Code
	}
	return passage(layout, style, orZero(context), of.URL()+"/context.txt")
}

func (p *runPage) setPrompt(layout *timeline.Layout, told *schema.Handoff) {
	before, after, whole := told.Prompt, "", p.Run.URL()+"/prompt.txt"
	if context := orZero(told.Context); context != "" {
		before, after, _ = strings.Cut(told.Prompt, context)
	}
	p.Prompt = passage(layout, timeline.Prose, before, whole)
	p.Context = contextPassage(layout, p.Run, told.Context)
	p.AfterContext = passage(layout, timeline.Prose, after, whole)
	if p.Prompt != nil && p.AfterContext != nil {
		p.Prompt.Fold = "Takeover instructions" // They are the same in every run.
	}
}

func (p *runPage) setEnding(layout *timeline.Layout, row *schema.Run) {
	p.Patch = passage(layout, timeline.Diff, orZero(row.Patch), p.Run.URL()+"/patch.diff")
	var parser jsonscan.Parser
	for _, cell := range jsonCells(row) {
		value, err := parser.Parse(cell.json)
		if err != nil {
			continue // null
		}
		part := layout.JSON(value, p.Run.URL()+"/"+cell.name)
		part.Fold = cell.name
		p.Records = append(p.Records, part)
		switch cell.name {
		case "run_error.json":
			p.RunError = passage(layout, timeline.Prose, cmp.Or(value.Get("message").String(), value.Get("type").String()), part.More)
		case "summary.json":
			p.Tests = testCounts(
				value.Get("fail_to_pass_success").Int(), value.Get("fail_to_pass_total").Int(),
				value.Get("pass_to_pass_success").Int(), value.Get("pass_to_pass_total").Int())
		}
	}
}

// testCounts leaves out a group of tests that was not run, which the harness records as 0 of 0.
func testCounts(fixed, toFix, kept, toKeep *int64) []testCount {
	var counts []testCount
	for _, count := range []testCount{{"Fail-to-pass tests", fixed, toFix}, {"Pass-to-pass tests", kept, toKeep}} {
		if orZero(count.Total) > 0 {
			counts = append(counts, count)
		}
	}
	return counts
}

type jsonCell struct {
	name string
	json json.RawMessage
}

func jsonCells(row *schema.Run) []jsonCell {
	return []jsonCell{
		{"metadata.json", row.MetadataJSON}, {"agent_config.json", row.AgentConfigJSON}, {"summary.json", row.SummaryJSON},
		{"validation.json", row.ValidationJSON}, {"timings.json", row.TimingsJSON}, {"score.json", row.ScoreJSON},
		{"run_error.json", row.RunErrorJSON},
	}
}

// serveRunText serves one long cell of a run as it is.
func serveRunText(r *request, of *run, name string) error {
	cells := map[string][]byte{}
	if name == "prompt.txt" || name == "context.txt" {
		told, err := rowOf[schema.Handoff](r, of, "prompt", "context")
		if err != nil {
			return err
		}
		cells["prompt.txt"], cells["context.txt"] = []byte(told.Prompt), []byte(orZero(told.Context))
	} else {
		row, err := rowOf[schema.Run](r, of)
		if err != nil {
			return err
		}
		cells["patch.diff"] = []byte(orZero(row.Patch))
		for _, cell := range jsonCells(row) {
			cells[cell.name] = cell.json
		}
	}
	if len(cells[name]) == 0 {
		return notFound("The run %s has no %q.", of.Row.RunID, name)
	}
	r.sendFile(name, cells[name])
	return nil
}
