package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	pqschema "github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

const (
	shortPageBytes = 1 << 20
	// lengthBytes is the size of the length before each string, and before each block of levels.
	lengthBytes = 4
)

// columnWriter collects one column of the open row group as compressed pages.
// It uses no dictionary: zstd finds the same repeats, and a dictionary that
// overflows makes Arrow's footer differ from run to run.
type columnWriter struct {
	schema.Column
	field     int // in the row type
	maxDef    byte
	pageLimit int

	// The open page.
	values     []byte
	defs, reps levelWriter
	count      int // values and nulls
	bools      int

	pages []*encodedPage
	// pagesRaw is the size of pages before compression.
	pagesRaw int
	stats    statistics
	spare    *Spare
}

type encodedPage struct {
	count, rawSize int
	// done is closed once data and err are set.
	done chan struct{}
	data []byte
	err  error
}

func newColumnWriters(table schema.Table, layout *pqschema.Schema) []*columnWriter {
	long := 0
	for _, column := range table.Columns {
		if column.Long {
			long++
		}
	}
	writers := make([]*columnWriter, len(table.Columns))
	for i, column := range table.Columns {
		writers[i] = &columnWriter{Column: column, maxDef: byte(layout.Column(i).MaxDefinitionLevel()), pageLimit: shortPageBytes}
		if column.Long {
			// The long columns share pageBytes, each in a buffer of a size that the pool has.
			writers[i].pageLimit = 1 << (bufferBits(pageBytes/long+1) - 1)
		}
	}
	return writers
}

// text returns the bytes of a string or a json.RawMessage without copying them. They must not be changed.
func text(cell reflect.Value) []byte {
	switch cell.Kind() {
	case reflect.String:
		s := cell.String()
		return unsafe.Slice(unsafe.StringData(s), len(s))
	case reflect.Slice:
		return cell.Bytes()
	}
	return nil
}

// textSize returns the bytes of text in a cell of a long column.
func (c *columnWriter) textSize(cell reflect.Value) (size int) {
	if !c.Type.IsList() {
		return len(text(cell))
	}
	for i := range cell.Len() {
		size += len(text(cell.Index(i)))
	}
	return size
}

func (c *columnWriter) add(field reflect.Value) error {
	// A page ends between rows, never within a list.
	if !c.fits(0) {
		c.endPage(nil, c.spare)
	}
	if kind := field.Kind(); (kind == reflect.Pointer || kind == reflect.Slice) && field.IsNil() {
		if !c.Nullable && !c.Type.IsList() {
			return errors.New("the value is required")
		}
		// The lowest level is a null, or for a required list an empty one.
		c.addLevels(0, 0)
		return nil
	}
	switch cell := reflect.Indirect(field); c.Type {
	case schema.String, schema.JSON:
		return c.addText(text(cell))
	case schema.StringList, schema.JSONList:
		return c.addList(cell)
	case schema.Int64:
		c.addInt(cell.Int())
	case schema.Timestamp:
		c.addInt(cell.Interface().(time.Time).UnixMicro())
	case schema.Float64:
		c.stats.addFloat(cell.Float())
		c.values = binary.LittleEndian.AppendUint64(c.values, math.Float64bits(cell.Float()))
	case schema.Bool:
		c.addBool(cell.Bool())
	}
	c.addLevels(0, c.maxDef)
	return nil
}

func (c *columnWriter) addLevels(rep, def byte) {
	c.count++
	if c.Type.IsList() {
		c.reps.add(rep)
	}
	if c.maxDef > 0 {
		c.defs.add(def)
	}
	if def < c.maxDef {
		c.stats.nulls++
	}
}

func (c *columnWriter) addInt(value int64) {
	c.stats.ints.add(value)
	c.values = binary.LittleEndian.AppendUint64(c.values, uint64(value))
}

func (c *columnWriter) addBool(value bool) {
	var bit byte
	if value {
		bit = 1
	}
	c.stats.ints.add(int64(bit))
	if c.bools%8 == 0 {
		c.values = append(c.values, 0)
	}
	c.values[len(c.values)-1] |= bit << (c.bools % 8)
	c.bools++
}

func (c *columnWriter) addText(value []byte) error {
	value = validUTF8(value)
	if len(value) > MaxCellBytes {
		return fmt.Errorf("a value of %d bytes is over the limit of %s", len(value), byteSize(MaxCellBytes))
	}
	if !c.fits(len(value)) {
		c.endPage(nil, c.spare)
	}
	if !c.Long {
		c.stats.addText(value)
	}
	c.addLevels(0, c.maxDef)
	c.values = binary.LittleEndian.AppendUint32(c.values, uint32(len(value)))
	if len(value) > c.pageLimit {
		// The value is the caller's, so it cannot wait for another processor.
		c.endPage(value, nil)
		return nil
	}
	c.reserve(len(value))
	c.values = append(c.values, value...)
	return nil
}

func (c *columnWriter) addList(list reflect.Value) error {
	if list.Len() > maxListLength {
		return fmt.Errorf("a list of %d values is over the limit of %d", list.Len(), maxListLength)
	}
	if list.Len() == 0 {
		// Two levels below an element: the list is there, its repeated group is not.
		c.addLevels(0, c.maxDef-2)
	}
	start := len(c.values)
	for i := range list.Len() {
		value := validUTF8(text(list.Index(i)))
		if len(c.values)-start+len(value) > MaxCellBytes {
			return fmt.Errorf("a list is over the limit of %s", byteSize(MaxCellBytes))
		}
		c.addLevels(byte(min(i, 1)), c.maxDef)
		c.values = append(binary.LittleEndian.AppendUint32(c.values, uint32(len(value))), value...)
	}
	return nil
}

func validUTF8(value []byte) []byte {
	if utf8.Valid(value) {
		return value
	}
	return bytes.ToValidUTF8(value, []byte("\uFFFD"))
}

// fits reports whether the open page has room for a string of that size.
func (c *columnWriter) fits(size int) bool {
	return c.openBytes()+lengthBytes+size <= c.pageLimit
}

// openBytes is at least the size of the open page.
func (c *columnWriter) openBytes() int { return len(c.values) + c.defs.maxSize() + c.reps.maxSize() }

func (c *columnWriter) rawBytes() int { return c.pagesRaw + c.openBytes() }

// reserve makes room for size more bytes. A long column that outgrows a small
// buffer takes one for its whole page, so the pool holds no sizes in between.
func (c *columnWriter) reserve(size int) {
	const smallBuffer = 64 << 10
	need := len(c.values) + size + lengthBytes
	if need <= cap(c.values) {
		return
	}
	if c.Long && need > smallBuffer {
		need = max(need, c.pageLimit)
	}
	grown := append(getBuffer(need), c.values...)
	putBuffer(c.values)
	c.values = grown
}

// endPage compresses the open page, on a spare processor if there is one. A
// value too large for the buffer is passed as last.
func (c *columnWriter) endPage(last []byte, spare *Spare) {
	if c.count == 0 {
		return
	}
	values := slices.Insert(c.values, 0, c.defs.finish(c.reps.finish(nil))...)
	page := &encodedPage{count: c.count, rawSize: len(values) + len(last), done: make(chan struct{})}
	c.pages, c.pagesRaw = append(c.pages, page), c.pagesRaw+page.rawSize
	c.values, c.count, c.bools = nil, 0, 0
	if !spare.tryGo(func() { page.compress(values, last); putBuffer(values) }) {
		page.compress(values, last)
		c.values = values[:0]
	}
}

func (p *encodedPage) compress(values, last []byte) {
	defer close(p.done)
	if last != nil || p.rawSize > pageBytes {
		p.data, p.err = compressHugePage(values, last)
	} else {
		p.data, p.err = compressPage(values)
	}
}

// writeChunk writes the column's part of the row group, and readies the column for the next.
func (c *columnWriter) writeChunk(out *sink, chunk *metadata.ColumnChunkMetaDataBuilder) error {
	c.endPage(nil, nil)
	pager, err := file.NewPageWriter(out, compress.Codecs.Zstd, compress.DefaultCompressionLevel, chunk, -1, -1, memory.DefaultAllocator, false, nil, nil)
	if err != nil {
		return err
	}
	for _, page := range c.pages {
		if <-page.done; page.err != nil {
			return page.err
		}
		dataPage := file.NewDataPageV1(memory.NewBufferBytes(page.data), int32(page.count),
			parquet.Encodings.Plain, parquet.Encodings.RLE, parquet.Encodings.RLE, int32(page.rawSize))
		if _, err := pager.WriteDataPage(dataPage); err != nil {
			return err
		}
	}
	chunk.SetStats(c.stats.encode(c.Type))
	c.pages, c.pagesRaw, c.stats = nil, 0, statistics{}
	return pager.Close(false, false)
}

func (c *columnWriter) release() {
	putBuffer(c.values)
	c.values, c.pages, c.pagesRaw = nil, nil, 0
}
