package share

import (
	"errors"
	"fmt"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/list"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
	"github.com/peerage/peerage/internal/world"
)

// audience is who would get a subnet.
type audience struct {
	// principal is the account, OU or organization as RAM names it.
	principal string
	// account is set if the principal is one. For an OU, members are its parties other than the subnet's owner (see world.Audience).
	account world.End
	members []policy.Party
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
	a := audience{principal: string(id), account: account}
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
		return audience{err: errors.New(w.WhyUnitsUnknown("the share of " + subnet.String()))}
	}
	org, err := w.Facts.Organization()
	if err != nil {
		return audience{err: err}
	}
	if !org.Has(unit) {
		return audience{err: fmt.Errorf("%s is not in organization %s. Correct peerage:share on %s", unit, org.ID, subnet)}
	}
	members := list.Where(w.Audience(string(unit)), func(p policy.Party) bool { return p.Account != subnet.Account })
	return audience{principal: org.ARN(subnet.Region.Partition(), unit), members: members}
}

// strictest returns the party that the policy treats worst, which stands for the whole audience.
// If no deny or approve rule names any of an OU, a party with no account and no OU stands in for it.
func (a audience) strictest(rules policy.Rules, owner policy.Party) world.End {
	if a.account.Account != "" {
		return a.account
	}
	for _, effect := range []config.Effect{config.Deny, config.Approve} {
		for _, member := range a.members {
			if applies, _ := rules.Find(effect, owner, member); applies != policy.No {
				return world.End{Party: member}
			}
		}
	}
	return world.End{Party: policy.Party{UnitsKnown: true}}
}
