package redact

import (
	"bytes"
	"unicode/utf8"
)

const (
	// minCredible is the length from which a random-looking value counts as a secret.
	minCredible = 16
	// minPassword is the length from which a value is worth a flag.
	minPassword = 6
	// maxJudged is how much of a value is read to judge it.
	maxJudged = 200
)

// followers lists, for each letter, those that commonly follow it in English
// and in identifiers. They make 96% of the pairs in words, but 40% of random ones.
var followers = [26]string{
	"bcdgiklmnprstuvwxy", "aeijlorsuy", "acehiklorstu", "adeilorstu", "abcdefgilmnopqrstvwxy", "aefilorstu", "aehilnorsu",
	"aeiortu", "abcdefglmnoprstvxz", "aeosu", "eis", "adefilopstuy", "abeimopsu", "acdefgiklnopstuv", "abcdfgiklmnoprstuvw",
	"aehiloprstuy", "u", "acdefgiklmnoprstuvy", "acehiklopstuwy", "acdefhilmoprstuwy", "abcdefgilmnprst", "aei", "aehinors", "ceipt", "nopst", "ae",
}

var commonPairs = func() (pairs [26]uint32) {
	for first, list := range followers {
		for _, second := range list {
			pairs[first] |= 1 << (second - 'a')
		}
	}
	return pairs
}()

func isCommonPair(a, b byte) bool { return commonPairs[lower(a)-'a']&(1<<(lower(b)-'a')) != 0 }

var separators = chars("_-./: ")

// oddness returns the share of neighbouring characters, in percent, that words
// and names seldom have: a letter beside a digit, a capital in mid-word, a rare
// pair of letters, a symbol. It is about 15 for identifiers and 70 for random text.
func oddness(text []byte) int {
	odd, pairs := 0, 0
	for i := 1; i < len(text); i++ {
		a, b := text[i-1], text[i]
		switch {
		case separators[a] || separators[b] || digits[a] && digits[b]:
			continue
		case !letters[a] || !letters[b], lowers[a] && uppers[b], !isCommonPair(a, b):
			odd++
		}
		pairs++
	}
	return 100 * odd / max(pairs, 1)
}

// isWordy reports whether text surely is made of words.
func isWordy(text []byte) bool { return oddness(text) < 25 }

// isScrambled reports whether text mixes both cases as no name does. It tells
// the short random text that has the letter pairs of words by chance.
func isScrambled(text []byte) bool {
	if !isMixed(text) {
		return false
	}
	faults := 0
	for word := range wordsOf(text) {
		if len(word) <= 2 || !lowers.any(word) {
			faults++
		}
		for i := 1; i < len(word); i++ {
			if !isCommonPair(word[i-1], word[i]) {
				faults++
			}
		}
	}
	for i := 1; i < len(text); i++ {
		if digits[text[i-1]] && letters[text[i]] {
			faults++
		}
	}
	return 6*faults > len(text)
}

// looksRandom reports whether text could have come from a random generator.
func looksRandom(text []byte) bool {
	text = text[:min(len(text), maxJudged)]
	if isPatterned(text) || !letters.any(text) || decimalChars.all(text) || isForeign(text) {
		return false
	}
	if hexDigits.all(text) || isUUID(text) {
		return true
	}
	pieces, piece, longest, flips := 1, 0, 0, 0
	for i, c := range text {
		if piece++; separators[c] {
			pieces, piece = pieces+1, 0
		}
		if uppers[c] && lowers[at(text, i-1)] {
			flips++
		}
		longest = max(longest, piece)
	}
	switch {
	case len(text) < 6*pieces: // may be a name such as Qwen3-235B-A22B-FP8
		evenGroups := longest >= 4 && len(text)+1 == pieces*(longest+1)
		return (longest >= 9 || flips > 0 || evenGroups) && oddness(text) >= 50
	case !digits.any(text) && !isMixed(text): // only rare pairs can tell
		return oddness(text) >= 30 || len(text) >= 28 && pieces == 1 && oddness(text) >= 22
	}
	return oddness(text) >= 38
}

// isForeign reports whether much of text lies outside ASCII, as in a translation or a model's special token,
// and no run of the rest is long enough for a secret.
func isForeign(text []byte) bool {
	foreign, run := 0, 0
	for _, c := range text {
		if run++; c >= utf8.RuneSelf {
			foreign, run = foreign+1, 0
		}
		if run >= minCredible {
			return false
		}
	}
	return 4*foreign > len(text)
}

// isPatterned reports whether text mostly repeats a character or counts up, as made-up values do.
func isPatterned(text []byte) bool {
	steps := 0
	for i := 1; i < len(text); i++ {
		if text[i]-text[i-1] <= 1 {
			steps++
		}
	}
	return 3*steps >= 2*len(text)
}

func isUUID(text []byte) bool {
	return len(text) == 36 && text[8] == '-' && text[13] == '-' && text[23] == '-' && uuidChars.all(text)
}

var (
	uuidChars    = chars(digitChars + "abcdefABCDEF-")
	decimalChars = chars(digitChars + "+-.eE")
	secretChars  = allBut("")
	hashPrefixes = []string{
		"$1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$y$", "$argon2", "$pbkdf2", "argon2$", "bcrypt", "pbkdf2_", "scrypt$", "crypt$",
		"md5$", "sha1$", "md5:", "sha1:", "sha256:", "sha512:", "sha256-", "sha384-", "sha512-",
	}
)

// isCredible reports whether a value is long and random-looking, and not a
// stand-in, a hash that says so, a path or a URL.
func isCredible(value []byte) bool {
	value = value[:min(len(value), maxJudged)]
	return len(value) >= minCredible && !isReference(value) && looksRandom(value) && !isStandIn(value)
}

// isReference reports whether a value locates or hashes something.
func isReference(value []byte) bool {
	for _, prefix := range hashPrefixes {
		if hasFold(value, 0, prefix) {
			return true
		}
	}
	if contains(value, "://") || has(value, 0, "~/") || has(value, 0, "./") || has(value, 0, "../") || has(value, 1, `:\`) {
		return true
	}
	if isVersion(value) || endsIn(value, dataFileTypes...) {
		return true
	}
	// One base64 secret in 64 starts with a slash too, but not with a folder's name.
	folder := lowers.skip(value, 2)
	return at(value, 0) == '/' && (folder > 3 && at(value, folder) == '/' || oddness(value) < 45)
}

var dataFileTypes = []string{".json", ".jsonl", ".yaml", ".yml", ".toml", ".txt", ".csv", ".parquet", ".pem", ".crt"}

// isVersion reports whether a value starts like 0.7.0, as in conda's tiktoken=0.7.0=py311h5ecf98a_0.
func isVersion(value []byte) bool {
	major := digits.skipUpTo(value, 0, 4)
	minor := digits.skipUpTo(value, major+1, 3)
	return major > 0 && at(value, major) == '.' && minor > major+1 && (at(value, minor) == '.' && digits[at(value, minor+1)] || at(value, minor) == '=')
}

var (
	maskChars    = chars("xX*0#._-•")
	standInSigns = []string{
		"REDACTED", "***", "...", "…", "xxxxxx", "XXXXXX", "EXAMPLE", "os.environ",
		"[a-z", "[A-Z", "a-z]", "A-Z]", "0-9]", "[0-9", "(?:", "(?P<", `\d+`, `\w+`, // regular expressions
		"%Y-%m", "%Y%m%d", "%H:%M", // date formats
	}
)

// isStandIn reports whether a value is a mask, a variable, a template or a pattern.
func isStandIn(value []byte) bool {
	value = value[:min(len(value), maxJudged)]
	if !alnum.any(value) && secretChars.all(bytes.TrimSpace(value)) || maskChars.all(value) || has(value, 0, ".*/") {
		return true
	}
	for _, sign := range standInSigns {
		if contains(value, sign) {
			return true
		}
	}
	last := value[bytes.LastIndexByte(value, ' ')+1:] // past a scheme such as Bearer
	return isVariable(value) || isVariable(last) || holdsTemplate(value)
}

func isVariable(value []byte) bool {
	if len(value) < 2 {
		return false
	}
	name, last := value[1:], value[len(value)-1]
	switch value[0] {
	case '$':
		return name[0] == '(' && last == ')' || name[0] == '{' && (last == '}' || isWordy(name)) || has(name, 0, "env:") ||
			identifier.all(name) && (!lowers.any(name) || len(name) < minCredible || isWordy(name))
	case '%':
		return len(name) == 1 || last == '%' && identifier.all(name[:len(name)-1])
	case '<', '[', '{':
		return last == value[0]+2 && oddness(name[:len(name)-1]) < 38 // the closer is two further on in ASCII
	}
	return false
}

// holdsTemplate reports whether a value has a slot such as {name}, ${NAME} or %(name)s.
func holdsTemplate(value []byte) bool {
	for i, c := range value {
		if c != '{' && c != '<' && (c != '(' || at(value, i-1) != '%') {
			continue
		}
		start := blanks.skip(value, i+1)
		end := dotted.skip(value, start)
		if closer := at(value, blanks.skip(value, end)); end-start >= 3 && isWordy(value[start:end]) && (closer == '}' || closer == '>' || closer == ')') {
			return true
		}
	}
	return false
}

var dummyWords = words(`a access admin an any anything api auth bad bar baz basic bearer blank change changeit changeme default demo dummy empty
	enter example fake false foo foobar goes here hidden insert invalid is key litellm lm lmstudio local masked me mock my mypass mypassword
	mysecret n na needed new nil no nokey none not notneeded null oauth old ollama openai or pass passwd password placeholder put pw pwd redacted replace
	required sample secret set sk some string studio tbd test testing testpass testpassword the this to todo token true undefined unset
	unused used user username value vllm with wrong x xx xxx xxxx xxxxx your`)

// isDummy reports whether a value is made of the words that people type when no secret is needed.
func isDummy(value []byte) bool {
	if len(value) > 64 {
		return false
	}
	numerals := 0
	for _, c := range value {
		if c >= 0x80 {
			return false
		}
		if digits[c] {
			numerals++
		}
	}
	for word := range wordsOf(value) {
		if !dummyWords.has(word) && !serviceWords.has(word) {
			return false
		}
	}
	return numerals <= 1 || contains(value, "123") && isPatterned(bytes.TrimLeft(value, letterChars+"-_")) || numerals == 3 && contains(value, "123")
}
