package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/config"
)

// ReportError refuses the place of a report.
type ReportError struct{ path, reason string }

func (e ReportError) Error() string {
	return fmt.Sprintf("%s %s; write the report elsewhere", e.path, e.reason)
}

// checkReports refuses a report that would overwrite what the audit of root reads, under
// whatever name, or that would lie in the audited folder and be published with it.
func (t *target) checkReports(root string, cfg *config.Config, options Options) error {
	var taken []string
	for _, report := range options.Reports {
		path := resolve(report)
		data := append([]string{root}, t.linkedFolders...)
		if _, err := os.Stat(path); err == nil {
			for _, e := range t.entries {
				data = append(data, e.path)
			}
		}
		switch {
		case liesInAny(path, data):
			return ReportError{report, "would change the audited data"}
		case liesInAny(path, []string{options.Config, cfg.Redact.LiteralsFile, cfg.Redact.ReviewFile, cfg.Redact.RulesFile}):
			return ReportError{report, "is the config or one of its files"}
		case slices.Contains(taken, path):
			return ReportError{report, "is named for two reports"}
		}
		taken = append(taken, path)
	}
	return nil
}

// liesInAny reports whether a resolved path is one of the others, or lies below one.
func liesInAny(path string, others []string) bool {
	var around []os.FileInfo
	for last := ""; path != last; path, last = filepath.Dir(path), path {
		if info, err := os.Stat(path); err == nil {
			around = append(around, info)
		}
	}
	return slices.ContainsFunc(others, func(other string) bool {
		info, err := os.Stat(other)
		return err == nil && slices.ContainsFunc(around, func(own os.FileInfo) bool { return os.SameFile(own, info) })
	})
}

// resolve returns the absolute path that writing to path would create or replace. It follows a link to nothing too.
func resolve(path string) string {
	const maxLinks = 40
	for range maxLinks {
		// Split keeps a "link/..", which Dir and Abs would cancel by name.
		dir, name := filepath.Split(path)
		if resolved, err := filepath.EvalSymlinks(dir + "."); err == nil {
			dir = resolved
		}
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(workingFolder(), dir)
		}
		path = filepath.Join(dir, name)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = target; !filepath.IsAbs(target) {
			path = dir + string(filepath.Separator) + target
		}
	}
	return path
}

func workingFolder() string {
	dir, _ := os.Getwd()
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}
