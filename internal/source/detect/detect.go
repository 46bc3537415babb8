// Package detect tells by its content what kind of source a path is.
package detect

import (
	"context"

	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/internal/source/harness"
)

// Find accounts for everything in the source at path.
func Find(ctx context.Context, path string, selection source.Selection, jobs int) (*source.Study, error) {
	return harness.Source{Dir: path}.Find(ctx, selection, jobs)
}

// All returns every run of the source at path, whether or not it could be exported.
func All(ctx context.Context, path string, jobs int) ([]source.Run, error) {
	study, err := Find(ctx, path, source.Selection{Tasks: []string{}}, jobs)
	if err != nil {
		return nil, err
	}
	return study.All, nil
}
