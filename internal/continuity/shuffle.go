package continuity

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
)

// Shuffled returns the benchmark with its candidates in another order and under ids that say
// nothing. Both come from a hash of the seed and the original id. Positions would not do as
// ids: answers scored with the wrong seed would then be wrong without being unknown.
// An empty seed changes nothing.
func (b *Benchmark) Shuffled(seed string) *Benchmark {
	if seed == "" {
		return b
	}
	shuffled := *b
	shuffled.Seed, shuffled.Cases = seed, make([]Case, len(b.Cases))
	for i, original := range b.Cases {
		item := original
		item.Candidates, item.Expected = map[string][]Candidate{}, map[string][]string{}
		taken := map[string]bool{}
		for _, field := range b.Fields {
			neutral, candidates, expected := map[string]string{}, []Candidate{}, []string{}
			for _, candidate := range original.Candidates[field.Name] {
				neutral[candidate.ID] = neutralID(taken, seed, item.ID, field.Name, candidate.ID)
				candidates = append(candidates, Candidate{neutral[candidate.ID], candidate.Text})
			}
			for _, id := range original.Expected[field.Name] {
				expected = append(expected, neutral[id])
			}
			slices.SortFunc(candidates, func(a, b Candidate) int { return cmp.Compare(a.ID, b.ID) })
			item.Candidates[field.Name], item.Expected[field.Name] = candidates, expected
		}
		shuffled.Cases[i] = item
	}
	return &shuffled
}

// neutralID must never change: replies to old prompts are scored with it.
func neutralID(taken map[string]bool, parts ...string) string {
	var input []byte
	for _, part := range parts {
		input = append(append(input, part...), 0)
	}
	for sum := sha256.Sum256(input); ; sum = sha256.Sum256(sum[:]) {
		if id := fmt.Sprintf("c%x", sum[:3]); !taken[id] {
			taken[id] = true
			return id
		}
	}
}
