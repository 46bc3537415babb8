package validate

import (
	"sync/atomic"
	"unicode/utf8"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

// A few kilobytes of Parquet can hold billions of rows, so the size of a
// release bounds neither time nor memory. These limits do.
const (
	// maxFileBytes is far above the size at which the exporter starts a new shard.
	maxFileBytes = 4 << 30
	// maxParsedBytes bounds the card and the index of licences, which take many times their size to parse.
	maxParsedBytes = 4 << 20
	// maxFaults is the number of faults in rows after which reading stops.
	maxFaults = 200_000
	// maxRetained bounds the keys and facts that are kept for the joins.
	maxRetained = 400 << 20
	// maxRescored bounds the work of scoring, which parses a case's key once for each answer.
	maxRescored = 256 << 20
	// These bound the manifest's additions to the allowlists. The time to
	// compile a JSON Schema grows much faster than its size and depth.
	maxAllowedNames, maxAllowedDepth, maxAllowedBytes = 500, 10, 20_000
	// maxSettingsBytes is many times the size of a model's settings, each of which is looked up in a record.
	maxSettingsBytes = 4 << 10
	// maxUnknownColumns bounds the names that are kept of one table's unknown columns.
	maxUnknownColumns = 200
	// maxQuoted bounds each text of a finding.
	maxQuoted = 1000
)

// budget tracks what reading the rows has cost so far.
type budget struct {
	faults, retained atomic.Int64
}

// retain charges for a record of a fixed size that keeps texts alive.
func (b *budget) retain(size int, texts ...string) {
	for _, text := range texts {
		size += len(text)
	}
	b.retained.Add(int64(size))
}

// exceeded says why reading must stop, or returns "".
func (b *budget) exceeded() string {
	switch {
	case b.faults.Load() > maxFaults:
		return "the rows before this one have too many faults"
	case b.retained.Load() > maxRetained:
		return "the release has more keys, or longer ones, than can be held in memory"
	}
	return ""
}

// clipped keeps a finding from holding on to a huge cell.
func clipped(finding schema.Finding) schema.Finding {
	for _, text := range quotedTexts(&finding) {
		*text = clip(*text, maxQuoted)
	}
	return finding
}

// quotedTexts returns the fields of a finding that can hold text from a release.
func quotedTexts(finding *schema.Finding) []*string {
	return []*string{&finding.Message, &finding.Hint, &finding.RunID, &finding.Path, &finding.JSONPath}
}

func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size] + "..."
}
