// Package hub talks to the Hugging Face Hub's API about dataset repositories.
// It reads them and changes their settings; uploads are left to the hf command.
package hub

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// Scheme starts the address of a published release.
const Scheme = "hf://"

// MainBranch is the branch that uploads go to and that readers get by default.
const MainBranch = "main"

// Repo is a valid OWNER/NAME. It is safe in a URL and as a command's argument.
type Repo string

var repoPart = regexp.MustCompile(`^\w([\w.-]{0,94}\w)?$`)

// ParseRepo checks a repository id against the Hub's rules.
func ParseRepo(id string) (Repo, error) {
	owner, name, _ := strings.Cut(id, "/")
	if !repoPart.MatchString(owner) || !repoPart.MatchString(name) ||
		strings.Contains(id, "--") || strings.Contains(id, "..") || strings.HasSuffix(id, ".git") {
		return "", fmt.Errorf("%q is not a repository id: write OWNER/NAME, in letters, digits and _, with single - or . between them", id)
	}
	return Repo(id), nil
}

// ParseAddress splits hf://datasets/OWNER/NAME[@REVISION].
func ParseAddress(address string) (repo Repo, revision string, err error) {
	rest, isDataset := strings.CutPrefix(strings.TrimSuffix(address, "/"), Scheme+"datasets/")
	id, revision, hasRevision := strings.Cut(rest, "@")
	if !hasRevision {
		revision = MainBranch
	}
	repo, repoErr := ParseRepo(id)
	revision, err = url.PathUnescape(revision)
	if !isDataset || repoErr != nil || err != nil || strings.Trim(revision, ".") == "" {
		return "", "", fmt.Errorf("%q is not the address of a dataset: write hf://datasets/OWNER/NAME or hf://datasets/OWNER/NAME@REVISION", address)
	}
	return repo, revision, nil
}

// Address is the reverse of [ParseAddress].
func (r Repo) Address(revision string) string {
	return Scheme + "datasets/" + string(r) + "@" + revision
}
