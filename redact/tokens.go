package redact

import (
	"bytes"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/redaction/ascii"
	"github.com/handoff-dataset/handoff-dataset/internal/redaction/decode"
	"github.com/handoff-dataset/handoff-dataset/internal/redaction/randomness"
)

// tokenFormat describes the tokens of one service. Bodies grow over the years,
// so a match needs only the minimum length, and takes the whole run.
type tokenFormat struct {
	name     string
	prefixes string // separated by spaces
	body     *ascii.Set
	min      int
	// valid is a further check on the body of a token whose prefix proves little.
	valid func(body []byte) bool
}

var (
	paddedBase64 = ascii.Of(alnumChars + "+/=")
	paddedURL    = ascii.Of(alnumChars + "_-=")
)

var tokenFormats = []tokenFormat{
	{name: "anthropic-key", prefixes: "sk-ant-", body: urlSafe, min: 40},
	{name: "openai-key", prefixes: "sk-proj- sk-svcacct- sk-admin-", body: urlSafe, min: 40},
	{name: "openhands-key", prefixes: "sk-oh-", body: urlSafe, min: 20},
	{name: "openrouter-key", prefixes: "sk-or-v1-", body: alnum, min: 32},
	{name: "sk-key", prefixes: "sk-", body: urlSafe, min: 20, valid: isKeyLike},
	{name: "huggingface-token", prefixes: "hf_ api_org_ hf_oauth_", body: alnum, min: 34, valid: isHubToken},
	{name: "github-token", prefixes: "ghp_ gho_ ghu_ ghr_", body: alnum, min: 36},
	{name: "github-token", prefixes: "ghs_", body: dotted, min: 36},
	{name: "github-token", prefixes: "github_pat_", body: identifier, min: 60},
	{name: "gitlab-token", prefixes: "glpat-", body: dotted, min: 20},
	{name: "aws-key-id", prefixes: "AKIA ASIA", body: alnum, min: 16, valid: isAWSKeyID},
	{name: "bedrock-key", prefixes: "ABSK", body: paddedBase64, min: 109},
	{name: "google-key", prefixes: "AIza", body: urlSafe, min: 35},
	{name: "google-token", prefixes: "ya29.", body: dotted, min: 20},
	{name: "google-secret", prefixes: "GOCSPX-", body: urlSafe, min: 24},
	{name: "wandb-key", prefixes: "wandb_v1_", body: urlSafe, min: 60},
	{name: "together-key", prefixes: "tgp_v1_", body: urlSafe, min: 40},
	{name: "groq-key", prefixes: "gsk_", body: alnum, min: 48},
	{name: "cerebras-key", prefixes: "csk-", body: alnum, min: 40},
	{name: "xai-key", prefixes: "xai-", body: urlSafe, min: 70},
	{name: "nvidia-key", prefixes: "nvapi-", body: urlSafe, min: 60},
	{name: "perplexity-key", prefixes: "pplx-", body: alnum, min: 40},
	{name: "replicate-token", prefixes: "r8_", body: urlSafe, min: 37, valid: isUnbrokenOrRandom},
	{name: "runpod-key", prefixes: "rpa_", body: alnum, min: 40},
	{name: "tavily-key", prefixes: "tvly-", body: urlSafe, min: 20},
	{name: "langsmith-key", prefixes: "lsv2_pt_ lsv2_sk_", body: identifier, min: 20},
	{name: "slack-token", prefixes: "xoxb- xoxp- xoxa- xoxr- xoxs- xapp-", body: urlSafe, min: 20},
	{name: "pypi-token", prefixes: "pypi-AgE", body: urlSafe, min: 50},
	{name: "npm-token", prefixes: "npm_", body: alnum, min: 36},
	{name: "docker-token", prefixes: "dckr_pat_ dckr_oat_", body: urlSafe, min: 27},
	{name: "stripe-key", prefixes: "sk_live_ rk_live_", body: alnum, min: 24},
}

func isKeyLike(body []byte) bool {
	return randomness.LooksRandom(body) && (!randomness.IsWordy(body) || hexDigits.All(body)) || randomness.IsScrambled(body) || alnum.All(body) && randomness.IsPatterned(body)
}

func isUnbrokenOrRandom(body []byte) bool { return alnum.All(body) || isKeyLike(body) }

// Names also start with hf_ and ASIA. Only a body of the exact length is a token whatever it spells.
func isHubToken(body []byte) bool { return len(body) == 34 || !isName(body) }

func isAWSKeyID(body []byte) bool {
	return !lowers.Any(body) && (len(body) == 16 || len(body) <= 20 && !isName(body))
}

func tokenRules() []rule {
	table := make([]rule, len(tokenFormats))
	for i, format := range tokenFormats {
		table[i] = rule{name: format.name, anchors: strings.Fields(format.prefixes), check: format.check}
	}
	return table
}

// escapeLikePrefixes are the prefixes whose first letter, after a backslash, reads as an escape.
var escapeLikePrefixes = func() (byLetter [256][]string) {
	for _, format := range tokenFormats {
		for prefix := range strings.FieldsSeq(format.prefixes) {
			if first := prefix[0]; decode.IsEscapeLetter(first) {
				byLetter[first] = append(byLetter[first], prefix)
			}
		}
	}
	return byLetter
}()

func startsToken(text []byte) bool {
	for _, prefix := range escapeLikePrefixes[text[0]] {
		if has(text, 0, prefix) && urlSafe.SkipUpTo(text, len(prefix), 20) == len(prefix)+20 {
			return true
		}
	}
	return false
}

func (f tokenFormat) check(m *matcher, start, bodyStart int) int {
	sample := m.Text[bodyStart:f.body.SkipUpTo(m.Text, bodyStart, maxJudged)]
	sample = sample[:m.trimToken(bodyStart, bodyStart+len(sample), f.min)-bodyStart]
	if len(sample) < f.min && !m.isCutToken(sample, bodyStart+len(sample)) || isMadeUp(sample) || f.valid != nil && !f.valid(sample) || !m.canStartToken(start, bodyStart, sample) {
		return start // a longer prefix may fit
	}
	end := m.trimToken(bodyStart, f.body.Skip(m.Text, bodyStart), f.min)
	m.add(kindCredential, start, end)
	m.tokenEnd = max(m.tokenEnd, end)
	return end
}

// isCutToken reports whether a body that is too short was cut off at end, with enough left to matter.
func (m *matcher) isCutToken(body []byte, end int) bool {
	cut := has(m.Text, end, "...") || has(m.Text, end, "…") || has(m.Text, end, "<response clipped") || m.cutOff && end == len(m.Text)
	return cut && len(body) >= minCredible && randomness.LooksRandom(body)
}

// trimToken takes from the end of a body what belongs to the text after it: a
// full stop, or a plain word after a colour code.
func (m *matcher) trimToken(start, end, minimum int) int {
	for end > start && m.Text[end-1] == '.' {
		end--
	}
	if !m.Differs() {
		return end
	}
	for i := end - 1; i >= max(start+minimum, end-16) && letters[m.Text[i]]; i-- {
		if m.Seam(i) && end-i > 1 && randomness.Oddness(m.Text[i:end]) == 0 {
			return i
		}
	}
	return end
}

// isMadeUp reports whether a token's body is a mask, or a phrase such as your-key-goes-here.
func isMadeUp(body []byte) bool {
	masked := bytes.Count(body, []byte("x")) + bytes.Count(body, []byte("X")) + bytes.Count(body, []byte("0"))
	return 3*masked > 2*len(body) || contains(body, "EXAMPLE") || separators.Any(body) && isName(body)
}

// isName reports whether a token's body is made of words.
func isName(body []byte) bool {
	return randomness.IsWordy(body) && !randomness.IsScrambled(body) && !hexDigits.All(body) && !randomness.IsPatterned(body)
}

// canStartToken reports whether a prefix starts a token, and does not just
// occur in a word such as task-, or by chance in a long encoded blob.
func (m *matcher) canStartToken(start, bodyStart int, body []byte) bool {
	const telling, blob = 6, 48
	if bodyStart-start >= telling || m.Seam(start) {
		return true
	}
	if m.isDiagramID(start, bodyStart, body) {
		return false
	}
	before := m.Text[max(m.tokenEnd, blobChars.SkipBack(m.Text, start, blob)):max(m.tokenEnd, start)]
	if len(before) == blob && ascii.IsMixedCase(before) && randomness.Oddness(before) > randomness.AboveCommands && len(m.Written(start-1)) == 1 {
		return false
	}
	return m.startsWord(start) || m.Text[bodyStart-1] == '_' && ascii.IsMixedCase(body) && randomness.LooksRandom(body)
}

// isDiagramID reports whether sk- and a UUID name an element or a style rule, as in scikit-learn's HTML diagrams.
func (m *matcher) isDiagramID(start, bodyStart int, body []byte) bool {
	if !has(m.Text, start, "sk-") || !randomness.IsUUID(body) {
		return false
	}
	end := bodyStart + len(body)
	isSelector := at(m.Text, start-1) == '#' && at(m.Text, end) == ' ' && at(m.Text, selectorChars.SkipUpTo(m.Text, end, 120)) == '{'
	return isSelector || endsIn(m.Text[:start], `<div id="`)
}

var selectorChars = ascii.Of(alnumChars + " .:~-_")

var blobChars = ascii.Of(alnumChars + "_-+/")

// jwt matches three parts joined by dots, of which two are JSON objects in base64.
func (m *matcher) jwt(start, end int) int {
	header := paddedURL.Skip(m.Text, end)
	if !has(m.Text, header, ".eyJ") || header-start < 10 {
		return header
	}
	end = paddedURL.Skip(m.Text, header+1)
	if at(m.Text, end) != '.' {
		return end
	}
	if signature := urlSafe.Skip(m.Text, end+1); signature > end+1 {
		end = m.trimToken(end+1, signature, 20)
	}
	m.add(kindCredential, start, end)
	return end
}

var webhookPath = ascii.Of(alnumChars + "/")

// slackWebhook matches the path of a webhook, which is all that it takes to post.
func (m *matcher) slackWebhook(_, start int) int {
	start = lowers.SkipUpTo(m.Text, start, 16) + 1
	if at(m.Text, start-1) != '/' {
		return start
	}
	end := webhookPath.Skip(m.Text, start)
	path := m.Text[start:end]
	if secret := path[bytes.LastIndexByte(path, '/')+1:]; len(secret) >= 20 && !isMadeUp(secret) {
		m.add(kindCredential, start, end)
	}
	return end
}

var separators = ascii.Of("_-./: ")
