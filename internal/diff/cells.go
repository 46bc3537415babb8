package diff

import (
	"fmt"
	"hash/maphash"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/handoff-dataset/handoff-dataset/schema"
)

// digest stands for text that is compared but not kept. Its seed is new in
// each process, so no release can be made to collide.
type digest uint64

var seed = maphash.MakeSeed()

// quoted reports whether a column's values are shown: all but text that comes from a run.
func quoted(column schema.Column) bool {
	switch column.Type {
	case schema.String:
		return slices.Contains([]string{"outcome", "subset", "role", "handoff_state", "execution_status"}, column.Name)
	case schema.JSON, schema.StringList, schema.JSONList:
		return false
	}
	return true
}

// comparableCell reduces a field of a row to nil, a digest, or a value that JSON can hold. All can be compared with ==.
func comparableCell(column schema.Column, field reflect.Value) any {
	if kind := field.Kind(); (kind == reflect.Pointer || kind == reflect.Slice) && field.IsNil() {
		return nil
	}
	switch cell := reflect.Indirect(field); column.Type {
	case schema.String:
		if quoted(column) {
			return cell.String()
		}
		return digest(maphash.String(seed, cell.String()))
	case schema.JSON:
		return digest(maphash.Bytes(seed, cell.Bytes()))
	case schema.StringList, schema.JSONList:
		return digest(maphash.String(seed, fmt.Sprintf("%q", cell.Interface())))
	case schema.Timestamp:
		return cell.Interface().(time.Time).Format(time.RFC3339Nano)
	case schema.Float64:
		if number := cell.Float(); math.IsNaN(number) || math.IsInf(number, 0) {
			return fmt.Sprint(number)
		}
	}
	return reflect.Indirect(field).Interface()
}

// rowDigest covers every cell of a row.
func rowDigest(columns []schema.Column, row reflect.Value) digest {
	var hash maphash.Hash
	hash.SetSeed(seed)
	for i, column := range columns {
		cell := comparableCell(column, row.Field(i))
		maphash.WriteComparable(&hash, cell == nil)
		maphash.WriteComparable(&hash, cell)
	}
	return digest(hash.Sum64())
}
