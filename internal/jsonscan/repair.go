package jsonscan

// Repairs is the set of changes that made a document strict JSON.
type Repairs uint8

// The repairs.
const (
	// NonFinite means that NaN or Infinity became null.
	NonFinite Repairs = 1 << iota
	// InvalidUTF8 means that a byte that is not UTF-8 became U+FFFD.
	InvalidUTF8
	// LoneSurrogate means that half of an escaped UTF-16 pair became U+FFFD.
	// One such cell would fail a whole JSON query in DuckDB.
	LoneSurrogate
)

var replacements = [...]string{NonFinite: "null", InvalidUTF8: "\ufffd", LoneSurrogate: `\ufffd`}

// edit replaces adjacent faults of one kind, so that binary junk needs few of them.
type edit struct {
	start, end, count int32
	kind              Repairs
}

// Repairs reports what the last parse changed. Its values then refer to a
// repaired copy of the document, so they are always strict JSON.
func (p *Parser) Repairs() Repairs { return p.repairs }

func (p *Parser) repair(start, end int, kind Repairs) {
	p.repairs |= kind
	if n := len(p.edits) - 1; n >= 0 && p.edits[n].kind == kind && p.edits[n].end == int32(start) {
		p.edits[n].end, p.edits[n].count = int32(end), p.edits[n].count+1
		return
	}
	p.edits = append(p.edits, edit{int32(start), int32(end), 1, kind})
}

// applyEdits returns a repaired copy of the source up to end.
func (p *Parser) applyEdits(end int) []byte {
	repaired := make([]byte, 0, end+2*len(p.edits))
	var copied int32
	for _, e := range p.edits {
		repaired = append(repaired, p.src[copied:e.start]...)
		for range e.count {
			repaired = append(repaired, replacements[e.kind]...)
		}
		copied = e.end
	}
	return append(repaired, p.src[copied:end]...)
}
