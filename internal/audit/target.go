package audit

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/handoff-dataset/handoff-dataset/internal/assemble/notices"
	"github.com/handoff-dataset/handoff-dataset/internal/audit/extract"
	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// target is what is audited.
type target struct {
	// manifest is nil unless the target is a release.
	manifest *schema.Manifest
	// manifestErr is set for what seems to be a release, but has no usable manifest.
	manifestErr error
	// listed holds the manifest's paths, and kept its digests of values that stay.
	listed, kept map[string]bool
	entries      []entry
	skipped      []string
}

func openTarget(ctx context.Context, path string) (*target, error) {
	t := &target{listed: map[string]bool{}, kept: map[string]bool{}}
	t.manifest, t.manifestErr = readManifest(path)
	var err error
	if t.entries, t.skipped, err = walk(ctx, path, t.manifest != nil); err != nil || t.manifest == nil {
		return t, err
	}
	for _, digest := range t.manifest.Kept {
		t.kept[digest] = true
	}
	present := map[string]bool{}
	for _, e := range t.entries {
		present[e.name] = e.isFile || e.problem != nil
	}
	for _, file := range t.manifest.Files {
		if t.listed[file.Path] = true; !present[file.Path] {
			t.entries = append(t.entries, entry{name: file.Path, problem: errors.New("the manifest lists it, but it is absent")})
		}
	}
	return t, nil
}

// readManifest returns nothing for a folder without a manifest, or with another tool's.
func readManifest(dir string) (*schema.Manifest, error) {
	file, _, err := openRegular(filepath.Join(dir, release.ManifestName))
	if err != nil {
		return nil, nil // If the name is there, the search reports it.
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(io.LimitReader(file, release.MaxManifestBytes+1))
	manifest, err := release.ParseManifest(data)
	if err != nil && release.IsOurs(data) {
		return nil, err
	}
	return manifest, nil
}

// openRegular opens nothing but a regular file. O_NONBLOCK holds if a pipe takes its place after the check.
func openRegular(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, release.ErrNotRegular
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, info.Size(), err
}

func (t *target) files() (n int) {
	for _, e := range t.entries {
		if e.isFile {
			n++
		}
	}
	return n
}

// largestFirst returns the indexes of the entries in the order that lets workers finish together.
func (t *target) largestFirst() []int {
	order := make([]int, len(t.entries))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(t.entries[b].size, t.entries[a].size) })
	return order
}

// onlyUnparsed reports whether all that is wrong with a file is JSON that had to be searched as text.
// That is common in logs, but export writes no such file, and a manifest must parse to tell a release.
func (t *target) onlyUnparsed(e entry) bool {
	return errors.Is(e.problem, extract.ErrNotJSON) && !t.listed[e.name] && e.name != release.ManifestName
}

// table returns the table of a release that a file belongs to, or "".
func (t *target) table(name string) string {
	if t.listed[name] {
		for _, table := range schema.Tables(t.manifest.Kind) {
			if strings.HasPrefix(name, "data/"+table.Name+"/") {
				return table.Name
			}
		}
	}
	return ""
}

var licenseFiles = []string{notices.LicenseName, notices.ThirdPartyName, notices.OpenHandsName, notices.SWEBenchName}

// exempt returns the review codes that a file does not raise. Licence texts
// must stay whole. And the rest of what export writes beside the tables is
// prose, in which an account called "data" or "max" is only a word.
func (t *target) exempt(name string) []schema.Code {
	switch {
	case !t.listed[name] && (t.manifest == nil || name != release.ManifestName && name != release.ChecksumsName):
		return nil
	case slices.Contains(licenseFiles, name) || strings.HasPrefix(name, "source_licenses/"):
		return []schema.Code{schema.Email, schema.AccountName}
	case t.table(name) == "":
		return []schema.Code{schema.AccountName}
	}
	return nil
}
