package redact

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// matcher runs the rules over one text at a time.
type matcher struct {
	view
	known *knowledge
	role  role
	spans []span

	// rule names the rule at work, and resume says where each may be tried again.
	rule   string
	resume []int
	progress
	// sheltered holds the occurrences of the values to keep, in order.
	sheltered [][2]int
	// inner matches what base64 decodes to.
	inner     *matcher
	isInner   bool
	unwrapped []byte
}

// progress says how far the rules have read, so that none reads a long stretch twice.
type progress struct {
	// The ends of the last URL's host, endpoint, token, private key and cookie.
	authorityEnd, endpointEnd, tokenEnd, keyEnd, cookieEnd int
	longValueEnd                                           [len(kinds)]int
	// cutOff means that the text is the start of a JSON record.
	cutOff bool
	// followed is the end of the last configuration, by its kind and depth of quotes.
	followed map[[2]int]int
}

// find returns the spans of source, whose name gave it the role. They are
// valid until the next call, and those to be replaced do not overlap.
func (m *matcher) find(known *knowledge, source []byte, role role) []span {
	m.set(source)
	m.known, m.role, m.spans, m.sheltered = known, role, m.spans[:0], m.sheltered[:0]
	m.resume, m.progress = m.resume[:0], progress{}

	m.followCutJSON()
	known.sieve.each(m.text, m.try)
	if role != noRole {
		m.wholeValue(role)
	}
	if !m.isInner {
		m.base64Runs()
	}
	if len(known.remove) > 0 {
		m.reviewedWords()
	}

	m.decide()
	if len(m.escapes) > 0 {
		for i := range m.spans {
			s := &m.spans[i]
			s.start, s.end = m.sourceStart(s.start), m.sourceEnd(s.end)
		}
		known.exact.each(source, m.knownValueInSource)
	}
	m.merge()
	return m.spans
}

// try follows up an occurrence of an anchor.
func (m *matcher) try(id, start, end int) {
	if id < 0 {
		m.knownValue(id, start, end)
		return
	}
	if len(m.resume) == 0 {
		m.resume = append(m.resume, make([]int, len(rules))...)
	}
	if start >= m.resume[id] {
		m.rule = rules[id].name
		m.resume[id] = rules[id].check(m, start, end)
	}
}

// add reports a find of the rule at work.
func (m *matcher) add(kind kind, start, end int) { m.addAs(m.rule, kind, start, end) }

func (m *matcher) addAs(rule string, kind kind, start, end int) {
	if start >= end {
		return
	}
	value := string(m.text[start:end])
	if kind == kindEmail || kind == kindAccountName {
		value = strings.ToLower(value)
	}
	m.spans = append(m.spans, span{
		start: start, end: end, kind: kind, rule: rule, value: value, replacement: kinds[kind].marker,
		holdsSecret: kind == kindEndpoint && strings.ContainsAny(value, "@?"),
	})
}

// startsWord reports whether no letter or digit runs into offset i.
func (m *matcher) startsWord(i int) bool {
	before := at(m.text, i-1)
	return !alnum[before] || m.seam(i) || at(m.text, i-2) == '\\' && strings.IndexByte("0av", before) >= 0 || m.followsBareColour(i)
}

// followsBareColour reports whether a colour code that has lost its ESC, such as [32m, ends at i.
func (m *matcher) followsBareColour(i int) bool {
	if at(m.text, i-1) != 'm' {
		return false
	}
	params := controlParams.skipBack(m.text, i-1, 24)
	return params < i-1 && at(m.text, params-1) == '['
}

// endsWord reports whether no letter or digit follows at offset i.
func (m *matcher) endsWord(i int) bool { return !alnum[at(m.text, i)] || m.seam(i) }

func byPosition(a, b span) int {
	return cmp.Or(a.start-b.start, b.end-a.end, int(a.kind)-int(b.kind))
}

// decide gives each span its verdict.
func (m *matcher) decide() {
	if len(m.spans) == 0 {
		return
	}
	slices.SortStableFunc(m.spans, byPosition)
	shelterEnd := 0
	for i := range m.spans {
		s := &m.spans[i]
		for ; len(m.sheltered) > 0 && m.sheltered[0][0] <= s.start; m.sheltered = m.sheltered[1:] {
			shelterEnd = max(shelterEnd, m.sheltered[0][1])
		}
		m.known.decide(s, m.text[s.start:s.end], s.end <= shelterEnd)
	}
}

// merge joins the spans to be replaced where they overlap. What else touches
// one of those, or repeats an earlier span, is covered by it.
func (m *matcher) merge() {
	if len(m.spans) < 2 {
		return
	}
	slices.SortStableFunc(m.spans, byPosition)
	var last *span
	for i := range m.spans {
		switch s := &m.spans[i]; {
		case last != nil && s.start < last.end:
			if s.verdict == replaced {
				last.absorb(s)
			}
			s.verdict = covered
		case s.verdict == replaced:
			last = s
		case i > 0 && byPosition(*s, m.spans[i-1]) == 0:
			s.verdict = covered
		}
	}
	// A flag on a value that is about to change would be stale.
	next := len(m.source)
	for i := range slices.Backward(m.spans) {
		if s := &m.spans[i]; s.verdict == replaced {
			next = s.start
		} else if s.end > next {
			s.verdict = covered
		}
	}
	m.markSecretHolders()
}

// markSecretHolders marks the spans that overlap a secret one, such as an address that is also a password.
func (m *matcher) markSecretHolders() {
	isSecret := func(s *span) bool { return kinds[s.kind].secret && s.verdict != kept }
	end, next := 0, len(m.source)
	for i := range m.spans {
		forward, backward := &m.spans[i], &m.spans[len(m.spans)-1-i]
		forward.holdsSecret = forward.holdsSecret || forward.start < end
		backward.holdsSecret = backward.holdsSecret || backward.end > next
		if isSecret(forward) {
			end = max(end, forward.end)
		}
		if isSecret(backward) {
			next = backward.start
		}
	}
}

// absorb extends a span over a later one that overlaps it.
func (s *span) absorb(other *span) {
	s.end = max(s.end, other.end)
	if kinds[s.kind].flagged && !kinds[other.kind].flagged || kinds[other.kind].secret && !kinds[s.kind].secret {
		// The span keeps its marker, but a scan must report the graver find.
		s.kind, s.rule, s.value = other.kind, other.rule, other.value
	}
}

// wholeValue judges a text that is the value of a JSON key with a role.
func (m *matcher) wholeValue(role role) {
	start := spaces.skip(m.text, 0)
	end := max(start, len(bytes.TrimRight(m.text, " \t\r\n")))
	switch role {
	case configSecret, configEndpoint:
		m.configValue(role, start, end)
	case keyLine:
		m.loneKeyLine(start, end)
	case loginRole:
		m.rule = ruleOption
		m.login(start, end)
	case endpointRole:
		m.schemelessEndpoint(start, end)
	case accountRole:
	default:
		m.rule = ruleNamed
		m.judge(role, value{start: start, end: end, quoted: true})
	}
}
