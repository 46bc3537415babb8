package parquet

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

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
