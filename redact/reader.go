package redact

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

// reader finds the spans of one string at a time, and rewrites it. JSON inside
// a string goes to the reader one level deeper. Results are valid until the next call.
type reader struct {
	*Redactor
	depth   int
	matcher matcher
	parser  jsonscan.Parser
	decoded []byte
	nested  []span
}

const (
	// maxDepth bounds how often one byte is parsed. Deeper JSON is matched as text.
	maxDepth = 8
	// maxPasses bounds how often a string is matched. A marker gives its
	// neighbours a new edge, which can bring another rule into play.
	maxPasses = 8
	// maxIdleBuffer is the largest buffer that outlives the string it was made for.
	maxIdleBuffer = 4 << 20
)

// find returns the spans of text in the order of their starts.
func (r *reader) find(text []byte, role role) []span {
	if r.depth < maxDepth && role < configEndpoint && mayBeJSON(text) {
		if doc, err := r.parser.Parse(text); err == nil && r.parser.Repairs() == 0 {
			w := walker{reader: r.reader(r.depth + 1), task: collecting, spans: r.nested[:0]}
			w.value(doc, place{role: role})
			r.nested = w.spans
			return r.nested
		}
	}
	return r.matcher.find(r.known, text, role)
}

func mayBeJSON(text []byte) bool {
	first := at(text, jsonscan.SkipSpace(text, 0))
	return first == '{' || first == '[' || first == '"'
}

// decode returns the text of the JSON string raw.
func (r *reader) decode(raw []byte, escaped bool) []byte {
	inside := raw[1 : len(raw)-1]
	if !escaped {
		return inside
	}
	r.decoded = jsonscan.AppendUnescaped(reserve(r.decoded, len(inside)), inside)
	return r.decoded
}

// findRaw is find for a JSON string as written. Offsets count from its opening quote.
func (r *reader) findRaw(raw []byte, escaped bool, role role) []span {
	spans := r.find(r.decode(raw, escaped), role)
	cursor := rawCursor{raw: raw, offset: 1}
	for i := range spans {
		s := &spans[i]
		s.start = cursor.seek(s.start)
		ahead := cursor // spans may overlap
		s.end = ahead.seek(s.end)
		if strings.Contains(s.replacement, `"`) {
			quoted := jsonscan.AppendQuoted(nil, []byte(s.replacement))
			s.replacement = string(quoted[1 : len(quoted)-1])
		}
	}
	return spans
}

// rawCursor maps rising offsets in the text of a JSON string to offsets in the string as written.
type rawCursor struct {
	raw             []byte
	offset, decoded int
}

func (c *rawCursor) seek(target int) int {
	for c.decoded < target {
		plain := bytes.IndexByte(c.raw[c.offset:c.offset+target-c.decoded], '\\')
		if plain < 0 {
			c.offset, c.decoded = c.offset+target-c.decoded, target
			break
		}
		r, size := jsonscan.DecodeEscape(c.raw[c.offset+plain:])
		c.offset, c.decoded = c.offset+plain+size, c.decoded+plain+utf8.RuneLen(r)
	}
	return c.offset
}

// rewriteText returns text redacted, and whether that changed it.
func (r *reader) rewriteText(text []byte) (redacted []byte, changed bool) {
	defer r.release(len(text))
	for range maxPasses {
		spans := r.find(text, noRole)
		last := !replacesAny(spans)
		if r.tally.record(spans, last); last {
			break
		}
		text, changed = appendReplaced(make([]byte, 0, len(text)), text, spans), true
	}
	return text, changed
}

// rewriteRaw appends the JSON string raw redacted. It reports whether no rule found anything.
func (r *reader) rewriteRaw(dst, raw []byte, escaped bool, role role) (out []byte, clean bool) {
	start := len(dst)
	for pass := range maxPasses {
		spans := r.findRaw(raw, escaped, role)
		last := !replacesAny(spans)
		r.tally.record(spans, last)
		switch {
		case last && pass == 0:
			return append(dst, raw...), len(spans) == 0
		case last:
			return dst, false
		case pass > 0:
			raw = bytes.Clone(raw) // it lies in dst
		}
		dst = appendReplaced(slices.Grow(dst[:start], len(raw)+len(spans)*len(markerPrivateKey)), raw, spans)
		raw = dst[start:]
		escaped = bytes.IndexByte(raw, '\\') >= 0
	}
	return dst, false
}

// release lets go of the memory that a huge string took.
func (r *reader) release(size int) {
	if size <= maxIdleBuffer {
		return
	}
	for _, deeper := range r.readers[r.depth:] {
		*deeper = reader{Redactor: deeper.Redactor, depth: deeper.depth}
	}
}

func replacesAny(spans []span) bool {
	for i := range spans {
		if spans[i].verdict == replaced {
			return true
		}
	}
	return false
}

func appendReplaced(dst, text []byte, spans []span) []byte {
	copied := 0
	for _, s := range spans {
		if s.verdict == replaced || s.start == s.end {
			dst = append(append(dst, text[copied:s.start]...), s.replacement...)
			copied = s.end
		}
	}
	return append(dst, text[copied:]...)
}
