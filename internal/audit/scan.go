package audit

import (
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/audit/extract"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/rows/cells"
	"github.com/handoff-dataset/handoff-dataset/redact"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

const (
	// maxValueSize and maxLabelSize bound what is held of a value, and of a run id, column or JSON path.
	maxValueSize = 320
	maxLabelSize = 512
)

// scanner is one worker's means of searching files. It is the visitor of their pieces.
type scanner struct {
	ctx    context.Context
	target *target
	rules  *redact.Redactor
	// files unpacks a file, and packed the files in its cells.
	files, packed extract.Reader
	parser        jsonscan.Parser
	quoted        []byte

	// The rest describes the current file.
	found   *tally
	index   int
	exempt  []schema.Code
	markers map[string]int64
	budget  *extract.Budget
	// here is the file, and the cell if one is being searched.
	here   Place
	inCell bool
}

// scan searches the name and the content of the target's entry at index.
func (s *scanner) scan(index int) *tally {
	e := &s.target.entries[index]
	s.found, s.index, s.markers = newTally(), index, nil
	s.here = Place{Path: e.name, Table: s.target.table(e.name)}
	if s.target.manifest == nil {
		s.markers = s.found.markersOf(AllFiles)
	} else if s.here.Table != "" {
		s.markers = s.found.markersOf(s.here.Table)
	}

	if s.exempt = nil; s.target.listed[e.name] {
		// Export chose this name.
		s.exempt = []schema.Code{schema.AccountName}
	}
	s.rules.Scan([]byte(e.name), func(m redact.Match) {
		s.note(m, func(p *Place) { p.InName = true })
	})
	if s.exempt = s.target.exempt(e.name); e.isFile {
		e.problem = withoutPath(s.read(e))
	}
	return s.found
}

func (s *scanner) read(e *entry) error {
	file, size, err := openRegular(e.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	s.budget = extract.BudgetFor(size)
	return s.files.Read(s.ctx, path.Base(e.name), io.NewSectionReader(file, 0, size), s.budget, s)
}

// Text implements unpack.Visitor.
func (s *scanner) Text(chunk extract.Chunk) {
	s.measure(chunk.Text[chunk.From:chunk.To])
	line, counted := chunk.Line, 0
	s.rules.Scan(chunk.Text, func(m redact.Match) {
		if m.Offset < chunk.From || m.Offset >= chunk.To || s.inChecksum(m, chunk.Text) {
			return
		}
		s.note(m, func(p *Place) {
			if chunk.Line > 0 && !s.inCell {
				line += int64(bytes.Count(chunk.Text[counted:max(counted, m.Offset)], []byte{'\n'}))
				p.Line, counted = line, max(counted, m.Offset)
			}
		})
	})
}

// JSON implements unpack.Visitor.
func (s *scanner) JSON(doc extract.Document) {
	s.measure(doc.Value.Raw())
	// A look-up reads the whole record, so it is made once at most.
	var run, event jsonscan.Value
	lookedUp := false
	s.rules.ScanValue(nil, doc.Value, func(m redact.Match) {
		s.note(m, func(p *Place) {
			if p.JSONPath = "$" + doc.Path + strings.TrimPrefix(m.Path, "$"); s.inCell {
				return
			}
			if p.Line = doc.Line; doc.Row >= 0 {
				p.Row = new(doc.Row)
			}
			if !lookedUp {
				run, event, lookedUp = doc.Value.Get("run_id"), doc.Value.Get("event_index"), true
			}
			if p.EventIndex = event.Int(); len(run.Raw()) <= maxLabelSize {
				p.RunID = run.String()
			}
		})
	})
}

func (s *scanner) measure(text []byte) {
	s.found.bytes += int64(len(text))
	if s.markers != nil {
		cells.CountMarkersIn(text, s.markers)
	}
}

// note counts a match. If it is among the first of its value, locate completes its place.
func (s *scanner) note(m redact.Match, locate func(*Place)) {
	if slices.Contains(s.exempt, m.Code) || s.inChecksum(m, nil) {
		return
	}
	digest := redact.Digest(m.Value)
	// The rules keep a learnt account in a path only by the config's word, which a reader of the release lacks.
	if m.Code == schema.LeftoverUser && s.target.kept[digest] {
		return
	}
	values := s.found.of(m.Code)
	values.occurrences++
	g := values.get(digest)
	if g == nil {
		return
	}
	if g.count++; g.count == 1 {
		g.value, g.size = strings.Clone(m.Value[:min(len(m.Value), maxValueSize)]), len(m.Value)
	}
	if len(g.places) == maxPlaces {
		return
	}
	place := s.here
	locate(&place)
	if place.Row != nil {
		place.Row = new(*place.Row)
	}
	for _, label := range []*string{&place.Column, &place.JSONPath} {
		*label = bounded(*label)
	}
	if len(g.places) > 0 && g.places[len(g.places)-1].Within() == place.Within() {
		return
	}
	place.Context.Before, place.Context.After = m.Context(contextWidth + contextMargin)
	g.places = append(g.places, sighting{Place: place, rule: m.Rule, file: s.index, order: values.occurrences, rank: len(g.places)})
}

// bounded drops an overlong label whole, since a part of a secret could not be masked.
func bounded(label string) string {
	if len(label) > maxLabelSize {
		return "…"
	}
	return label
}
