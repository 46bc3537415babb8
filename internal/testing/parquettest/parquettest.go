// Package parquettest damages Parquet files for tests. Random bytes mostly
// land in compressed data, so it also aims at the numbers that readers act on:
// the sizes, counts and offsets in the footer and the page headers.
package parquettest

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

const (
	magicBytes   = 4
	trailerBytes = 8
)

// span is a range of a file's bytes.
type span struct{ start, end int }

// number is an integer in Thrift's compact form, or the head of a list.
type number struct {
	span
	value  int64
	isList bool
}

// section is one Thrift struct: the footer, or a page header and then its page.
type section struct {
	span
	numbers []number
	pageEnd int
}

// Corrupt returns a damaged copy of a sound Parquet file, and says what it did. The seed decides both.
func Corrupt(file []byte, seed uint64) (damaged []byte, how string) {
	random := rand.New(rand.NewPCG(seed, 0))
	footer, pages := survey(file)
	page := footer
	if len(pages) > 0 {
		page = pages[random.IntN(len(pages))]
	}
	switch random.IntN(10) {
	case 0:
		return scramble(random, file, span{0, len(file)}), "random bytes anywhere"
	case 1:
		return scramble(random, file, span{footer.start, len(file)}), "random bytes in the footer"
	case 2:
		return scramble(random, file, page.span), "random bytes in a page header"
	case 3:
		return scramble(random, file, span{page.end - 1, min(page.end+24, page.pageEnd)}), "random bytes at the start of a page"
	case 4:
		return scramble(random, file, span{page.end - 1, page.pageEnd}), "random bytes in a page"
	case 5:
		start := random.IntN(len(file))
		end := start + 1 + random.IntN(len(file)-start)
		return slices.Concat(file[:start], file[end:]), fmt.Sprintf("bytes %d to %d cut out", start, end)
	case 6, 7:
		target := page.numbers[random.IntN(len(page.numbers))]
		lie := falseValue(random, target.value)
		// The page gives or takes the difference in length, so that the rest stays in place.
		rewritten := slices.Concat(file[:target.start], target.encode(file, lie), file[target.end:page.pageEnd], make([]byte, binary.MaxVarintLen64))
		return slices.Concat(rewritten[:page.pageEnd], file[page.pageEnd:]), fmt.Sprintf("%d became %d in a page header", target.value, lie)
	}
	return lieInFooter(random, file, footer)
}

// lieInFooter changes one number, or all that are equal to it, so that the footer agrees with itself.
func lieInFooter(random *rand.Rand, file []byte, footer section) ([]byte, string) {
	target := footer.numbers[random.IntN(len(footer.numbers))]
	lie, everywhere := falseValue(random, target.value), random.IntN(2) == 0
	var damaged []byte
	copied := 0
	for _, n := range footer.numbers {
		if n == target || everywhere && n.value == target.value && !n.isList {
			damaged = append(append(damaged, file[copied:n.start]...), n.encode(file, lie)...)
			copied = n.end
		}
	}
	damaged = append(damaged, file[copied:len(file)-trailerBytes]...)
	damaged = binary.LittleEndian.AppendUint32(damaged, uint32(len(damaged)-footer.start))
	return append(damaged, file[len(file)-magicBytes:]...), fmt.Sprintf("%d became %d in the footer (everywhere: %t)", target.value, lie, everywhere)
}

func scramble(random *rand.Rand, file []byte, within span) []byte {
	damaged := slices.Clone(file)
	for range 1 + random.IntN(4) {
		damaged[within.start+random.IntN(within.end-within.start)] ^= byte(1 + random.IntN(255))
	}
	return damaged
}

func falseValue(random *rand.Rand, truth int64) int64 {
	lies := []int64{0, -1, truth - 1, truth + 1, 2 * truth, random.Int64N(12), 1 << 17, 90_000_000, 500_000_000, math.MaxInt32, math.MinInt32, 1 << 40, math.MaxInt64}
	lies = slices.DeleteFunc(lies, func(lie int64) bool { return lie == truth })
	return lies[random.IntN(len(lies))]
}

func (n number) encode(file []byte, value int64) []byte {
	if n.isList {
		const lengthFollows = 0xf0
		return binary.AppendUvarint([]byte{file[n.start] | lengthFollows}, uint64(uint32(value)))
	}
	return binary.AppendVarint(nil, value)
}

// survey finds the footer and the run of pages that starts the file.
func survey(file []byte) (footer section, pages []section) {
	footerEnd := len(file) - trailerBytes
	footer, _ = readSection(file, footerEnd-int(binary.LittleEndian.Uint32(file[footerEnd:])))
	footer.pageEnd = footer.end
	for at := magicBytes; at < footer.start; {
		// A header starts with the page's type, its size and its stored size.
		page, ok := readSection(file[:footer.start], at)
		if !ok || len(page.numbers) < 4 || page.numbers[2].value < 0 || page.numbers[2].value > int64(footer.start-page.end) {
			break
		}
		page.pageEnd = page.end + int(page.numbers[2].value)
		pages, at = append(pages, page), page.pageEnd
	}
	return footer, pages
}

func readSection(file []byte, start int) (section, bool) {
	rest := bytes.NewBuffer(file[start:])
	r := recorder{
		TProtocol: thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: rest}, nil),
		offset:    func() int { return len(file) - rest.Len() },
	}
	err := thrift.SkipDefaultDepth(context.Background(), &r, thrift.STRUCT)
	return section{span: span{start, r.offset()}, numbers: r.numbers}, err == nil
}

// recorder notes the numbers that Thrift passes while it skips a struct.
type recorder struct {
	thrift.TProtocol
	offset  func() int
	numbers []number
}

func (r *recorder) ReadI32(ctx context.Context) (int32, error) {
	value, err := r.ReadI64(ctx)
	return int32(value), err
}

func (r *recorder) ReadI64(ctx context.Context) (int64, error) {
	start := r.offset()
	value, err := r.TProtocol.ReadI64(ctx)
	r.numbers = append(r.numbers, number{span: span{start, r.offset()}, value: value})
	return value, err
}

func (r *recorder) ReadListBegin(ctx context.Context) (thrift.TType, int, error) {
	start := r.offset()
	element, length, err := r.TProtocol.ReadListBegin(ctx)
	r.numbers = append(r.numbers, number{span{start, r.offset()}, int64(length), true})
	return element, length, err
}
