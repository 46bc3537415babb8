package main

import (
	"github.com/spf13/cobra"

	"github.com/handoff-dataset/handoff-dataset/internal/config/starter"
)

func newInitCommand() *cobra.Command {
	var options starter.Options
	cmd := &cobra.Command{
		Use:   "init SOURCE",
		Short: "Print a commented config for a study",
		Long:  "Print a commented config with the labels, model ids and run counts found in SOURCE, which is anything that export reads.",
		Example: `  handoff-dataset init runs > config.toml
  handoff-dataset init runs --tasks selected.txt > config.toml
  handoff-dataset init logs --links links.csv > config.toml`,
		Args: arguments("SOURCE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Source = args[0]
			return starter.Write(cmd.Context(), cmd.OutOrStdout(), options)
		},
	}
	cmd.Flags().StringVar(&options.TaskList, "tasks", "", "count only the tasks that this `file` lists")
	cmd.Flags().StringVar(&options.Links, "links", "", "count as takeovers the logs that this CSV `file` links")
	return cmd
}
