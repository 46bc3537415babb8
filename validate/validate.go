// Package validate checks a release without trusting it.
//
// Checksums only prove that nothing changed since someone last wrote them, so
// [Release] also recounts from the rows whatever the manifest, the card and the
// runs table claim. Damage of any kind is a finding, not an error: a release
// may come from anyone.
package validate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/hub"
	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Options widen or narrow the check. The zero value reads every row and needs
// nothing but the release.
type Options struct {
	// Quick skips the rows of events, trajectories, messages and actions. Their
	// checksums, columns and sizes are still checked.
	Quick bool
	// Config is the path of a config file. Its models, main predecessor, task
	// list and expected counts take the place of the manifest's.
	Config string
	// ConfigText is a config in TOML, which is read in place of that file.
	ConfigText string
	// Source is what the release was exported from: run folders, logs or another
	// release. Its rows are derived again and compared with those of the release.
	Source string
	// Report and Links are the files that the export was given with Source, if any.
	Report, Links string
	// Publishing makes errors of the warnings that keep a release from being published: license_missing,
	// and log_missing, duplicate_records and predecessor_rerun unless [accept] names the run.
	Publishing bool
	// Jobs is the number of workers. With 0, the machine's limits decide.
	Jobs int
	// Log, if set, receives a line before each long wait that the Hub asks for.
	Log io.Writer
}

// Release checks the release in the folder target, or the one published at
// hf://datasets/OWNER/NAME[@REVISION]. The folder may also be a whole or partial
// download of the published Handoff Debt dataset. It returns an error only if it could
// not do its work: there is no such folder or repository, the config is wrong, or ctx has ended.
func Release(ctx context.Context, target string, opts Options) (*Result, error) {
	c, err := newChecker(opts)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(target, hub.Scheme) {
		return c.checkRemote(ctx, target)
	}
	return c.checkFolder(ctx, target)
}

// Tasks is [Release] for some tasks of the release in a folder. Shards that hold none of
// them are not checked, and may be absent. Of other tasks' runs only the keys and joins are checked.
func Tasks(ctx context.Context, dir string, tasks []string, opts Options) (*Result, error) {
	if opts.Source != "" {
		return nil, errors.New("only a whole release can be compared with its source")
	}
	c, err := newChecker(opts)
	if err != nil {
		return nil, err
	}
	c.tasks = map[string]bool{}
	for _, task := range tasks {
		c.tasks[task] = true
	}
	return c.checkFolder(ctx, dir)
}

// checkFolder checks a release whose files are in dir, but for those in c.elsewhere.
func (c *checker) checkFolder(ctx context.Context, dir string) (_ *Result, err error) {
	c.release, err = release.OpenAny(dir)
	if errors.As(err, new(*release.ManifestError)) {
		c.refuseManifest(dir, err)
		return c.finish(), nil
	} else if err != nil {
		return nil, err
	}
	c.manifest = c.release.Manifest
	c.result.Kind, c.result.Download, c.fromPublished = c.manifest.Kind, c.release.Download, c.release.FromPublished()
	c.spareShards()
	if c.release.Download {
		err = c.checkDownload(ctx)
	} else {
		err = c.checkOurs(ctx)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return c.finish(), nil
}

func (c *checker) checkOurs(ctx context.Context) (err error) {
	c.checkFiles(ctx)
	c.checkTables(ctx)
	if c.manifest.Kind == schema.KindContinuity {
		err = c.checkContinuity(ctx)
	} else {
		err = c.checkStudy(ctx)
	}
	if err == nil && ctx.Err() == nil {
		c.checkDocuments()
		c.checkMarkers()
	}
	return err
}

func (c *checker) refuseManifest(dir string, err error) {
	finding := schema.Finding{Code: schema.ManifestInvalid, Path: release.ManifestName, Message: cause(err, release.ManifestName), Hint: hintDamaged}
	switch {
	case c.listsAnotherToolsTables(dir):
		finding.Message = "the repository has tables, but no manifest of this tool"
		finding.Hint = "if it is the published Handoff Debt dataset, get it with `hf download --repo-type dataset --local-dir DIR`, and validate that folder"
	case !errors.Is(err, release.ErrNoManifest):
	case release.Around(dir) != "":
		finding.Message = "the folder is only a part of a dataset"
		finding.Hint = "name the folder that holds data/, which is " + release.Around(dir)
	case release.WasOurs(dir):
		finding.Message = "this tool wrote the folder's tables or card, but its manifest is gone, so it is not a release"
	default:
		finding.Message = "the folder has no manifest, so it is not a release"
		finding.Hint = "name the folder that `handoff-dataset export` wrote"
	}
	c.fail(finding)
	c.skip("everything else: it needs a valid manifest")
}
