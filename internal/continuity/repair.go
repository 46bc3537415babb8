package continuity

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

// The repairs. Each changes an answer's form only, and none looks at the key.
const (
	repairFence      = "fence"
	repairSurrounded = "surrounding_text"
	repairArrayOfOne = "array_of_one"
	repairBareID     = "bare_id"
	repairText       = "text_for_id"
)

// onlyFence matches what is left of a fenced reply once its JSON is taken out.
var onlyFence = regexp.MustCompile("^\\s*(`{3,}|~{3,})\\s*\\w*\\s*(`{3,}|~{3,})?\\s*$")

// extractAnswer finds the answer in text that is not one itself: the last JSON object that has
// a field of the rubric, since a model that drafts aloud ends on its final answer.
func (b *Benchmark) extractAnswer(text []byte) (found jsonscan.Value, repair string) {
	var parser jsonscan.Parser
	var start, end int
	for at := 0; ; {
		brace := bytes.IndexByte(text[at:], '{')
		if brace < 0 {
			break
		}
		at += brace
		value, size, err := parser.ParsePrefix(text[at:])
		switch {
		case err == nil && b.isAnswer(value):
			start, end = at, at+size
			at = end
		case errors.Is(err, jsonscan.ErrTooDeep):
			at += jsonscan.MaxDepth // A model stuck in a loop; trying each of its braces would take seconds.
		default:
			at++
		}
	}
	found, err := parser.Parse(text[start:end])
	switch {
	case err != nil:
		return jsonscan.Value{}, ""
	case onlyFence.Match(slices.Concat(text[:start], text[end:])):
		return found, repairFence
	}
	return found, repairSurrounded
}

func (b *Benchmark) isAnswer(value jsonscan.Value) bool {
	return slices.ContainsFunc(b.Fields, func(field Field) bool { return value.Get(field.Name).Known() })
}

// repairedAnswer reads an answer leniently, and returns the repairs that this took.
func (b *Benchmark) repairedAnswer(c *Case, given jsonscan.Value) (picked answer, repairs []string) {
	picked = answer{}
	for _, field := range b.Fields {
		value := given.Get(field.Name)
		list, isArray := items(value), value.Kind() == jsonscan.Array
		if field.Single && len(list) != 1 {
			continue
		}
		for i, item := range list {
			id := pick(i, item)
			if meant, ok := c.idOfText(field.Name, id); ok {
				id, repairs = meant, append(repairs, repairText)
			}
			switch {
			case field.Single && isArray:
				repairs = append(repairs, repairArrayOfOne)
			case !field.Single && !isArray && !c.offers(field.Name, id):
				continue // Such as "none": still the empty set.
			case !field.Single && !isArray:
				repairs = append(repairs, repairBareID)
			}
			picked[field.Name] = append(picked[field.Name], id)
		}
	}
	slices.Sort(repairs)
	return picked, slices.Compact(repairs)
}

// idOfText returns the id of the one candidate that has this text, unless the text is an id already.
func (c *Case) idOfText(field, text string) (id string, ok bool) {
	if c.offers(field, text) {
		return "", false
	}
	matches := 0
	for _, candidate := range c.Candidates[field] {
		if strings.EqualFold(plainSentence(candidate.Text), plainSentence(text)) {
			id = candidate.ID
			matches++
		}
	}
	return id, matches == 1 && text != ""
}

func plainSentence(text string) string {
	return strings.TrimSuffix(strings.Join(strings.Fields(text), " "), ".")
}
