package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/hub"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// attributesName is the one file that the Hub writes itself.
const attributesName = ".gitattributes"

// repository takes the steps on the Hub before and after the upload.
type repository struct {
	client *hub.Client
	files  map[string]hub.File // of the release
	opts   Options
	result *Result

	seen       bool      // admit has found the repository
	stale      []string  // files that the upload should remove
	hasHistory bool      // a commit holds something other than this release
	dropped    []hub.Ref // conversions that were deleted
}

// admit looks at the repository before the upload, and refuses what would expose too much.
func (r *repository) admit(ctx context.Context) error {
	repo := r.result.Repo
	head, err := r.client.Resolve(ctx, repo, hub.MainBranch)
	if errors.Is(err, hub.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	r.seen = true
	if !head.Private && !r.opts.Public {
		r.result.fail(schema.Finding{
			Code:    schema.RepositoryPublic,
			Message: fmt.Sprintf("%s exists and is public, so everyone could read the upload", repo),
			Hint:    "add --public if you mean that; otherwise make it private on the Hub, or choose another repository",
		})
		return nil
	}

	listed, err := r.client.Files(ctx, repo, head.Commit)
	if err != nil {
		return err
	}
	r.stale = r.unlisted(listed)
	if r.hasHistory = !r.isOfRelease(listed); !r.hasHistory {
		if r.hasHistory, err = r.heldOtherContent(ctx, hub.Main); err != nil {
			return err
		}
	}
	if !head.Private || !r.opts.Public {
		return nil
	}
	return r.refuseHistory(ctx, r.opts.Squash)
}

// finish verifies the upload, and only then takes the steps that cannot be undone:
// first the squash, then the opening.
func (r *repository) finish(ctx context.Context) error {
	repo := r.result.Repo
	head, err := r.verifyFiles(ctx)
	if err != nil || !r.result.OK {
		return err
	}
	// hf would have created it public, so it has a past that admit did not see.
	if r.opts.Public && head.Private && !r.seen {
		if err := r.admit(ctx); err != nil || !r.result.OK {
			return err
		}
	}
	r.result.Removed, r.result.OlderCommits = r.stale, r.hasHistory

	if r.opts.Squash {
		if head, err = r.squash(ctx); err != nil || !r.result.OK {
			return err
		}
	}
	if r.opts.Public && head.Private {
		// An upload takes long enough for anyone, the Hub included, to add a commit or a branch.
		if r.hasHistory, err = r.heldOtherContent(ctx, hub.Main); err != nil {
			return err
		}
		if err := r.refuseHistory(ctx, false); err != nil || !r.result.OK {
			return err
		}
		fmt.Fprintln(r.opts.Progress, "Making the repository public.")
		if err := r.client.MakePublic(ctx, repo); err != nil {
			return err
		}
		if head, err = r.verifyFiles(ctx); err != nil {
			return err
		}
	}
	if head.Private == r.opts.Public {
		r.result.fail(schema.Finding{
			Code:    schema.VisibilityMismatch,
			Message: fmt.Sprintf("%s is %s after the upload, which was not asked for", repo, r.result.Visibility),
			Hint:    "change its visibility now, at " + r.result.URL + "/settings",
		})
	}
	return nil
}

func (r *repository) squash(ctx context.Context) (hub.Revision, error) {
	fmt.Fprintln(r.opts.Progress, "Squashing the history.")
	if err := r.client.Squash(ctx, r.result.Repo, "Publish the release"); err != nil {
		return hub.Revision{}, err
	}
	commits, err := r.client.History(ctx, r.result.Repo, hub.Main)
	if err != nil && !errors.Is(err, hub.ErrNotFound) {
		return hub.Revision{}, err
	}
	if len(commits) > 1 {
		r.result.fail(schema.Finding{
			Code:    schema.HistoryUnchecked,
			Message: fmt.Sprintf("%s still has older commits after the squash", r.result.Repo),
			Hint:    "run the same command again, or publish to a new repository",
		})
	} else {
		r.result.Squashed, r.result.OlderCommits = true, false
	}
	head, err := r.verifyFiles(ctx)
	if err != nil || !r.result.OK {
		return head, err
	}
	return head, r.dropConversions(ctx)
}

// verifyFiles holds the head of the repository to the release, and notes its state in the result.
func (r *repository) verifyFiles(ctx context.Context) (hub.Revision, error) {
	head, err := r.client.Resolve(ctx, r.result.Repo, hub.MainBranch)
	if err != nil {
		return head, err
	}
	r.result.Commit, r.result.Visibility = head.Commit, "public"
	if head.Private {
		r.result.Visibility = "private"
	}
	listed, err := r.client.Files(ctx, r.result.Repo, head.Commit)
	if err != nil {
		return head, err
	}
	for _, finding := range r.differences(listed) {
		finding.Hint = "run the same command again, when nobody else is writing to the repository"
		r.result.fail(finding)
	}
	return head, nil
}

func (r *repository) differences(listed map[string]hub.File) []schema.Finding {
	var missing, changed, extra []schema.Finding
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		if remote, ok := listed[path]; !ok {
			missing = append(missing, schema.Finding{Code: schema.FileMissing, Path: path, Message: "the repository lacks this file of the release"})
		} else if !remote.Holds(r.files[path]) {
			changed = append(changed, schema.Finding{Code: schema.ChecksumMismatch, Path: path, Message: "the repository's file differs from the release's"})
		}
	}
	for _, path := range r.unlisted(listed) {
		extra = append(extra, schema.Finding{Code: schema.FileUnlisted, Path: path, Message: "the repository has this file, which is not in the release"})
	}
	return slices.Concat(missing, changed, extra)
}

func (r *repository) unlisted(listed map[string]hub.File) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(listed)), func(path string) bool {
		_, inRelease := r.files[path]
		return inRelease || path == attributesName
	})
}
