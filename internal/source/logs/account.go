package logs

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// account gives the study a reason or a problem for all that is no part of a run.
func (t *tree) account(study *source.Study, exclude map[string]string) {
	study.Problems = append(study.Problems, t.warnings...)
	foreign := t.foreignLogs()
	for _, program := range slices.Sorted(maps.Keys(foreign)) {
		finding := schema.Finding{
			Code: schema.LogUnsupported, Severity: schema.SeverityWarning, Path: foreign[program][0].path,
			Message: refusal(program), Hint: adviceToConvert,
		}
		if count := len(foreign[program]); count > 1 {
			finding.Count = int64(count)
		}
		study.Problems = append(study.Problems, finding)
	}

	// A folder in which nothing is a log is left out as a whole.
	holdsLogs := map[string]bool{".": true}
	var others []*entry
	for _, e := range t.entries {
		if !e.used && len(e.problems) == 0 && e.leftOutAs() == source.NotALog {
			others = append(others, e)
			continue
		}
		if e.conversation != nil {
			holdsLogs[e.path], holdsLogs[path.Join(e.path, eventsFolder)] = true, true
		}
		for dir := range foldersAbove(e.path) {
			holdsLogs[dir] = true
		}
		e.account(study, exclude)
	}
	listed := map[string]bool{}
	for _, e := range others {
		top := e.path
		for !holdsLogs[path.Dir(top)] {
			top = path.Dir(top)
		}
		if !listed[top] {
			listed[top], study.LeftOut = true, append(study.LeftOut, source.LeftOut{Path: top, Reason: source.NotALog})
		}
	}
}

func (e *entry) leftOutAs() source.Reason {
	switch {
	case e.reason != "":
		return e.reason
	case e.kind == foreignLog, e.kind == strangeLog:
		return source.UnsupportedLog
	case e.kind.isLog():
		return source.DuplicateLog
	}
	return source.NotALog
}

func (e *entry) account(study *source.Study, exclude map[string]string) {
	for _, problem := range e.problems {
		// A log that cannot be read has no run id, so [exclude] names it by its path.
		if _, excluded := source.ReasonFor(exclude, problem.Path); excluded {
			study.LeftOut = append(study.LeftOut, source.LeftOut{Path: problem.Path, Reason: source.ExcludedByConfig})
			continue
		}
		finding := problem.Finding("")
		finding.Hint = fmt.Sprintf("restore it or move it away, or list %q under [exclude] in the config", problem.Path)
		study.Problems = append(study.Problems, finding)
	}
	if !e.used && len(e.problems) == 0 {
		study.LeftOut = append(study.LeftOut, source.LeftOut{Path: e.path, Reason: e.leftOutAs()})
	}
	for _, l := range e.logs {
		if e.used && !l.taken {
			study.LeftOut = append(study.LeftOut, source.LeftOut{Path: l.path(), Reason: source.DuplicateLog})
		}
	}
}

// foreignLogs returns, by program, the logs that are not read and that no run stands in for.
func (t *tree) foreignLogs() map[string][]*entry {
	byProgram := map[string][]*entry{}
	for _, e := range t.entries {
		if e.leftOutAs() == source.UnsupportedLog {
			byProgram[e.program] = append(byProgram[e.program], e)
		}
	}
	return byProgram
}

func refusal(program string) string {
	return "is a log of " + program + ", a format that is not read"
}

const adviceToConvert = "convert such logs to ATIF, Harbor's trajectory format, and export those; see docs/agent-logs.md"
