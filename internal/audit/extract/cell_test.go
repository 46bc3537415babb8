package extract

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zlib"
)

func compressed[W io.WriteCloser](newWriter func(io.Writer) W, content string) string {
	var out bytes.Buffer
	w := newWriter(&out)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return out.String()
}

func TestReadCell(t *testing.T) {
	noise := make([]byte, 1000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	const text = "hello, hello, world"
	long := strings.Repeat("the same words again ", 100)
	squeezed := compressed(brotli.NewWriter, fmt.Sprintf("%x", noise))
	line := "\x01\x02\x00\x00\x00\x0a\x00\x00\x00" + string(noise[:160])
	for name, test := range map[string]struct{ cell, text, visited, problem string }{
		"text":                   {cell: "%PDF-1.7 is how it starts", text: "%PDF-1.7 is how it starts"},
		"Latin-1":                {cell: long + "caf\xe9", text: long + "caf\xe9"},
		"words between NULs":     {cell: "one\x00two\x00three\x00four\x00five", text: "one\x00two\x00three\x00four\x00five"},
		"UTF-16":                 {cell: "\xff\xfe\xe9\x00" + strings.Repeat("a\x00", 10), text: "éaaaaaaaaaa"},
		"gzip":                   {cell: gzipped(text), visited: text},
		"zlib":                   {cell: compressed(zlib.NewWriter, text), visited: text},
		"brotli":                 {cell: compressed(brotli.NewWriter, long), visited: long},
		"cut brotli":             {cell: squeezed[:len(squeezed)-9], problem: "binary data"},
		"cut gzip":               {cell: gzipped(long + text)[:50], problem: "cut off"},
		"hash":                   {cell: "\xc0" + string(noise[:31]), text: "\xc0" + string(noise[:31])},
		"hash that starts gzip":  {cell: "\x1f\x8b\x08\x00" + string(noise[:28])},
		"noise":                  {cell: string(noise), problem: "binary data"},
		"geometry":               {cell: line},
		"geometry and some more": {cell: line + "x", problem: "binary data"},
	} {
		var seen recorder
		got, err := new(Reader).ReadCell(t.Context(), []byte(test.cell), BudgetFor(0), &seen)
		if string(got) != test.text || test.visited != "" && strings.Join(seen.pieces, "") != "text line=1 "+test.visited {
			t.Errorf("%s: text %.40q, pieces %.40q", name, got, seen.pieces)
		}
		if (err == nil) != (test.problem == "") || !strings.Contains(fmt.Sprint(err), test.problem) {
			t.Errorf("%s: error %v, want %q", name, err, test.problem)
		}
	}
}

func TestFileInAFormatWithoutSignature(t *testing.T) {
	for _, content := range []string{compressed(zlib.NewWriter, `{"a":1}`), compressed(brotli.NewWriter, `{"a":1}`)} {
		if seen, err := read("blob", content); err != nil || strings.Join(seen.pieces, "") != `json line=1 row=-1 path= {"a":1}` {
			t.Errorf("pieces %q, error %v", seen.pieces, err)
		}
	}
}
