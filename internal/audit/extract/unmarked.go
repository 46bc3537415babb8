package extract

import (
	"bufio"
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

// unpackUnmarked returns what the file holds if all of it is one zlib, brotli or deflate stream, and else nil.
func (f *file) unpackUnmarked() io.Reader {
	open := func(format unmarkedFormat) (io.Reader, error) {
		f.unmarked.in.Reset(f.fromStart())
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
