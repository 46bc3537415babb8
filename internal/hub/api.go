package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Limits on what a listing may cost.
const (
	maxAnswerBytes = 32 << 20
	maxItems       = 500_000
	maxPages       = 10_000
)

// Revision is the state of a repository at one commit.
type Revision struct {
	Commit  string
	Private bool
}

// Resolve pins a branch, tag or commit. Its error may be [ErrNotFound] or [ErrNoRevision].
func (c *Client) Resolve(ctx context.Context, repo Repo, revision string) (Revision, error) {
	var answer struct {
		SHA     string `json:"sha"`
		Private *bool  `json:"private"`
	}
	_, err := c.get(ctx, c.apiURL(repo, "revision/"+url.PathEscape(revision)), &answer)
	switch {
	case errors.Is(err, ErrNotFound):
		return Revision{}, fmt.Errorf("dataset %s %w at %s: check the name, and if it is private %s", repo, err, c.endpoint.Host, c.loginAdvice())
	case err != nil:
		return Revision{}, fmt.Errorf("cannot look up %s: %w", repo.Address(revision), err)
	case answer.SHA == "" || answer.Private == nil:
		return Revision{}, fmt.Errorf("the Hub did not give the commit and visibility of %s: check HF_ENDPOINT", repo)
	}
	return Revision{Commit: answer.SHA, Private: *answer.Private}, nil
}

// Files lists the files of a commit, by path.
func (c *Client) Files(ctx context.Context, repo Repo, commit string) (map[string]File, error) {
	entries, err := getAll[struct {
		Type string `json:"type"`
		Path string `json:"path"`
		Size int64  `json:"size"`
		OID  string `json:"oid"`
		LFS  struct {
			OID string `json:"oid"`
		} `json:"lfs"`
	}](ctx, c, c.apiURL(repo, "tree/"+url.PathEscape(commit)+"?recursive=true"))
	if err != nil {
		return nil, fmt.Errorf("cannot list the files of %s: %w", repo, err)
	}
	files := map[string]File{}
	for _, entry := range entries {
		if entry.Type != "directory" {
			files[entry.Path] = File{Path: entry.Path, Size: entry.Size, SHA256: entry.LFS.OID, GitBlob: entry.OID}
		}
	}
	return files, nil
}

// Ref is a branch, a tag or a pull request.
type Ref struct {
	Name string `json:"ref"`
	// Commit is its newest, or "" to look that up.
	Commit string `json:"targetCommit"`
}

// Main is the main branch, wherever it points.
var Main = Ref{Name: MainBranch}

// IsConversion reports whether the Hub's dataset viewer fills the branch, from the main one.
func (r Ref) IsConversion() bool { return strings.HasPrefix(r.Name, "refs/convert/") }

// History lists the commits of a ref, newest first.
func (c *Client) History(ctx context.Context, repo Repo, ref Ref) ([]string, error) {
	commits, err := getAll[struct {
		ID string `json:"id"`
	}](ctx, c, c.apiURL(repo, "commits/"+url.PathEscape(cmp.Or(ref.Commit, ref.Name))))
	if err != nil {
		return nil, fmt.Errorf("cannot list the commits of %s: %w", repo, err)
	}
	var ids []string
	for _, commit := range commits {
		ids = append(ids, commit.ID)
	}
	return ids, nil
}

// OtherRefs names what holds commits besides the main branch: other branches,
// tags, pull requests and the Hub's own conversions.
func (c *Client) OtherRefs(ctx context.Context, repo Repo) ([]Ref, error) {
	var answer struct {
		Branches, Tags, Converts, PullRequests []Ref
	}
	if _, err := c.get(ctx, c.apiURL(repo, "refs?include_prs=1"), &answer); err != nil {
		return nil, fmt.Errorf("cannot list the branches and tags of %s: %w", repo, err)
	}
	all := slices.Concat(answer.Branches, answer.Tags, answer.Converts, answer.PullRequests)
	return slices.DeleteFunc(all, func(ref Ref) bool { return ref.Name == "refs/heads/"+MainBranch }), nil
}

// DeleteBranch deletes a branch with its commits. It cannot be undone.
func (c *Client) DeleteBranch(ctx context.Context, repo Repo, branch Ref) error {
	if err := c.do(ctx, http.MethodDelete, c.apiURL(repo, "branch/"+url.PathEscape(branch.Name)), nil, nil); err != nil {
		return fmt.Errorf("cannot delete %s of %s: %w", branch.Name, repo, err)
	}
	return nil
}

// Squash replaces the history of the main branch with one commit. It cannot be undone.
func (c *Client) Squash(ctx context.Context, repo Repo, message string) error {
	if err := c.do(ctx, http.MethodPost, c.apiURL(repo, "super-squash/"+MainBranch), map[string]string{"message": message}, nil); err != nil {
		return fmt.Errorf("cannot squash the history of %s: %w", repo, err)
	}
	return nil
}

// MakePublic opens a repository, with all its history, to everyone.
func (c *Client) MakePublic(ctx context.Context, repo Repo) error {
	if err := c.do(ctx, http.MethodPut, c.apiURL(repo, "settings"), map[string]string{"visibility": "public"}, nil); err != nil {
		return fmt.Errorf("cannot make %s public: %w", repo, err)
	}
	return nil
}

var nextLink = regexp.MustCompile(`<([^>]*)>[^<]*;\s*rel="?next\b`)

// get decodes one answer, and returns the address of the next page if there is one.
func (c *Client) get(ctx context.Context, address string, into any) (next string, err error) {
	err = c.do(ctx, http.MethodGet, address, nil, func(response *http.Response) error {
		body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
		if err != nil {
			return err
		}
		if json.Unmarshal(body, into) != nil {
			return errors.New("the answer is not the JSON that the Hub sends: check HF_ENDPOINT")
		}
		for _, header := range response.Header.Values("Link") {
			if link := nextLink.FindStringSubmatch(header); link != nil {
				resolved, err := response.Request.URL.Parse(link[1])
				if err != nil {
					return errors.New("the link to the next page is not a URL")
				}
				next = resolved.String()
			}
		}
		return nil
	})
	return next, err
}

func getAll[T any](ctx context.Context, c *Client, address string) ([]T, error) {
	var all []T
	for seen := map[string]bool{}; address != ""; {
		if seen[address] || len(seen) == maxPages || len(all) > maxItems {
			return nil, errors.New("the listing does not end")
		}
		seen[address] = true
		var page []T
		next, err := c.get(ctx, address, &page)
		if err != nil {
			return nil, err
		}
		all, address = append(all, page...), next
	}
	return all, nil
}
