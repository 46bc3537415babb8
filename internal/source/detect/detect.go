// Package detect tells by its content what kind of source a path is.
package detect

import (
	"context"
	"errors"

	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/internal/source/harness"
	"github.com/handoff-dataset/handoff-dataset/internal/source/released"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Options holds what a source may need besides its path. The zero value will do.
type Options struct {
	// Report is a SWE-bench report, and Links a CSV file of who took over from whom, for other agents' logs.
	Report, Links string
	// Models maps a label to its model id.
	Models    map[string]string
	Benchmark *schema.Benchmark
}

// Find accounts for everything in the source at path.
func Find(ctx context.Context, path string, options Options, selection source.Selection, jobs int) (*source.Study, error) {
	study, err := harness.Source{Dir: path, Benchmark: options.Benchmark}.Find(ctx, selection, jobs)
	if errors.Is(err, source.ErrNoRuns) && released.Holds(path) {
		return (&released.Source{Dir: path, Benchmark: options.Benchmark}).Find(ctx, selection, jobs)
	}
	return study, err
}

// All returns every run of the source at path, whether or not it could be exported.
func All(ctx context.Context, path string, jobs int) ([]source.Run, error) {
	study, err := Find(ctx, path, Options{}, source.Selection{Tasks: []string{}}, jobs)
	if err != nil {
		return nil, err
	}
	return study.All, nil
}
