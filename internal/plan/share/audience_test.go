package share

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/facts"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/world"
)

const (
	org     = "o-ab12cd34ef"
	prod    = "ou-ab12-11111111"
	withOrg = "organization: {id: " + org + "}\n"
	unitARN = "arn:aws:organizations::123456789012:"
)

var subnet = network.Scope{Account: "111111111111", Region: "us-east-1"}.At("subnet-0aaa1111")

// newWorld has an OU with the subnet's owner, two more accounts and a closed one. A fifth account is outside the OU.
func newWorld(t *testing.T, moreConfig string, orgErr error) world.World {
	t.Helper()
	c, err := config.Parse([]byte("version: 1\nhub: {account: 111111111111, region: us-east-1}\naccounts: [111111111111, 222222222222]\n" + moreConfig))
	if err != nil {
		t.Fatal(err)
	}
	inProd := network.Member{Units: []network.Unit{org, prod}}
	organization := &network.Organization{ID: org, Management: "123456789012", Units: []network.Unit{prod}, Members: map[network.Account]network.Member{
		"111111111111": inProd, "222222222222": inProd, "333333333333": inProd,
		"444444444444": {Units: inProd.Units, Closed: true},
		"555555555555": {Units: []network.Unit{org}},
	}}
	var store facts.Store
	store.Put(facts.Query{Topic: facts.Organization}, &facts.Answer{Organization: organization, Err: orgErr})
	return world.World{Config: c, Facts: store.View()}
}

func TestAudience(t *testing.T) {
	for _, c := range []struct{ name, config, with, principal, accounts string }{
		{"a member of the organization", withOrg, "555555555555", "555555555555", "555555555555"},
		{"with no organization, a managed account", "", "222222222222", "222222222222", "222222222222"},
		{"an OU, without the owner and closed accounts", withOrg, prod, unitARN + "ou/" + org + "/" + prod, "222222222222 333333333333"},
		{"the whole organization", withOrg, org, unitARN + "organization/" + org, "222222222222 333333333333 555555555555"},
	} {
		got := readAudience(newWorld(t, c.config, nil), subnet, c.with)
		var accounts []string
		for _, party := range append(got.members, got.account.Party) {
			if party.Account != "" {
				accounts = append(accounts, string(party.Account))
			}
		}
		if got.err != nil || got.principal != c.principal || !slices.Equal(accounts, strings.Fields(c.accounts)) {
			t.Errorf("%s: got %s with %v, %v", c.name, got.principal, accounts, got.err)
		}
	}
}

func TestWhoCannotBeAnAudience(t *testing.T) {
	denied := errors.New("access denied")
	for _, c := range []struct {
		name, config, with, want string
		orgErr                   error
	}{
		{"an account outside the organization", withOrg, "999999999999", "not known to be in the organization", nil},
		{"with no organization, an unmanaged account", "", "333333333333", "not known to be in the organization", nil},
		{"with no organization, an OU", "", prod, "the config has no `organization`", nil},
		{"an OU of another organization", withOrg, "ou-zz99-99999999", "is not in organization", nil},
		{"an account, while the organization cannot be read", withOrg, "222222222222", "access denied", denied},
		{"an OU, while the organization cannot be read", withOrg, prod, "access denied", denied},
	} {
		if got := readAudience(newWorld(t, c.config, c.orgErr), subnet, c.with); !strings.Contains(fmt.Sprint(got.err), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, got.err, c.want)
		}
	}
}

func TestTheStrictestAccountStandsForTheAudience(t *testing.T) {
	rule := func(effect, a, b string) string {
		return fmt.Sprintf("\n  - {between: [%s, %s], effect: %s}", a, b, effect)
	}
	const owner = "111111111111"
	for _, c := range []struct {
		name, with, rules string
		want              network.Account
	}{
		{"an account stands for itself", "222222222222", rule("deny", owner, "333333333333"), "222222222222"},
		{"one account that needs approval stands for its OU", prod, rule("approve", owner, "333333333333"), "333333333333"},
		{"a denied one comes before it", prod, rule("approve", owner, "222222222222") + rule("deny", "333333333333", owner), "333333333333"},
		{"an allow rule picks nobody", prod, rule("allow", owner, "222222222222"), ""},
		{"nor does a rule on an account outside the OU", prod, rule("deny", owner, "555555555555"), ""},
		{"nor a rule that leaves out the owner", prod, rule("deny", "222222222222", "333333333333"), ""},
	} {
		w := newWorld(t, withOrg+"policy:"+c.rules, nil)
		got := readAudience(w, subnet, c.with).strictest(w.Policy(), w.Party(subnet).Party)
		// Unknown units would make every rule that names an OU freeze the share.
		if got.Account != c.want || !got.UnitsKnown {
			t.Errorf("%s: got %+v, want account %q", c.name, got.Party, c.want)
		}
	}
}
