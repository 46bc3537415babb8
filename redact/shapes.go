package redact

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/redaction/ascii"
)

// tokenShape describes tokens that have no prefix. Its regex is tried on each long run that holds one of its keywords.
type tokenShape struct {
	Rule
	kind kind
}

func shape(kind kind, name, keywords, regex string) tokenShape {
	return tokenShape{Rule{ID: name, Keywords: strings.Fields(keywords), Regex: regexp.MustCompile(regex)}, kind}
}

var tokenShapes = []tokenShape{
	shape(kindCredential, "authress-key", ".acc_ .acc-", `(?:sc|ext|scauth|authress)_\w+\.\w+\.acc[\w-]+\.[\w+/=-]{30,}`),
	shape(kindCredential, "discord-webhook", "/api/webhooks/", `/api/webhooks/\d{17,}/([\w-]{60,})`),
	shape(kindCredential, "gitlab-token", "_gitlab_session=", `_gitlab_session=(\w{32,})`),
	shape(kindCredential, "mailchimp-key", "-us1 -us2 -us3 -us4 -us5 -us6 -us7 -us8 -us9", `[[:xdigit:]]{32}-us\d\d?\b`),
	shape(kindCredential, "maxmind-key", "_mmk", `\w{6}_\w{29}_mmk\b`),
	shape(kindCredential, "teams-webhook", "/IncomingWebhook/", `/IncomingWebhook/(\w{32}/[\w/-]{36,})`),
	shape(kindCredential, "telegram-token", ":AA", `\d{8,}:AA[\w-]{33}`),
	shape(kindCredential, "terraform-token", ".atlasv1.", `\w{14}\.atlasv1\.[\w=-]{60,}`),
	shape(kindPossibleCredential, "jwt", ".ey", `\bey[\w-]{16,}\.ey[\w/-]{16,}\.[\w/-]*`), // with white space in its JSON
	shape(kindPossibleCredential, "facebook-token", "|", `\b\d{15,16}\|[\w-]{27,}`),
}

// check matches the whole run that it is called in.
func (s tokenShape) check(m *matcher, _, _ int) int {
	run := m.Text[m.runStart:m.runEnd]
	for start, end := range s.secrets(run) {
		if end = start + len(bytes.TrimRight(run[start:end], ".")); !isMadeUp(run[start:end]) {
			m.add(s.kind, m.runStart+start, m.runStart+end)
		}
	}
	return m.runEnd
}

var azureSecretChars = ascii.Of(alnumChars + "_-.~")

// azureSecret matches a client secret of Microsoft Entra ID, once Azure AD: three characters, a digit,
// Q~ and at least 31 more. Dots and tildes fall anywhere in it, so it need not hold a long run.
func (m *matcher) azureSecret(mark, body int) int {
	const head, minBody = 4, 31
	start, end := azureSecretChars.SkipBack(m.Text, mark, head), azureSecretChars.SkipUpTo(m.Text, body, maxJudged)
	if mark-start == head && digits[m.Text[mark-1]] && end-body >= minBody && !isMadeUp(m.Text[body:end]) {
		m.add(kindCredential, start, body+len(bytes.TrimRight(m.Text[body:end], ".")))
		return end
	}
	return body
}
