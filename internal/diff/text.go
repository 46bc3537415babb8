package diff

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// mostEntries is how much of each list a person is shown.
const mostEntries = 20

// WriteText lists the changes for a person, with a blank line after each section. It leaves errors to w.
func (r *Result) WriteText(w io.Writer) {
	for _, declared := range schema.Tables(r.Kind) {
		r.Tables[declared.Name].writeText(w, declared.Name)
		if declared.Name == runsTable {
			writeSection(w, "Outcomes: "+display.Number(len(r.Outcomes))+" flipped", entries(r.Outcomes, func(c CellChange) string {
				return safe(c.Key) + ": " + describeValues(c.Values)
			}))
		}
	}
	writeSection(w, "Coverage", entries(r.Coverage, describeChange))
	writeSection(w, "Redactions", entries(r.Redactions, describeChange))
	writeSection(w, "Manifest", entries(r.Manifest, describeChange))
	files := r.Files
	writeSection(w, "Files: "+tally(len(files.Added), len(files.Removed), len(files.Changed)),
		marked("+", files.Added), marked("-", files.Removed), marked("~", files.Changed))
}

// RowsDiffer reports whether any table's rows changed, beyond their order and how they are stored.
func (r *Result) RowsDiffer() bool {
	for _, t := range r.Tables {
		if t.differs() {
			return true
		}
	}
	return false
}

func (t *Table) differs() bool {
	return t.OldRows != t.NewRows || len(t.Added)+len(t.Removed)+len(t.Changed) > 0
}

func (t *Table) writeText(w io.Writer, name string) {
	if !t.differs() {
		return
	}
	var changed []string
	for rest := t.Changed; len(rest) > 0; {
		size := slices.IndexFunc(rest, func(c CellChange) bool { return c.Key != rest[0].Key })
		if size < 0 {
			size = len(rest)
		}
		changed, rest = append(changed, describeRow(rest[:size])), rest[size:]
	}
	heading := fmt.Sprintf("Table %s: %s", name, display.Count(t.NewRows, "row"))
	if t.OldRows != t.NewRows {
		heading = fmt.Sprintf("Table %s: %s -> %s", name, display.Number(t.OldRows), display.Count(t.NewRows, "row"))
	}
	switch {
	case len(t.Changed) > 0 && t.Changed[0].Records != nil:
		heading += "; changed in " + display.Count(len(changed), "run")
	case len(t.Added)+len(t.Removed)+len(changed) > 0:
		heading += "; " + tally(len(t.Added), len(t.Removed), len(changed))
	default:
		fmt.Fprintf(w, "%s\n\n", heading)
	}
	writeSection(w, heading, marked("+", t.Added), marked("-", t.Removed), changed)
}

// describeRow words the changes of one key: a line for each value, and one for all the text columns.
func describeRow(changes []CellChange) string {
	head := "~ " + safe(changes[0].Key)
	if records := changes[0].Records; records != nil {
		return fmt.Sprintf("%s: %s, from event %d", head, display.Count(records.Count, "record"), records.FirstIndex)
	}
	lines := []string{head}
	var texts []string
	for _, change := range changes {
		if change.Values == nil {
			texts = append(texts, change.Column)
		} else {
			lines = append(lines, change.Column+": "+describeValues(change.Values))
		}
	}
	if len(texts) > 0 {
		lines = append(lines, strings.Join(texts, ", ")+": changed")
	}
	return strings.Join(lines, "\n      ")
}

func describeChange(c Change) string {
	if c.Values == nil {
		return safe(c.Name) + ": changed"
	}
	return safe(c.Name) + ": " + describeValues(c.Values)
}

func describeValues(v *Values) string { return describeValue(v.Old) + " -> " + describeValue(v.New) }

func describeValue(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case int64:
		return display.Number(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return safe(fmt.Sprint(value))
}

// safe fits text from a release into one line of a terminal.
func safe(text string) string { return display.Line(fmt.Sprintf("%.300s", text)) }

func tally(added, removed, changed int) string {
	var parts []string
	for i, count := range []int{added, removed, changed} {
		if count > 0 {
			parts = append(parts, display.Number(count)+" "+[]string{"added", "removed", "changed"}[i])
		}
	}
	return strings.Join(parts, ", ")
}

func entries[T any](items []T, describe func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = describe(item)
	}
	return lines
}

func marked(mark string, names []string) []string {
	return entries(names, func(name string) string { return mark + " " + safe(name) })
}

// writeSection writes a heading and the start of each list, unless all are empty.
func writeSection(w io.Writer, heading string, lists ...[]string) {
	if !slices.ContainsFunc(lists, func(list []string) bool { return len(list) > 0 }) {
		return
	}
	fmt.Fprintln(w, heading)
	for _, list := range lists {
		for _, entry := range list[:min(len(list), mostEntries)] {
			fmt.Fprintln(w, " ", entry)
		}
		if rest := len(list) - mostEntries; rest > 0 {
			fmt.Fprintf(w, "  and %s more; --json lists them\n", display.Number(rest))
		}
	}
	fmt.Fprintln(w)
}
