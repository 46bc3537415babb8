package viewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/parquet"
	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// catalog is the short columns of a release's runs and checkpoints, joined. It never changes.
type catalog struct {
	release     *release.Release
	name        string
	runs        []*run
	runByID     map[string]*run
	handoffs    []*handoff
	handoffByID map[string]*handoff
}

type run struct {
	runid.ID
	Row *schema.Run
	// From is where a takeover began, and Checkpoints are those of a predecessor.
	From        *handoff
	Checkpoints []*handoff
}

// handoff is a checkpoint and the runs that took it over.
type handoff struct {
	Task, Predecessor, Kind    string
	InitialRunID, CheckpointID string
	// Row and Initial are nil if the predecessor was rerun or lost.
	Row       *schema.Checkpoint
	Initial   *run
	Takeovers []*run
}

func (r *run) URL() string     { return "/runs/" + escapePath(r.Row.RunID) }
func (h *handoff) id() string  { return h.Task + "/" + h.Predecessor + "/" + h.CheckpointID }
func (h *handoff) URL() string { return "/handoffs/" + escapePath(h.id()) }

// HandoffURL returns the page that compares a takeover with the other views.
func (r *run) HandoffURL() string {
	return r.From.URL() + "?" + url.Values{"successor": {r.Successor}, "attempt": {r.Attempt}}.Encode()
}

// State returns the handoff state, or "" if it is unknown.
func (h *handoff) State() string {
	if h == nil || h.Row == nil {
		return ""
	}
	return string(orZero(h.Row.HandoffState))
}

func escapePath(path string) string { return (&url.URL{Path: path}).EscapedPath() }

func orZero[T any](pointer *T) T { return *cmp.Or(pointer, new(T)) }

func readCatalog(dir string) (*catalog, error) {
	opened, err := release.Open(dir)
	if errors.As(err, new(*release.ManifestError)) {
		return nil, fmt.Errorf("%s is not a release that can be viewed: %w", dir, err)
	} else if err != nil {
		return nil, err
	}
	if kind := opened.Manifest.Kind; kind != schema.KindTrajectories {
		return nil, fmt.Errorf("%s is a %s release, which has no runs to view; its README.md shows its results", dir, kind)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	c := &catalog{release: opened, name: filepath.Base(absolute), runByID: map[string]*run{}, handoffByID: map[string]*handoff{}}
	if err := c.readRows(); err != nil {
		return nil, fmt.Errorf("%w; `handoff-dataset validate` lists what is damaged", err)
	}
	slices.SortStableFunc(c.runs, compareInDesign)
	slices.SortStableFunc(c.handoffs, func(a, b *handoff) int {
		return cmp.Or(strings.Compare(a.Task, b.Task), strings.Compare(a.Predecessor, b.Predecessor), runid.CompareLabels(a.Kind, b.Kind))
	})
	for _, h := range c.handoffs {
		if h.Initial = c.runByID[h.InitialRunID]; h.Initial != nil && h.Row != nil {
			h.Initial.Checkpoints = append(h.Initial.Checkpoints, h)
		}
	}
	return c, nil
}

// compareInDesign puts a predecessor before its takeovers, and the views of one attempt together.
func compareInDesign(a, b *run) int {
	if a.Task != b.Task {
		return strings.Compare(a.Task, b.Task)
	}
	return cmp.Or(
		strings.Compare(a.Predecessor, b.Predecessor), strings.Compare(a.Successor, b.Successor),
		runid.CompareLabels(a.Kind, b.Kind), strings.Compare(a.Attempt, b.Attempt), runid.CompareLabels(a.View, b.View),
	)
}

func (c *catalog) readRows() error {
	// The catalog serves all requests, so the end of one must not end its reading.
	ctx := context.Background()
	for row, err := range release.Rows[schema.Checkpoint](ctx, c.release, shortColumns(schema.Checkpoint{})) {
		if err != nil {
			return err
		}
		c.addHandoff(&handoff{
			Task: row.InstanceID, Predecessor: row.Predecessor, Kind: orZero(row.CheckpointKind),
			InitialRunID: row.InitialRunID, CheckpointID: row.CheckpointID, Row: row,
		})
	}
	for row, err := range release.Rows[schema.Run](ctx, c.release, shortColumns(schema.Run{})) {
		if err != nil {
			return err
		}
		r := &run{ID: runid.Of(row), Row: row}
		c.runs, c.runByID[row.RunID] = append(c.runs, r), r
		if r.IsTakeover() {
			r.From = c.addHandoff(&handoff{
				Task: r.Task, Predecessor: r.Predecessor, Kind: r.Kind,
				InitialRunID: orZero(row.InitialRunID), CheckpointID: cmp.Or(orZero(row.CheckpointID), r.Kind),
			})
			r.From.Takeovers = append(r.From.Takeovers, r)
		}
	}
	return nil
}

// addHandoff returns the catalog's handoff of that id, which is h if there was none.
func (c *catalog) addHandoff(h *handoff) *handoff {
	if known := c.handoffByID[h.id()]; known != nil {
		return known
	}
	c.handoffs, c.handoffByID[h.id()] = append(c.handoffs, h), h
	return h
}

func shortColumns(row schema.Row) parquet.Query {
	var query parquet.Query
	for _, column := range row.Table().Columns {
		if !column.Long {
			query.Columns = append(query.Columns, column.Name)
		}
	}
	return query
}
