package extract

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

const (
	// maxWhole is the size up to which a value is parsed in one piece.
	maxWhole = 4 << 20
	// maxDescent bounds the work, since each level parses up to maxWhole bytes in vain.
	maxDescent = 16
	// maxPathKey is the longest key that is named in a path.
	maxPathKey = 200
)

var (
	errTooLarge  = fmt.Errorf("a key is longer than %d MiB, or large values are nested more than %d deep", maxWhole>>20, maxDescent)
	errStructure = errors.New("a comma, colon or bracket is missing")
)

// Document is a JSON value, or a part of one that is too large to hold.
type Document struct {
	Value jsonscan.Value
	// Path leads from the root of the record to Value, and is "" for a whole record.
	Path string
	// Line is the line on which Value starts, from 1.
	Line int64
	// Row counts the records of a JSON Lines file from 0, and is -1 in other files.
	Row int64
}

// record consumes the JSON value that the line starts with.
func (s *splitter) record() error {
	value, end, err := s.parse()
	if errors.Is(err, errTooLarge) {
		s.flush()
		s.skipSpace()
		return s.descend("", 0)
	}
	if err != nil {
		return err
	}
	// In `"name": "value"` or `[1] Smith`, the value is part of a text.
	after := bytes.TrimLeft(s.rest[end:min(len(s.rest), end+lookahead)], " \t\r")
	if len(after) > 0 && after[0] != '\n' && after[0] != '{' {
		return &jsonscan.SyntaxError{Offset: end, Cause: errors.New("text follows the value")}
	}
	s.flush()
	s.visit(value, "")
	s.advance(end)
	return nil
}

// lookahead is how close to the end of the buffer a verdict may be due to the missing rest.
const lookahead = 16

// parse parses the next value without consuming it, reading as much as that takes.
func (s *splitter) parse() (jsonscan.Value, int, error) {
	for {
		src := s.rest[:min(len(s.rest), maxWhole)]
		value, end, err := s.parser.ParsePrefix(src)
		reached := end
		if syntax, ok := errors.AsType[*jsonscan.SyntaxError](err); ok {
			reached = syntax.Offset
		}
		switch {
		case reached+lookahead < len(src), s.readErr != nil && len(src) == len(s.rest):
			return value, end, err
		case len(src) == maxWhole:
			return jsonscan.Value{}, 0, errTooLarge
		}
		s.fill(min(2*len(src), maxWhole))
	}
}

func (s *splitter) visit(value jsonscan.Value, path string) {
	s.visitor.JSON(s.document(value, path))
}

func (s *splitter) document(value jsonscan.Value, path string) Document {
	row := int64(-1)
	if s.promised == formatJSONLines {
		row = s.row
	}
	return Document{Value: value, Path: path, Line: s.line, Row: row}
}

// descend consumes a large value part by part.
func (s *splitter) descend(path string, depth int) error {
	closer, element := byte(']'), s.element
	switch {
	case depth == maxDescent || len(s.rest) == 0:
		return errTooLarge
	case s.take('"'):
		return s.longString(path)
	case s.take('{'):
		closer, element = '}', s.member
	case !s.take('['):
		return errTooLarge
	}
	for index := 0; !s.take(closer); index++ {
		if !s.skipSpace() {
			return jsonscan.ErrCutOff
		}
		if index > 0 && (!s.take(',') || !s.skipSpace()) {
			return errStructure
		}
		if err := element(path, index, depth); err != nil {
			return err
		}
	}
	return nil
}

// take consumes c if it is the next byte but for white space.
func (s *splitter) take(c byte) bool {
	if !s.skipSpace() || s.rest[0] != c {
		return false
	}
	s.advance(1)
	return true
}

func (s *splitter) element(path string, index, depth int) error {
	value, end, err := s.parse()
	path += "[" + strconv.Itoa(index) + "]"
	if errors.Is(err, errTooLarge) {
		return s.descend(path, depth+1)
	}
	if err == nil {
		s.visit(value, path)
		s.advance(end)
	}
	return err
}

// member hands over an object with one member, since a key says much about its value.
func (s *splitter) member(path string, _, depth int) error {
	key, end, err := s.parse()
	if err != nil {
		return err
	}
	if key.Kind() != jsonscan.String {
		return errStructure
	}
	name, step := slices.Clone(key.Raw()), "[*]"
	if len(name) <= maxPathKey {
		step = Step(key.String())
	}
	s.advance(end)
	visit := func(value []byte) {
		// Both parts have been parsed, so only their depth can fail here.
		object, parseErr := s.parser.Parse(slices.Concat([]byte("{"), name, []byte(":"), value, []byte("}")))
		if err = parseErr; err == nil {
			s.visit(object, path)
		}
	}
	if !s.take(':') || !s.skipSpace() {
		visit([]byte("null"))
		return errStructure
	}
	value, end, valueErr := s.parse()
	if valueErr == nil {
		if visit(value.Raw()); err == nil {
			s.advance(end)
		}
		return err
	}
	if visit([]byte("null")); errors.Is(valueErr, errTooLarge) {
		return s.descend(path+step, depth+1)
	}
	return valueErr
}

// Step returns the part of a JSON path that selects a key.
func Step(key string) string {
	simple := key != ""
	for _, c := range []byte(key) {
		simple = simple && (c == '_' || c-'0' < 10 || c|0x20-'a' < 26)
	}
	if simple {
		return "." + key
	}
	return "[" + strconv.Quote(key) + "]"
}
