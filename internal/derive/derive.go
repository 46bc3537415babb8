// Package derive turns a run's files into the rows of a release: it reads them,
// applies the allowlist and redacts. The exporter writes those rows, and the
// validator compares them with a release's.
package derive

import (
	"context"
	"encoding/json"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/rows/allowlist"
	"github.com/handoff-dataset/handoff-dataset/internal/rows/cells"
	"github.com/handoff-dataset/handoff-dataset/internal/study"
	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/internal/support/findings"
	"github.com/handoff-dataset/handoff-dataset/redact"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Settings is what rows depend on beside the files and the redactor.
type Settings struct {
	MainPredecessor string
	// Licenses maps owner/name to an SPDX id, for repositories outside the index.
	Licenses  map[string]string
	Allowlist *allowlist.List
}

// Sink receives the rows of the two event tables as they are read. A row is valid only during the call.
type Sink interface {
	Event(*schema.Event) error
	Trajectory(*schema.TrajectoryEvent) error
}

// Rows holds a run's rows in the other tables.
type Rows struct {
	Run *schema.Run
	// Handoff is nil for a run without a prompt.
	Handoff     *schema.Handoff
	Checkpoints []*schema.Checkpoint
	// Dropped names the fields that the allowlist does not know.
	Dropped []Field
}

// Field is a dotted path in a JSON column.
type Field struct{ Column, Path string }

// Worker derives one run after another. It is not safe for concurrent use.
type Worker struct {
	settings Settings
	redactor *redact.Redactor
	report   *findings.List
	reader   study.Reader
	record   []byte
}

// NewWorker returns a worker that takes the redactor for itself, and adds faults of the source to report.
func NewWorker(settings Settings, redactor *redact.Redactor, report *findings.List) *Worker {
	return &Worker{settings: settings, redactor: redactor, report: report}
}

// Derive returns the rows of a run. A file that cannot be read is reported and
// counts as absent. The error is the context's or the sink's.
func (w *Worker) Derive(ctx context.Context, run study.Run, sink Sink) (*Rows, error) {
	b := &builder{Worker: w, run: run, files: w.reader.Open(run)}
	b.readMetadata()
	b.readState()
	b.readValidation()
	b.readSummary()
	b.readSmallFiles()
	b.readCheckpoints()
	if err := b.readLogs(ctx, sink); err != nil {
		return nil, err
	}
	b.readHandoff()
	patch := b.files.Text(study.PatchFile)
	if patch != nil {
		b.Run.Patch = new(*patch)
	}
	b.files.CheckUnchanged()
	w.report.Add(b.files.Problems()...)
	w.report.Add(b.files.Warnings()...)

	if err := b.redactRows(); err != nil {
		return nil, err
	}
	// Checksums hold no text of the run, and a marker for a short literal that occurs in one by chance would break it.
	b.Run.SourceSummarySHA256, b.Run.EventsCRC32C, b.Run.TrajectoryCRC32C = b.summarySHA256, b.eventsCRC, b.trajectoryCRC
	// A release knows its main predecessor only by the redacted label.
	b.Run.Subset = runid.Of(b.Run).Subset(w.redactor.Text(w.settings.MainPredecessor))
	if patch != nil {
		b.Run.PatchRedacted = new(*b.Run.Patch != *patch)
	}
	return &b.Rows, nil
}

// builder holds one run's rows while they are unredacted.
type builder struct {
	*Worker
	Rows
	run   study.Run
	files *study.Files
	// These are from the metadata, for the handoff row.
	generatorModel, promptVersion *string
	// These join the run's row once it is redacted.
	summarySHA256, eventsCRC, trajectoryCRC *string
}

// redactRows is the one way out of the builder for rows other than events.
func (b *builder) redactRows() error {
	rows := []any{b.Run}
	if b.Handoff != nil {
		rows = append(rows, b.Handoff)
	}
	for _, checkpoint := range b.Checkpoints {
		rows = append(rows, checkpoint)
	}
	for _, row := range rows {
		if err := cells.Redact(b.redactor, row); err != nil {
			return err
		}
	}
	return nil
}

// allowed returns the allowlisted fields of an object.
func (b *builder) allowed(column string, object jsonscan.Value) json.RawMessage {
	return b.settings.Allowlist.Filter(column, object, func(path string) {
		b.Dropped = append(b.Dropped, Field{column, path})
	})
}

// optional returns nil for "": unknown is null.
func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
