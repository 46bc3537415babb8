package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/report/stats"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
)

// absent stands for a figure that the data cannot give.
const absent = "n/a"

// amount writes a count or a median. Only a small median keeps its half.
func amount(value *float64) string {
	switch {
	case value == nil:
		return absent
	case *value != math.Trunc(*value) && *value < 1000:
		return fmt.Sprintf("%.1f", *value)
	}
	return display.Number(int64(math.Round(*value)))
}

func percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

// signed writes a change in hundredths, followed by its unit.
func signed(fraction *float64, unit string) string {
	if fraction == nil {
		return absent
	}
	text := fmt.Sprintf("%+.1f", 100**fraction)
	if text[1:] == "0.0" {
		text = text[1:]
	}
	return text + unit
}

func bracket(interval *stats.Interval) string {
	if interval == nil {
		return absent
	}
	return strings.ReplaceAll("["+signed(&interval[0], "")+", "+signed(&interval[1], "")+"]", "+", "")
}

func pValue(c *Contrast) string {
	switch {
	case c.Pairs == 0:
		return absent
	case c.McNemarP < 0.0001:
		return "<0.0001"
	}
	return fmt.Sprintf("%.4f", c.McNemarP)
}

// phrases words each count, or only those above zero.
func (s Shortfall) phrases(zeros bool) (phrases []string) {
	for i, n := range []int{s.Ungraded, s.Unpaired, s.NullEvents, s.NullPromptTokens} {
		if n > 0 || zeros {
			phrases = append(phrases, display.Number(n)+" "+shortfallNames[i])
		}
	}
	return phrases
}

var shortfallNames = []string{"ungraded", "unpaired", "null events", "null tokens"}

func (g Gap) phrases() (phrases []string) {
	for i, applies := range []bool{g.Ungraded, g.Unpaired, g.NullEvents, g.NullPromptTokens} {
		if applies {
			phrases = append(phrases, shortfallNames[i])
		}
	}
	return phrases
}
