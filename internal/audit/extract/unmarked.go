package extract

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zlib"
)

// unmarkedDecoders reads the compression formats that have no signature. They
// are tried on every hash in a column, so they keep their memory.
type unmarkedDecoders struct {
	in     bufio.Reader
	size   int64 // of what in reads
	flate  io.ReadCloser
	brotli *brotli.Reader
}

type unmarkedFormat struct {
	// checksummed formats cannot decode other data by chance.
	checksummed bool
	open        func(*unmarkedDecoders) (io.Reader, error)
}

var unmarkedFormats = []unmarkedFormat{
	{true, func(d *unmarkedDecoders) (io.Reader, error) { return zlib.NewReader(&d.in) }},
	{false, func(d *unmarkedDecoders) (io.Reader, error) {
		if head, _ := d.in.Peek(brotliHeadSize); brotliStoredSize(head) > d.size {
			return nil, io.ErrUnexpectedEOF
		}
		if d.brotli == nil {
			d.brotli = new(brotli.Reader)
		}
		return d.brotli, d.brotli.Reset(&d.in)
	}},
	{false, func(d *unmarkedDecoders) (io.Reader, error) {
		if resetter, ok := d.flate.(flate.Resetter); ok {
			return d.flate, resetter.Reset(&d.in, nil)
		}
		d.flate = flate.NewReader(&d.in)
		return d.flate, nil
	}},
}

const brotliHeadSize = 5

// brotliStoredSize returns the size of a stream's first block if that is not compressed, and else 0. The
// decoder allocates as much before it looks further, and for a hash that is often megabytes (RFC 7932, section 9).
func brotliStoredSize(head []byte) int64 {
	var padded [8]byte
	copy(padded[:], head)
	bits := binary.LittleEndian.Uint64(padded[:])
	take := func(n uint64) uint64 {
		taken := bits & (1<<n - 1)
		bits >>= n
		return taken
	}
	if take(1) == 1 && take(3) == 0 { // The window's size takes 1, 4 or 7 bits.
		take(3)
	}
	const metadata = 3
	isLast, nibbles := take(1) == 1, take(2)
	size, isStored := take(4*(4+nibbles))+1, take(1) == 1
	if isLast || nibbles == metadata || !isStored {
		return 0
	}
	return int64(size)
}

// unpackUnmarked returns what the file holds if all of it is one zlib, brotli or deflate stream, and else nil.
func (f *file) unpackUnmarked() io.Reader {
	open := func(format unmarkedFormat) (io.Reader, error) {
		f.unmarked.in.Reset(f.fromStart())
		f.unmarked.size = f.content.Size()
		return format.open(&f.unmarked)
	}
	for _, format := range unmarkedFormats {
		if trial, err := open(format); err == nil && f.decodesWhole(trial, format.checksummed) {
			if unpacked, err := open(format); err == nil {
				return unpacked
			}
		}
	}
	return nil
}

// decodesWhole reads a trial to its end. Without a checksum, only text or a known format counts as a success.
func (f *file) decodesWhole(trial io.Reader, checksummed bool) bool {
	source := &guardedReader{ctx: f.ctx, r: trial, budget: new(*f.budget)}
	head, err := io.ReadAll(io.LimitReader(source, headSize))
	if err != nil || len(head) == 0 {
		return false
	}
	if found, _ := sniff(head); !checksummed && found == "" && looksBinary(narrow(head)) {
		return false
	}
	if _, err := io.Copy(io.Discard, source); err != nil {
		return errors.Is(err, errBomb) // Reading it then gives that error.
	}
	_, err = f.unmarked.in.Peek(1)
	return errors.Is(err, io.EOF)
}
