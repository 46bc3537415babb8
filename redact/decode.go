package redact

import (
	"unicode/utf16"
	"unicode/utf8"
)

// decoder undoes the escapes of a text one by one, from left to right.
//
// It does not know how often the text was escaped. So it takes a run of
// backslashes of any length for one, which reads \n, \\n and \\\\n alike.
type decoder struct {
	source []byte
	// separator is the length of the last run of backslashes that escaped nothing.
	separator int
	scratch   [utf8.UTFMax]byte
}

var (
	simpleEscapes = [256]byte{'n': '\n', 'r': '\r', 't': '\t', 'b': '\b', 'f': '\f', '"': '"', '\'': '\'', '/': '/', ' ': ' '}
	octalDigits   = chars("01234567")
	controlParams = chars(digitChars + ";:?")
)

// decode reads the escape that may start at i, and returns what it stands for and its end.
func (d *decoder) decode(i int) (decoded []byte, end int, how form) {
	switch d.source[i] {
	case '\\':
		decoded, end, how = d.backslash(i)
	case '%':
		decoded, end, how = d.percent(i)
	case '&':
		return d.entity(i)
	default:
		decoded, end = d.one(esc), i+1
	}
	if len(decoded) == 1 && decoded[0] == esc {
		return d.control(end, how)
	}
	return decoded, end, how
}

func (d *decoder) one(c byte) []byte { return append(d.scratch[:0], c) }

func (d *decoder) backslash(start int) ([]byte, int, form) {
	// In C:\Users\nancy the backslash is a separator, as long as the one before Users.
	if n := d.separator; n > 0 && start+n <= len(d.source) && backslashes.all(d.source[start:start+n]) &&
		endsIn(d.source[:start], `\users`, `\home`, `\documents and settings`) {
		return d.one('\\'), start + n, escaped
	}
	end := backslashes.skip(d.source, start)
	for hasFold(d.source, end, "u005c") {
		end = backslashes.skip(d.source, end+len("u005c"))
	}
	c := at(d.source, end)
	switch {
	case lowers[c] && startsToken(d.source[end:]):
	case simpleEscapes[c] != 0:
		return d.one(simpleEscapes[c]), end + 1, escaped
	case c == 'u' && d.hex(end+1, 4) >= 0:
		return d.unicode(end + 1)
	case c == 'x' && d.hex(end+1, 2) >= 0:
		return d.one(byte(d.hex(end+1, 2))), end + 3, escaped
	case c <= '3' && octalDigits.skipUpTo(d.source, end, 3) == end+3:
		return d.one(c<<6 | d.source[end+1]&7<<3 | d.source[end+2]&7), end + 3, escaped
	case c|0x20 == 'e' && at(d.source, end+1) == '[':
		return d.one(esc), end + 1, escaped
	}
	if d.separator = end - start; d.separator == 1 {
		return nil, end, verbatim
	}
	return d.one('\\'), end, escaped
}

var backslashes = chars(`\`)

// unicode decodes the four digits at i, and the second half of a surrogate pair.
func (d *decoder) unicode(i int) ([]byte, int, form) {
	r, end := d.hex(i, 4), i+4
	if utf16.IsSurrogate(r) {
		if next := backslashes.skip(d.source, end); next > end && at(d.source, next) == 'u' {
			if pair := utf16.DecodeRune(r, d.hex(next+1, 4)); pair != utf8.RuneError {
				r, end = pair, next+5
			}
		}
	}
	return utf8.AppendRune(d.scratch[:0], r), end, escaped
}

// percent decodes %41, %2541 and the bytes of one UTF-8 character. It leaves
// other bytes alone, because %02d and %face are more likely something else.
func (d *decoder) percent(start int) ([]byte, int, form) {
	decoded, end := d.scratch[:0], start
	for at(d.source, end) == '%' && d.hex(end+1, 2) >= 0 && !utf8.FullRune(decoded) {
		for end++; has(d.source, end, "25") && d.hex(end+2, 2) >= 0; {
			end += 2
		}
		decoded = append(decoded, byte(d.hex(end, 2)))
		end += 2
	}
	if len(decoded) == 0 || !utf8.Valid(decoded) || decoded[0] < ' ' && !spaces[decoded[0]] && decoded[0] != esc {
		return nil, start + 1, verbatim
	}
	return decoded, end, escaped
}

// entities are those that HTML encoders write for the characters that rules look for.
var entities = []struct {
	text string
	char byte
}{
	{"&quot;", '"'}, {"&#34;", '"'}, {"&#39;", '\''}, {"&#x27;", '\''}, {"&#x2f;", '/'},
	{"&amp;", '&'}, {"&#64;", '@'}, {"&lt;", '<'}, {"&gt;", '>'},
	{"&apos;", '\''}, {"&#039;", '\''}, {"&#x3d;", '='}, {"&#61;", '='},
}

func (d *decoder) entity(start int) ([]byte, int, form) {
	next := lower(at(d.source, start+1))
	for _, entity := range entities {
		if entity.text[1] == next && hasFold(d.source, start, entity.text) {
			return d.one(entity.char), start + len(entity.text), escaped
		}
	}
	return nil, start + 1, verbatim
}

// control reads the rest of a terminal sequence whose ESC ends at i. One that
// only styles text vanishes. One that moves the cursor still parts two words.
func (d *decoder) control(i int, how form) ([]byte, int, form) {
	if has(d.source, i, "(B") {
		return nil, i + 2, colourCode
	}
	if at(d.source, i) == '[' {
		end := controlParams.skipUpTo(d.source, i+1, 64)
		switch final := at(d.source, end); {
		case final == 'm' || final == 'K':
			return nil, end + 1, colourCode
		case letters[final]:
			return d.one(esc), end + 1, escaped
		}
	}
	return d.one(esc), i, how
}

// hex returns the value of the n hex digits at i, or -1.
func (d *decoder) hex(i, n int) rune {
	if hexDigits.skipUpTo(d.source, i, n) != i+n {
		return -1
	}
	var value rune
	for _, c := range d.source[i : i+n] {
		value = value<<4 | rune(c&15+c>>6*9)
	}
	return value
}
