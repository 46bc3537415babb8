package extract

import (
	"bytes"
	"unicode/utf8"
)

// format names a kind of content as messages do, after "it is".
type format string

const (
	formatGzip      format = "gzip"
	formatZstd      format = "zstd"
	formatParquet   format = "Parquet"
	formatJSON      format = "JSON"
	formatJSONLines format = "JSON Lines"
	// formatText is promised for what is known to be text, whatever control characters it holds.
	formatText format = "text"
)

var formatByExtension = map[string]format{
	".gz": formatGzip, ".gzip": formatGzip, ".zst": formatZstd, ".zstd": formatZstd,
	".parquet": formatParquet, ".json": formatJSON, ".jsonl": formatJSONLines, ".ndjson": formatJSONLines,
}

// headSize is the number of bytes that tell a format.
const headSize = 512

// signatures lists the formats that can be read, then those that are worth naming in an error.
var signatures = []struct {
	offset int
	magic  string
	format format
}{
	{0, "\x1f\x8b\x08", formatGzip},
	{0, "\x28\xb5\x2f\xfd", formatZstd},
	{1, "\x2a\x4d\x18", formatZstd}, // a skippable frame, with which pzstd starts
	{0, "PAR1", formatParquet},

	{0, "version https://git-lfs.github.com/spec/", "a Git LFS pointer; fetch the file itself with git lfs pull"},
	{0, "/annex/objects/", "a git-annex pointer; fetch the file itself with git annex get"},
	{0, "PARE\x1c", "encrypted Parquet"},
	{0, "PK\x03\x04", "a zip archive"},
	{257, "ustar\x00", "a tar archive"},
	{257, "ustar  \x00", "a tar archive"},
	{0, "7z\xbc\xaf\x27\x1c", "a 7z archive"},
	{0, "Rar!\x1a\x07", "a RAR archive"},
	{0, "\xfd7zXZ\x00", "compressed with xz"},
	{0, "\x5d\x00\x00\x80\x00", "compressed with LZMA"},
	{0, "\xff\x06\x00\x00sNaPpY", "compressed with Snappy"},
	{4, "1AY&SY", "compressed with bzip2"},
	{0, "\x04\x22\x4d\x18", "compressed with LZ4"},
	{0, "ARROW1\x00", "an Arrow file"},
	{0, "SQLite format 3\x00", "an SQLite database"},
	{0, "%PDF-", "a PDF document"},
	{0, "\x89PNG", "a PNG image"},
	{0, "\xff\xd8\xff", "a JPEG image"},
}

// sniff returns the format that head starts and the length of its signature, or "" for none.
func sniff(head []byte) (found format, magicSize int) {
	for _, s := range signatures {
		if len(head) >= s.offset+len(s.magic) && string(head[s.offset:][:len(s.magic)]) == s.magic {
			return s.format, len(s.magic)
		}
	}
	return "", 0
}

// startsAsText reports whether the head of content is UTF-8 without a NUL.
func startsAsText(content []byte) bool {
	end := min(len(content), headSize)
	for end < len(content) && end > headSize-utf8.UTFMax && !utf8.RuneStart(content[end]) {
		end--
	}
	return utf8.Valid(content[:end]) && bytes.IndexByte(content[:end], 0) < 0
}

// looksBinary reports whether any stretch of text is dense with control
// characters. A tenth of compressed data is; a stray NUL in a log is not enough.
func looksBinary(text []byte) bool {
	const stretch, usual = 256, "\a\b\t\n\v\f\r\x1b"
	for len(text) > 0 {
		block := text[:min(len(text), stretch)]
		text = text[len(block):]
		controls := 0
		for _, c := range block {
			if c < ' ' && c != '\n' && bytes.IndexByte([]byte(usual), c) < 0 {
				controls++
			}
		}
		if controls >= 2 && controls >= len(block)/32 {
			return true
		}
	}
	return false
}
