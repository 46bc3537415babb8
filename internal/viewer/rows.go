package viewer

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog"
	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/formats"
	"github.com/handoff-dataset/handoff-dataset/internal/parquet"
	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/internal/viewer/timeline"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// rowsOf yields a run's rows of one table. It stops looking once it has found
// want of them, and reports an unreadable shard only if it has not: damage to
// one task leaves the others viewable.
func rowsOf[R schema.Row](ctx context.Context, c *catalog, of *run, want int64, columns ...string) iter.Seq2[*R, error] {
	return func(yield func(*R, error) bool) {
		var zero R
		var failure error
		for _, name := range c.likeliestFirst(zero.Table().Name, of.Task) {
			if want <= 0 {
				return
			}
			for row, err := range release.ShardRows[R](ctx, c.release, name, parquet.Query{RunID: of.Row.RunID, Columns: columns}) {
				if err != nil {
					failure = cmp.Or(failure, err)
					break
				}
				if want--; !yield(row, nil) {
					return
				}
			}
		}
		if want > 0 && failure != nil {
			yield(nil, failure)
		}
	}
}

// likeliestFirst orders a table's shards by a guess at which hold a task. A
// wrong guess costs only the reading of the other shards' footers.
func (c *catalog) likeliestFirst(tableName, task string) []string {
	guess := fmt.Sprintf("data-%05d", slices.Index(c.release.Manifest.Tasks, task))
	var likely, others []string
	for _, name := range c.release.Shards(tableName) {
		if strings.HasPrefix(path.Base(name), guess) {
			likely = append(likely, name)
		} else {
			others = append(others, name)
		}
	}
	return append(likely, others...)
}

// rowOf returns a run's only row of a table, or an empty row if it has none.
func rowOf[R schema.Row](r *request, of *run, columns ...string) (*R, error) {
	for row, err := range rowsOf[R](r.Context(), r.catalog, of, 1, columns...) {
		return cmp.Or(row, new(R)), err
	}
	return new(R), nil
}

// runLog is a run's records in one of the two event tables.
type runLog struct {
	Run   *run
	Table string
}

const (
	eventsTable       = "events"
	trajectoriesTable = "trajectories"
)

// Log returns the run's main log: the harness's events, unless only the native trajectory has records.
func (r *run) Log() runLog {
	if events, native := (runLog{r, eventsTable}), (runLog{r, trajectoriesTable}); events.Len() == 0 && native.Len() > 0 {
		return native
	}
	return runLog{r, eventsTable}
}

func (l runLog) Len() int64 {
	if l.Table == trajectoriesTable {
		return orZero(l.Run.Row.TrajectoryEvents)
	}
	return orZero(l.Run.Row.AgentEvents)
}

// timeline starts on the log's timeline. Without a layout its entries have titles only.
func (l runLog) timeline(layout *timeline.Layout) *timeline.Builder {
	return &timeline.Builder{Decoder: formats.Of(l.Run.Row, agentlog.Table(l.Table)).NewDecoder(), Layout: layout, URL: l.URL() + "/"}
}

func (l runLog) URL() string { return l.Run.URL() + "/" + l.Table }

// records yields the log's rows. Each is valid until the next.
func (r *request) records(l runLog) iter.Seq2[*schema.Event, error] {
	rows := rowsOf[schema.Event](r.Context(), r.catalog, l.Run, l.Len())
	if l.Table == trajectoriesTable {
		rows = func(yield func(*schema.Event, error) bool) {
			for row, err := range rowsOf[schema.TrajectoryEvent](r.Context(), r.catalog, l.Run, l.Len()) {
				if !yield((*schema.Event)(row), err) {
					return
				}
			}
		}
	}
	return func(yield func(*schema.Event, error) bool) {
		var found int64
		for row, err := range rows {
			if found++; !yield(row, err) || err != nil {
				return
			}
		}
		if found < l.Len() {
			yield(nil, fmt.Errorf("the %s table has %d of the %d records of %s", l.Table, found, l.Len(), l.Run.Row.RunID))
		}
	}
}
