package peering

import (
	"testing"

	"github.com/peerage/peerage/internal/config"
	"github.com/peerage/peerage/internal/link"
	"github.com/peerage/peerage/internal/network"
	"github.com/peerage/peerage/internal/plan"
)

// Ledgers hold these digests. If one changes, every rejected request is made again: correct the code, never the digest.
func TestWishDigestsNeverChange(t *testing.T) {
	first := [2]bool{true, false}
	second := [2]bool{false, true}
	everyOption := config.Options{
		Subnets: config.Subnets{Selector: network.Selector{{Key: "Tier", Value: "private"}, {Key: "Env", Value: "prod"}}},
		CIDRs:   config.CIDRs{Include: ranges("10.1.0.0/17 10.1.128.0/18"), Exclude: ranges("10.1.5.0/24")},
		DNS:     config.DNSOn, Name: "web to db", Tags: network.Tags{"Team": "net", "Cost": "a b"},
	}
	byID := config.Options{Subnets: config.Subnets{IDs: []network.ID{"rtb-0aaa1111", "subnet-0aaa1111"}}, DNS: config.DNSOff}
	for _, c := range []struct {
		name, want string
		retries    int
		parts      []string
	}{
		{"no options", "4c13317c14f4", 0, []string{wishText(link.Wish{Asks: first, Consents: first}, config.Options{}, ranges("10.1.0.0/16"), nil)}},
		{"every option", "29fec671720e", 2, []string{
			wishText(link.Wish{Declared: true, Consents: second, Requested: first}, everyOption, ranges("10.1.0.0/16 2600:1f18:1::/56"), ranges("10.2.0.0/16")),
		}},
		{"subnets by id", "f7b4ee57ae56", 0, []string{wishText(link.Wish{Asks: second}, byID, ranges("10.1.0.0/16"), ranges("10.2.0.0/16"))}},
		{"no parts, as for the DNS option", "5feceb66ffc8", 0, nil},
		{"no parts, after retries", "4e07408562be", 3, nil},
	} {
		b := plan.Builder{Record: &link.Record{Orders: link.Orders{Retries: c.retries}}}
		if got := b.WishDigest(c.parts...); got != c.want {
			t.Errorf("%s: %q gives %s, want %s", c.name, c.parts, got, c.want)
		}
	}
}
