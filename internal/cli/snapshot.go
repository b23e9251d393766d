package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/orgfile"
	"github.com/peerage/peerage/internal/steps/query"
)

func (a *app) snapshotCommand() *cobra.Command {
	return &cobra.Command{
		Use: "snapshot", Short: "Print the organization, its config and its ledger as a sandbox file", Args: takes(0, 0),
		Long: `Print the organization, its config and its ledger as a sandbox file. On that file plan, status, audit,
why and map answer as they do now, with no credentials, and --save lets one command follow another.

The file has no external id, no history, and only the tags that Peerage reads.

Exits 3 if something could not be read. The file is printed all the same, and those reads fail on it too.`,
		Example: "  peerage snapshot > organization.yaml\n  peerage --sandbox organization.yaml plan",
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.snapshot(cmd.Context()) },
	}
}

func (a *app) snapshot(ctx context.Context) error {
	b, err := a.open(ctx, reading)
	if err != nil {
		return err
	}
	answer, err := ask[query.SnapshotAnswer](ctx, b, request{Action: intent.ActionSnapshot})
	if err != nil {
		return err
	}
	if _, err := io.WriteString(a.out, answer.File); err != nil {
		return err
	}
	printProblems(a.err, answer.Problems)
	tooLarge := len(answer.File) > orgfile.MaxSize
	if tooLarge {
		a.err.Linef("%s The snapshot has %d MiB, and --sandbox reads at most %d. Remove the interfaces that no route points at, which only `why` needs, "+
			"or take one with --local and a config that has fewer accounts or regions", screen.Red.Of("!"), len(answer.File)>>20+1, orgfile.MaxSize>>20)
	}
	return exitIf(len(answer.Problems) > 0 || tooLarge, exitNeedsPerson)
}
