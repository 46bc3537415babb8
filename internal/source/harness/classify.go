package study

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
)

// sort decides what becomes of each canonical folder of the tree.
func (t *tree) sort(ctx context.Context, selected bool, exclude map[string]string) error {
	if !selected {
		if t.leftOut = []LeftOut{{t.name, UnselectedTask}}; len(t.folders) == 0 {
			t.leftOut[0].Reason = NotCanonical
		}
		return nil
	}
	excluded := func(path string) bool {
		_, ok := ReasonFor(exclude, path)
		if ok {
			t.leftOut = append(t.leftOut, LeftOut{path, ExcludedByConfig})
		}
		return ok
	}
	for _, failure := range t.unreadable {
		if !excluded(failure.Path) {
			t.problems = append(t.problems, failure.Finding(failure.Path))
		}
	}

	var reader Reader
	baseCommits := map[string]string{}
	for _, run := range t.folders {
		if err := ctx.Err(); err != nil {
			return err
		}
		files := reader.Open(run)
		metadata := files.Object(MetadataFile)
		if !run.ID.IsTakeover() {
			baseCommits[run.ID.Predecessor] = metadata.Get("base_commit").String()
		}
		if excluded(run.ID.String()) {
			continue
		}
		switch reason := files.classify(metadata); {
		case len(files.Problems()) > 0:
			t.problems = append(t.problems, files.Problems()...)
		case reason != "":
			t.leftOut = append(t.leftOut, LeftOut{run.ID.String(), reason})
		default:
			t.runs = append(t.runs, run)
		}
	}
	for i := range t.runs {
		t.runs[i].BaseCommit = baseCommits[t.runs[i].ID.Predecessor]
	}
	slices.SortFunc(t.runs, func(a, b Run) int { return cmp.Compare(a.ID.String(), b.ID.String()) })
	return nil
}

// Metadata returns the metadata of a run that [Find] selected, and checks that it still
// is that run: the harness moves a folder away when it starts the run again.
func (f *Files) Metadata() jsonscan.Value {
	metadata := f.Object(MetadataFile)
	if f.classify(metadata) != "" {
		f.Fail(MetadataFile, stillWritten)
	}
	return metadata
}

// classify returns the reason to leave a canonical folder out, or "" for a run.
func (f *Files) classify(metadata jsonscan.Value) Reason {
	switch {
	case len(f.problems) > 0:
	case metadata.Known() && isSet(metadata.Get("skipped")):
		return SkippedPlaceholder
	case metadata.Known():
		f.checkIdentity(metadata)
	case !f.hasAny(EventsFile, TrajectoryFile) && f.hasAny(SummaryFile):
		return SummaryOnly
	case !f.hasAny(EventsFile, TrajectoryFile, StateFile, PromptFile, ValidationFile, PatchFile, TimingsFile, ScoreFile, RunErrorFile, CheckpointsFile):
		return EmptyDirectory
	default:
		f.Fail(MetadataFile, "is missing, although the folder holds other files of a run")
	}
	return ""
}

// isSet reports whether Python would take a value for true.
func isSet(value jsonscan.Value) bool {
	return value.Known() && !slices.Contains([]string{"false", `""`, "0", "[]", "{}"}, string(value.Raw()))
}

// checkIdentity catches a run that was copied or moved into another's place.
func (f *Files) checkIdentity(metadata jsonscan.Value) {
	for _, field := range []struct{ name, want string }{{"task_id", f.run.ID.Task}, {"handoff_view", f.run.ID.View}} {
		if got := metadata.Get(field.name); got.Known() && !got.Is(field.want) {
			f.Fail(MetadataFile, fmt.Sprintf("has %s %.200s, but the folder's path says %q", field.name, got.Raw(), field.want))
		}
	}
}
