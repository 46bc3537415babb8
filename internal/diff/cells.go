package diff

import (
	"fmt"
	"hash/maphash"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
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

// field is a column, and its place in its row type.
type field struct {
	schema.Column
	index int
}

// reducer turns the cells of one side into values that can be compared with ==.
type reducer struct {
	fields []field
	// byValue compares JSON by what it means, since another tool spaces and escapes it differently.
	byValue bool
	parser  jsonscan.Parser
	text    []byte
}

// cells returns, for each field, nil, a digest, or a value that JSON can hold.
func (r *reducer) cells(row reflect.Value) []any {
	cells := make([]any, len(r.fields))
	for i, f := range r.fields {
		cells[i] = r.cell(f.Column, row.Field(f.index))
	}
	return cells
}

// rowDigest covers every field.
func (r *reducer) rowDigest(row reflect.Value) (sum digest) {
	for _, f := range r.fields {
		sum = chain(sum, r.cell(f.Column, row.Field(f.index)))
	}
	return sum
}

func chain(sum digest, next any) digest {
	return digest(maphash.Comparable(seed, struct {
		sum    digest
		isNull bool
		next   any
	}{sum, next == nil, next}))
}

func (r *reducer) cell(column schema.Column, stored reflect.Value) any {
	if kind := stored.Kind(); (kind == reflect.Pointer || kind == reflect.Slice) && stored.IsNil() {
		return nil
	}
	cell := reflect.Indirect(stored)
	switch column.Type {
	case schema.String:
		if quoted(column) {
			return cell.String()
		}
		return digest(maphash.String(seed, cell.String()))
	case schema.JSON:
		return r.jsonDigest(cell.Bytes())
	case schema.StringList, schema.JSONList:
		element, sum := schema.Column{Type: schema.String}, digest(0)
		if column.Type == schema.JSONList {
			element.Type = schema.JSON
		}
		for i := range cell.Len() {
			sum = chain(sum, r.cell(element, cell.Index(i)))
		}
		return sum
	case schema.Timestamp:
		return cell.Interface().(time.Time).Format(time.RFC3339Nano)
	case schema.Float64:
		if number := cell.Float(); math.IsNaN(number) || math.IsInf(number, 0) {
			return fmt.Sprint(number)
		}
	}
	return cell.Interface()
}

func (r *reducer) jsonDigest(text []byte) digest {
	if r.byValue {
		if value, err := r.parser.Parse(text); err == nil {
			return r.valueDigest(value)
		}
	}
	return digest(maphash.Bytes(seed, text))
}

// valueDigest ignores the order of keys, and how strings and numbers are spelt.
func (r *reducer) valueDigest(value jsonscan.Value) (sum digest) {
	switch value.Kind() {
	case jsonscan.Object:
		for key, member := range value.Members() {
			sum += chain(r.valueDigest(key), r.valueDigest(member))
		}
	case jsonscan.Array:
		for _, element := range value.Elements() {
			sum = chain(sum, r.valueDigest(element))
		}
	case jsonscan.String:
		r.text = value.AppendText(r.text[:0])
		sum = digest(maphash.Bytes(seed, r.text))
	default:
		sum = digest(maphash.Bytes(seed, value.Raw()))
		if number := value.Float(); number != nil && math.Abs(*number) < exactFloats {
			sum = chain(0, *number)
		}
	}
	return chain(sum, value.Kind())
}

// exactFloats is the size below which a float64 tells all whole numbers apart.
const exactFloats = 1 << 53
