package card

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/handoff-dataset/handoff-dataset/internal/text/textfile"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// maxFrontMatter is many times the real size, and bounds the work on a hostile card.
const maxFrontMatter = 256 << 10

// Check returns each way in which a card disagrees with a manifest, with the columns that
// the tables store and, unless counts is nil, with the outcomes and the runs of each model.
func Check(readme []byte, manifest *schema.Manifest, stored []schema.Table, counts *Counts) []string {
	text := strings.ReplaceAll(string(textfile.Decode(readme)), "\r\n", "\n")
	rest, opened := strings.CutPrefix(text, "---\n")
	matter, body, closed := strings.Cut(rest, "\n---\n")
	if !opened || !closed || len(matter) > maxFrontMatter {
		return []string{"the card has no usable YAML front matter, so datasets cannot load the tables"}
	}
	problems := checkLoading(matter, manifest, stored)

	// The authors' description comes before this heading, and may have tables of its own.
	found := markdownTables(body[max(0, strings.LastIndex(body, "\n## Loading\n")):])
	wanted := []figures{tableFigures(manifest), markerFigures(manifest), reviewFigures(manifest)}
	if manifest.Kind == schema.KindTrajectories {
		wanted = append(wanted, coverageFigures(manifest, counts), modelFigures(manifest, counts),
			excludedFigures(manifest), removedFigures(manifest), acceptedFigures(manifest))
	}
	for _, want := range wanted {
		// Other kinds of card choose which figures they show.
		if got, ok := found[want.headings[0]]; ok || manifest.Kind == schema.KindTrajectories {
			problems = append(problems, compare(got, want)...)
		}
	}
	return problems
}

func checkLoading(matter string, manifest *schema.Manifest, stored []schema.Table) []string {
	var got loading
	if err := yaml.Unmarshal([]byte(matter), &got); err != nil {
		return []string{fmt.Sprintf("the card's front matter cannot be read: %.200v", err)}
	}
	var problems []string
	for _, config := range got.Configs {
		if _, ok := manifest.Tables[config.Name]; !ok {
			problems = append(problems, fmt.Sprintf("the card has a config %q, but the release has no such table", config.Name))
		}
	}
	for i, table := range stored {
		if _, ok := manifest.Tables[table.Name]; ok {
			if problem := got.checkTable(table, i == 0); problem != "" {
				problems = append(problems, fmt.Sprintf("the card's config for the table %s %s", table.Name, problem))
			}
		}
	}
	return problems
}

func (l loading) checkTable(table schema.Table, isDefault bool) string {
	config := slices.IndexFunc(l.Configs, func(c tableConfig) bool { return c.Name == table.Name })
	info := slices.IndexFunc(l.Info, func(i tableInfo) bool { return i.Name == table.Name })
	switch {
	case config < 0:
		return "is missing"
	case !slices.Equal(l.Configs[config].DataFiles, filesOf(table.Name)):
		return "does not name that table's files as the split " + split
	case l.Configs[config].Default != isDefault:
		return fmt.Sprintf("should have default: %t", isDefault)
	case info < 0:
		return "has no features"
	}
	for _, want := range features(table) {
		if !slices.Contains(l.Info[info].Features, want) {
			return "lacks the feature " + want.Name + ", or gives it another type"
		}
	}
	return ""
}

// markdownTables returns a page's tables by their first heading. Of two with one heading the later counts.
func markdownTables(body string) map[string]figures {
	tables, current := map[string]figures{}, ""
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		inner, isRow := strings.CutPrefix(line, "| ")
		cells := strings.Split(strings.TrimSuffix(inner, " |"), " | ")
		switch {
		case !isRow:
			current = ""
		case current == "":
			current = cells[0]
			tables[current] = figures{headings: cells}
		case strings.Trim(line, "|-: ") != "":
			table := tables[current]
			table.add(cells...)
			tables[current] = table
		}
	}
	return tables
}

func compare(got, want figures) []string {
	var problems []string
	rows := map[string][]string{}
	for _, row := range got.rows {
		rows[row[0]] = row
	}
	for _, wanted := range want.rows {
		row, ok := rows[wanted[0]]
		if delete(rows, wanted[0]); !ok {
			problems = append(problems, fmt.Sprintf("the card's %q table lacks %s", want.headings[0], wanted[0]))
			continue
		}
		for i, heading := range want.headings {
			cell := "nothing"
			if column := slices.Index(got.headings, heading); column >= 0 && column < len(row) {
				cell = row[column]
			}
			if cell != wanted[i] && heading != want.prose {
				problems = append(problems, fmt.Sprintf("for %s the card gives %.100s under %q, but the release has %s", wanted[0], cell, heading, wanted[i]))
			}
		}
	}
	for _, row := range got.rows {
		// A later version may add tables.
		if _, extra := rows[row[0]]; extra && want.headings[0] != "Table" {
			problems = append(problems, fmt.Sprintf("the card's %q table has %.100s, which the release does not", want.headings[0], row[0]))
		}
	}
	return problems
}
