package extract

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

const (
	chunkSize = 1 << 20
	// overlap is how much of its neighbours a chunk of text includes: more than a private key's length.
	overlap = 16 << 10
)

// ErrNotJSON is wrapped by the error for a file that was read to its end, but in part as text and not as the JSON that its name promises.
var ErrNotJSON = errors.New("not valid JSON")

var errBinary = errors.New("it holds binary data of an unknown kind")

// Chunk is a stretch of text. Only what starts in Text[From:To] belongs to it:
// the rest is shared with its neighbours, so that no value is cut in two.
type Chunk struct {
	Text     []byte
	From, To int
	// Line is the line of Text[0], from 1, or 0 for text that has no line.
	Line int64
	// String is set if Text is the decoded part of a long JSON string. It has no Value, and its Line counts.
	String *Document
}

// splitter divides a stream into JSON values and the text between them.
type splitter struct {
	visitor  Visitor
	promised format
	parser   *jsonscan.Parser

	in      io.Reader
	buffer  []byte
	rest    []byte // the part of buffer that has not been consumed
	readErr error
	line    int64
	row     int64

	pending Chunk
	quoted  []byte
	problem error
}

// split tries JSON wherever a line may start it, so that JSON Lines, a JSON
// document, a log and a damaged mixture of them are all read as far as they go.
func (r *Reader) split(in io.Reader, promised format, v Visitor) error {
	s := splitter{visitor: v, promised: promised, parser: &r.parser, in: in, buffer: r.window, line: 1}
	s.pending.Text = r.text[:0]
	for s.fill(1) {
		s.next()
	}
	s.flush()
	r.text, r.window = s.pending.Text, s.buffer
	if !errors.Is(s.readErr, io.EOF) {
		return s.readErr
	}
	return s.problem
}

// next consumes one JSON value, or at least the rest of a line.
func (s *splitter) next() {
	mustBeJSON := s.promised == formatJSON || s.promised == formatJSONLines
	if mustBeJSON && len(s.pending.Text) == 0 && !s.skipSpace() {
		return
	}
	line := bytes.TrimLeft(s.rest[:min(len(s.rest), headSize)], " \t\r")
	blank := len(line) == 0 || line[0] == '\n'
	if blank || !mustBeJSON && line[0] != '{' && line[0] != '[' {
		s.textLine()
		return
	}
	if err := s.record(); err != nil {
		s.readAsText(err, mustBeJSON)
	}
	s.row++
}

// readAsText reads what was not JSON as text. It goes on at the line of the error,
// which in JSON Lines may be the record after a cut one.
func (s *splitter) readAsText(err error, mustBeJSON bool) {
	syntax, isSyntax := errors.AsType[*jsonscan.SyntaxError](err)
	start := s.line
	if isSyntax {
		err = syntax.Cause
		before := s.rest[:min(syntax.Offset, len(s.rest))]
		s.text(bytes.LastIndexByte(before, '\n') + 1)
	} else if errors.Is(err, errTooLarge) {
		// Trying each of these lines again would take quadratic time.
		s.text(bytes.LastIndexByte(s.rest, '\n') + 1)
	}
	if mustBeJSON {
		line := s.line
		if s.promised == formatJSONLines {
			line = start
		}
		if errors.Is(err, errTooLarge) {
			s.problem = fmt.Errorf("line %d was searched only as text: %w", line, err)
		} else if s.problem == nil {
			s.problem = fmt.Errorf("line %d is %w (%w), so it was searched as text", line, ErrNotJSON, err)
		}
	}
	if s.line == start {
		s.textLine()
	}
}

// fill reads until n bytes are at hand or the stream ends, and reports whether they are.
func (s *splitter) fill(n int) bool {
	if len(s.rest) >= n || s.readErr != nil {
		return len(s.rest) >= n
	}
	if size := max(n, chunkSize); size > len(s.buffer) {
		s.buffer = make([]byte, size)
	}
	have := copy(s.buffer, s.rest)
	for have < len(s.buffer) && s.readErr == nil {
		var read int
		read, s.readErr = s.in.Read(s.buffer[have:])
		have += read
	}
	s.rest = s.buffer[:have]
	return have >= n
}

func (s *splitter) advance(n int) {
	s.line += int64(bytes.Count(s.rest[:n], []byte{'\n'}))
	s.rest = s.rest[n:]
}

// skipSpace consumes white space and reports whether anything follows it.
func (s *splitter) skipSpace() bool {
	for s.fill(1) {
		if s.advance(jsonscan.SkipSpace(s.rest, 0)); len(s.rest) > 0 {
			return true
		}
	}
	return false
}

// textLine consumes the rest of the line as text.
func (s *splitter) textLine() {
	for s.fill(1) {
		if end := bytes.IndexByte(s.rest, '\n'); end >= 0 {
			s.text(end + 1)
			return
		}
		s.text(len(s.rest))
	}
}

// text consumes n bytes as text.
func (s *splitter) text(n int) {
	for part := range slices.Chunk(s.rest[:n], chunkSize) {
		if len(s.pending.Text) == 0 {
			s.pending.Line = s.line
		}
		s.pending.Text = append(s.pending.Text, part...)
		s.advance(len(part))
		s.emitIfFull()
	}
}

// emitIfFull hands over a full chunk, and keeps its end as the start of the next.
func (s *splitter) emitIfFull() {
	if p := &s.pending; len(p.Text) >= chunkSize {
		s.emit(len(p.Text) - overlap)
		done := p.To - overlap
		p.Line += int64(bytes.Count(p.Text[:done], []byte{'\n'}))
		p.Text, p.From = append(p.Text[:0], p.Text[done:]...), overlap
	}
}

// flush hands over the text that is pending.
func (s *splitter) flush() {
	if p := &s.pending; jsonscan.SkipSpace(p.Text, 0) < len(p.Text) {
		s.emit(len(p.Text))
	}
	s.pending = Chunk{Text: s.pending.Text[:0]}
}

func (s *splitter) emit(to int) {
	s.pending.To = to
	knownText := s.promised == formatText || s.pending.String != nil
	if !knownText && !errors.Is(s.problem, errBinary) && looksBinary(s.pending.Text) {
		s.problem = errBinary
	}
	s.visitor.Text(s.pending)
}
