package diff

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/parquet"
	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

const runsTable = "runs"

// content is one release's table: its size, and by key what is kept of the rows that were read.
type content[V any] struct {
	rows  int64
	byKey map[string]V
}

// readTable reads the rows of both releases into add, with their keys. It passes
// over the shards that the two have in common, which after a rerun are most.
func readTable[R schema.Row, V any](ctx context.Context, sides pair, keyColumns []string, add func(byKey map[string]V, key string, row reflect.Value)) ([2]content[V], error) {
	declared := tableOf[R]()
	keyFields := make([]int, len(keyColumns))
	keys := schema.Table{Columns: make([]schema.Column, len(keyColumns))}
	for i, name := range keyColumns {
		keyFields[i] = fieldOf(declared, name)
		keys.Columns[i] = declared.Columns[keyFields[i]]
	}
	oldShards, newShards := sides[0].Shards(declared.Name), sides[1].Shards(declared.Name)
	shared := func(path string) bool {
		_, inOld := slices.BinarySearch(oldShards, path)
		_, inNew := slices.BinarySearch(newShards, path)
		return inOld && inNew && sides[0].hashes[path] == sides[1].hashes[path]
	}
	return onBoth(ctx, sides, func(ctx context.Context, s *side) (content[V], error) {
		read := content[V]{byKey: map[string]V{}}
		for _, path := range s.Shards(declared.Name) {
			footer, err := s.Footer(path)
			if err != nil {
				return read, err
			}
			if err := footer.Check(keys); err != nil {
				return read, fmt.Errorf("%s: %w", path, err)
			}
			if read.rows += footer.NumRows(); shared(path) {
				continue
			}
			for row, err := range release.ShardRows[R](ctx, s.Release, path, parquet.Query{}) {
				if err != nil {
					return read, err
				}
				cells := reflect.ValueOf(row).Elem()
				add(read.byKey, keyOf(cells, keyFields), cells)
			}
		}
		return read, nil
	})
}

func tableOf[R schema.Row]() schema.Table {
	var row R
	return row.Table()
}

func fieldOf(declared schema.Table, name string) int {
	return slices.IndexFunc(declared.Columns, func(column schema.Column) bool { return column.Name == name })
}

func keyOf(row reflect.Value, fields []int) string {
	parts := make([]string, len(fields))
	for i, field := range fields {
		parts[i] = row.Field(field).String()
	}
	return strings.Join(parts, " ")
}

// compareRows compares a table whose rows are matched by its key, whatever their order and shards.
func compareRows[R schema.Row](ctx context.Context, sides pair, result *Result) error {
	declared := tableOf[R]()
	// A key has several rows only in a damaged release. They are then matched in order.
	both, err := readTable[R](ctx, sides, declared.Key, func(byKey map[string][][]any, key string, row reflect.Value) {
		cells := make([]any, len(declared.Columns))
		for i, column := range declared.Columns {
			cells[i] = comparableCell(column, row.Field(i))
		}
		byKey[key] = append(byKey[key], cells)
	})
	if err != nil {
		return err
	}
	changes := newTable(both)
	for _, key := range allKeys(both[0].byKey, both[1].byKey) {
		if declared.Key[0] != "run_id" || !result.runCameOrWent(key) {
			changes.compareKey(declared.Columns, key, both[0].byKey[key], both[1].byKey[key])
		}
	}
	result.Tables[declared.Name] = changes
	return nil
}

func newTable[V any](both [2]content[V]) *Table {
	return &Table{OldRows: both[0].rows, NewRows: both[1].rows, Added: []string{}, Removed: []string{}, Changed: []CellChange{}}
}

func (t *Table) compareKey(columns []schema.Column, key string, before, after [][]any) {
	common := min(len(before), len(after))
	t.Removed = append(t.Removed, slices.Repeat([]string{key}, len(before)-common)...)
	t.Added = append(t.Added, slices.Repeat([]string{key}, len(after)-common)...)
	for row := range common {
		for i, column := range columns {
			if before[row][i] == after[row][i] {
				continue
			}
			change := CellChange{Key: key, Column: column.Name}
			if quoted(column) {
				change.Values = &Values{before[row][i], after[row][i]}
			}
			t.Changed = append(t.Changed, change)
		}
	}
}

// runCameOrWent reports whether the runs table, once compared, lists a run as added or removed.
func (r *Result) runCameOrWent(runID string) bool {
	runs := r.Tables[runsTable]
	if runs == nil {
		return false
	}
	_, added := slices.BinarySearch(runs.Added, runID)
	_, removed := slices.BinarySearch(runs.Removed, runID)
	return added || removed
}

func compareRuns(ctx context.Context, sides pair, result *Result) error {
	if err := compareRows[schema.Run](ctx, sides, result); err != nil {
		return err
	}
	for _, change := range result.Tables[runsTable].Changed {
		if change.Column == "outcome" {
			result.Outcomes = append(result.Outcomes, change)
		}
	}
	return nil
}

func compareCoverage(ctx context.Context, sides pair, result *Result) error {
	both, err := onBoth(ctx, sides, func(ctx context.Context, s *side) (map[schema.Subset]int64, error) {
		counts := map[schema.Subset]int64{}
		for run, err := range release.Rows[schema.Run](ctx, s.Release, parquet.Query{Columns: []string{"subset"}}) {
			if err != nil {
				return nil, err
			}
			counts[run.Subset]++
		}
		return counts, nil
	})
	result.Coverage = compareCounts("", both[0], both[1])
	return err
}

// record is what is kept of a row of an event table.
type record struct {
	index  int64
	digest digest
}

// compareRecords compares an event table run by run, position by position.
func compareRecords[R schema.Row](ctx context.Context, sides pair, result *Result) error {
	declared := tableOf[R]()
	indexField := fieldOf(declared, "event_index")
	both, err := readTable[R](ctx, sides, []string{"run_id"}, func(byKey map[string][]record, runID string, row reflect.Value) {
		byKey[runID] = append(byKey[runID], record{row.Field(indexField).Int(), rowDigest(declared.Columns, row)})
	})
	if err != nil {
		return err
	}
	changes := newTable(both)
	for _, runID := range allKeys(both[0].byKey, both[1].byKey) {
		if differing := differingRecords(both[0].byKey[runID], both[1].byKey[runID]); differing.Count > 0 && !result.runCameOrWent(runID) {
			changes.Changed = append(changes.Changed, CellChange{Key: runID, Records: &differing})
		}
	}
	result.Tables[declared.Name] = changes
	return nil
}

func differingRecords(a, b []record) (differing Records) {
	if len(a) < len(b) {
		a, b = b, a
	}
	for i := range a {
		if i < len(b) && a[i] == b[i] {
			continue
		}
		if differing.Count++; differing.Count == 1 {
			differing.FirstIndex = a[i].index
			if i < len(b) {
				differing.FirstIndex = min(a[i].index, b[i].index)
			}
		}
	}
	return differing
}
