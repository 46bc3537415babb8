package export_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/handoff-dataset/handoff-dataset/export"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func ExampleRun() {
	out, err := os.MkdirTemp("", "release")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(out) //nolint:errcheck // A temporary folder.

	result, err := export.Run(context.Background(), export.Options{
		Runs:   "../examples/study/runs",
		Config: "../examples/config.toml",
		Out:    out,
	})
	if err != nil {
		panic(err)
	}
	for _, finding := range result.Findings {
		fmt.Println(finding.Code, finding.RunID, finding.Message)
	}
	fmt.Println(result.Written, result.Coverage[schema.MainTakeovers])
	// Output: true 12
}

// A program can keep its config in memory, and read the release back without Python.
func ExampleRows() {
	out, err := os.MkdirTemp("", "release")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(out) //nolint:errcheck // A temporary folder.

	ctx := context.Background()
	result, err := export.Run(ctx, export.Options{
		Runs: "../examples/study/runs", Out: out,
		ConfigText: `exclude = { "toyworks__pagelet-31" = "kept for a later version", "toyworks__pagelet-7" = "a trial" }`,
	})
	if err != nil || !result.OK {
		panic(fmt.Sprint(err, result))
	}

	for run, err := range export.Rows[schema.Run](ctx, out, export.Filter{Columns: []string{"run_id", "role", "outcome"}}) {
		if err != nil {
			panic(err)
		}
		if run.Role == schema.Initial {
			fmt.Println(run.RunID, run.Outcome)
		}
	}
	// Output:
	// toyworks__pagelet-12/gemma/initial resolved
	// toyworks__pagelet-12/qwen/initial resolved
}

func ExampleRun_configInMemory() {
	result, err := export.Run(context.Background(), export.Options{
		Runs: "../examples/study/runs", Out: filepath.Join(os.TempDir(), "not-written"), DryRun: true,
		ConfigText: "tasks = '../examples/study/selected.txt'\nexpect = { predecessors = 9 }",
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Findings[0].Message)
	// Output: predecessors has 3 runs, but [expect] says 9
}
