package redact

import "bytes"

// judge decides on a value by the role of its name.
func (m *matcher) judge(role role, v value) {
	if role == cookieRole {
		m.cookies(v)
		return
	}
	if start := m.skipScheme(v.start); start > v.start {
		v = m.afterScheme(start)
	} else if role == headerRole {
		v = m.afterOwnScheme(v)
	}
	text := m.text[v.start:min(v.end, v.start+maxJudged)]
	if len(text) < minPassword || m.hasSpace(v) {
		return
	}
	if role == headerRole {
		m.rule = ruleHeader
	}
	literal, credible := v.quoted || v.setting, isCredible(text)
	switch {
	case !literal && isExpression(text):
	case credible && role == suspectRole:
		if len(text) >= 20 && !isUUID(text) && (literal || !symbols.any(text)) {
			m.addValue(kindPossibleCredential, v)
		}
	case credible:
		m.addValue(kindCredential, v)
	case role < secretRole || isStandIn(text) || isDummy(text) || isReference(text):
	case role == headerRole && literal && len(text) >= 8 && !contains(text, "=\"") && (digits.any(text) || !isWordy(text)):
		m.addValue(kindCredential, v)
	case isPasswordLike(role, text, literal):
		m.addValue(kindPossibleCredential, v)
	}
}

// hasSpace reports whether a value holds white space that was not percent-encoded.
func (m *matcher) hasSpace(v value) bool {
	for i := v.start; i < v.end; i++ {
		if m.text[i] <= ' ' && m.percentDepth(i) == 0 {
			return true
		}
	}
	return false
}

var hexNumberChars = chars(digitChars + "abcdefABCDEF_uUlL")

// isExpression reports whether a value without quotes is more likely code than data.
func isExpression(text []byte) bool {
	switch {
	case has(text, 0, "0x") && hexNumberChars.all(text[2:]), text[0] == '*' || text[0] == '!':
		return true
	case dotted.all(text) && !digits[text[0]] && (contains(text, ".") || contains(text, "_")):
		return oddness(text) < 50
	}
	return len(text) < 24 && alnum.all(text) && oddness(text) < 45 && len(text) >= minCredible && !isScrambled(text)
}

// isPasswordLike reports whether a value that is not credible might still be somebody's secret.
func isPasswordLike(role role, text []byte, literal bool) bool {
	mixed := digits.any(text) && letters.any(text)
	if role == passwordRole {
		return literal || mixed && !contains(text, ".") && !contains(text, "_") && !endsIn(text, "password1", "password2")
	}
	long := len(text) >= minCredible && alnum.all(text) && (!isMixed(text) || !isWordy(text))
	return literal && len(text) >= 8 && (mixed || long || oddness(text) >= 45 && isMixed(text) && urlSafe.all(text))
}

// addValue reports a value, with the rest of it if only its start was judged.
func (m *matcher) addValue(kind kind, v value) {
	if v.end <= m.longValueEnd[kind] {
		return
	}
	if v.end-v.start >= maxJudged-3 { // less what was trimmed
		v.end = bareValue.skip(m.text, v.end)
		m.longValueEnd[kind] = v.end
	}
	m.add(kind, v.start, v.end)
}

var schemes = words("bearer basic token bot apikey api-key key negotiate ntlm oauth jwt ssws sso-key aws4-hmac-sha256")

// skipScheme returns the offset past a word such as Bearer at i, or else i.
func (m *matcher) skipScheme(i int) int {
	end := urlSafe.skipUpTo(m.text, i, 16)
	if next := blanks.skipUpTo(m.text, end, 4); next > end && schemes.has(m.text[i:end]) {
		return next
	}
	return i
}

// afterScheme returns the value that follows a scheme, at i.
func (m *matcher) afterScheme(i int) value {
	if (has(m.text, i, `'"`) || has(m.text, i, `"'`)) && alnum[at(m.text, i+2)] { // a shell joins the two strings
		i += 2
	}
	end := i
	if id := digits.skipUpTo(m.text, i, 10); id > i && at(m.text, id) == '|' { // Laravel's id|token
		end = id + 1
	}
	end = bareValue.skipUpTo(m.text, end, maxJudged)
	return value{start: i, end: i + len(bytes.TrimRight(m.text[i:end], ".")), setting: true}
}

// afterOwnScheme returns the credible value after a scheme of a service's own, such as Client-ID, or else v.
func (m *matcher) afterOwnScheme(v value) value {
	end := urlSafe.skipUpTo(m.text, v.start, 24)
	if scheme := m.text[v.start:end]; at(m.text, end) != ' ' || !uppers[at(scheme, 0)] || digits.any(scheme) || len(scheme) >= minCredible && !isWordy(scheme) {
		return v
	}
	if rest := m.afterScheme(end + 1); isCredible(m.text[rest.start:rest.end]) {
		return rest
	}
	return v
}

var (
	cookieValue  = allBut("\"'`\\,;<>")
	cookieJSON   = allBut(";")
	sessionWords = []string{"session", "sessionid", "sessid", "sid", "token", "auth", "jwt"}
)

// cookies replaces the values of a Cookie header that can identify a session.
func (m *matcher) cookies(v value) {
	m.rule = ruleHeader
	i := v.start
	if i < m.cookieEnd {
		return
	}
	for {
		name := dotted.skip(m.text, i)
		start := name + 1
		if name > i && i > v.start && at(m.text, name) == ';' { // has no value
			i = blanks.skip(m.text, start)
			m.cookieEnd = name
			continue
		}
		if name == i || at(m.text, name) != '=' || at(m.text, start) == '=' {
			break
		}
		if at(m.text, start) == '"' && alnum[at(m.text, start+1)] {
			start++
		}
		end := m.skipValue(cookieValue, start, len(m.text), m.percentDepth(name))
		text := m.text[start:end]
		if isCredible(text) || endsIn(m.text[i:name], sessionWords...) && len(text) >= 8 && !isWordy(text) && !isStandIn(text) && urlSafe.all(text) {
			m.add(kindCredential, start, end)
		}
		if m.cookieEnd = end; start > name+1 && at(m.text, end) == '"' {
			end++
		}
		if at(m.text, start) == '{' { // holds JSON
			end = cookieJSON.skipUpTo(m.text, end, maxJudged)
		}
		if at(m.text, end) != ';' {
			return
		}
		i = blanks.skip(m.text, end+1)
	}
	if i == v.start {
		m.judge(credibleRole, v) // a bare value
	}
}
