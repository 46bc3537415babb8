package main

import (
	"math/rand/v2"
	"regexp/syntax"
	"slices"
	"strings"
)

// generator makes random text that a regular expression matches.
type generator struct {
	random *rand.Rand
	// source is the expression without backslashes. It has the case of literals, which parsing (?i) loses.
	source string
	out    strings.Builder
}

// maxExtraRepeats bounds how far a repeat goes beyond its minimum.
const maxExtraRepeats = 30

func generate(random *rand.Rand, regex string) (string, error) {
	parsed, err := syntax.Parse(regex, syntax.Perl)
	if err != nil {
		return "", err
	}
	g := generator{random: random, source: strings.ReplaceAll(regex, `\`, "")}
	g.write(parsed)
	return g.out.String(), nil
}

func (g *generator) write(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		literal := string(re.Rune)
		if i := strings.Index(strings.ToLower(g.source), strings.ToLower(literal)); i >= 0 && re.Flags&syntax.FoldCase != 0 {
			literal = g.source[i : i+len(literal)]
		}
		g.out.WriteString(literal)
	case syntax.OpCharClass:
		g.writeOneOf(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		g.writeOneOf([]rune{'a', 'z'})
	case syntax.OpAlternate:
		g.write(re.Sub[g.random.IntN(len(re.Sub))])
	case syntax.OpQuest:
		g.repeat(re, 0, 1)
	case syntax.OpStar:
		g.repeat(re, 0, -1)
	case syntax.OpPlus:
		g.repeat(re, 1, -1)
	case syntax.OpRepeat:
		g.repeat(re, re.Min, re.Max)
	default: // a sequence, a group, or an assertion that takes no room
		for _, sub := range re.Sub {
			g.write(sub)
		}
	}
}

// repeat takes -1 for no maximum.
func (g *generator) repeat(re *syntax.Regexp, least, most int) {
	extra := maxExtraRepeats
	if most >= 0 {
		extra = min(extra, most-least)
	}
	for range least + g.random.IntN(extra+1) {
		g.write(re.Sub[0])
	}
}

// writeOneOf writes a printable ASCII character from the ranges, which are pairs of first and last.
func (g *generator) writeOneOf(ranges []rune) {
	var members []rune
	for pair := range slices.Chunk(ranges, 2) {
		for c := max(pair[0], ' '); c <= min(pair[1], '~'); c++ {
			members = append(members, c)
		}
	}
	if members == nil {
		members = ranges[:1]
	}
	g.out.WriteRune(members[g.random.IntN(len(members))])
}
