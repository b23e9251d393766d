package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/handover"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/steps/query"
)

type releaseFlags struct {
	all, dryRun, asJSON bool
	reason              string
}

func (a *app) releaseCommand() *cobra.Command {
	var flags releaseFlags
	cmd := &cobra.Command{
		Use: "release {ID | --all}", Short: "Give a link up with no change to the network, and print Terraform that imports it", Args: takes(0, 1), ValidArgsFunction: cobra.NoFileCompletions,
		Long: `Give up what a link owns, and print an import block and a resource block for each thing.
They can be printed only once, so send them to a file. Then remove the tag or the entry that
asks for the link: Peerage no longer deletes anything when you do.`,
		Example: "  peerage release peering-0123456789ab > peering.tf\n  peerage release --all --dry-run",
		RunE: func(cmd *cobra.Command, args []string) error {
			which, err := oneOrAll(cmd, args, flags.all)
			if err != nil {
				return err
			}
			return a.release(cmd.Context(), which, flags)
		},
	}
	cmd.Flags().BoolVar(&flags.all, "all", false, "every link that owns something")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "only print the Terraform")
	jsonFlag(cmd, &flags.asJSON)
	reasonFlag(cmd, &flags.reason)
	return cmd
}

func (a *app) release(ctx context.Context, which string, flags releaseFlags) error {
	access := writing
	if flags.dryRun {
		access = reading
	}
	b, err := a.open(ctx, access)
	if err != nil {
		return err
	}
	answer, err := ask[query.HandoverAnswer](ctx, b, request{Action: intent.ActionHandover, Args: query.HandoverArgs{Release: which}})
	if err != nil {
		return err
	}
	// The claims are the only list of what was owned, so nothing is released until it is written out.
	if flags.asJSON {
		err = a.out.JSON(answer)
	} else {
		_, err = io.WriteString(a.out, handover.HCL(answer.Exports))
	}
	if err != nil {
		return err
	}
	if printProblems(a.err, answer.Problems); len(answer.Exports) == 0 {
		a.err.Linef("No link owns anything.")
	}
	if !flags.dryRun {
		err = b.releaseAll(ctx, answer.Exports, flags.reason)
	}
	if err != nil {
		return err
	}
	return exitIf(len(answer.Problems) > 0, exitNeedsPerson)
}

func (b *backend) releaseAll(ctx context.Context, exports []handover.Export, reason string) error {
	by := b.caller(ctx)
	for _, e := range exports {
		_, err := b.run(ctx, request{Action: intent.ActionRelease, Link: new(string(e.ID)), By: by, Reason: reason})
		var record *link.Record
		if err == nil {
			record, err = b.ledger.Record(ctx, e.ID)
		}
		if err == nil && record != nil && record.Orders.Release {
			err = fmt.Errorf("%s. The order stands, and the next sweep carries it out", record.Reason)
		}
		if err != nil {
			return fmt.Errorf("cannot release %s, nor any link after it: %w", e.ID, err)
		}
		b.app.err.Linef("%s %s, with %s", screen.Green.Of("released"), e.ID, screen.Count(len(e.Resources), "resource"))
		if record != nil && record.State != link.Removed {
			b.app.err.Linef("%s a tag or the config still asks for %s, so Peerage goes on adding whatever it lacks. Remove the tag or the entry. Now it is %s%s",
				screen.Yellow.Of("warning:"), e.ID, record.State, because(record.Reason))
		}
	}
	return nil
}
