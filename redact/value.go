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
	blockSigns    = chars("|>-+")
	concatenation = chars(" +")
	wrappers      = []string{"SecretStr(", "Secret(", "Field(default=", "Field(", "String::from(", "[]byte(", "!!str ", "<![CDATA[", "[", "(", "“", "‘"}
)

// readValue finds the extent of the value of a name, at or after i.
func (m *matcher) readValue(i int, n name) (value, bool) {
	i = blanks.skipUpTo(m.text, i, 64)
	if at(m.text, i) == '\\' && m.nextLine(i+1) > i+1 { // the line is continued
		i = blanks.skipUpTo(m.text, m.nextLine(i+1), 64)
	}
	if n.link != spaced {
		if i = m.skipToValue(i); i < 0 {
			return value{}, false
		}
	}
	if prefix := lowers.skipUpTo(m.text, i, 2); quotes[at(m.text, prefix)] && stringPrefixes.has(m.text[i:prefix]) {
		i = prefix
	}
	i = m.skipShellQuoting(i)
	switch {
	case quotes[at(m.text, i)] && !n.inQuery:
		return m.quotedValue(i)
	case n.link == listed:
		return value{}, false
	}
	return m.unquotedValue(i, n)
}

// skipShellQuoting passes what a shell needs before the quote that opens a value: $'value', '"'"'value.
func (m *matcher) skipShellQuoting(i int) int {
	switch {
	case has(m.text, i, "$'"):
		return i + 1
	case has(m.text, i, `'"'"'`):
		return i + 4
	}
	return i
}

// gutterChars make up what diff and cat -n put before a line, and its indentation.
var gutterChars = chars(digitChars + "+- \t")

// nextLine returns the start of the next line if a line ends at i, and else i. It passes a diff's sign or a line number.
func (m *matcher) nextLine(i int) int {
	start := i
	if at(m.text, start) == '\r' {
		start++
	}
	if at(m.text, start) != '\n' {
		return i
	}
	start++
	if c := at(m.text, start); c == '+' || c == '-' && has(m.text, start+1, "  ") {
		return start + 1
	}
	number := blanks.skipUpTo(m.text, start, 8)
	if end := digits.skipUpTo(m.text, number, 7); end > number && at(m.text, end) == '\t' {
		return end + 1
	}
	return start
}

// skipToValue passes what wraps a value, or puts it on the next line. It returns -1 if no value follows.
func (m *matcher) skipToValue(i int) int {
	if end := blockSigns.skipUpTo(m.text, i, 2); at(m.text, end) == '\n' || at(m.text, end) == '\r' {
		// The next line must be indented and hold nothing else.
		line := m.nextLine(end)
		i = spaces.skipUpTo(m.text, line, 80)
		if has(m.text, i, "- ") { // the first of a list
			i += 2
		}
		after := at(m.text, bareValue.skipUpTo(m.text, i, maxJudged))
		if i == line || !blanks[at(m.text, i-1)] || !quotes[at(m.text, i)] && after > '\r' && after != '"' {
			return -1
		}
	}
	for _, wrapper := range wrappers {
		if has(m.text, i, wrapper) {
			return spaces.skipUpTo(m.text, m.nextLine(i+len(wrapper)), 80)
		}
	}
	if start := i + 1; has(m.text, i, `"${`) || has(m.text, i, "${") { // the default in ${OTHER:-value}
		if end := identifier.skipUpTo(m.text, start+bytes.IndexByte(m.text[start:], '{')+1, maxName); has(m.text, end, ":-") {
			return end + 2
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
	if wide := m.passwordEnd(i, end, n); wide > end {
		return value{start: i, end: wide, quoted: true}, true
	}
	if c := at(m.text, end); (c == '(' || c == '[') && (!whole || oddness(text) < 50) {
		return value{}, false // a call or an index
	}
	return value{start: i, end: i + len(bytes.TrimRight(text, ".:"))}, end > i
}

// passwordEnd returns the end of a generated password that has punctuation at
// end, if it fills the rest of its line as in an env, YAML or INI file. Otherwise it returns end.
func (m *matcher) passwordEnd(start, end int, n name) int {
	if n.role != passwordRole || n.inQuery || n.link != assigned || end == start || !shellWord[at(m.text, end)] {
		return end
	}
	wide := shellWord.skipUpTo(m.text, end, maxJudged)
	text, tail := m.text[start:wide], m.text[end:wide]
	endsLine := wide == len(m.text) || m.nextLine(wide) > wide
	if !endsLine || codeClosers[m.text[wide-1]] || contains(tail, "=") || !isCredible(text) || oddness(text) < 50 || !holdsRandomWord(text) {
		return end
	}
	if nextCommand := tail[0] == ';' || tail[0] == '|' || has(tail, 0, "&&"); nextCommand && isCredible(m.text[start:end]) && !holdsRandomWord(tail) {
		return end
	}
	return wide
}

var codeClosers = chars(")]}>,;([{")

// holdsRandomWord reports whether text has a run of letters and digits that is too long and odd for a variable.
func holdsRandomWord(text []byte) bool {
	for i := 0; i < len(text); i++ {
		start := i
		if i = alnum.skip(text, i); i-start >= minPassword && oddness(text[start:i]) >= 50 {
			return true
		}
	}
	return false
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
	if closed && at(m.text, end-1) == ' ' && m.skipScheme(open+1) == end { // "Bearer " + "value"
		if next := concatenation.skipUpTo(m.text, end+1, 3); next > end+1 && contains(m.text[end:next], "+") && quotes[at(m.text, next)] {
			open = next
			end, _ = m.closeQuote(open, maxJudged)
		}
	}
	end = open + 1 + len(bytes.TrimRight(m.text[open+1:end], " \r\n"))
	return value{start: open + 1, end: end, quoted: true}, end > open+1
}
