package main

import (
	"github.com/spf13/cobra"

	"github.com/handoff-dataset/handoff-dataset/internal/config/starter"
)

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "init RUNS",
		Short:             "Print a commented config for a study",
		Long:              "Print a commented config with the labels, model ids and run counts found in RUNS.",
		Example:           "  handoff-dataset init runs > config.toml",
		Args:              arguments("RUNS"),
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			return starter.Write(cmd.Context(), cmd.OutOrStdout(), args[0])
		},
	}
}
