// Package audit searches a release, or any other folder or file, for
// credentials, private names and contacts.
//
// It never takes silence for safety: whatever it could not read is an error.
// And its result is safe to print, since secrets are masked before they get there.
package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/handoff-dataset/handoff-dataset/internal/config"
	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/internal/source/detect"
	"github.com/handoff-dataset/handoff-dataset/internal/support/jobs"
	"github.com/handoff-dataset/handoff-dataset/redact"
)

// Options adjusts an audit. The zero value needs nothing but the audited files.
type Options struct {
	// Config is a config file, whose literals are searched for too.
	Config string
	// Source is a folder of runs, whose accounts, hosts and keys are searched for too.
	Source string
	// Strict fails the audit while any item is open.
	Strict bool
	// Jobs is the number of workers, or 0 for the default.
	Jobs int
	// Progress, if set, is called as files are finished, by one goroutine at a time.
	Progress func(stage string, done, total int)
}

// Run audits the folder or file at path. It returns an error only if it could not start or was interrupted.
func Run(ctx context.Context, path string, options Options) (*Result, error) {
	cfg, err := config.Load(options.Config)
	if err != nil {
		return nil, err
	}
	known, err := knownSecrets(ctx, cfg, options)
	if err != nil {
		return nil, err
	}
	// The masker keeps nothing, so that no decision can uncover a secret in a message.
	masker := redact.New(redact.Options{Learnt: known.Learnt, Literals: known.Literals})
	if _, err := os.Lstat(path); err != nil {
		return nil, fmt.Errorf("cannot audit %s: %w", masker.Mask(path), withoutPath(err))
	}
	t, err := openTarget(ctx, path)
	if err != nil {
		return nil, withoutPath(err)
	}

	rules := known
	if t.manifest != nil {
		// An outside reader has only the manifest, and must get the same verdict.
		rules.Keep, rules.Kept, rules.Remove = nil, t.manifest.Kept, nil
	}
	found := search(ctx, t, redact.New(rules), options)
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	list := newItemList(t, found, masker, known)
	result := &Result{
		Name: list.mask(folderName(path)), Release: t.manifest != nil, Strict: options.Strict,
		Files: t.files(), Bytes: found.bytes, Skipped: []string{},
		Literals: len(known.Literals), Learnt: options.Source != "", Markers: found.markers,
	}
	for _, name := range t.skipped {
		result.Skipped = append(result.Skipped, list.mask(name))
	}
	result.conclude(list.items())
	return result, nil
}

// knownSecrets returns the config's rules, and what can be learnt from the source if there is one.
func knownSecrets(ctx context.Context, cfg *config.Config, options Options) (redact.Options, error) {
	rules, err := source.Rules(cfg)
	if err != nil || options.Source == "" {
		return rules, err
	}
	workers := jobs.Resolve(options.Jobs)
	runs, err := detect.All(ctx, options.Source, workers)
	if err != nil {
		return rules, err
	}
	rules.Learnt, err = source.Learn(ctx, runs, workers, func() {})
	return rules, err
}

// search scans every entry of the target, and notes in each what could not be read.
func search(ctx context.Context, t *target, rules *redact.Redactor, options Options) *tally {
	var (
		all   = newTally()
		mu    sync.Mutex
		next  atomic.Int64
		group sync.WaitGroup
		queue = t.largestFirst()
		done  int
	)
	report := func() {
		if options.Progress != nil {
			options.Progress("searching", done, len(queue))
		}
	}
	report()
	for range min(jobs.Resolve(options.Jobs), len(queue)) {
		s := scanner{ctx: ctx, target: t, rules: rules.Clone()}
		group.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(queue)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				found := s.scan(queue[i])
				mu.Lock()
				all.merge(found)
				done++
				report()
				mu.Unlock()
			}
		})
	}
	group.Wait()
	return all
}

func folderName(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return filepath.Base(path)
}

// withoutPath drops the path from an error of package os. It has not been masked, and may be a link's target.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
