package cli

import (
	"github.com/spf13/cobra"

	"github.com/peerage/peerage/internal/intent"
)

func (a *app) auditCommand() *cobra.Command {
	return &cobra.Command{
		Use: "audit", Short: "Judge the network as it is, whoever made it", Args: takes(0, 0), Example: "  peerage audit",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.perform(cmd.Context(), request{Action: intent.ActionAudit})
		},
	}
}
