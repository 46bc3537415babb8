package harness

import (
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/source"
)

// GradedBySWEBench reports whether the validation file of one of the runs is from SWE-bench's own grader.
func GradedBySWEBench(runs []source.Run) bool {
	var r reader
	return slices.ContainsFunc(runs, func(run source.Run) bool {
		validation := r.open(run).Object(ValidationFile)
		return validation.Get("backend").Is("swebench_official") || validation.Get("report", "resolved_ids").Known()
	})
}
