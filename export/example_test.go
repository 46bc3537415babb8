package export_test

import (
	"context"
	"fmt"
	"os"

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
