package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/handoff-dataset/handoff-dataset/internal/diff"
	"github.com/handoff-dataset/handoff-dataset/internal/text/display"
)

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Say what changed between two releases",
		Long: `Say what changed between two release folders: runs added and removed, outcomes
that flipped, changed metrics and records, coverage, redaction counts and files.

Changed text is named but never quoted, because OLD may hold a secret that NEW
redacts.

Like diff, it exits with 0 if the releases are the same, with 1 if they differ,
and with 2 if it cannot compare them.`,
		Example: `  handoff-dataset diff release-v1 release
  handoff-dataset diff release-v1 release --json | jq .outcomes`,
		Args: arguments("OLD", "NEW"),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := diff.Releases(cmd.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			return emit(cmd, result.OK, result, func(w io.Writer) {
				result.WriteText(w)
				printFindings(w, result.Findings)
				verdict := "are the same"
				if result.RowsDiffer() {
					verdict = "differ"
				} else if !result.OK {
					verdict = "have the same rows, but their files differ"
				}
				fmt.Fprintf(w, "%s and %s %s.\n", display.Line(args[0]), display.Line(args[1]), verdict)
			})
		},
	}
	addJSONFlag(cmd)
	return cmd
}
