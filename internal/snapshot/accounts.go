package snapshot

import (
	"cmp"
	"slices"

	"github.com/peerage/peerage/internal/cloud"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/intent"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/orgfile"
)

// units returns the OUs, each after the one that it is in.
func (c *copier) units() (units []orgfile.Unit) {
	org := c.Organization
	if org == nil {
		return nil
	}
	ids := slices.Clone(org.Units)
	slices.SortStableFunc(ids, func(a, b network.Unit) int { return cmp.Compare(len(org.Above[a]), len(org.Above[b])) })
	for _, id := range ids {
		units = append(units, orgfile.Unit{ID: id, Name: org.Names[string(id)], Parent: nearest(org.Above[id])})
	}
	return units
}

// nearest returns the last of the units above something, or nothing if that is the organization itself.
func nearest(above []network.Unit) network.Unit {
	if len(above) < 2 {
		return ""
	}
	return above[len(above)-1]
}

// accounts returns every account that the rest of a file would otherwise put in the wrong place.
func (c *copier) accounts(f orgfile.File) []orgfile.Account {
	all := map[network.Account]orgfile.Account{}
	for _, g := range f.Gateways {
		all[g.Account] = orgfile.Account{ID: g.Account, External: true}
	}
	org := c.Organization
	if org == nil { // then only RAM says who is inside
		for _, id := range c.shareHolders(f.Shares) {
			all[id] = orgfile.Account{ID: id}
		}
	}
	invited := invitedTo(f.Shares)
	for _, id := range c.entered() {
		all[id] = orgfile.Account{ID: id, Outside: org != nil || invited[id]}
	}
	if org == nil {
		return inOrder(all)
	}
	for id, member := range org.Members {
		all[id] = orgfile.Account{ID: id, Name: org.Names[string(id)], Unit: nearest(member.Units), Closed: member.Closed, Suspended: member.Suspended}
	}
	return inOrder(all)
}

// entered returns the hub, and the accounts that it enters.
func (c *copier) entered() []network.Account {
	ids := []network.Account{c.Config.Hub.Account}
	for _, account := range c.Config.Accounts {
		ids = append(ids, account.ID)
	}
	for _, r := range c.Readings {
		ids = append(ids, r.Account)
	}
	return ids
}

// shareHolders returns the accounts that have a share without an invitation, or that are to be given a subnet.
func (c *copier) shareHolders(shares []orgfile.Share) []network.Account {
	var ids []network.Account
	for _, share := range shares {
		for _, principal := range share.Principals {
			if id, err := network.ParseAccount(principal.ID); err == nil && !principal.Invited {
				ids = append(ids, id)
			}
		}
	}
	for _, share := range c.Config.Shares {
		for _, with := range share.With {
			ids = append(ids, with.Account)
		}
	}
	for _, r := range c.Readings {
		for _, subnet := range r.subnets {
			for _, share := range intent.ParseSubnet(subnet.Tags).Shares {
				ids = append(ids, share.Principal.Account)
			}
		}
	}
	return slices.DeleteFunc(ids, func(id network.Account) bool { return id == "" })
}

func invitedTo(shares []orgfile.Share) map[network.Account]bool {
	invited := map[network.Account]bool{}
	for _, share := range shares {
		for _, principal := range share.Principals {
			if principal.Invited {
				invited[network.Account(principal.ID)] = true
			}
		}
	}
	return invited
}

// unreadable returns the failed reads. An account whose reads all failed in the same words is one entry.
func (c *copier) unreadable() (entries []orgfile.Unreadable) {
	if c.OrganizationErr != nil {
		entries = append(entries, entryFor(network.Scope{}, Failure{Topic: facts.Organization, Err: c.OrganizationErr}))
	}
	shut := map[network.Account]bool{}
	zones := groupBy(c.Zones, func(r *ZoneReading) network.Account { return r.Account })
	for _, readings := range inOrder(groupBy(c.Readings, func(r *Reading) network.Account { return r.Account })) {
		account := readings[0].Account
		if err := sharedFailure(readings); err != nil && allFailedWith(err, zones[account]) {
			entries = append(entries, entryFor(network.Global(account), Failure{Err: err}))
			shut[account] = true
			continue
		}
		for _, r := range readings {
			for _, failure := range r.Failures {
				entries = append(entries, entryFor(r.Scope, failure))
			}
		}
	}
	for _, r := range c.Zones {
		if shut[r.Account] {
			continue
		}
		for _, failure := range r.Failures {
			entries = append(entries, entryFor(network.Global(r.Account), failure))
		}
	}
	return entries
}

// allFailedWith reports whether each read of Route 53 failed in these words. It may well answer while an account's only region is down.
func allFailedWith(err error, readings []*ZoneReading) bool {
	differs := func(f Failure) bool { return f.Err.Error() != err.Error() }
	return !slices.ContainsFunc(readings, func(r *ZoneReading) bool { return r.answered || slices.ContainsFunc(r.Failures, differs) })
}

// sharedFailure returns the error of an account that could not be entered. That of any other failed read names its topic and region.
func sharedFailure(readings []*Reading) error {
	var shared error
	for _, r := range readings {
		if !r.failed(facts.VPCs) || !r.failed(facts.Shares) {
			return nil
		}
		for _, failure := range r.Failures {
			shared = cmp.Or(shared, failure.Err)
			if failure.Err.Error() != shared.Error() {
				return nil
			}
		}
	}
	return shared
}

func entryFor(s network.Scope, f Failure) orgfile.Unreadable {
	return orgfile.Unreadable{
		Account: s.Account, Region: s.Region, What: string(f.Topic), ID: f.ID,
		Passing: cloud.ClassOf(f.Err).Passing(), Message: f.Err.Error(),
	}
}
