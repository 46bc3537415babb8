package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Type is the type of a column.
type Type string

// The column types. A JSON column is a string column whose cells are strict JSON.
const (
	String     Type = "string"
	JSON       Type = "json"
	Int64      Type = "int64"
	Float64    Type = "float64"
	Bool       Type = "bool"
	Timestamp  Type = "timestamp"
	StringList Type = "list<string>"
	// JSONList is a list of strings that are marked as JSON, which `datasets` loads as objects.
	JSONList Type = "list<json>"
)

// IsList reports whether the type is one of the lists.
func (t Type) IsList() bool { return t == StringList || t == JSONList }

// Column describes one column of a table.
type Column struct {
	Name     string
	Type     Type
	Nullable bool
	// Long marks free text of any length, for which dictionaries and statistics do not pay.
	Long        bool
	Description string
	// Optional marks a column that a release may lack, as every column added within a format must be.
	Optional bool
}

// Table describes one table of a release. Column i is field i of its row type.
type Table struct {
	Name        string
	Description string
	Columns     []Column
	// Key names the columns that tell the table's rows apart.
	Key []string
	// Optional marks a table that a release may lack.
	Optional bool
}

// Only returns the table with those of its columns for which keep is true. Such a
// table describes a file, and no longer matches its row type field by field.
func (t Table) Only(keep func(Column) bool) Table {
	t.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(column Column) bool { return !keep(column) })
	return t
}

func (t Table) optional() Table {
	t.Optional = true
	return t
}

// Row is implemented by the row type of every table.
type Row interface {
	Table() Table
}

// Tables returns the tables of a kind of release, the default one first.
func Tables(kind Kind) []Table {
	switch kind {
	case KindTrajectories:
		return []Table{runs, events, trajectories, handoffs, checkpoints, messages, actions}
	case KindContinuity:
		return []Table{cases, scores}
	}
	return nil
}

var columnTypes = map[reflect.Type]Type{
	reflect.TypeFor[json.RawMessage]():   JSON,
	reflect.TypeFor[int64]():             Int64,
	reflect.TypeFor[float64]():           Float64,
	reflect.TypeFor[bool]():              Bool,
	reflect.TypeFor[time.Time]():         Timestamp,
	reflect.TypeFor[[]json.RawMessage](): JSONList,
	reflect.TypeFor[[]string]():          StringList,
}

// declare derives a table from the tags of its row type. Pointers and slices
// are nullable, unless the tag says "required". The other options are "key", "long" and "optional".
func declare[R any](name, description string) Table {
	table := Table{Name: name, Description: description}
	for field := range reflect.TypeFor[R]().Fields() {
		tag := strings.Split(field.Tag.Get("column"), ",")
		columnName, options := tag[0], tag[1:]
		goType := field.Type
		nullable := goType.Kind() == reflect.Pointer || goType.Kind() == reflect.Slice
		if goType.Kind() == reflect.Pointer {
			goType = goType.Elem()
		}
		columnType := columnTypes[goType]
		if goType.Kind() == reflect.String {
			columnType = String
		}
		if columnName == "" || columnType == "" {
			panic(fmt.Sprintf("schema: field %s of table %s is not a column", field.Name, name))
		}
		table.Columns = append(table.Columns, Column{
			Name:        columnName,
			Type:        columnType,
			Nullable:    nullable && !slices.Contains(options, "required"),
			Long:        columnType == JSON || columnType == JSONList || slices.Contains(options, "long"),
			Description: field.Tag.Get("doc"),
			Optional:    slices.Contains(options, "optional"),
		})
		if slices.Contains(options, "key") {
			table.Key = append(table.Key, columnName)
		}
	}
	return table
}
