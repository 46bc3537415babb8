package jsonscan

import (
	"slices"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

// outputs returns source code in pieces like a tool's output. It is too much for the processor to learn its branches.
func outputs(b *testing.B) (texts, quoted [][]byte) {
	all := testenv.GoSource(b, "net")
	for text := range slices.Chunk(all, 2000) {
		texts, quoted = append(texts, text), append(quoted, AppendQuoted(nil, text))
	}
	b.SetBytes(int64(len(all)))
	return texts, quoted
}

func BenchmarkParseStrings(b *testing.B) {
	_, quoted := outputs(b)
	var parser Parser
	for b.Loop() {
		parser.repeats = repeats{} // Each string is to be scanned, not remembered.
		for _, text := range quoted {
			if _, err := parser.Parse(text); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func BenchmarkAppendUnescaped(b *testing.B) {
	_, quoted := outputs(b)
	var out []byte
	for b.Loop() {
		for _, text := range quoted {
			out = AppendUnescaped(out[:0], text[1:len(text)-1])
		}
	}
}

func BenchmarkAppendQuoted(b *testing.B) {
	texts, _ := outputs(b)
	var out []byte
	for b.Loop() {
		for _, text := range texts {
			out = AppendQuoted(out[:0], text)
		}
	}
}
