package parquettest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/internal/audit"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/parquettest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/releasetest"
	"github.com/handoff-dataset/handoff-dataset/internal/testing/testenv"
	"github.com/handoff-dataset/handoff-dataset/schema"
	"github.com/handoff-dataset/handoff-dataset/validate"
)

const corruptions = 1000

// A crash fails this test by itself, and a hang by the test's time limit.
func TestValidateAndAuditSurviveCorruptShards(t *testing.T) {
	const parts = 4
	sound := smallRelease(t)
	for part := range parts {
		first, end := part*corruptions/parts, (part+1)*corruptions/parts
		t.Run(fmt.Sprintf("seeds %d to %d", first, end-1), func(t *testing.T) {
			t.Parallel()
			corruptEach(t, releasetest.Copy(t, sound), first, end)
		})
	}
}

// smallRelease exports one predecessor and one takeover of the example, to keep each round short.
func smallRelease(t *testing.T) string {
	runs, out := t.TempDir(), filepath.Join(t.TempDir(), "release")
	for _, run := range []string{"qwen", "qwen_to_qwen/first_meaningful_modification/summary_notes"} {
		run = filepath.Join("toyworks__pagelet-31", run)
		if err := os.CopyFS(filepath.Join(runs, run), os.DirFS(filepath.Join(testenv.Root(), "examples", "study", "runs", run))); err != nil {
			t.Fatal(err)
		}
	}
	if result, err := export.Run(t.Context(), export.Options{Runs: runs, Out: out}); err != nil || !result.OK {
		t.Fatalf("export: %+v, %v", result, err)
	}
	return out
}

func corruptEach(t *testing.T, dir string, firstSeed, endSeed int) {
	shards := slices.DeleteFunc(releasetest.Manifest(t, dir).Files, func(f schema.File) bool { return !strings.HasSuffix(f.Path, ".parquet") })

	refused := 0
	for seed := firstSeed; seed < endSeed; seed++ {
		shard := shards[seed%len(shards)].Path
		path := filepath.Join(dir, shard)
		sound := testenv.ReadFile(t, path)
		damaged, how := parquettest.Corrupt([]byte(sound), uint64(seed))
		testenv.WriteFile(t, path, string(damaged))
		releasetest.Reseal(t, dir)
		if !stillValid(t, dir, fmt.Sprintf("seed %d (%s: %s)", seed, shard, how)) {
			refused++
		}
		testenv.WriteFile(t, path, sound)
	}
	// The rest changed nothing that a reader uses, or only free text.
	if t.Logf("validate refused %d of %d", refused, endSeed-firstSeed); refused < (endSeed-firstSeed)/2 {
		t.Error("too few of the corruptions mattered")
	}
}

// stillValid runs both checks, which must give a verdict on a damaged release rather than fail to work.
func stillValid(t *testing.T, dir, damage string) bool {
	t.Helper()
	// This names the seed if a check panics.
	survived := false
	defer func() {
		if !survived {
			t.Log(damage)
		}
	}()
	result, err := validate.Release(t.Context(), dir, validate.Options{Jobs: 1})
	if err != nil {
		t.Fatalf("validate: %v", err)
	}
	if slices.ContainsFunc(result.Findings, func(f schema.Finding) bool { return f.Code == schema.ChecksumMismatch }) {
		t.Fatal("the checksums were not rewritten, so the damaged rows were not read")
	}
	if _, err := audit.Run(t.Context(), dir, audit.Options{Jobs: 1}); err != nil {
		t.Fatalf("audit: %v", err)
	}
	survived = true
	return result.OK
}
