package steps

import (
	"context"
	"fmt"
	"slices"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/doctor"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

// DoctorArgs says which account to check. With none, every managed one is. The answer is a doctor.Report.
type DoctorArgs struct {
	Account string `json:"account,omitempty"`
}

// examiners is how many accounts are checked at once.
const examiners = 100

func (r *run) doctor(ctx context.Context, in intent.Input) error {
	args, err := argsOf[DoctorArgs](in)
	if err != nil {
		return err
	}
	var findings []doctor.Finding
	var accounts []network.Account
	if err = r.one(ctx, func(w world.World) { accounts, findings = managedAccounts(w) }); err != nil {
		return err
	}
	if args.Account != "" {
		if accounts, err = onlyAccount(args.Account, accounts, doctor.Report{Findings: findings}.Failed()); err != nil {
			return err
		}
	}
	bounded, cancel := r.Clock.WithDeadline(ctx, r.Clock.Now().Add(readingTime))
	defer cancel()
	// A cloud of its own, because a session from an earlier run would not show that the role can be assumed now.
	fresh := &cloud.Cloud{Config: r.Config, Dialer: r.Cloud.Dialer, Clock: r.Clock, Deployed: r.Cloud.Deployed}
	each := make([][]doctor.Finding, len(accounts))
	r.Clock.Each(len(accounts), examiners, func(i int) { each[i] = examine(bounded, fresh, accounts[i]) })
	findings = slices.Concat(findings, slices.Concat(each...), []doctor.Finding{doctor.Shares()})
	return respond(ctx, r, doctor.Report{Config: r.Config.Digest, Findings: doctor.Merge(findings)})
}

func managedAccounts(w world.World) (accounts []network.Account, findings []doctor.Finding) {
	scopes, err := w.Scopes()
	for _, scope := range scopes {
		accounts = append(accounts, scope.Account)
	}
	if w.Config.Organization != nil {
		org, _ := w.Facts.Organization()
		findings = append(findings, doctor.Organization(org, *w.Config.Organization, fmt.Sprint(err)))
	}
	if len(accounts) == 0 && err == nil {
		findings = append(findings, doctor.Finding{Check: "accounts", Outcome: doctor.Failed, Detail: "none is managed", Fix: "add `accounts` or `organization` to the config"})
	}
	return slices.Compact(accounts), findings
}

// onlyAccount narrows the check to one account. If it is `unsure` which are managed, any may be.
func onlyAccount(text string, managed []network.Account, unsure bool) ([]network.Account, error) {
	id, err := network.ParseAccount(text)
	switch {
	case err != nil:
		return nil, &BadInput{err.Error()}
	case slices.Contains(managed, id):
		return []network.Account{id}, nil
	case unsure:
		return nil, nil // it may be external, and an external account is never entered
	}
	return nil, &BadInput{fmt.Sprintf("account %s is not managed, so Peerage does not enter it. Add it to `accounts`, or move it into a managed OU", id)}
}

func examine(ctx context.Context, c *cloud.Cloud, account network.Account) []doctor.Finding {
	if ctx.Err() != nil {
		return []doctor.Finding{doctor.Entry(account, "time ran out. Run: peerage doctor ACCOUNT", true)}
	}
	session, err := c.Enter(ctx, account, cloud.Shared)
	if err != nil {
		return []doctor.Finding{doctor.Entry(account, err.Error(), cloud.ClassOf(err).Passing())}
	}
	findings := []doctor.Finding{doctor.Entry(account, "", false)}
	for _, region := range c.Config.Regions {
		evidence := session.Examine(ctx, network.Scope{Account: account, Region: region})
		findings = append(findings, doctor.Region(c.Config.Hub, evidence)...)
	}
	return findings
}
