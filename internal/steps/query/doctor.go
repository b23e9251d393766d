package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/doctor"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/steps"
	"github.com/peerage/peerage/internal/world"
)

// DoctorArgs says which account to check. With none, every managed one is. The answer is a doctor.Report.
type DoctorArgs struct {
	Account string `json:"account,omitempty"`
	// RolesOnly checks only that each account can be entered, and that the organization can be read.
	RolesOnly bool `json:"rolesOnly,omitempty"`
}

// examiners is how many accounts are checked at once.
const examiners = 100

// examineAccounts answers `peerage doctor`.
func examineAccounts(ctx context.Context, inv *steps.Invocation, in intent.Input) (doctor.Report, error) {
	args, err := steps.ArgsOf[DoctorArgs](in)
	if err != nil {
		return doctor.Report{}, err
	}
	managed, err := steps.Decide(ctx, inv.Loader, findManaged)
	if err != nil {
		return doctor.Report{}, err
	}
	accounts, err := managed.narrowedTo(args.Account)
	if err != nil {
		return doctor.Report{}, err
	}
	bounded, cancel := inv.Clock.WithDeadline(ctx, inv.Clock.Now().Add(steps.ReadingTime))
	defer cancel()
	// It gets a Cloud of its own, because a session from an earlier run would not show that the role can be assumed now.
	fresh := &cloud.Cloud{Config: inv.Config, Dialer: inv.Cloud.Dialer, Clock: inv.Clock, Deployed: inv.Cloud.Deployed, Viewer: inv.Cloud.Viewer}
	byAccount := make([][]doctor.Finding, len(accounts))
	inv.Clock.Each(len(accounts), examiners, func(i int) { byAccount[i] = examine(bounded, fresh, accounts[i], args.RolesOnly) })

	findings := slices.Concat(managed.findings, slices.Concat(byAccount...))
	switch {
	case args.RolesOnly:
	case fresh.Viewer:
		findings = append(findings, doctor.WritesUntried())
	default:
		findings = append(findings, doctor.Shares())
	}
	return doctor.Report{Config: inv.Config.Digest, Viewer: fresh.Viewer, Findings: doctor.Merge(findings)}, nil
}

// managedAccounts are the accounts that the config manages, with the findings of working that out.
type managedAccounts struct {
	accounts []network.Account
	findings []doctor.Finding
}

func findManaged(w world.World) managedAccounts {
	var m managedAccounts
	scopes, err := w.Scopes()
	for _, scope := range scopes {
		m.accounts = append(m.accounts, scope.Account)
	}
	m.accounts = slices.Compact(m.accounts)
	if w.Config.Organization != nil {
		org, _ := w.Facts.Organization() // its error is that of Scopes
		m.findings = append(m.findings, doctor.Organization(org, *w.Config.Organization, fmt.Sprint(err)))
	}
	if len(m.accounts) == 0 && err == nil {
		m.findings = append(m.findings, doctor.Finding{Check: "accounts", Outcome: doctor.Failed, Detail: "none is managed", Fix: "add `accounts` or `organization` to the config"})
	}
	return m
}

// narrowedTo returns the accounts to check: the one that was asked for, or all if none was.
func (m managedAccounts) narrowedTo(asked string) ([]network.Account, error) {
	if asked == "" {
		return m.accounts, nil
	}
	id, err := network.ParseAccount(asked)
	switch {
	case err != nil:
		return nil, &steps.BadInput{Message: err.Error()}
	case slices.Contains(m.accounts, id):
		return []network.Account{id}, nil
	case doctor.Report{Findings: m.findings}.Failed():
		return nil, nil // it is not known whether the account is managed, and an external one is never entered
	}
	return nil, steps.BadInputf("account %s is not managed, so Peerage does not enter it. Add it to `accounts`, or move it into a managed OU", id)
}

func examine(ctx context.Context, c *cloud.Cloud, account network.Account, rolesOnly bool) []doctor.Finding {
	entry := doctor.Entry
	if c.Viewer {
		entry = doctor.ViewerEntry
	}
	if ctx.Err() != nil {
		return []doctor.Finding{entry(account, "time ran out. Run: peerage doctor ACCOUNT", true)}
	}
	session, err := c.Enter(ctx, account, cloud.Shared)
	if err != nil {
		return []doctor.Finding{entry(account, err.Error(), cloud.ClassOf(err).Passing())}
	}
	findings := []doctor.Finding{entry(account, "", false)}
	if rolesOnly {
		return findings
	}
	for _, region := range c.Config.RegionsOf(account) {
		seen := session.Examine(ctx, network.Scope{Account: account, Region: region})
		findings = append(findings, doctor.Region(c.Config.Hub, seen)...)
	}
	return findings
}
