// Package learn gathers what the redactor must know before it sees any text:
// the user's literals and decisions, and the accounts, hosts and keys that a
// study's own configuration names.
package learn

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/handoff-dataset/handoff-dataset/internal/audit/review"
	"github.com/handoff-dataset/handoff-dataset/internal/config"
	"github.com/handoff-dataset/handoff-dataset/internal/study"
	"github.com/handoff-dataset/handoff-dataset/internal/support/jobs"
	"github.com/handoff-dataset/handoff-dataset/redact"
)

// Options returns the redactor's options for a config, with what can be learnt
// from the runs in runsDir unless that is "".
func Options(ctx context.Context, cfg *config.Config, runsDir string, workers int) (redact.Options, error) {
	options, err := FromConfig(cfg)
	if err != nil || runsDir == "" {
		return options, err
	}
	workers = jobs.Resolve(workers)
	folders, err := study.Folders(ctx, runsDir, workers)
	if err != nil {
		return options, err
	}
	options.Learnt, err = FromRuns(ctx, folders, workers, func() {})
	return options, err
}

// FromConfig returns the options that a config and its review file give.
func FromConfig(cfg *config.Config) (redact.Options, error) {
	literals, err := cfg.Redact.Literals()
	if err != nil {
		return redact.Options{}, err
	}
	options := redact.Options{Literals: literals, Keep: cfg.Redact.Keep}
	if cfg.Redact.ReviewFile != "" {
		decisions, err := review.Load(cfg.Redact.ReviewFile)
		if err != nil {
			return redact.Options{}, err
		}
		options.Kept, options.Remove = decisions.Digests()
	}
	return options, nil
}

// FromRuns learns from runs, and calls done after each. Pass the runs that are
// not exported too: their key may well be printed in one that is.
//
// A file that cannot be read teaches nothing here. The export reports it if its run is selected.
func FromRuns(ctx context.Context, runs []study.Run, workers int, done func()) (redact.Learnt, error) {
	var (
		all   redact.Learnt
		mu    sync.Mutex
		next  atomic.Int64
		group errgroup.Group
	)
	for range min(workers, len(runs)) {
		group.Go(func() error {
			var (
				learnt redact.Learnt
				reader study.Reader
			)
			for i := next.Add(1) - 1; i < int64(len(runs)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				observe(&learnt, reader.Open(runs[i]))
				done()
			}
			mu.Lock()
			defer mu.Unlock()
			all.Merge(learnt)
			return ctx.Err()
		})
	}
	err := group.Wait()
	return all, err
}

func observe(learnt *redact.Learnt, files *study.Files) {
	learnt.Observe(files.Object(study.MetadataFile))
	learnt.Observe(files.Object(study.ValidationFile))
	learnt.ObserveAgent(files.Configuration().Value)
}
