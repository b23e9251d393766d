package share

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/world"
)

// audience is who would get a subnet.
type audience struct {
	// principal is the account, OU or organization as RAM names it.
	principal string
	// accounts are the one account, or those of the OU other than the subnet's owner.
	accounts []world.End
	isUnit   bool
	// err says why the subnet cannot be shared with them.
	err error
}

// readAudience takes an account's id, or that of an OU or the organization.
func readAudience(w world.World, subnet network.Place, with string) audience {
	if account, err := network.ParseAccount(with); err == nil {
		return accountAudience(w, subnet, account)
	}
	return unitAudience(w, subnet, network.Unit(with))
}

func accountAudience(w world.World, subnet network.Place, id network.Account) audience {
	account := w.Account(id)
	a := audience{principal: string(id), accounts: []world.End{account}}
	inOrganization := account.Managed // the best guess, if the config has no `organization`
	if w.Config.Organization != nil {
		_, a.err = w.Facts.Organization()
		inOrganization = len(account.Units) > 0
	}
	if a.err == nil && !inOrganization {
		a.err = fmt.Errorf("account %s is not known to be in the organization, and AWS shares subnets only inside it. Correct the share of %s", id, subnet)
	}
	return a
}

func unitAudience(w world.World, subnet network.Place, unit network.Unit) audience {
	if w.Config.Organization == nil {
		return audience{isUnit: true, err: errors.New(w.WhyUnitsUnknown("the share of " + subnet.String()))}
	}
	org, err := w.Facts.Organization()
	if err != nil {
		return audience{isUnit: true, err: err}
	}
	if unit != org.ID && !slices.Contains(org.Units, unit) {
		return audience{isUnit: true, err: fmt.Errorf("%s is not in organization %s. Correct peerage:share on %s", unit, org.ID, subnet)}
	}
	a := audience{isUnit: true, principal: org.ARN(subnet.Region.Partition(), unit)}
	for _, id := range slices.Sorted(maps.Keys(org.Members)) {
		member := org.Members[id]
		if id != subnet.Account && !member.Closed && slices.Contains(member.Units, unit) {
			a.accounts = append(a.accounts, w.Account(id))
		}
	}
	return a
}

// strictest returns the account that the policy treats worst, which stands for the whole audience.
// If no deny or approve rule names any account of an OU, a party with no account and no OU stands in for it.
func (a audience) strictest(rules []config.Rule, owner policy.Party) world.End {
	if !a.isUnit {
		return a.accounts[0]
	}
	for _, effect := range []config.Effect{config.Deny, config.Approve} {
		for _, account := range a.accounts {
			if applies, _ := policy.Find(rules, effect, owner, account.Party); applies != policy.No {
				return account
			}
		}
	}
	return world.End{Party: policy.Party{UnitsKnown: true}}
}
