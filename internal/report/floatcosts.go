package report

import (
	"context"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// floatCosts is a run's costs as pandas stores them: it turns a column of whole
// numbers into floats as soon as one of them is null.
type floatCosts struct {
	RunID                                  string
	Events, PromptTokens, LastPromptTokens *float64
}

// Table lists the columns in the order of the fields.
func (floatCosts) Table() schema.Table {
	return schema.Table{Name: runsTable, Columns: []schema.Column{
		{Name: "run_id", Type: schema.String},
		{Name: "agent_events", Type: schema.Float64, Nullable: true},
		{Name: "prompt_tokens", Type: schema.Float64, Nullable: true},
		{Name: "last_prompt_tokens", Type: schema.Float64, Nullable: true},
	}}
}

// floatColumns names the costs that a file stores as floats.
func floatColumns(f release.Footer) (names []string) {
	for _, column := range (floatCosts{}).Table().Columns[1:] {
		if f.Check(schema.Table{Columns: []schema.Column{column}}) == nil {
			names = append(names, column.Name)
		}
	}
	return names
}

// withoutFloats leaves those columns to readFloatCosts.
func withoutFloats(f release.Footer, columns []string) []string {
	floats := floatColumns(f)
	return slices.DeleteFunc(columns, func(name string) bool { return slices.Contains(floats, name) })
}

func (l *loader) readFloatCosts(ctx context.Context) error {
	columns := func(f release.Footer) ([]string, error) { return append(floatColumns(f), "run_id"), nil }
	return eachRow(ctx, l.source, columns, func(_ string, row *floatCosts) error {
		if r := l.byID[row.RunID]; r != nil {
			r.events = costOr(row.Events, r.events)
			r.promptTokens = costOr(row.PromptTokens, r.promptTokens)
			r.lastPromptTokens = costOr(row.LastPromptTokens, r.lastPromptTokens)
		}
		return nil
	})
}
