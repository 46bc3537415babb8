package redact

import "bytes"

// loginOption matches curl's -u user:password.
func (m *matcher) loginOption(_, end int) int {
	start := end
	if c := at(m.text, end); c == ' ' || c == '=' {
		start++
	} else if m.text[end-1] != 'u' {
		return end
	}
	if quotes[at(m.text, start)] {
		start++
	}
	m.login(start, shellWord.skipUpTo(m.text, start, 2*maxJudged))
	return end
}

// groupedLoginOption matches curl's -u at the end of a group of options such as -sSu.
func (m *matcher) groupedLoginOption(_, start int) int {
	if end := letters.skipUpTo(m.text, start, 8); m.text[end-1] == 'u' && at(m.text, end) == ' ' {
		m.loginOption(start, end)
	}
	return start
}

// cookieOption matches curl's -b name=value.
func (m *matcher) cookieOption(start, end int) int {
	if contains(m.text[max(0, start-maxJudged):start+1], "curl ") {
		if v, ok := m.readValue(end, name{end: end, link: spaced}); ok && contains(m.text[v.start:v.end], "=") {
			m.cookies(v)
		}
	}
	return end
}

// login judges user:password. Without a password the user may be the secret.
func (m *matcher) login(start, end int) {
	colon := bytes.IndexByte(m.text[start:end], ':')
	if colon < 0 || has(m.text, start+colon, "://") || slashes.any(m.text[start:start+colon]) {
		return
	}
	user, password := m.text[start:start+colon], m.text[start+colon+1:end]
	if isCredible(user) && !isCredible(password) && !contains(user, "@") {
		m.add(kindCredential, start, start+colon)
	}
	// Docker's -u takes user:group.
	if len(password) >= minCredible || symbols.any(password) || digits.any(password) && letters.any(password) {
		m.judge(passwordRole, value{start: start + colon + 1, end: end, setting: true})
	}
}

// secretArguments maps a command or call to the option after which it takes a secret, where that has no telling name.
var secretArguments = map[string]string{
	"wandb login": "", "wandb.login(": "key=", "docker login": " -p", "podman login": " -p", "sshpass": " -p", "mysql": " -p", "redis-cli": " -a",
	"twine upload": " -p", "IDENTIFIED BY": "", "BasicAuth(": ",", "DigestAuth(": ",",
}

func (m *matcher) secretArgument(start, end int) int {
	line, _, _ := bytes.Cut(m.text[end:min(len(m.text), end+maxJudged)], []byte("\n"))
	option := secretArguments[string(m.text[start:end])]
	n := bytes.Index(line, []byte(option))
	if n < 0 {
		return end
	}
	i := end + n + len(option)
	for has(m.text, i, " --") && option == "" && i < end+len(line) {
		i = shellWord.skipUpTo(m.text, i+1, maxJudged)
	}
	if v, ok := m.readValue(i, name{end: i, link: spaced}); ok && isCredible(m.text[v.start:v.end]) && !m.hasSpace(v) {
		m.addValue(kindCredential, v)
	}
	return end
}

// dataSource matches the login in a data source name of Go's MySQL driver: user:password@tcp(host).
func (m *matcher) dataSource(sign, end int) int {
	m.login(bareValue.skipBack(m.text, sign, maxJudged), sign)
	return end
}
