package continuity

import (
	"fmt"
	"math"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

const fullScore = 100

// answer holds the ids picked for each field: at most one for a single field.
type answer map[string][]string

// Dimension is the score of one field of one answer.
type Dimension struct {
	Score   float64 `json:"score"`
	Maximum float64 `json:"maximum"`
}

// strictAnswer reads an answer as the publisher's scorer does: a single field
// must be a string, a set must be an array, and anything else picks nothing.
func (b *Benchmark) strictAnswer(given jsonscan.Value) answer {
	picked := answer{}
	for _, field := range b.Fields {
		value := given.Get(field.Name)
		if field.Single && value.Kind() == jsonscan.String || !field.Single && value.Kind() == jsonscan.Array {
			for i, item := range items(value) {
				picked[field.Name] = append(picked[field.Name], pick(i, item))
			}
		}
	}
	return picked
}

// pick returns the id that an item names. One that is not a string gets an id that no
// candidate can have, being invalid UTF-8, and which repeats where a JavaScript Set's would.
func pick(position int, item jsonscan.Value) string {
	switch item.Kind() {
	case jsonscan.String:
		return item.String()
	case jsonscan.Array, jsonscan.Object:
		return fmt.Sprintf("\xff[%d]", position)
	}
	if number := item.Float(); number != nil {
		return fmt.Sprint("\xff", *number)
	}
	return "\xff" + string(item.Raw())
}

// scoreAnswer returns an answer's points, in all and by field. A nil answer is a missing
// one, which scores 0 even where the key is the empty set.
func (b *Benchmark) scoreAnswer(c *Case, picked answer) (float64, object[Dimension]) {
	var total float64
	dimensions := byField(b, func(field Field) Dimension {
		dimension := Dimension{Maximum: field.Weight}
		if picked != nil {
			// With one id expected and at most one picked, F1 is the exact match.
			dimension.Score = round(f1(picked[field.Name], c.Expected[field.Name]) * field.Weight)
		}
		total += dimension.Score
		return dimension
	})
	return round(total), dimensions
}

func f1(picked, expected []string) float64 {
	got, want := setOf(picked), setOf(expected)
	var hits float64
	for id := range got {
		if want[id] {
			hits++
		}
	}
	switch {
	case len(got) == 0 && len(want) == 0:
		return 1
	case hits == 0:
		return 0
	}
	precision, recall := hits/float64(len(got)), hits/float64(len(want))
	return 2 * precision * recall / (precision + recall)
}

func setOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

// round is JavaScript's Math.round(x * 100) / 100. The two differ only below zero, where no score lies.
func round(x float64) float64 { return math.Round(x*100) / 100 }
