package redact

import "bytes"

// loginOption matches curl's -u user:password.
func (m *matcher) loginOption(_, end int) int {
	start := end
	if c := at(m.Text, end); c == ' ' || c == '=' {
		start++
	} else if m.Text[end-1] != 'u' {
		return end
	}
	if quotes[at(m.Text, start)] {
		start++
	}
	m.login(start, shellWord.SkipUpTo(m.Text, start, 2*maxJudged))
	return end
}

// groupedLoginOption matches curl's -u at the end of a group of options such as -sSu.
func (m *matcher) groupedLoginOption(_, start int) int {
	if end := letters.SkipUpTo(m.Text, start, 8); m.Text[end-1] == 'u' && at(m.Text, end) == ' ' {
		m.loginOption(start, end)
	}
	return start
}

// cookieOption matches curl's -b name=value.
func (m *matcher) cookieOption(start, end int) int {
	if contains(m.Text[max(0, start-maxJudged):start+1], "curl ") {
		if v, ok := m.readValue(end, name{end: end, link: spaced}); ok && contains(m.Text[v.start:v.end], "=") {
			m.cookies(v)
		}
	}
	return end
}

// login judges user:password. Without a password the user may be the secret.
func (m *matcher) login(start, end int) {
	colon := bytes.IndexByte(m.Text[start:end], ':')
	if colon < 0 || has(m.Text, start+colon, "://") || slashes.Any(m.Text[start:start+colon]) {
		return
	}
	user, password := m.Text[start:start+colon], m.Text[start+colon+1:end]
	if isCredible(user) && !isCredible(password) && !contains(user, "@") {
		m.add(kindCredential, start, start+colon)
	}
	// Docker's -u takes user:group.
	if len(password) >= minCredible || symbols.Any(password) || digits.Any(password) && letters.Any(password) {
		m.judge(passwordRole, value{start: start + colon + 1, end: end, setting: true})
	}
}

// secretArguments maps a command or call to the option after which it takes a secret, where that has no telling name.
var secretArguments = map[string]string{
	"wandb login": "", "wandb.login(": "key=", "docker login": " -p", "podman login": " -p", "sshpass": " -p", "mysql": " -p", "redis-cli": " -a",
	"twine upload": " -p", "IDENTIFIED BY": "", "BasicAuth(": ",", "DigestAuth(": ",",
}

func (m *matcher) secretArgument(start, end int) int {
	line, _, _ := bytes.Cut(m.Text[end:min(len(m.Text), end+maxJudged)], []byte("\n"))
	option := secretArguments[string(m.Text[start:end])]
	n := bytes.Index(line, []byte(option))
	if n < 0 {
		return end
	}
	i := end + n + len(option)
	for has(m.Text, i, " --") && option == "" && i < end+len(line) {
		i = shellWord.SkipUpTo(m.Text, i+1, maxJudged)
	}
	if v, ok := m.readValue(i, name{end: i, link: spaced}); ok && isCredible(m.Text[v.start:v.end]) && !m.hasSpace(v) {
		m.addValue(kindCredential, v)
	}
	return end
}

// dataSource matches the login in a data source name of Go's MySQL driver: user:password@tcp(host).
func (m *matcher) dataSource(sign, end int) int {
	m.login(bareValue.SkipBack(m.Text, sign, maxJudged), sign)
	return end
}
