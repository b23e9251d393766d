package world

import (
	"fmt"
	"maps"
	"slices"

	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/policy"
)

// Party says how the account and region of a place stand. Unlike End, it does not enter the account, so VPC and Tags stay empty.
func (w World) Party(at network.Place) End {
	e := w.Account(at.Account)
	e.Place = at
	if at.Region != "" && !slices.Contains(w.Config.Regions, at.Region) {
		e.Managed = false
	}
	return e
}

// Account says whether an account is managed, whether it is closed, and which OUs it is in.
func (w World) Account(id network.Account) End {
	e := End{Party: policy.Party{Place: network.Scope{Account: id}.At(""), Managed: w.Config.Listed(id)}}
	if w.Config.Organization == nil {
		return e
	}
	org, err := w.Facts.Organization()
	if err != nil {
		return w.withoutOrganization(e, err)
	}
	member, inside := org.Members[id]
	e.Units = member.Units
	e.UnitsKnown = true
	if inside && w.inManagedUnit(member) {
		e.Managed = true
	}
	if member.Closed {
		e.Gone = fmt.Sprintf("account %s is closed", id)
	}
	return e
}

// withoutOrganization says how an account stands while the organization cannot be read. One that was managed
// at the last reading may still be entered, so that what is withdrawn there can go, but its links are not built.
func (w World) withoutOrganization(e End, err error) End {
	if e.Managed {
		return e
	}
	doubt := fmt.Errorf("cannot tell whether account %s is managed: %w", e.Account, err)
	if last := w.Facts.LastOrganization(); last != nil {
		if member, inside := last.Members[e.Account]; inside && !member.Closed && w.inManagedUnit(member) {
			e.Managed = true
			e.Doubt = doubt
			return e
		}
	}
	e.Err = doubt
	return e
}

// inManagedUnit reports whether the config's `organization` takes an account in. With no `units`, it takes in all.
func (w World) inManagedUnit(member network.Member) bool {
	units := w.Config.Organization.Units
	return len(units) == 0 || slices.ContainsFunc(units, func(u network.Unit) bool { return slices.Contains(member.Units, u) })
}

// Manages reports whether Peerage may enter a scope.
func (w World) Manages(s network.Scope) bool { return w.Party(s.At("")).Reachable() }

// Scopes returns every managed scope, account by account. With an error, it returns those that were last known to be managed.
func (w World) Scopes() ([]network.Scope, error) {
	accounts, err := w.managedAccounts()
	var scopes []network.Scope
	for _, id := range slices.Sorted(maps.Keys(accounts)) {
		scopes = append(scopes, w.ScopesOf(id)...)
	}
	return scopes, err
}

func (w World) managedAccounts() (map[network.Account]bool, error) {
	accounts := map[network.Account]bool{}
	for _, listed := range w.Config.Accounts {
		accounts[listed.ID] = true
	}
	if w.Config.Organization == nil {
		return accounts, nil
	}
	org, err := w.Facts.Organization()
	if err != nil {
		org = w.Facts.LastOrganization()
	}
	if org == nil {
		return accounts, err
	}
	for id, member := range org.Members {
		switch {
		case member.Closed:
			delete(accounts, id)
		case w.inManagedUnit(member):
			accounts[id] = true
		}
	}
	return accounts, err
}

// ScopesOf returns an account's scope in each managed region.
func (w World) ScopesOf(id network.Account) []network.Scope {
	scopes := make([]network.Scope, len(w.Config.Regions))
	for i, region := range w.Config.Regions {
		scopes[i] = network.Scope{Account: id, Region: region}
	}
	return scopes
}

// WhyUnitsUnknown explains why a tag or rule that names an OU cannot be judged.
func (w World) WhyUnitsUnknown(tagOrRule string) string {
	why := "the config has no `organization`"
	if w.Config.Organization != nil {
		_, err := w.Facts.Organization()
		why = fmt.Sprint(err)
	}
	return fmt.Sprintf("%s names an OU or the organization, whose accounts are unknown: %s", tagOrRule, why)
}
