package jsonscan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

var (
	errControl = errors.New("a control character inside a string")
	errEscape  = errors.New("an invalid escape")
)

// unescaped maps the letter of a two-character escape to the byte that it stands for.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// These have the lowest and the highest bit of each of eight bytes.
const ones, highs = 0x0101010101010101, 0x8080808080808080

// skipPlain returns the offset of the first quote, backslash, control character
// or non-ASCII byte from i on. It tests eight bytes at a time.
func skipPlain(src []byte, i int) int {
	for ; i+8 <= len(src); i += 8 {
		w := binary.LittleEndian.Uint64(src[i:])
		// A subtraction sets a byte's high bit where it borrows. Only the lowest hit is exact.
		if hits := (w | (w - ones*' ') | ((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones)) & highs; hits != 0 {
			return i + bits.TrailingZeros64(hits)/8
		}
	}
	for i < len(src) && src[i] >= ' ' && src[i] < utf8.RuneSelf && src[i] != '"' && src[i] != '\\' {
		i++
	}
	return i
}

func (p *Parser) string(start int) int {
	src := p.src
	var (
		escaped int32
		slot    *repeat
		looked  bool
	)
	for i := start + 1; i != failed; {
		if i = skipPlain(src, i); i == len(src) {
			return p.fail(i, ErrCutOff)
		}
		switch c := src[i]; {
		case c == '"':
			if slot != nil && p.repairs == 0 {
				p.repeats.note(slot, src[start:i+1])
			}
			return p.add(start, i+1, escaped)
		case c == '\\':
			// Escapes are what makes scanning slow, so only strings with them are looked up.
			if escaped = 1; !looked && i-start >= headBytes {
				if slot, looked = p.repeats.slot(src[start:]), true; slot.starts(src[start:]) {
					return p.add(start, start+len(slot.raw), escaped)
				}
			}
			if unescaped[p.peek(i+1)] != 0 {
				i += 2
			} else {
				i = p.unicodeEscape(i)
			}
		case c < ' ':
			return p.fail(i, errControl)
		default:
			r, size := utf8.DecodeRune(src[i:])
			if r == utf8.RuneError && size == 1 {
				p.repair(i, i+1, InvalidUTF8)
			}
			i += size
		}
	}
	return failed
}

func (p *Parser) unicodeEscape(start int) int {
	r, size := decodeEscape(p.src[start:])
	switch {
	case size == 0 && len(p.src)-start < len(`\u0000`) && bytes.IndexByte(p.src[start:], '"') < 0:
		return p.fail(len(p.src), ErrCutOff)
	case size == 0:
		return p.fail(start, errEscape)
	case utf16.IsSurrogate(r):
		p.repair(start, start+size, LoneSurrogate)
	}
	return start + size
}

// decodeEscape decodes a \uXXXX escape, or a surrogate pair of them. The size is 0 if there is none.
func decodeEscape(src []byte) (r rune, size int) {
	if r = hexEscape(src); r < 0 {
		return 0, 0
	}
	if pair := utf16.DecodeRune(r, hexEscape(src[6:])); pair != utf8.RuneError {
		return pair, 12
	}
	return r, 6
}

func hexEscape(src []byte) rune {
	if len(src) < 6 || src[0] != '\\' || src[1] != 'u' {
		return -1
	}
	var r rune
	for _, c := range src[2:6] {
		switch {
		case c-'0' < 10:
			r = r<<4 | rune(c-'0')
		case c|0x20-'a' < 6:
			r = r<<4 | rune(c|0x20-'a'+10)
		default:
			return -1
		}
	}
	return r
}

// DecodeEscape decodes the escape at the start of src, which must come from a
// parsed string, and returns its length in src.
func DecodeEscape(src []byte) (r rune, size int) {
	if c := unescaped[src[1]]; c != 0 {
		return rune(c), 2
	}
	return decodeEscape(src)
}

// AppendUnescaped appends the text that the inside of a parsed string stands for.
func AppendUnescaped(dst, inside []byte) []byte {
	// The text is never longer than its escaped form, so whole words can be copied ahead.
	n := len(dst)
	dst = slices.Grow(dst, len(inside))[:n+len(inside)]
	for i := 0; i < len(inside); {
		for i+8 <= len(inside) {
			word := binary.LittleEndian.Uint64(inside[i:])
			binary.LittleEndian.PutUint64(dst[n:], word)
			word ^= ones * '\\'
			if backslashes := (word - ones) &^ word & highs; backslashes != 0 {
				plain := bits.TrailingZeros64(backslashes) / 8
				i, n = i+plain, n+plain
				break
			}
			i, n = i+8, n+8
		}
		switch {
		case i == len(inside):
		case inside[i] != '\\':
			dst[n], i, n = inside[i], i+1, n+1
		default:
			r, size := DecodeEscape(inside[i:])
			i, n = i+size, n+utf8.EncodeRune(dst[n:], r)
		}
	}
	return dst[:n]
}

// AppendQuoted appends text as a JSON string. Invalid UTF-8 becomes U+FFFD.
// Unlike encoding/json it leaves < and > alone, so that markers stay legible.
func AppendQuoted(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for {
		n := skipPlain(text, 0)
		if dst = append(dst, text[:n]...); n == len(text) {
			return append(dst, '"')
		}
		r, size := utf8.DecodeRune(text[n:])
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', text[n])
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case r < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		default:
			dst = utf8.AppendRune(dst, r)
		}
		text = text[n+size:]
	}
}
