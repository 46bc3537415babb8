package redact

import (
	"bytes"
	"strings"
)

// charset is a set of bytes.
type charset [256]bool

func chars(members string) *charset {
	var set charset
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

// allBut returns the printable ASCII characters, space excluded, that are not in excluded.
func allBut(excluded string) *charset {
	var set charset
	for c := byte('!'); c <= '~'; c++ {
		set[c] = strings.IndexByte(excluded, c) < 0
	}
	return &set
}

const (
	digitChars  = "0123456789"
	lowerChars  = "abcdefghijklmnopqrstuvwxyz"
	upperChars  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	letterChars = lowerChars + upperChars
	alnumChars  = letterChars + digitChars
)

var (
	digits      = chars(digitChars)
	lowers      = chars(lowerChars)
	uppers      = chars(upperChars)
	letters     = chars(letterChars)
	alnum       = chars(alnumChars)
	hexDigits   = chars(digitChars + "abcdefABCDEF")
	identifier  = chars(alnumChars + "_")
	urlSafe     = chars(alnumChars + "_-")
	dotted      = chars(alnumChars + "_-.")
	base64Chars = chars(alnumChars + "+/")
	blanks      = chars(" \t")
	spaces      = chars(" \t\r\n")
	quotes      = chars("\"'`")
	slashes     = chars(`/\`)
)

// skip returns the offset of the first byte from i on that is not in the set.
func (set *charset) skip(text []byte, i int) int {
	for i < len(text) && set[text[i]] {
		i++
	}
	return i
}

// skipUpTo is skip over at most limit bytes. Checks that can fail use it to stay linear.
func (set *charset) skipUpTo(text []byte, i, limit int) int {
	return set.skip(text[:min(len(text), i+limit)], i)
}

// skipBack returns the start of the run of at most limit members that ends at i.
func (set *charset) skipBack(text []byte, i, limit int) int {
	for stop := max(0, i-limit); i > stop && set[text[i-1]]; {
		i--
	}
	return i
}

func (set *charset) all(text []byte) bool { return set.skip(text, 0) == len(text) }

func (set *charset) any(text []byte) bool {
	for _, c := range text {
		if set[c] {
			return true
		}
	}
	return false
}

// at returns text[i], or 0 outside the text.
func at(text []byte, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func lower(c byte) byte {
	if uppers[c] {
		return c | 0x20
	}
	return c
}

func appendLower(dst, text []byte) []byte {
	for _, c := range text {
		dst = append(dst, lower(c))
	}
	return dst
}

// has reports whether word stands in text at i.
func has(text []byte, i int, word string) bool {
	return i >= 0 && i+len(word) <= len(text) && string(text[i:i+len(word)]) == word
}

// hasFold is has for a lower-case word, in any case.
func hasFold(text []byte, i int, word string) bool {
	if i < 0 || i+len(word) > len(text) {
		return false
	}
	for n := range len(word) {
		if lower(text[i+n]) != word[n] {
			return false
		}
	}
	return true
}

// endsIn reports whether text ends in one of the lower-case words, in any case.
func endsIn(text []byte, words ...string) bool {
	for _, word := range words {
		if hasFold(text, len(text)-len(word), word) {
			return true
		}
	}
	return false
}

func contains(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

// lineBefore returns what precedes i on its line, at most limit bytes of it.
func lineBefore(text []byte, i, limit int) []byte {
	before := text[max(0, i-limit):i]
	return before[bytes.LastIndexByte(before, '\n')+1:]
}

// wordSet is a set of lower-case words.
type wordSet map[string]bool

func words(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// has reports whether word is a member, in any case.
func (set wordSet) has(word []byte) bool {
	var buffer [64]byte
	return len(word) <= len(buffer) && set[string(appendLower(buffer[:0], word))]
}
