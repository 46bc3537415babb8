package validate

import (
	"hash/maphash"
	"math"
	"reflect"
	"time"

	"github.com/handoff-dataset/handoff-dataset/internal/source/harness"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// seed differs in every process, so that nobody can prepare rows that collide.
var seed = maphash.MakeSeed()

// fingerprint stands for one run's rows in the small tables, in far less memory.
type fingerprint struct {
	// columns has a hash of each cell of the run's row in the runs table.
	columns              []uint64
	handoff, checkpoints rowHash
}

func newFingerprint(row *schema.Run) *fingerprint {
	fields := reflect.ValueOf(row).Elem()
	f := &fingerprint{columns: make([]uint64, fields.NumField())}
	for i := range f.columns {
		f.columns[i] = hashCell(fields.Field(i))
	}
	return f
}

// addHandoff and addCheckpoint take a copy of a row. They leave out the two things that
// version 0.1.0 wrote otherwise, so that its releases still match their sources.
func (f *fingerprint) addHandoff(row schema.Handoff, state *tableState) {
	if !harness.HasGenerator(orZero(row.HandoffView)) {
		row.GeneratorModel = nil
	}
	// The assembler adds this copy of the prompt, which has its own check.
	row.RenderedPrompt = nil
	f.handoff.add(&row, state)
}

func (f *fingerprint) addCheckpoint(row schema.Checkpoint, state *tableState) {
	row.Diff = new(harness.WholeDiff(orZero(row.Diff)))
	f.checkpoints.add(&row, state)
}

// rowHash is a hash of a sequence of rows. The zero value is that of no rows.
type rowHash uint64

// add takes in the row that row points to, without the optional columns that the release lacks.
func (h *rowHash) add(row schema.Row, state *tableState) {
	fields := reflect.ValueOf(row).Elem()
	for i, column := range row.Table().Columns {
		if !column.Optional || state.has(column.Name) {
			*h = rowHash(combine(uint64(*h), hashCell(fields.Field(i))))
		}
	}
}

func combine(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

const nullHash = 0

// hashCell hashes a value of any column type.
func hashCell(cell reflect.Value) uint64 {
	switch cell = reflect.Indirect(cell); cell.Kind() {
	case reflect.Invalid:
		return nullHash
	case reflect.String:
		return combine(1, maphash.String(seed, cell.String()))
	case reflect.Int64:
		return maphash.Comparable(seed, cell.Int())
	case reflect.Float64:
		return maphash.Comparable(seed, math.Float64bits(cell.Float()))
	case reflect.Bool:
		return maphash.Comparable(seed, cell.Bool())
	case reflect.Slice:
		return hashSlice(cell)
	}
	return maphash.Comparable(seed, cell.Interface().(time.Time).UnixMicro())
}

func hashSlice(cell reflect.Value) uint64 {
	switch {
	case cell.IsNil():
		return nullHash
	case cell.Type().Elem().Kind() == reflect.Uint8:
		return combine(1, maphash.Bytes(seed, cell.Bytes()))
	}
	sum := uint64(1)
	for i := range cell.Len() {
		sum = combine(sum, hashCell(cell.Index(i)))
	}
	return sum
}
