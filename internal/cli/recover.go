package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/peerage/peerage/internal/cli/screen"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan/planner"
	"github.com/peerage/peerage/internal/steps/query"
	"github.com/peerage/peerage/internal/steps/recovery"
)

type recoverFlags struct {
	apply, staticRoutes, asJSON bool
	accounts                    []string
	reason                      string
}

func (a *app) recoverCommand() *cobra.Command {
	var flags recoverFlags
	cmd := &cobra.Command{
		Use: "recover", Short: "Rebuild a lost, restored or damaged ledger, with no change to the network", Args: takes(0, 0),
		Long: `Find what has the tag peerage-link, and show what the ledger lacks. With --apply, claim what is
still asked for and admitted, with its routes and rules, and discard the ledger's damaged items.

The rest is listed, each with a next step, and the exit status is then 3. Operators' orders and
manual starts are not recovered. docs/recovery.md has the whole procedure.`,
		Example: "  peerage recover\n  peerage recover --apply",
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.recoverLedger(cmd.Context(), flags) },
	}
	cmd.Flags().BoolVar(&flags.apply, "apply", false, "write the claims")
	cmd.Flags().StringSliceVar(&flags.accounts, "account", nil, "search only these `ACCOUNTS` for tags")
	cmd.Flags().BoolVar(&flags.staticRoutes, "static-routes", false, "claim every static route of the config that is in place, whoever made it")
	jsonFlag(cmd, &flags.asJSON)
	reasonFlag(cmd, &flags.reason)
	return cmd
}

func (a *app) recoverLedger(ctx context.Context, flags recoverFlags) error {
	args := recovery.Args{StaticRoutes: flags.staticRoutes}
	for _, text := range flags.accounts {
		account, err := network.ParseAccount(text)
		if err != nil {
			return fmt.Errorf("--account: %w", err)
		}
		args.Accounts = append(args.Accounts, account)
	}
	access := reading
	if flags.apply {
		access = writing
	}
	b, err := a.open(ctx, access)
	if err != nil {
		return err
	}
	return b.recoverLedger(ctx, args, flags)
}

func (b *backend) recoverLedger(ctx context.Context, args recovery.Args, flags recoverFlags) error {
	report, err := b.runRecovery(ctx, args, flags)
	switch {
	case err != nil:
	case flags.asJSON:
		err = b.app.out.JSON(report)
	default:
		printRecovery(b.app.out, report)
	}
	if err != nil {
		return err
	}
	return exitIf(len(report.Unclaimed) > 0 || len(report.Problems) > 0, exitNeedsPerson)
}

func (b *backend) runRecovery(ctx context.Context, args recovery.Args, flags recoverFlags) (recovery.Report, error) {
	if flags.apply {
		return ask[recovery.Report](ctx, b, request{Action: intent.ActionRecover, Args: args, By: b.caller(ctx), Reason: flags.reason})
	}
	answer, err := ask[query.HandoverAnswer](ctx, b, request{Action: intent.ActionHandover, Args: query.HandoverArgs{Recover: &args}})
	return answer.Recovery, err
}

func printRecovery(out *screen.Screen, report recovery.Report) {
	claimed, discarded := "would claim", "would discard"
	if report.Applied {
		claimed = "claimed"
		discarded = "discarded"
	}
	for _, item := range report.Damaged {
		out.Linef("%s what is damaged: %s", screen.Yellow.Of(discarded), item)
	}
	for _, l := range report.Links {
		out.Linef("%s %s  %s", screen.Green.Of(claimed), l.ID, l.Key)
		for _, claim := range l.Claims {
			out.Linef("  %s", claim)
		}
		for _, change := range l.Next {
			out.Linef("  %s %s", screen.Yellow.Of("the next sweep will"), change)
		}
	}
	printLeftovers(out, screen.Yellow.Of("left alone"), report.Notes)
	printLeftovers(out, screen.Red.Of("needs a person"), report.Unclaimed)
	printProblems(out, report.Problems)
	out.Linef("%s", summaryOf(report))
	out.Linef("%s", report.NotRecovered)
}

func printLeftovers(out *screen.Screen, heading screen.Styled, leftovers []planner.Leftover) {
	for _, left := range leftovers {
		if left.Link == "" {
			out.Linef("%s", heading)
		} else {
			out.Linef("%s %s", heading, left.Link)
		}
		for _, resource := range left.Resources {
			out.Linef("  %s", resource)
		}
		out.Linef("  Why: %s", left.Reason)
		out.Linef("  Next: %s", left.Fix)
	}
}

func summaryOf(report recovery.Report) string {
	links := screen.Count(len(report.Links), "link")
	summary := links + " to recover. Nothing was written: to do that, add --apply."
	switch {
	case len(report.Links)+len(report.Damaged) == 0:
		summary = "There is nothing to claim."
	case report.Applied:
		summary = links + " recovered. No network was changed."
	}
	if len(report.Problems) > 0 {
		summary += " Some reads failed, so links may be missing: fix that, and run it again."
	}
	return summary
}
