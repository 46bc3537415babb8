package viewer

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/viewer/timeline"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

type eventPage struct {
	Log   runLog
	Type  string
	Entry *timeline.Entry
	JSON  timeline.Part
	Bytes int
	// InTimeline, Previous and Next are URLs.
	InTimeline, Previous, Next string
}

// serveEvent serves the event that name, such as "12" or "12.json", stands for.
func serveEvent(r *request, l runLog, name string) error {
	number, asJSON := strings.CutSuffix(name, ".json")
	if index, err := strconv.ParseInt(number, 10, 64); err == nil && index >= 0 && index < l.Len() {
		builder := l.timeline(timeline.Unfolded())
		for row, err := range r.records(l) {
			switch {
			case err != nil:
				return err
			case row.EventIndex == index && asJSON:
				r.sendFile(name, row.EventJSON)
				return nil
			case row.EventIndex == index:
				return r.render("event", fmt.Sprintf("Event %d of %s", index, l.Run.Row.RunID), newEventPage(l, builder, row))
			case !asJSON:
				builder.Skip(row)
			}
		}
	}
	return notFound("There is no event %q: the run has %d, counted from 0.", number, l.Len())
}

func newEventPage(l runLog, builder *timeline.Builder, row *schema.Event) eventPage {
	index, entry := row.EventIndex, builder.Add(row)
	page := eventPage{Log: l, Type: orZero(row.EventType), Entry: entry, Bytes: len(row.EventJSON), InTimeline: l.Anchor(index)}
	for i := range entry.Parts {
		entry.Parts[i].More = entry.URL + ".json"
	}
	var parser jsonscan.Parser
	if record, err := parser.Parse(row.EventJSON); err == nil {
		page.JSON = builder.Layout.JSON(record, entry.URL+".json")
	}
	if index > 0 {
		page.Previous = fmt.Sprint(builder.URL, index-1)
	}
	if index+1 < l.Len() {
		page.Next = fmt.Sprint(builder.URL, index+1)
	}
	return page
}

// Anchor returns the URL of an event's place in the timeline.
func (l runLog) Anchor(index int64) string {
	url := l.URL()
	if l == l.Run.Log() {
		url = l.Run.URL()
	}
	if index >= eventsPerPage {
		url += fmt.Sprintf("?page=%d", index/eventsPerPage+1)
	}
	return fmt.Sprintf("%s#e%d", url, index)
}
