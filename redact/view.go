package redact

import (
	"bytes"
	"math/bits"
	"sort"
)

// view is a text as a reader would see it: without colour codes, and with
// backslash, percent and HTML escapes undone. Rules match the view and
// so need not know about escapes, and no span can end inside one.
type view struct {
	source []byte
	// text is source itself if there is nothing to undo.
	text    []byte
	escapes []escape
	buffer  []byte
}

// escape is a place where the view and its source differ.
type escape struct {
	end, sourceEnd uint32
	form           form
}

// form says how a character was written.
type form uint8

const (
	verbatim form = iota
	escaped
	colourCode // takes no room in the view
)

const esc = 0x1b

var escapeStarts = chars("\\%&\x1b")

func (v *view) set(source []byte) {
	v.source, v.text, v.escapes = source, source, v.escapes[:0]
	starts := escapeFinder{source: source}
	d := decoder{source: source}
	copied := 0
	for i := starts.next(0); i < len(source); {
		decoded, end, how := d.decode(i)
		if how != verbatim {
			if copied == 0 {
				v.buffer = reserve(v.buffer, len(source))
			}
			v.buffer = append(append(v.buffer, source[copied:i]...), decoded...)
			v.escapes = append(v.escapes, escape{uint32(len(v.buffer)), uint32(end), how})
			copied = end
		}
		i = starts.next(end)
	}
	if copied > 0 {
		v.buffer = append(v.buffer, source[copied:]...)
		v.text = v.buffer
	}
}

// reserve returns an empty buffer with room for size bytes.
func reserve(buffer []byte, size int) []byte {
	if cap(buffer) < size {
		return make([]byte, 0, max(size, min(2*size, 1<<16)))
	}
	return buffer[:0]
}

// escapeFinder finds the bytes that can start an escape. It remembers the next
// place of each, so that bytes.IndexByte reads the source once for each.
type escapeFinder struct {
	source []byte
	ahead  [4]int // offsets plus one
}

func (f *escapeFinder) next(i int) int {
	if len(f.source)-i < 24 {
		for i < len(f.source) && !escapeStarts[f.source[i]] {
			i++
		}
		return i
	}
	for n, c := range [...]byte{'\\', '%', '&', esc} {
		if f.ahead[n] > i {
			continue
		}
		f.ahead[n] = len(f.source) + 1
		if found := bytes.IndexByte(f.source[i:], c); found >= 0 {
			f.ahead[n] = i + found + 1
		}
	}
	return min(f.ahead[0], f.ahead[1], f.ahead[2], f.ahead[3]) - 1
}

// upTo returns how many escapes end at or before offset i of the view.
func (v *view) upTo(i int) int {
	return sort.Search(len(v.escapes), func(n int) bool { return int(v.escapes[n].end) > i })
}

// sourceStart returns where the character at i starts in the source, after any colour codes.
func (v *view) sourceStart(i int) int {
	n := v.upTo(i)
	if n == 0 {
		return i
	}
	return int(v.escapes[n-1].sourceEnd) + i - int(v.escapes[n-1].end)
}

// sourceEnd returns where the character before i ends in the source, before any colour codes.
func (v *view) sourceEnd(i int) int {
	if n := v.upTo(i - 1); n < len(v.escapes) && int(v.escapes[n].end) == i && v.escapes[n].form != colourCode {
		return int(v.escapes[n].sourceEnd)
	}
	return v.sourceStart(i-1) + 1
}

// written returns the source of the one-byte character at i.
func (v *view) written(i int) []byte {
	if i < 0 || i >= len(v.text) {
		return nil
	}
	return v.source[v.sourceStart(i):v.sourceEnd(i+1)]
}

// seam reports whether a colour code stood before the character at i.
func (v *view) seam(i int) bool {
	n := v.upTo(i)
	return n > 0 && int(v.escapes[n-1].end) == i && v.escapes[n-1].form == colourCode
}

// percentDepth says how many times the character at i was percent-encoded.
func (v *view) percentDepth(i int) int {
	if written := v.written(i); len(written) > 1 && written[0] == '%' {
		return len(written) / 2
	}
	return 0
}

// quoteDepth says how many strings deep the quote at i lies: 0 for ", 1 for \", 2 for \\\".
func (v *view) quoteDepth(i int) int {
	written := v.written(i)
	if written[len(written)-1] != v.text[i] {
		return min(1+len(written), 32) // spelt as a number, which no plainer quote is inside of
	}
	return bits.TrailingZeros(uint(len(written)))
}

// skipValue is set.skipUpTo that also passes characters which are
// percent-encoded more than depth times: those are data, not delimiters.
func (v *view) skipValue(set *charset, i, limit, depth int) int {
	text := v.text[:min(len(v.text), i+limit)]
	for {
		if i = set.skip(text, i); i == len(text) || v.percentDepth(i) <= depth {
			return i
		}
		i++
	}
}

// closeQuote returns the offset of the quote that closes the one at open. If
// the line, the limit or a JSON string around it ends first, it returns that offset and false.
func (v *view) closeQuote(open, limit int) (int, bool) {
	depth := v.quoteDepth(open)
	end := min(len(v.text), open+1+limit)
	for i := open + 1; i < end; i++ {
		switch c := v.text[i]; {
		case c == v.text[open] && v.quoteDepth(i) <= depth:
			return i, true
		case c == '\n' && len(v.written(i)) == 1:
			return i, false
		case c == '"' && v.text[open] != '"' && endsJSONString(v.text, i):
			return i, false
		}
	}
	return end, false
}

// endsJSONString reports whether what follows the quote at i is the rest of a JSON document.
func endsJSONString(text []byte, i int) bool {
	next := at(text, i+1)
	return next == '}' || next == ']' || (next == ',' || next == ':') && at(text, blanks.skipUpTo(text, i+2, 1)) == '"'
}
