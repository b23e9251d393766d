package query

import (
	"context"

	"github.com/peerage/peerage/internal/audit"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
)

// auditNetwork answers `peerage audit`.
func auditNetwork(ctx context.Context, inv *steps.Invocation, in intent.Input) (audit.Report, error) {
	if _, err := steps.ArgsOf[struct{}](in); err != nil {
		return audit.Report{}, err
	}
	listing, err := inv.Ledger.List(ctx)
	if err != nil {
		return audit.Report{}, err
	}
	inv.LimitReading()
	report, err := steps.Decide(ctx, inv.Loader, func(w world.World) audit.Report { return audit.Examine(w, listing.Records) })
	if err != nil {
		return audit.Report{}, err
	}
	failures := inv.Store.Failures()
	names := world.World{Config: inv.Config, Facts: inv.Store.View()}.Names(nil)
	report.Problems = summariseFailures(inv.Config, names, failures)
	report.Problems = append(report.Problems, list.Except(list.Texts(listing.Damaged), report.Problems)...)
	report.Examined.Unread = accountsOf(failures)
	return report, nil
}
