package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/parquet"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

const (
	runIDColumn = "run_id"
	// borrowedColumn is most of a release, so its cells are not copied.
	borrowedColumn = "event_json"
)

var errListShape = errors.New("the lists do not add up to the rows that the footer claims")

// Query selects what Rows reads.
type Query struct {
	// Columns names the columns to read; nil means all. The other fields stay
	// zero, and so do those of columns that the file lacks.
	Columns []string
	// RunID, if set, selects the rows of that run, and fills their run_id.
	RunID string
}

// Rows returns the selected rows in the file's order. Each is the caller's to
// keep, except that event_json is read-only and valid until the loop moves on
// or ends. An error is the last thing yielded. Strings are valid UTF-8; JSON
// cells are returned as stored, for the caller to judge.
func Rows[R schema.Row](f *File, q Query) iter.Seq2[*R, error] {
	return func(yield func(*R, error) bool) {
		reader, err := newRowReader(f, tableOf[R](), q)
		if err != nil {
			yield(nil, err)
			return
		}
		defer reader.release()
		for {
			row := new(R)
			found, err := reader.read(reflect.ValueOf(row).Elem())
			if err != nil {
				yield(nil, err)
			}
			if !found || !yield(row, nil) {
				return
			}
		}
	}
}

// rowReader reads the selected columns side by side.
type rowReader struct {
	file  *File
	runID string
	// filter reads run_id ahead of the other columns, if a run is selected.
	filter  *columnReader
	columns []*columnReader

	nextGroup     int
	row, groupEnd int64
}

func newRowReader(f *File, table schema.Table, q Query) (*rowReader, error) {
	if f.rows > maxRows(f.size) {
		return nil, fmt.Errorf("the file claims %d rows; the limit for its size is %d", f.rows, maxRows(f.size))
	}
	for _, name := range q.Columns {
		if !slices.ContainsFunc(table.Columns, func(c schema.Column) bool { return c.Name == name }) {
			return nil, fmt.Errorf("table %s has no column %s", table.Name, name)
		}
	}
	r := &rowReader{file: f, runID: q.RunID}
	b := &budget{fileSize: f.size}
	for field, column := range table.Columns {
		filters := q.RunID != "" && column.Name == runIDColumn
		if !f.Has(column.Name) || !filters && q.Columns != nil && !slices.Contains(q.Columns, column.Name) {
			continue
		}
		index, err := f.leafFor(column)
		if err != nil {
			return nil, err
		}
		reader := &columnReader{Column: column, cursor: f.newCursor(index, b), field: field, index: index}
		reader.typed = reader.leaf.columnType() == storedType(column)
		if filters {
			r.filter = reader
		} else {
			r.columns = append(r.columns, reader)
		}
	}
	if q.RunID != "" && r.filter == nil {
		return nil, fmt.Errorf("table %s has no column %s to select a run by", table.Name, runIDColumn)
	}
	return r, nil
}

// read fills row with the next selected row, if there is one.
func (r *rowReader) read(row reflect.Value) (bool, error) {
	var skipped int64
	for {
		if r.row == r.groupEnd {
			if r.nextGroup == len(r.file.groups) {
				return false, nil
			}
			r.startGroup()
			skipped = 0
			continue
		}
		r.row++
		if r.filter == nil {
			break
		}
		if err := r.readCell(r.filter, row, 0); err != nil {
			return false, err
		}
		if r.filter.last == r.runID {
			break
		}
		skipped++
	}
	for _, column := range r.columns {
		if err := r.readCell(column, row, skipped); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (r *rowReader) startGroup() {
	group := &r.file.groups[r.nextGroup]
	r.nextGroup++
	r.groupEnd += group.rows
	if r.filter != nil {
		if !group.chunks[r.filter.index].mayHold(r.runID) {
			r.row = r.groupEnd
			return
		}
		r.filter.startGroup(group)
	}
	for _, column := range r.columns {
		column.startGroup(group)
	}
}

func (r *rowReader) readCell(c *columnReader, row reflect.Value, skipped int64) error {
	err := c.skip(skipped)
	if err == nil {
		err = c.read(row.Field(c.field))
	}
	if err == nil && r.row == r.groupEnd && c.chunkLeft != 0 {
		err = errListShape
	}
	if err != nil {
		return fmt.Errorf("column %s, row %d: %w", c.Name, r.row-1, err)
	}
	return nil
}

func (r *rowReader) release() {
	if r.filter != nil {
		r.filter.release()
	}
	for _, column := range r.columns {
		column.release()
	}
}

// columnReader turns the entries of a leaf into one field of a row type.
type columnReader struct {
	schema.Column
	*cursor
	field, index int // in the row type, and among the leaves
	// typed is false if the leaf has another type and was accepted for having no values.
	typed bool
	chunk *chunk
	// last is the latest string. Most rows repeat it, and share its memory.
	last    string
	hasLast bool
}

func (c *columnReader) startGroup(group *rowGroup) {
	c.chunk, c.hasLast = &group.chunks[c.index], false
	c.start(c.chunk)
}

func (c *columnReader) read(field reflect.Value) error {
	if c.leaf.maxRep > 0 {
		return c.readList(field)
	}
	def, value, err := c.next()
	switch {
	case err != nil:
		return err
	case def < c.leaf.maxDef:
		return c.null()
	case !c.typed:
		return c.wrongType()
	case field.Kind() == reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	switch c.Type {
	case schema.String:
		err = c.readString(value)
		field.SetString(c.last)
	case schema.JSON:
		if c.Name != borrowedColumn {
			value = bytes.Clone(value)
		}
		field.SetBytes(value)
	case schema.Int64:
		field.SetInt(int64(binary.LittleEndian.Uint64(value)))
	case schema.Float64:
		field.SetFloat(math.Float64frombits(binary.LittleEndian.Uint64(value)))
	case schema.Bool:
		field.SetBool(value[0] != 0)
	case schema.Timestamp:
		field.Set(reflect.ValueOf(c.leaf.time(value).UTC()))
	}
	return err
}

func (c *columnReader) null() error {
	if c.Nullable {
		return nil
	}
	return errors.New("the value is null, which the column does not allow")
}

func (c *columnReader) wrongType() error {
	return fmt.Errorf("the value is %s, not %s", c.leaf.columnType(), storedType(c.Column))
}

func (c *columnReader) readString(value []byte) error {
	if c.hasLast && c.last == string(value) {
		return nil
	}
	if !utf8.Valid(value) {
		return errors.New("the value is not valid UTF-8")
	}
	c.last, c.hasLast = string(value), true
	if c.Name == runIDColumn && !c.chunk.mayHold(c.last) {
		return errors.New("the value is outside the statistics of its row group, so a filter would miss it")
	}
	return nil
}

func (c *columnReader) readList(field reflect.Value) error {
	if more, err := c.continuesRow(); err != nil {
		return err
	} else if more {
		return errListShape
	}
	list := []string{}
	for more := true; more; {
		def, value, err := c.next()
		switch {
		case err != nil:
			return err
		case def+1 < c.leaf.listDef && len(list) == 0:
			return c.null()
		case def < c.leaf.listDef && len(list) == 0:
			field.Set(reflect.ValueOf(list))
			return nil
		case def < c.leaf.maxDef:
			return errors.New("the list holds a null")
		case !c.typed:
			return c.wrongType()
		case len(list) == maxListLength:
			return fmt.Errorf("the list has more than %d values", maxListLength)
		}
		if err := c.readString(value); err != nil {
			return err
		}
		list = append(list, c.last)
		if more, err = c.continuesRow(); err != nil {
			return err
		}
	}
	field.Set(reflect.ValueOf(list))
	return nil
}

func (l *leaf) time(value []byte) time.Time {
	count := int64(binary.LittleEndian.Uint64(value))
	switch {
	case l.physical == parquet.Types.Int96:
		// Spark's form: nanoseconds since midnight, then the Julian day.
		const julianEpoch, secondsADay = 2_440_588, 86_400
		return time.Unix((int64(binary.LittleEndian.Uint32(value[8:]))-julianEpoch)*secondsADay, count)
	case l.unit == time.Millisecond:
		return time.UnixMilli(count)
	case l.unit == time.Microsecond:
		return time.UnixMicro(count)
	}
	return time.Unix(0, count)
}
