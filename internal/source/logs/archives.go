package logs

import (
	"path"

	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/internal/source/files"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// warnOfArchives names the archives that may hold the only copy of a log. It goes by names alone: an archive
// is suspect if it lies beside logs or their folders, or is called after a task whose runs have no records.
func (t *tree) warnOfArchives(runs []*run, selection source.Selection) {
	holdsRuns, inTrial, hasRecords := map[string]bool{}, map[*entry]bool{}, map[string]bool{}
	for _, r := range runs {
		hasRecords[r.id.Task] = hasRecords[r.id.Task] || r.records() > 0
		holdsRuns[r.file()] = true
		for dir := range foldersAbove(r.file()) {
			holdsRuns[dir] = true
		}
		if r.trial != nil {
			for _, e := range r.trial.entries {
				inTrial[e] = true
			}
		}
	}
	for _, e := range t.entries {
		stem, isArchive := files.ArchiveStem(e.path)
		if !isArchive || e.used || inTrial[e] || holdsRuns[stem] {
			continue
		}
		task := path.Base(stem)
		recorded, isTask := hasRecords[task]
		if _, excluded := source.ReasonFor(selection.Exclude, e.path); excluded {
			e.reason = source.ExcludedByConfig
		} else if isTask && !recorded && selection.Selects(task) || !isTask && holdsRuns[path.Dir(e.path)] {
			t.warnings = append(t.warnings, schema.Finding{
				Code: schema.RunNotCanonical, Severity: schema.SeverityWarning, Path: e.path,
				Message: "this archive may hold logs that are nowhere else in the source, and archives are not read",
				Hint:    "unpack it where it is, or name it under [exclude] in the config",
			})
		}
	}
}
