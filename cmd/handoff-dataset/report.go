package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/handoff-dataset/handoff-dataset/internal/release"
	"github.com/handoff-dataset/handoff-dataset/internal/report"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func newReportCommand() *cobra.Command {
	var htmlPath, csvPath string
	cmd := &cobra.Command{
		Use:   "report RELEASE",
		Short: "Compare solved rates and costs between handoff views",
		Long: `Compare each view with repo_only, for each successor: the solved rate, median
events and prompt tokens, matched pairs, McNemar's exact test and bootstrap
intervals. Breakdowns follow by checkpoint kind, handoff state, predecessor and
attempt. Ungraded and unpaired runs are always shown.

RELEASE is a folder that export wrote, or a download of the published dataset,
which needs only data/runs/*.parquet.`,
		Example: `  handoff-dataset report release
  handoff-dataset report release --html report.html --csv report.csv
  handoff-dataset report release --json | jq '.comparisons[] | {successor, view, solved_rate}'`,
		Args: arguments("RELEASE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkReportPaths(args[0], htmlPath, csvPath); err != nil {
				return err
			}
			result, err := report.Build(cmd.Context(), args[0])
			if bad, ok := errors.AsType[*report.DataError](err); ok {
				verdict := schema.NewVerdict([]schema.Finding{bad.Finding})
				return emit(cmd, false, verdict, func(w io.Writer) { printFindings(w, verdict.Findings) })
			} else if err != nil {
				return err
			}
			if err := errors.Join(saveReport(cmd, htmlPath, result.WriteHTML), saveReport(cmd, csvPath, result.WriteCSV)); err != nil {
				return err
			}
			return emit(cmd, true, result, func(w io.Writer) {
				printFindings(w, result.Findings)
				result.WriteText(w)
			})
		},
	}
	cmd.Flags().StringVar(&htmlPath, "html", "", "also write a self-contained page with plots to `FILE`")
	cmd.Flags().StringVar(&csvPath, "csv", "", "also write every table to `FILE`, for a spreadsheet")
	addJSONFlag(cmd)
	return cmd
}

// checkReportPaths refuses paths at which a file would harm the other, or the release.
func checkReportPaths(dir, htmlPath, csvPath string) error {
	if htmlPath != "" && filepath.Clean(htmlPath) == filepath.Clean(csvPath) {
		return usagef("--html and --csv name the same file")
	}
	for _, path := range []string{htmlPath, csvPath} {
		if path == "" || !isBelow(path, dir) {
			continue
		}
		if _, err := release.Open(dir); err == nil {
			return usagef("%s is inside the release, which would no longer validate; write the report elsewhere", path)
		}
	}
	return nil
}

// saveReport writes one form of the report to path, unless that is empty.
func saveReport(cmd *cobra.Command, path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	if err := os.WriteFile(path, content.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s\n", display.Line(path))
	return nil
}
