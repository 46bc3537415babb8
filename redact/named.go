package redact

import "bytes"

// value is the place of a value that follows a name.
type value struct {
	start, end int
	quoted     bool
	// setting means that the value is surely no variable of a program: it is in a header, a URL or NAME=value.
	setting bool
}

// link says how a name is tied to what follows it.
type link uint8

const (
	unlinked link = iota
	assigned      // NAME=value, "name": "value", <name>value
	listed        // ("name", "value"), name("value")
	spaced        // --name value
)

var (
	// bareValue ends at what closes a value in code, a shell or a URL, and shellWord only at what a shell needs quoted.
	bareValue  = allBut("\"'`\\,;&|()[]{}<>")
	queryValue = allBut("\"'`\\,;&|()[]{}<>#")
	shellWord  = allBut("\"'`\\")
	symbols    = chars("!#$%*@^?")

	urlSecretNames = words("key auth sig x-amz-signature x-goog-signature pass")
)

// namedValue reads the name around an anchor and judges the value after it.
func (m *matcher) namedValue(start, _ int) int {
	end := dotted.skipUpTo(m.text, start, maxName)
	next, how := m.link(end)
	if how == unlinked {
		return end
	}
	start = dotted.skipBack(m.text, start, maxName)
	name := m.text[max(start, end-maxName):end]
	role := roleOf(name)
	inQuery := (at(m.text, start-1) == '?' || at(m.text, start-1) == '&') && at(m.text, end) == '='
	if inQuery && urlSecretNames.has(name) {
		role = secretRole
	}
	if how == listed {
		role = role.inList()
	}
	if role < suspectRole || role == loginRole || m.closesString(start, end, next) {
		return end
	}
	v, ok := m.readValue(next, how, inQuery, m.percentDepth(end))
	if !ok {
		return end
	}
	v.setting = how == assigned && (inQuery || !lowers.any(name) && next == end+1 || role >= cookieRole && at(m.text, end) == ':') ||
		how == spaced && name[0] == '-'
	if inQuery {
		m.rule = ruleURLSecret
	}
	if how == spaced && !v.setting {
		m.spacedValue(role, start, name, v)
	} else {
		m.judge(role, v)
	}
	return end
}

// closesString reports whether the quote at next ends the string that holds the name, as in "TOKEN="+token.
func (m *matcher) closesString(nameStart, nameEnd, next int) bool {
	quote := at(m.text, nameStart-1)
	return quotes[quote] && at(m.text, nameEnd) != quote && at(m.text, next) == quote && !alnum[at(m.text, next+1)] &&
		m.quoteDepth(next) == m.quoteDepth(nameStart-1)
}

// link reads what ties the name that ends at i to a value, and returns the offset after it.
func (m *matcher) link(i int) (int, link) {
	text := m.text
	quoted := quotes[at(text, i)]
	if quoted {
		i++
		if at(text, i) == ']' {
			i++
		}
	}
	if value := m.pairValue(i); value > 0 {
		return value, assigned
	}
	j := blanks.skipUpTo(text, i, 64)
	switch c, next := at(text, j), at(text, j+1); {
	case c == '=' && next == '=', c == '!' && next == '=':
		return j + 2, listed
	case c == '=' && next == '>', (c == ':' || c == '?') && next == '=', c == ':' && next == '-' && j == i:
		return j + 2, assigned
	case c == ':' && next != ':':
		return m.skipType(j + 1), assigned
	case c == '=', c == '>' && j == i:
		return j + 1, assigned
	case c == ',' && quoted, c == '(' && j == i:
		return j + 1, listed
	case j > i && has(text, j, "string = "):
		return j + len("string ="), assigned
	case j > i:
		return j, spaced
	}
	return i, unlinked
}

// pairValue returns the offset past `, "value":`, ` value=` or a line `value:` at i, or 0.
func (m *matcher) pairValue(i int) int {
	j := pairGap.skipUpTo(m.text, i, 64)
	if j == i || !hasFold(m.text, j, "value") {
		return 0
	}
	if j += len("value"); quotes[at(m.text, j)] {
		j++
	}
	if c := at(m.text, j); c != ':' && c != '=' {
		return 0
	}
	return j + 1
}

var (
	pairGap   = chars(" \t\r\n,\"'")
	typeChars = chars(letterChars + "[]|.& ")
)

// skipType passes the annotation in `name: str = "value"`.
func (m *matcher) skipType(i int) int {
	if end := typeChars.skipUpTo(m.text, i, 32); at(m.text, end-1) == ' ' && has(m.text, end, "= ") {
		return end + 1
	}
	return i
}

var (
	blockSigns = chars("|>-+")
	wrappers   = []string{"SecretStr(", "Secret(", "[]byte(", "<![CDATA[", "[", "("}
)

// readValue finds the extent of the value at or after i. A delimiter counts
// only if it is percent-encoded no more than depth times, like the name's own.
func (m *matcher) readValue(i int, how link, inQuery bool, depth int) (value, bool) {
	text := m.text
	i = blanks.skipUpTo(text, i, 64)
	if end := blockSigns.skipUpTo(text, i, 2); how != spaced && (at(text, end) == '\n' || at(text, end) == '\r') {
		// The value may be on the next line, if that is indented and holds nothing else.
		next := spaces.skipUpTo(text, end, 80)
		after := at(text, bareValue.skipUpTo(text, next, maxJudged))
		if !blanks[at(text, next-1)] || !quotes[at(text, next)] && after > '\r' && after != '"' {
			return value{}, false
		}
		i = next
	}
	for _, wrapper := range wrappers {
		if has(text, i, wrapper) && how != spaced {
			i = spaces.skipUpTo(text, i+len(wrapper), 80)
			break
		}
	}
	if prefix := lowers.skipUpTo(text, i, 2); prefix > i && quotes[at(text, prefix)] && stringPrefixes.has(text[i:prefix]) {
		i = prefix
	}
	if quotes[at(text, i)] && !inQuery {
		return m.quotedValue(i)
	}
	if how == listed {
		return value{}, false
	}
	set := bareValue
	if inQuery {
		set = queryValue
	}
	end := m.skipValue(set, i, maxJudged, depth)
	if symbols.any(text[i:end]) && !contains(text[i:end], "==") && !inQuery && how == assigned && !blanks[at(text, i-1)] {
		end = m.skipValue(shellWord, i, maxJudged, depth) // a generated password has brackets too
	}
	if c := at(text, end); c == '(' || c == '[' {
		return value{}, false
	}
	return value{start: i, end: i + len(bytes.TrimRight(text[i:end], ".:"))}, end > i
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

// spacedValue judges a value that only white space ties to its name, as in a
// netrc file, a Dockerfile or a sentence.
func (m *matcher) spacedValue(role role, nameStart int, name []byte, v value) {
	line := lineBefore(m.text, nameStart, 120)
	netrc := role == passwordRole && (contains(line, "login ") || blanks.all(line) && contains(m.text[max(0, nameStart-120):nameStart], "login "))
	switch {
	case role == cookieRole || role == headerRole:
	case netrc:
		v.setting = true
		m.judge(role, v)
	case role >= secretRole && (!lowers.any(name) || contains(name, "_") || endsIn(name, "bearer", "_authtoken")):
		if isCredible(m.text[v.start:v.end]) {
			m.addValue(kindCredential, v)
		}
	default:
		m.nearbyValue(role, v)
	}
}

var fillers = words("is was are now to as of for the my new set be here")

// nearbyValue flags a random-looking word shortly after a secret-sounding one: "the token is ...".
func (m *matcher) nearbyValue(role role, v value) {
	for range 3 {
		if v.quoted || !fillers.has(m.text[v.start:v.end]) {
			break
		}
		next := v.end
		if at(m.text, next) == ':' {
			next++
		}
		var ok bool
		if v, ok = m.readValue(next, spaced, false, 0); !ok {
			return
		}
	}
	if word := m.text[v.start:v.end]; len(word) >= 20 && blobChars.all(bytes.TrimRight(word, "=")) && (role >= secretRole || !uuidChars.all(word)) {
		m.judge(suspectRole, v)
	}
}
