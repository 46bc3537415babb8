package report

import (
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
)

// columns are those of a grid with one row a Group.
type columns = []column[Group]

const smallNote = "small sample"

var (
	predecessorColumn = newColumn("", "predecessor", labelStyle, func(g Group) string { return g.Predecessor })
	successorColumn   = newColumn("", "successor", labelStyle, func(g Group) string { return g.Successor })
	viewColumn        = newColumn("", "view", labelStyle, func(g Group) string { return g.View })
	runsColumn        = countColumn("", "runs", numberStyle, func(g Group) int { return g.Runs })
	solvedColumn      = countColumn("", "solved", numberStyle, func(g Group) int { return g.Solved })
	rateColumn        = newColumn("", "rate", numberStyle, func(g Group) string { return percent(g.SolvedRate) })
	eventsColumn      = newColumn("median", "events", numberStyle, func(g Group) string { return amount(g.MedianEvents) })
	pairsColumn       = contrastColumn("", "pairs", numberStyle, func(c *Contrast) string { return display.Number(c.Pairs) })

	// ungradedPairsColumn shows when a win may only mean that the other side was not graded.
	ungradedPairsColumn = contrastColumn("", "ungraded", shortfallStyle, func(c *Contrast) string { return display.Number(c.UngradedPairs) })

	discordantColumns = columns{
		contrastColumn("solved only with", "context", numberStyle, func(c *Contrast) string { return display.Number(c.OnlyContext) }),
		contrastColumn("solved only with", runid.RepoOnly, numberStyle, func(c *Contrast) string { return display.Number(c.OnlyRepo) }),
		contrastColumn("", "McNemar p", numberStyle, pValue),
	}
	ungradedColumn = countColumn("", "ungraded", shortfallStyle, func(g Group) int { return g.Ungraded })
	unpairedColumn = countColumn("", "unpaired", shortfallStyle, func(g Group) int { return g.Unpaired })
	nullColumns    = columns{
		countColumn("null", "events", shortfallStyle, func(g Group) int { return g.NullEvents }),
		countColumn("null", "tokens", shortfallStyle, func(g Group) int { return g.NullPromptTokens }),
	}
	smallColumn = newColumn("", "", noteStyle, func(g Group) string { return strings.Join(g.caveats(), ", ") })
	// notesColumn also words the shortfall, where there is no room for its columns.
	notesColumn = newColumn("", "", noteStyle, func(g Group) string {
		return strings.Join(append(g.caveats(), g.phrases(false)...), ", ")
	})
)

func (g Group) caveats() []string {
	switch {
	case g.Contrast != nil && g.Pairs == 0:
		return []string{"no pairs"}
	case g.SmallSample:
		return []string{smallNote}
	}
	return nil
}

// contrastColumn is blank in the rows of repo_only.
func contrastColumn(group, name string, s style, cell func(*Contrast) string) column[Group] {
	return newColumn(group, name, s, func(g Group) string {
		if g.Contrast == nil {
			return ""
		}
		return cell(g.Contrast)
	})
}

// medianColumns includes the last known prompt tokens only where they say something new.
func medianColumns(groups []Group) columns {
	medians := columns{
		eventsColumn,
		newColumn("median", "prompt tokens", numberStyle, func(g Group) string { return amount(g.MedianPromptTokens) }),
	}
	last := func(g Group) string {
		known, complete := g.MedianLastPromptTokens, g.MedianPromptTokens
		if known == nil || complete != nil && *known == *complete {
			return ""
		}
		return amount(known)
	}
	if slices.ContainsFunc(groups, func(g Group) bool { return last(g) != "" }) {
		medians = append(medians, newColumn("median", "last tokens", numberStyle, last))
	}
	return medians
}

// measure is one of a contrast's estimates.
type measure struct {
	name, unit string
	of         func(*Contrast) Estimate
}

var (
	solvedMeasure     = measure{"solved rate, points", "", func(c *Contrast) Estimate { return c.SolvedChange }}
	eventsMeasure     = measure{"median events", "%", func(c *Contrast) Estimate { return c.EventsChange }}
	tokensMeasure     = measure{"median prompt tokens", "%", func(c *Contrast) Estimate { return c.PromptTokensChange }}
	pairEventsMeasure = measure{"events, mean over pairs", "%", func(c *Contrast) Estimate { return c.PairEventsChange }}
)

func (m measure) change() column[Group] {
	return contrastColumn(m.name, "change", changeStyle, func(c *Contrast) string { return signed(m.of(c).Value, m.unit) })
}

func (m measure) byPairs() column[Group] {
	return contrastColumn(m.name, "95% by pairs", intervalStyle, func(c *Contrast) string { return bracket(m.of(c).ByPairs) })
}

func (m measure) byTasks() column[Group] {
	return contrastColumn(m.name, "95% by tasks", intervalStyle, func(c *Contrast) string { return bracket(m.of(c).ByTasks) })
}

func (m measure) columns() columns { return columns{m.change(), m.byPairs(), m.byTasks()} }
