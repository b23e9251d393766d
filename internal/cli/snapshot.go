package cli

import (
	"github.com/spf13/cobra"

	"github.com/peerage/peerage/internal/intent"
)

func (a *app) snapshotCommand() *cobra.Command {
	return &cobra.Command{
		Use: "snapshot", Short: "Print the organization, its config and its ledger as a sandbox file", Args: takes(0, 0), Example: "  peerage snapshot > organization.yaml",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.perform(cmd.Context(), request{Action: intent.ActionSnapshot})
		},
	}
}
