// Package continuity checks, prompts, scores and exports benchmarks in the format
// of the AI Handoff Continuity Benchmark.
//
// A benchmark has cases of interrupted work, each told in several forms, the
// conditions. A model reads one form and, for each field of the rubric, picks
// the candidate statements that hold. The strict score follows the publisher's
// rules to the last digit; the repaired score shows what formatting alone cost.
package continuity

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

// Benchmark is a benchmark file that has passed every check.
type Benchmark struct {
	Name, Version, Description, License string
	// Authors, URL and Citation are the file's credit, as far as it gives one.
	Authors, URL, Citation string

	// Fields are in the rubric's order, which is also the order of addition.
	Fields     []Field
	Conditions []Condition
	Cases      []Case
	// Seed is what [Benchmark.Shuffled] was given, or "".
	Seed string
}

// Field is one part of an answer.
type Field struct {
	Name   string
	Weight float64
	// Single marks a field that takes one id. The others take a set.
	Single bool
}

// Condition is a form in which earlier work is handed over.
type Condition struct {
	ID, Label, Description string
}

// Case is one piece of interrupted work.
type Case struct {
	ID, Title, Domain, Task string
	// Candidates and Expected are by field, Contexts by condition.
	Candidates map[string][]Candidate
	Expected   map[string][]string
	Contexts   map[string]string
}

// Candidate is a statement that an answer can pick.
type Candidate struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// slot is the place of one answer.
type slot struct {
	caseID, condition string
}

// slots yields each case with each condition, in the order of a result's rows.
func (b *Benchmark) slots() iter.Seq2[*Case, Condition] {
	return func(yield func(*Case, Condition) bool) {
		for i := range b.Cases {
			for _, condition := range b.Conditions {
				if !yield(&b.Cases[i], condition) {
					return
				}
			}
		}
	}
}

func (b *Benchmark) hasField(name string) bool {
	return slices.ContainsFunc(b.Fields, func(f Field) bool { return f.Name == name })
}

func (b *Benchmark) hasCondition(id string) bool {
	return slices.ContainsFunc(b.Conditions, func(c Condition) bool { return c.ID == id })
}

func (c *Case) offers(field, id string) bool {
	return slices.ContainsFunc(c.Candidates[field], func(candidate Candidate) bool { return candidate.ID == id })
}

// decodeBenchmark reads a document that conforms to the benchmark's JSON Schema.
func decodeBenchmark(root jsonscan.Value) *Benchmark {
	b := &Benchmark{
		Name: root.Get("name").String(), Version: root.Get("version").String(),
		Description: root.Get("description").String(), License: root.Get("license").String(),
		Authors:  cmp.Or(names(root.Get("authors")), names(root.Get("author")), names(root.Get("publisher"))),
		URL:      cmp.Or(root.Get("url").String(), root.Get("homepage").String()),
		Citation: root.Get("citation").String(),
	}
	for _, condition := range root.Get("conditions").Elements() {
		b.Conditions = append(b.Conditions, Condition{
			ID: condition.Get("id").String(), Label: condition.Get("label").String(), Description: condition.Get("description").String(),
		})
	}
	var firstKey jsonscan.Value
	for i, c := range root.Get("cases").Elements() {
		if i == 0 {
			firstKey = c.Get("expected")
		}
		b.Cases = append(b.Cases, decodeCase(c))
	}
	for key := range root.Get("rubric").Members() {
		if name := key.String(); !b.hasField(name) {
			// The schema fixes the shapes of the published fields. The key tells that of any other.
			single := firstKey.Get(name).Kind() == jsonscan.String
			b.Fields = append(b.Fields, Field{Name: name, Weight: *root.Get("rubric", name).Float(), Single: single})
		}
	}
	return b
}

func decodeCase(value jsonscan.Value) Case {
	c := Case{
		ID: value.Get("id").String(), Title: value.Get("title").String(),
		Domain: value.Get("domain").String(), Task: value.Get("task").String(),
		Candidates: map[string][]Candidate{}, Expected: map[string][]string{}, Contexts: map[string]string{},
	}
	for field, list := range value.Get("candidates").Members() {
		candidates := []Candidate{}
		for _, candidate := range list.Elements() {
			candidates = append(candidates, Candidate{candidate.Get("id").String(), candidate.Get("text").String()})
		}
		c.Candidates[field.String()] = candidates
	}
	for field, key := range value.Get("expected").Members() {
		ids := []string{}
		for _, id := range items(key) {
			ids = append(ids, id.String())
		}
		c.Expected[field.String()] = ids
	}
	for condition, context := range value.Get("contexts").Members() {
		c.Contexts[condition.String()] = context.String()
	}
	return c
}

// items returns the elements of an array, or else the value itself if there is one.
func items(value jsonscan.Value) []jsonscan.Value {
	if value.Known() && value.Kind() != jsonscan.Array {
		return []jsonscan.Value{value}
	}
	var elements []jsonscan.Value
	for _, element := range value.Elements() {
		elements = append(elements, element)
	}
	return elements
}

// names words a name, an object with a name, or a list of either.
func names(value jsonscan.Value) string {
	var all []string
	for _, item := range items(value) {
		if name := cmp.Or(item.String(), item.Get("name").String()); name != "" {
			all = append(all, name)
		}
	}
	return strings.Join(all, ", ")
}
