package files

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
)

// compressors maps an ending to the function that makes such a file's content.
var compressors = map[string]func(string) string{
	".gz": func(text string) string {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
		return out.String()
	},
	".zst": func(text string) string {
		w, _ := zstd.NewWriter(nil, zstd.WithZeroFrames(true))
		return string(w.EncodeAll([]byte(text), nil))
	},
}

func TestCompressedFileStandsInForThePlainOne(t *testing.T) {
	want := []string{"1", `"` + strings.Repeat("x", 2*windowSize) + `"`, `{"a":2}`}
	lines := strings.Join(want, "\n")
	for ending, compress := range compressors {
		for form, tree := range map[string]map[string]string{
			"by its ending":       {linesFile + ending: compress(lines)},
			"under its old name":  {linesFile: compress(lines)},
			"unpacked in transit": {linesFile + ending: lines},
			"in two members":      {linesFile + ending: compress(lines[:9]) + compress(lines[9:])},
			"beside its original": {linesFile: lines, linesFile + ending: compress(lines)},
			"with a mark":         {linesFile + ending: compress("\ufeff" + lines)},
		} {
			files := openRun(t, tree)
			got := readRecords(files, linesFile)
			if files.CheckUnchanged(); !files.Has(linesFile) || !cmp.Equal(got, want) || len(files.Problems())+len(files.Warnings()) > 0 {
				t.Errorf("%s %s: got %d records, %+v, %+v", ending, form, len(got), files.Problems(), files.Warnings())
			}
		}
		files := openRun(t, map[string]string{objectFile + ending: compress(`{"a": 7}`), arrayFile + ending: compress("[1, 2]"), textFile + ending: compress("")})
		if got := files.Object(objectFile).Get("a").Int(); got == nil || *got != 7 {
			t.Errorf("%s: got %v from the object", ending, got)
		}
		if got := readRecords(files, arrayFile); !cmp.Equal(got, []string{"1", "2"}) {
			t.Errorf("%s: got %q from the array", ending, got)
		}
		if got := files.Text(textFile); got == nil || *got != "" {
			t.Errorf("%s: got %v from the empty text", ending, got)
		}
	}
}

func TestBrokenStreamIsNamed(t *testing.T) {
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, "%d,", i*i)
	}
	for ending, compress := range compressors {
		whole := compress("[" + text.String() + "0]")
		flipped := []byte(whole)
		flipped[len(flipped)-1] ^= 1
		broken := map[string]string{string(flipped): "is damaged"}
		for _, size := range []int{0, 1, 4, 9, len(whole) / 2, len(whole) - 1} {
			broken[whole[:size]] = "ends too early"
		}
		for data, want := range broken {
			for _, name := range []string{linesFile, arrayFile, objectFile} {
				files := openRun(t, map[string]string{name + ending: data})
				if name == objectFile {
					files.Array(name)
				} else {
					readRecords(files, name)
				}
				wantProblem(t, files, name+ending, want)
			}
		}
	}
}

func TestTwoFormsThatDiffer(t *testing.T) {
	files := openRun(t, map[string]string{linesFile: "1\n", linesFile + ".gz": compressors[".gz"]("1\n2\n")})
	readRecords(files, linesFile)
	readRecords(files, linesFile)
	wantProblem(t, files, linesFile+".gz", "differs from log.jsonl")
}

func TestFilesCompressedWhileTheirRunIsRead(t *testing.T) {
	const later = "later.jsonl"
	files := openRun(t, map[string]string{linesFile: "1\n", later: "1\n"})
	readRecords(files, linesFile)
	for _, name := range []string{linesFile, later} {
		path := filepath.Join(files.place.Dir, name)
		testenv.WriteFile(t, path+".gz", compressors[".gz"]("1\n"))
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
	if !files.Has(later) {
		t.Error("a file that was compressed before its turn counts as absent")
	}
	files.CheckUnchanged()
	wantProblem(t, files, linesFile, "changed while it was being read")
}
