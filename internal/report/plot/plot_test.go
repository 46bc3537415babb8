package plot

import (
	"math"
	"regexp"
	"strconv"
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
	svg := string(Forest{Rows: []Row{{Value: value}, {Text: "n/a"}}}.Draw().Inline())
	// The axis runs from -80 at x=130 to 0 at x=306.
	for _, want := range []string{
		`stroke-width="7" stroke-opacity=".3" stroke="#69717b" x1="174.0" y1="27.0" x2="262.0"`,
		`stroke-width="1.3" stroke="#69717b" x1="130.0" y1="27.0" x2="306.0"`,
		`translate(218.0 27.0)`, `stroke-width="1.2" x1="306.0"`, ">n/a<",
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
		images, _ := Scatter([]Panel{{Points: []Point{{Y: Value{At: 100, Outer: interval}}}}}, "x", "y")
		svg := string(images[0].Inline())
		if strings.Contains(svg, ">0%<") != whole {
			t.Errorf("with the interval %v: %s", interval, svg)
		}
	}
}

func TestMarkersThatCoincideAreAllSeen(t *testing.T) {
	for _, at := range []float64{0, 9} {
		points := make([]Point, 6)
		for i := range points {
			points[i] = Point{Marker: Marker{Series: i}, X: Value{At: at}, Y: Value{At: 100}}
		}
		images, moved := Scatter([]Panel{{Points: points}}, "x", "y")
		// The key's markers follow the points'.
		places := regexp.MustCompile(`translate\((\S+) (\S+)\)`).FindAllStringSubmatch(string(images[0].Inline()), len(points))
		var xs []float64
		for _, place := range places {
			x, _ := strconv.ParseFloat(place[1], 64)
			for _, other := range xs {
				if math.Abs(x-other) < 12 {
					t.Errorf("markers at %v and %v overlap", x, other)
				}
			}
			if xs = append(xs, x); !moved || x < frameLeft || x > frameRight || place[2] != places[0][2] {
				t.Errorf("a marker is at %v, and moved = %t", place[1:], moved)
			}
		}
	}
}

func TestLongLabelsAreNotCut(t *testing.T) {
	const label = "structured_notes_written_by_the_larger_model_v2"
	scatter, _ := Scatter([]Panel{{Points: []Point{{Label: label}}}}, "x", "y")
	for _, image := range []*Image{scatter[0], Forest{Rows: []Row{{Label: label}}}.Draw()} {
		text := regexp.MustCompile(`<[^>]*>`).ReplaceAllString(string(image.Inline()), "")
		if !strings.Contains(text, label) || strings.Contains(string(image.Inline()), label) {
			t.Errorf("want the whole label, on several lines: %s", image.Inline())
		}
	}
}

func TestMovedMarkersKeepTheirOrder(t *testing.T) {
	shown := spread([]place{{200, 50}, {194, 51}, {199, 53}, {300, 50}})
	if !(shown[1].x+markerRoom-1 < shown[2].x && shown[2].x+markerRoom-1 < shown[0].x) || shown[3] != (place{300, 50}) {
		t.Errorf("got %v", shown)
	}
}
