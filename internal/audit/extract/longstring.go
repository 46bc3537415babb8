package extract

import (
	"errors"
	"unicode/utf8"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

// longString consumes a JSON string whose opening quote has been taken, and hands
// it over as chunks of decoded text. So its length does not add to the memory.
func (s *splitter) longString(path string) (firstErr error) {
	s.pending.String = new(s.document(jsonscan.Value{}, path))
	defer s.flush()
	for {
		more := s.fill(chunkSize + longestEscape)
		part := s.rest[:stringPart(s.rest, chunkSize)]
		s.quoted = append(append(append(s.quoted[:0], '"'), part...), '"')
		if value, err := s.parser.Parse(s.quoted); err == nil {
			s.pending.Text = value.AppendText(s.pending.Text)
		} else {
			s.pending.Text, firstErr = append(s.pending.Text, part...), errBadString
		}
		s.advance(len(part))
		s.emitIfFull()
		switch {
		case len(s.rest) == 0 && !more, len(s.rest) > 0 && s.rest[0] == '\n':
			return jsonscan.ErrCutOff
		case len(s.rest) > 0 && s.rest[0] == '"':
			s.advance(1)
			return firstErr
		}
	}
}

var errBadString = errors.New("a string holds a wrong escape or a control character")

const (
	unicodeEscape = len(`\u0000`)
	// longestEscape is a surrogate pair.
	longestEscape = 2 * unicodeEscape
)

// stringPart returns the length of the first part of a string's inside. The part ends
// with the string or the line, or else between two characters after about size bytes.
func stringPart(inside []byte, size int) int {
	i := 0
	for i < len(inside) && inside[i] != '"' && inside[i] != '\n' {
		// The longest character still fits; bytes that are not UTF-8 may be cut anywhere.
		if i >= size && (utf8.RuneStart(inside[i]) || i >= size+utf8.UTFMax) {
			break
		}
		i += escapeLength(inside[i:])
	}
	return i
}

// escapeLength returns the length of the escape that text starts with, or 1.
func escapeLength(text []byte) int {
	if text[0] != '\\' || len(text) < 2 || text[1] == '\n' {
		return 1
	}
	if text[1] != 'u' {
		return 2
	}
	_, size := jsonscan.DecodeEscape(text)
	return max(size, 1)
}
