package redact

import (
	"bytes"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// knowledge is [Options] made ready for matching. It never changes, so clones share it.
type knowledge struct {
	// sieve finds the anchors of the rules and all known values in a view. exact finds
	// the literals and secrets in its source too: a stray backslash or % can hide one from the view.
	sieve, exact *sieve
	// hosts holds the learnt hosts and the short names of their machines.
	hosts wordSet
	// numbers holds the literals that a JSON number can be equal to.
	numbers      map[string]bool
	kept, remove map[digest]bool
	// placedAccounts holds the learnt accounts that Keep does not name. A review
	// keeps such a name as a word, which must not keep it in a home path.
	placedAccounts wordSet
}

// The ids of known values in a sieve are negative, unlike those of rules.
const (
	knownLiteral = -1 - iota
	knownSecret
	knownHost
	knownMachine
	knownAccount
	knownClippedAccount
	knownKeep
)

// minNumber is the length from which a literal is also looked for among JSON
// numbers. A shorter one would hit steps and counts by chance.
const minNumber = 6

func compile(options Options) *knowledge {
	k := &knowledge{hosts: wordSet{}, placedAccounts: wordSet{}, numbers: map[string]bool{}, kept: digests(options.Kept), remove: digests(options.Remove)}
	var anchors []anchor
	add := func(id int, anyCase bool, texts ...string) {
		for _, text := range texts {
			anchors = append(anchors, anchor{text, anyCase, id})
		}
	}
	for _, literal := range options.Literals {
		add(knownLiteral, false, spellings(literal)...)
		if len(literal) >= minNumber && digits.all([]byte(literal)) {
			k.numbers[literal] = true
		}
	}
	for _, secret := range slices.Sorted(maps.Keys(options.Learnt.secrets)) {
		add(knownSecret, false, spellings(secret)...)
	}
	k.exact = newSieve(anchors)
	for _, host := range slices.Sorted(maps.Keys(options.Learnt.hosts)) {
		add(knownHost, true, host)
		k.hosts[host] = true
		if machine := machineName(host); machine != "" {
			add(knownMachine, true, machine)
			k.hosts[machine] = true
		}
	}
	for _, account := range slices.Sorted(maps.Keys(options.Learnt.accounts)) {
		add(knownAccount, true, account)
		k.placedAccounts[account] = !slices.ContainsFunc(options.Keep, func(value string) bool { return strings.EqualFold(value, account) })
		if len(account) > ownerColumn && dotted.all([]byte(account)) {
			add(knownClippedAccount, true, account[:ownerColumn], account[:ownerColumn-1]+"+")
		}
	}
	for _, value := range options.Keep {
		add(knownKeep, false, spellings(value)...)
		k.kept[digestOf(value)] = true
		if strings.Contains(value, ".") {
			k.kept[digestOf(strings.ToLower(strings.TrimPrefix(value, "@")))] = true
		}
	}
	k.sieve = newSieve(append(anchors, ruleAnchors()...))
	return k
}

func digests(list []string) map[digest]bool {
	set := map[digest]bool{}
	for _, text := range list {
		if sum, err := hex.DecodeString(text); err == nil && len(sum) == len(digest{}) {
			set[digest(sum)] = true
		}
	}
	return set
}

// spellings returns the forms that a value can have in a view or its source.
func spellings(value string) []string {
	// A last backslash cannot be told from the start of the escape that follows it.
	value = strings.TrimRight(strings.ToValidUTF8(value, "\ufffd"), `\`)
	if strings.TrimSpace(value) == "" {
		return nil
	}
	var v view
	v.set([]byte(value))
	forms := []string{value, string(v.text), strings.ReplaceAll(value, " ", "+"), norm.NFC.String(value), norm.NFD.String(value)}
	slices.Sort(forms)
	return slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return strings.TrimSpace(form) == "" })
}

// decide gives a span its verdict. A decision on a value beats one on its mail
// domain, and of two on the same thing the one to remove it wins.
func (k *knowledge) decide(s *span, written []byte, sheltered bool) {
	if s.kind == kindLiteral {
		return
	}
	reviewable := kinds[s.kind].flagged
	if reviewable {
		s.verdict = flagged
	}
	if len(k.kept)+len(k.remove) == 0 {
		return
	}
	decided := func(sums ...digest) bool {
		if reviewable && slices.ContainsFunc(sums, func(sum digest) bool { return k.remove[sum] }) {
			s.verdict = replaced
		} else if i := slices.IndexFunc(sums, func(sum digest) bool { return k.kept[sum] }); i >= 0 {
			s.verdict, s.keptBy = kept, sums[i]
		} else {
			return false
		}
		return true
	}
	own := digestOf(s.value)
	switch {
	case s.kind == kindUser && !sheltered && k.placedAccounts.has(written):
	case decided(own, digestOf(string(written))):
	case s.kind == kindEmail && decided(digestOf(s.value[strings.LastIndexByte(s.value, '@')+1:])):
	case sheltered:
		// A reader of the release has only digests, so it is the match's own that counts.
		s.verdict, s.keptBy = kept, own
	}
}

// knownValue handles an occurrence of a known value in the view.
func (m *matcher) knownValue(id, start, end int) {
	if touchesMarker(m.text, start, end) {
		return
	}
	switch id {
	case knownLiteral:
		m.addAs(ruleLiteral, kindLiteral, start, end)
	case knownSecret:
		m.addAs(ruleLearntSecret, kindCredential, start, end)
	case knownHost, knownMachine:
		m.learntHost(start, end, id == knownMachine)
	case knownAccount:
		m.learntAccount(start, end)
	case knownClippedAccount:
		if m.inProcessList(start, end) {
			m.addAs(ruleLearntUser, kindUser, start, end)
		}
	case knownKeep:
		m.sheltered = append(m.sheltered, [2]int{start, end})
	}
}

// knownValueInSource handles an occurrence of a literal or secret in the source.
func (m *matcher) knownValueInSource(id, start, end int) {
	if touchesMarker(m.source, start, end) {
		return
	}
	written := m.source[start:end]
	s := span{start: escapeStart(m.source, start), end: end, kind: kindLiteral, rule: ruleLiteral, value: string(written)}
	if id == knownSecret {
		s.kind, s.rule = kindCredential, ruleLearntSecret
	}
	s.replacement = kinds[s.kind].marker
	m.known.decide(&s, written, false)
	m.spans = append(m.spans, s)
}

// escapeStart returns the start of the JSON escape that offset i lies in, or else i.
func escapeStart(text []byte, i int) int {
	letter := i
	if digits := hexDigits.skipBack(text, i, 3); at(text, digits-1) == 'u' && hexDigits.skipUpTo(text, digits, 4) == digits+4 {
		letter = digits - 1
	}
	run := letter - backslashes.skipBack(text, letter, 64)
	if run == 0 || strings.IndexByte(`"/bfnrtu\`, text[letter]) < 0 {
		return i
	}
	if run%2 == 1 {
		return letter - 1
	}
	return i
}

var (
	wordChars    = allBut("\"'`\\")
	subwordChars = allBut("\"'`\\=:@&,;()[]{}<>")
)

// reviewedWords finds the values that a review removed where no name flags
// them. Only their digests are known, so it tries each word that could be one.
func (m *matcher) reviewedWords() {
	for _, set := range [...]*charset{wordChars, subwordChars} {
		for i := 0; i < len(m.text); i++ {
			start := i
			i = set.skip(m.text, i)
			word := bytes.TrimRight(m.text[start:i], ".,")
			if len(word) < minPassword || len(word) > maxJudged || set == wordChars && subwordChars.all(word) {
				continue
			}
			if (digits.any(word) || len(word) >= minCredible) && m.known.remove[digestOf(string(word))] &&
				!isMailDomain(word[bytes.LastIndexByte(word, '@')+1:]) {
				m.addAs(ruleReviewed, kindPossibleCredential, start, start+len(word))
			}
		}
	}
}
