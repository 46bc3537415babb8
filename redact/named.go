package redact

import (
	"bytes"
	"unicode/utf8"

	"github.com/handoff-dataset/handoff-dataset/internal/redaction/ascii"
)

// link says how a name is tied to what follows it.
type link uint8

const (
	unlinked link = iota
	assigned      // NAME=value, "name": "value"
	tagged        // <name>value</name>
	listed        // ("name", "value"), name("value")
	spaced        // --name value
)

// urlSecretNames name a secret in a query, and only there.
var urlSecretNames = words("key auth sig tkn x-amz-signature x-goog-signature pass")

// name is a secret-sounding name in a text.
type name struct {
	start, end int
	text       []byte
	role       role
	link       link
	// inQuery means that it is a parameter of a URL, and inEnv that it is written NAME=.
	inQuery, inEnv bool
}

// namedValue reads the name around an anchor and judges the value after it.
func (m *matcher) namedValue(anchor, _ int) int {
	end := dotted.SkipUpTo(m.Text, anchor, maxName)
	next, how := m.link(end)
	if how == unlinked {
		return end
	}
	n := m.readName(anchor, end, how)
	if n.role < suspectRole || m.closesString(n.start, end, next) {
		return end
	}
	v, ok := m.readValue(next, n)
	if !ok || how == tagged && !m.closesTag(n, v) || isFingerprint(n.text, m.Text[v.start:v.end]) {
		return end
	}
	v.setting = n.inQuery || n.inEnv || how == tagged || n.role >= cookieRole && at(m.Text, end) == ':' || how == spaced && n.text[0] == '-'
	if n.inQuery {
		m.rule = ruleURLSecret
	}
	if how == spaced && !v.setting {
		m.spacedValue(n, v)
	} else {
		m.judge(n.role, v)
	}
	return max(end, m.laterValues(n, v))
}

var listGap = ascii.Of(" \t\r\n,\"'")

// laterValues judges what follows the first value where a name has several: the
// rest of a list of keys, or the password in auth=("user", "password"). It returns how far it read a list.
func (m *matcher) laterValues(n name, v value) (end int) {
	if v.quoted && endsIn(n.text, "auth") && at(m.Text, v.start-2) == '(' && at(m.Text, v.end+1) == ',' {
		if password, ok := m.readValue(v.end+2, name{link: listed}); ok {
			m.judge(credibleRole, password)
		}
	}
	for n.role >= credibleRole && endsIn(n.text, "keys", "tokens", "secrets", "passwords") && isCredible(m.Text[v.start:v.end]) {
		next := listGap.SkipUpTo(m.Text, m.nextLine(listEnd.SkipUpTo(m.Text, v.end, 2)), 80)
		if has(m.Text, next, "- ") {
			next = listGap.SkipUpTo(m.Text, next+1, 4)
		} else if !contains(m.Text[v.end:next], ",") {
			break
		}
		v = value{start: next, end: keyChars.SkipUpTo(m.Text, next, maxJudged)}
		if v.end = padding.SkipUpTo(m.Text, v.end, 2); bareValue[at(m.Text, v.end)] || !isCredible(m.Text[v.start:v.end]) || has(m.Text, v.end+1, ":") {
			break
		}
		m.addValue(kindCredential, v)
		end = v.end
	}
	return end
}

var (
	listEnd  = ascii.Of(",\"'")
	keyChars = ascii.Of(alnumChars + "_-+/.")
)

func (m *matcher) readName(anchor, end int, how link) name {
	start := max(dotted.SkipBack(m.Text, anchor, maxName), end-maxName)
	n := name{start: start, end: end, text: m.Text[start:end], link: how}
	if has(m.Text, start-1, markerPrefix) {
		return n
	}
	n.role = roleOf(n.text)
	if at(m.Text, end) == '=' && how == assigned {
		n.inQuery = at(m.Text, start-1) == '?' || at(m.Text, start-1) == '&'
		n.inEnv = !n.inQuery && !lowers.Any(n.text)
	}
	switch {
	case n.inQuery && (urlSecretNames.has(n.text) || string(n.text) == "Signature"): // as S3 and CloudFront spell it
		n.role = secretRole
	case n.role == suspectRole && at(m.Text, start-1) == ' ' && how != spaced: // API key: ...
		n.role = max(n.role, min(credibleRole, roleOf(m.Text[letters.SkipBack(m.Text, start-1, 16):end])))
	}
	if how == listed {
		n.role = n.role.inList()
	}
	return n
}

// isFingerprint reports whether a value names a public key, as GPG_KEY does in the environment of Docker's Python images.
func isFingerprint(name, value []byte) bool {
	return len(value) == 40 && hexDigits.All(value) && endsIn(name, "gpg_key")
}

// closesTag reports whether a value lies in an XML element, and does not just follow a placeholder such as <token>.
func (m *matcher) closesTag(n name, v value) bool {
	after := spaces.SkipUpTo(m.Text, v.end, maxName)
	return at(m.Text, n.start-1) != '/' && (has(m.Text, after, "</") || has(m.Text, after, "]]>"))
}

// closesString reports whether the quote at next ends the string that holds the name, as in "TOKEN="+token.
func (m *matcher) closesString(nameStart, nameEnd, next int) bool {
	quote := at(m.Text, nameStart-1)
	return quotes[quote] && at(m.Text, nameEnd) != quote && at(m.Text, next) == quote && !alnum[at(m.Text, next+1)] &&
		m.QuoteDepth(next) == m.QuoteDepth(nameStart-1)
}

// link reads what ties the name that ends at i to a value, and returns the offset after it.
func (m *matcher) link(i int) (int, link) {
	text := m.Text
	quoted := quotes[at(text, i)]
	if quoted {
		i++
		if at(text, i) == ']' {
			i++
		}
	}
	if has(text, i, "**") || has(text, i, "[] =") { // Markdown, or an array in C
		i += 2
	}
	if value := m.pairValue(i); value > 0 {
		return value, assigned
	}
	if value := m.fallbackValue(i, quoted); value > 0 {
		return value, listed
	}
	j := blanks.SkipUpTo(text, i, 64)
	switch c, next := at(text, j), at(text, j+1); {
	case c == '=' && next == '=', c == '!' && next == '=':
		return j + 2, listed
	case c == '=' && next == '>', (c == ':' || c == '?') && next == '=', c == ':' && next == '-' && j == i:
		return j + 2, assigned
	case c == ':' && next != ':':
		return m.skipType(j + 1), assigned
	case c == '=':
		return j + 1, assigned
	case c == '>' && j == i:
		return j + 1, tagged
	case c == ',' && quoted, c == '(' && j == i:
		return j + 1, listed
	case j > i && has(text, j, "string = "):
		return j + len("string ="), assigned
	case j > i && c == '|' && next == ' ': // a table
		return j + 1, spaced
	case c >= utf8.RuneSelf && has(text, j, "│ "):
		return j + len("│"), spaced
	case c >= utf8.RuneSelf && has(text, j, "："):
		return j + len("："), assigned
	case j > i:
		return j, spaced
	}
	return i, unlinked
}

// fallbackValue returns the offset of the default that code gives to the
// setting named before i: getenv("NAME") or "value", ("--name", default="value"). Otherwise it returns 0.
func (m *matcher) fallbackValue(i int, quoted bool) int {
	if quoted && at(m.Text, i) == ',' {
		// Other keyword arguments may come first.
		if arguments := argumentChars.SkipUpTo(m.Text, i, 64); endsIn(m.Text[i:arguments], "default=") {
			return arguments
		}
		return 0
	}
	if at(m.Text, i) == ')' {
		i++
	}
	if has(m.Text, i, " or ") || has(m.Text, i, " || ") || has(m.Text, i, " ?? ") {
		if i += len(" or "); quotes[at(m.Text, i)] {
			return i
		}
	}
	return 0
}

// pairValue returns the offset past `, "value":`, ` value=`, a line `value:` or `</name><value>` at i, or 0.
func (m *matcher) pairValue(i int) int {
	if has(m.Text, i, "</name>") || has(m.Text, i, "</key>") {
		j := spaces.SkipUpTo(m.Text, m.nextLine(letters.Skip(m.Text, i+2)+1), 64)
		if has(m.Text, j, "<value>") || has(m.Text, j, "<string>") {
			return letters.Skip(m.Text, j+1) + 1
		}
	}
	j := listGap.SkipUpTo(m.Text, m.nextLine(i), 64)
	if j == i || !hasFold(m.Text, j, "value") {
		return 0
	}
	if j += len("value"); quotes[at(m.Text, j)] {
		j++
	}
	if c := at(m.Text, j); c != ':' && c != '=' {
		return 0
	}
	return j + 1
}

var (
	argumentChars = ascii.Of(alnumChars + "_=, \t\r\n")
	typeChars     = ascii.Of(letterChars + "[]|.& ")
)

// skipType passes the annotation in `name: str = "value"`.
func (m *matcher) skipType(i int) int {
	start := i
	if has(m.Text, i, " &'static") {
		start += len(" &'static")
	}
	if end := typeChars.SkipUpTo(m.Text, start, 32); at(m.Text, end-1) == ' ' && has(m.Text, end, "= ") {
		return end + 1
	}
	return i
}

// spacedValue judges a value that only white space ties to its name, as in a
// netrc file, a Dockerfile or a sentence.
func (m *matcher) spacedValue(n name, v value) {
	role, line := n.role, lineBefore(m.Text, n.start, 120)
	netrc := role == passwordRole && (contains(line, "login ") || has(line, 0, "machine ") || gutterChars.All(line) && contains(m.Text[max(0, n.start-120):n.start], "login "))
	switch {
	case role == headerRole && v.quoted && m.skipScheme(v.start) > v.start: // nginx, Apache
		m.judge(role, v)
	case role == cookieRole || role == headerRole:
	case netrc:
		v.setting = true
		m.judge(role, v)
	case role >= credibleRole && (!lowers.Any(n.text) || contains(n.text, "_") || endsIn(n.text, "bearer", "authtoken", "requirepass")):
		if isCredible(m.Text[v.start:v.end]) {
			m.addValue(kindCredential, v)
		}
	default:
		m.nearbyValue(role, v)
	}
}

var fillers = words("is was are now to as of for the my new set be here provided given")

// nearbyValue flags a random-looking word shortly after a secret-sounding one: "the token is ...".
func (m *matcher) nearbyValue(role role, v value) {
	for range 3 {
		if v.quoted || !fillers.has(m.Text[v.start:v.end]) {
			break
		}
		next := v.end
		if at(m.Text, next) == ':' {
			next++
		}
		var ok bool
		if v, ok = m.readValue(next, name{end: next, link: spaced}); !ok {
			return
		}
	}
	if word := m.Text[v.start:v.end]; len(word) >= 20 && blobChars.All(bytes.TrimRight(word, "=")) && (role >= secretRole || !uuidChars.All(word)) {
		m.judge(suspectRole, v)
	}
}
