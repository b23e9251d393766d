package world

import (
	"slices"
	"testing"

	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
)

const (
	wholeOrg = "organization: {id: o-ab12cd34ef}"
	oneOU    = "organization: {id: o-ab12cd34ef, units: [ou-ab12-11111111]}"
)

var (
	orgUnreadable = answers{{Topic: facts.Organization}: denied}
	orgRead       = answers{{Topic: facts.Organization}: {Organization: &network.Organization{Members: map[network.Account]network.Member{
		"222222222222": {Units: []network.Unit{"o-ab12cd34ef"}, Closed: true},
		"333333333333": {Units: []network.Unit{"o-ab12cd34ef", "ou-ab12-11111111"}},
		"444444444444": {Units: []network.Unit{"o-ab12cd34ef"}},
	}}}}
)

func TestHowAPartyStands(t *testing.T) {
	for _, c := range []struct {
		name, config, err         string
		facts                     answers
		account                   network.Account
		region                    network.Region
		managed, gone, unitsKnown bool
	}{
		{name: "a listed account is managed", account: web.Account, region: "eu-west-1", managed: true},
		{name: "but not in a region outside the config", account: web.Account, region: "us-west-2"},
		{name: "any other account is external", account: partner.Account},
		{name: "with no units, every member is managed", config: wholeOrg, facts: orgRead, account: "444444444444", managed: true, unitsKnown: true},
		{name: "an account outside the organization is not", config: wholeOrg, facts: orgRead, account: partner.Account, unitsKnown: true},
		{name: "a member of a managed OU is managed", config: oneOU, facts: orgRead, account: "333333333333", managed: true, unitsKnown: true},
		{name: "a member of another OU is not", config: oneOU, facts: orgRead, account: "444444444444", unitsKnown: true},
		{name: "a closed account is gone even if listed", config: oneOU, facts: orgRead, account: db.Account, managed: true, gone: true, unitsKnown: true},
		{name: "a listed account does not need the organization", config: oneOU, facts: orgUnreadable, account: web.Account, managed: true},
		{name: "an unlisted one is unknown without it", config: oneOU, facts: orgUnreadable, account: "333333333333", err: "cannot tell whether"},
	} {
		at := network.Scope{Account: c.account, Region: c.region}.At("vpc-0ddd4444")
		got := newWorld(c.config, "", c.facts).Party(at)
		if got.Place != at || got.Managed != c.managed || (got.Gone != "") != c.gone || got.UnitsKnown != c.unitsKnown || !says(got.Err, c.err) {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}

func TestScopesAreEachManagedAccountInEachRegion(t *testing.T) {
	for _, c := range []struct {
		name, config, err string
		facts             answers
		want              []network.Account
	}{
		{name: "listed accounts", want: []network.Account{web.Account, db.Account}},
		{name: "managed OUs add to them, and closed accounts drop out", config: oneOU, facts: orgRead, want: []network.Account{web.Account, "333333333333"}},
		{name: "a failed read leaves the listed ones", config: oneOU, facts: orgUnreadable, want: []network.Account{web.Account, db.Account}, err: "access denied"},
	} {
		var want []network.Scope
		for _, id := range c.want {
			want = append(want, network.Scope{Account: id, Region: "us-east-1"}, network.Scope{Account: id, Region: "eu-west-1"})
		}
		if got, err := newWorld(c.config, "", c.facts).Scopes(); !slices.Equal(got, want) || !says(err, c.err) {
			t.Errorf("%s: got %v, %v; want %v", c.name, got, err, want)
		}
	}
}
