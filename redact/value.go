package redact

import "bytes"

// value is the place of a value that follows a name.
type value struct {
	start, end int
	quoted     bool
	// setting means that the value is surely no variable of a program: it is in a header, a URL or NAME=value.
	setting bool
}

var (
	// bareValue ends at what closes a value in code, a shell or a URL, and shellWord only at what a shell needs quoted.
	bareValue  = allBut("\"'`\\,;&|()[]{}<>")
	queryValue = allBut("\"'`\\,;&|()[]{}<>#")
	shellWord  = allBut("\"'`\\")
	symbols    = chars("!#$%*@^?")
)

var (
	blockSigns = chars("|>-+")
	wrappers   = []string{"SecretStr(", "Secret(", "[]byte(", "<![CDATA[", "[", "(", "“", "‘"}
)

// readValue finds the extent of the value of a name, at or after i.
func (m *matcher) readValue(i int, n name) (value, bool) {
	i = blanks.skipUpTo(m.text, i, 64)
	if n.link != spaced {
		if i = m.skipToValue(i); i < 0 {
			return value{}, false
		}
	}
	if prefix := lowers.skipUpTo(m.text, i, 2); quotes[at(m.text, prefix)] && stringPrefixes.has(m.text[i:prefix]) {
		i = prefix
	}
	switch {
	case quotes[at(m.text, i)] && !n.inQuery:
		return m.quotedValue(i)
	case n.link == listed:
		return value{}, false
	}
	return m.unquotedValue(i, n)
}

// skipToValue passes what wraps a value, or puts it on the next line. It returns -1 if no value follows.
func (m *matcher) skipToValue(i int) int {
	if end := blockSigns.skipUpTo(m.text, i, 2); at(m.text, end) == '\n' || at(m.text, end) == '\r' {
		// The next line must be indented and hold nothing else.
		i = spaces.skipUpTo(m.text, end, 80)
		after := at(m.text, bareValue.skipUpTo(m.text, i, maxJudged))
		if !blanks[at(m.text, i-1)] || !quotes[at(m.text, i)] && after > '\r' && after != '"' {
			return -1
		}
	}
	for _, wrapper := range wrappers {
		if has(m.text, i, wrapper) {
			return spaces.skipUpTo(m.text, i+len(wrapper), 80)
		}
	}
	return i
}

func (m *matcher) unquotedValue(i int, n name) (value, bool) {
	set, depth := bareValue, m.percentDepth(n.end)
	if n.inQuery {
		set = queryValue
	}
	end := m.skipValue(set, i, maxJudged, depth)
	if sign := bytes.LastIndexByte(m.text[i:end], '@'); sign >= 0 {
		// In x-access-token:password@host/path the value ends before the host.
		if host, hostEnd := readHost(m.text, i+sign+1); has(m.text, n.start-3, "://") || at(m.text, hostEnd) == '/' && isMailDomain(host) {
			end = i + sign
		}
	}
	text := m.text[i:end]
	whole := len(text) >= minCredible && !symbols.any(text)
	// In an env file nothing but white space ends a generated password.
	if wide := m.skipValue(shellWord, i, maxJudged, depth); n.inEnv && !whole && at(m.text, i-1) == '=' && end > i &&
		!contains(m.text[end:wide], "=") && isCredible(m.text[i:wide]) && oddness(m.text[i:wide]) >= 55 {
		return value{start: i, end: wide}, true
	}
	if c := at(m.text, end); (c == '(' || c == '[') && (!whole || oddness(text) < 50) {
		return value{}, false // a call or an index
	}
	return value{start: i, end: i + len(bytes.TrimRight(text, ".:"))}, end > i
}

var stringPrefixes = words("b r u f rb br")

func (m *matcher) quotedValue(open int) (value, bool) {
	if m.text[open] == at(m.text, open+1) && m.text[open] == at(m.text, open+2) {
		open += 2
	}
	end, closed := m.closeQuote(open, maxJudged)
	if !closed {
		// Cut off or long: take the first word, and leave the rest to the check that accepts it.
		end = shellWord.skipUpTo(m.text, open+1, maxJudged)
		if scheme := m.skipScheme(open + 1); scheme > open+1 {
			end = shellWord.skipUpTo(m.text, scheme, maxJudged)
		}
	}
	end = open + 1 + len(bytes.TrimRight(m.text[open+1:end], " \r\n"))
	return value{start: open + 1, end: end, quoted: true}, end > open+1
}
