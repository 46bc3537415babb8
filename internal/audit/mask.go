package audit

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/handoff-dataset/handoff-dataset/redact"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

const (
	// hidden stands in for a value that may not be shown. A marker would suggest that it is gone.
	hidden = "[hidden]"

	contextWidth = 60
	// contextMargin is read beyond what is shown, so that a secret at the edge is recognised whole.
	contextMargin = 64
	// minRepeat is the shortest secret that is hidden wherever it occurs.
	minRepeat = 4
)

var secretCodes = []schema.Code{schema.LeftoverCredential, schema.LeftoverLiteral, schema.PossibleCredential}

// masker makes text fit for a result. The rules know many secrets only by the
// name beside them, so it also hides each secret that was found anywhere else.
type masker struct {
	rules   *redact.Redactor
	repeats *strings.Replacer
}

func newMasker(rules *redact.Redactor, found *tally) masker {
	var secrets, pairs []string
	for _, code := range secretCodes {
		values := found.of(code)
		values.trim()
		for _, g := range values.byDigest {
			if len(g.value) >= minRepeat {
				secrets = append(secrets, g.value)
			}
		}
	}
	// A replacer prefers the earlier of two that start at one place.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, secret := range secrets {
		pairs = append(pairs, secret, hidden)
	}
	return masker{rules, strings.NewReplacer(pairs...)}
}

func (m masker) mask(text string) string {
	if text == "" {
		return ""
	}
	return m.repeats.Replace(m.rules.Mask(text))
}

// place masks a place, and puts shown in the middle of its context.
func (m masker) place(p Place, shown string) Place {
	p.Path, p.Column, p.RunID, p.JSONPath = m.mask(p.Path), m.mask(p.Column), m.mask(p.RunID), m.mask(p.JSONPath)
	before, after := m.repeats.Replace(p.Context.Before), m.repeats.Replace(p.Context.After)
	if cut := len(before) - contextWidth; cut > 0 {
		before = "…" + before[boundary(before, cut):]
	}
	if len(after) > contextWidth {
		after = after[:boundary(after, contextWidth)] + "…"
	}
	p.Context = Context{before, shown, after}
	return p
}

// boundary moves an offset back to the start of a character.
func boundary(text string, offset int) int {
	for offset > 0 && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}
