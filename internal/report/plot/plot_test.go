package plot

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAnAxisCoversItsValuesInFewSteps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Float64Range(-100, 1e9), 1, 5).Draw(t, "values")
		steps := rapid.IntRange(2, 7).Draw(t, "steps")
		a := newAxis(values, steps, 10, 110)
		if ticks := a.ticks(); len(ticks) < 2 || len(ticks) > steps+1 || a.at(ticks[0]) != 10 || a.at(ticks[len(ticks)-1]) != 110 {
			t.Fatalf("the ticks are %v", ticks)
		}
		for _, value := range values {
			if at := a.at(value); !(at > 9.999 && at < 110.001) {
				t.Fatalf("%v is drawn at %v", value, at)
			}
		}
	})
}

func TestAForestDrawsEachIntervalWhereItLies(t *testing.T) {
	value := &Value{At: -40, Inner: &[2]float64{-60, -20}, Outer: &[2]float64{-80, 0}}
	svg := string(Forest{Rows: []Row{{Value: value}, {Text: "n/a"}}}.Draw())
	// The axis runs from -80 at x=130 to 0 at x=306.
	for _, want := range []string{
		`"inner s1" x1="174.0" y1="59.5" x2="262.0"`, `"outer s1" x1="130.0" y1="59.5" x2="306.0"`,
		`translate(218.0 59.5)`, `"zero" x1="306.0"`, ">n/a<",
	} {
		if !strings.Contains(svg, want) {
			t.Errorf("no %s in %s", want, svg)
		}
	}
	if got := strings.Count(svg, "<path"); got != 1 {
		t.Errorf("%d markers, want none for the row without a value", got)
	}
}

func TestAScatterZoomsOnlyOnPointsWithIntervals(t *testing.T) {
	for interval, whole := range map[*[2]float64]bool{nil: true, {90, 100}: false} {
		svg := string(Scatter([]Panel{{Points: []Point{{Y: Value{At: 100, Outer: interval}}}}}, "x", "y")[0])
		if strings.Contains(svg, ">0%<") != whole {
			t.Errorf("with the interval %v: %s", interval, svg)
		}
	}
}
